"""Angles as a space. Shrunk to length 1, points at a smaller angle are nearer."""

from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knn_cli.metrics.geometry import Geometry
from knn_cli.search.arrays.epsilon import LARGEST_EXACT, TINY, norms
from knn_cli.search.arrays.integers import Array
from knn_cli.search.arrays.leaves import Leaf, product
from knn_cli.search.arrays.space import Embedding, FloatSpace, lines
from knn_cli.search.arrays.term_leaves import ProductLeaf
from knn_cli.search.job import Job
from knn_cli.search.protractor import Protractor

# The square of a shorter length than this would underflow.
SHORTEST = TINY**0.5
# Floats can't tell the direction of a point this much shorter than the numbers it was found from.
CANCELLED = 1e-9


class Directions(NamedTuple):
    """Vectors of length 1, their lengths before that, and the size of what they were found from.

    A point whose direction floats can't tell has NaN for its vector and its length.
    """

    vectors: Array
    lengths: Array
    sizes: Array


class AngleSpace(FloatSpace):
    """A distance here is the chord between two directions: √(2 × (1 - similarity))."""

    exponent = 2.0

    def __init__(self, job: Job, rows: Array, queries: Array, pile_of: Array | None = None) -> None:
        super().__init__(job, rows, queries, pile_of)
        self.is_centred = job.geometry is Geometry.CENTRED_ANGLE
        self.centre = np.array(
            [
                float(self.scaling[one.place].centre * one.unit - origin)
                for one, origin in zip(self.numbers, self.origins, strict=True)
            ]
        )
        self.centres, self.step_lengths = self.centre + self.shift, self.growth * self.stretch
        # The size of what is taken off each value. A refitted centre is only as good as its spread.
        self.taken = (np.abs(self.centre) + np.abs(self.shift)) * self.step_lengths
        self.taken += (self.shift != 0) * self.zoom
        # Unscaled values are whole steps, so a length that isn't 0 is far more than this.
        self.least = 0 if job.method.is_scaled else self.stretch.min() / 4

    def directions(self, steps: Array, queries: Array | None, shared: Array | None) -> Directions:
        """Under the scaling of each of these queries, or else under the common one."""
        centres, stretch, taken = (
            (self.centre, self.stretch, np.abs(self.centre * self.stretch)[None])
            if queries is None
            else (lines(part, queries) for part in (self.centres, self.step_lengths, self.taken))
        )
        vectors = (steps - centres) * stretch
        if shared is not None:
            vectors, taken = vectors * shared, taken * shared
        lengths = norms(vectors)
        sizes = lengths + 2 * norms(taken)
        if self.is_centred:
            counts = vectors.shape[1] if shared is None else shared.sum(axis=1)
            means = (np.einsum("ij->i", vectors) / counts)[:, None]
            vectors -= means if shared is None else means * shared
            lengths = norms(vectors)
        lengths[~(lengths > sizes * CANCELLED + SHORTEST)] = np.nan
        vectors /= lengths[:, None]
        return Directions(vectors, lengths, sizes)

    def measure(self, queries: Array, rows: Array) -> tuple[Array, Array]:
        shared = self.shared(queries, rows)
        ours = self.directions(self.rows.steps.take(rows, axis=0), queries, shared)
        theirs = self.directions(self.queries.steps.take(queries, axis=0), queries, shared)
        chords = norms(ours.vectors - theirs.vectors)
        blurs = self.rounding * (ours.sizes / ours.lengths + theirs.sizes / theirs.lengths)
        if shared is not None:
            is_flat = shared.sum(axis=1) <= self.is_centred
            for side in ours, theirs:
                is_flat |= np.isnan(side.lengths) & (side.sizes * CANCELLED + SHORTEST < self.least)
            flat = np.flatnonzero(is_flat)
            chords[flat[~self.may_be_at_fault(queries[flat], rows[flat])]] = np.inf
        return chords, np.nan_to_num(blurs)

    def may_be_at_fault(self, queries: Array, rows: Array) -> Array:
        """Whether either of a pair may have no direction although it has no gaps."""
        return np.logical_or(
            *(
                side.filled[points].all(axis=1)
                & np.isnan(self.directions(side.steps[points], queries, None).lengths)
                for side, points in ((self.rows, rows), (self.queries, queries))
            )
        )

    def true_distances(self, distances: Array) -> Array:
        return distances**2 / 2

    @cached_property
    def grain(self) -> Array:
        """Two values that have lost their mean can only rise or fall, however they are scaled."""
        return self.each_query(1.0) if self.is_centred and len(self.numbers) == 2 else super().grain

    def least_difference(self) -> float:
        """Squared similarities are fractions, whose denominators limit how close they can be."""
        if self.job.needs_fractions(self.scaling):
            return 0
        longest = 0.0
        for side in self.rows, self.queries:
            _, lengths, sizes = self.directions(side.steps, None, side.filled)
            longest = max(longest, (np.nan_to_num(lengths) + sizes * 2 * CANCELLED).max())
        whole = (Fraction(longest + SHORTEST) / Fraction(self.zoom)) ** 2
        whole /= Protractor(self.job, self.scaling).grain
        return float(1 / (whole * (len(self.numbers) if self.is_centred else 1) + 1) ** 3)

    def are_alike(self, queries: Array, rows: Array, rivals: Array | None) -> Array:
        """Only rows at the same point are sure to be at the same angle."""
        shared = self.shared(queries, rows)
        others = self.queries.steps[queries] if rivals is None else self.rows.steps[rivals]
        is_same = self.rows.steps[rows] == others
        if shared is not None:
            is_same |= ~shared
            if rivals is not None:
                is_same &= shared == self.shared(queries, rivals)
        return is_same.all(axis=1) & (self.reach.max() < LARGEST_EXACT)

    @cached_property
    def embedding(self) -> Embedding:
        if self.job.has_gaps:
            return super().embedding
        rows, row_lengths, row_sizes = self.directions(self.rows.steps, None, None)
        queries, query_lengths, query_sizes = self.directions(self.queries.steps, None, None)
        # Moving a vector by s turns its direction by at most 2s / length. Squeezing some of its
        # features by a part p moves it by at most p times its size.
        shift = self.each_query(2 * norms(self.shift * self.stretch))
        squeeze = 2 * (1 - self.growth.min(axis=1) / self.growth.max(axis=1)) + self.rounding
        turn = np.nanmax(row_sizes / row_lengths, initial=1)
        if self.is_centred or self.centre.any():
            shift, turn = shift + squeeze * row_sizes.max(), 0
        drift = (shift + squeeze * query_sizes) / query_lengths + squeeze * turn
        ones, leverage = np.ones(len(self.numbers)), np.nan_to_num(1 / row_lengths, nan=np.inf)
        points = np.nan_to_num(rows), ones, ones * np.inf, np.nan_to_num(queries)
        return Embedding(*points, drift, shift, leverage, self.each_query(1))

    def leaf(self, rows: Array) -> Leaf:
        return (SharedAngleLeaf if self.job.has_gaps else ProductLeaf)(self, rows)


class SharedAngleLeaf(Leaf):
    """With gaps a point has no one direction, but each sum over shared features is a product."""

    precision, has_doubts = np.float64, True
    # A squared length is trusted if cancelling has left this much of it.
    TRUSTED = 1e-6

    def __init__(self, space: AngleSpace, rows: Array) -> None:
        super().__init__(rows)
        self.space, self.filled = space, space.rows.filled[rows].T.astype(float)
        self.values = ((space.rows.steps[rows] - space.centre) * space.stretch).T * self.filled
        self.squares, self.has_gaps = self.values**2, ~self.filled.all(axis=0)

    def widen(self, distances: Array, away: Array) -> Array:
        return np.sqrt(distances**2 + 20 * self.space.rounding / self.TRUSTED)

    def tile(self, points: Array, queries: Array) -> Array:
        """A row's value is `growth × value - shift` under each query's own scaling."""
        space, has = self.space, self.space.queries.filled[queries].astype(float)
        stretch, growth = lines(space.step_lengths, queries), lines(space.growth, queries) * has
        ours = (space.queries.steps[queries] - lines(space.centres, queries)) * stretch * has
        shift = lines(space.shift, queries) * stretch * has
        values, filled = self.values, self.filled
        dot, counts = product(ours * growth, values), product(has, filled)
        row, query = product(growth**2, self.squares), product(ours**2, filled)
        sizes = row + product(ours**2 + (lines(space.taken, queries) * has) ** 2, filled)
        if space.shift.any():
            dot -= product(ours * shift, filled)
            row += product(shift**2, filled) - product(2 * growth * shift, values)
        if space.is_centred:
            row_sum = product(growth, values) - product(shift, filled)
            query_sum = product(ours, filled)
            dot -= row_sum * query_sum / counts
            row -= row_sum**2 / counts
            query -= query_sum**2 / counts
        tile = 2 - 2 * dot / (np.sqrt(row) * np.sqrt(query))
        shorter = np.minimum(row, query)
        tile[~(shorter > sizes * self.TRUSTED + SHORTEST)] = -np.inf
        is_flat = (counts <= space.is_centred) | (
            shorter + 20 * space.rounding * sizes + TINY < space.least**2
        )
        # A point with no gaps may have no direction at all, which has to be reported.
        both_have_gaps = ~has.all(axis=1, keepdims=True) & self.has_gaps
        tile[is_flat & both_have_gaps] = np.nan
        return tile
