"""The geometries that gather a term from each feature: sums of powers, means and maxima."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from knn_cli.metrics.geometry import Geometry
from knn_cli.search.arrays.coordinates import Coordinates
from knn_cli.search.arrays.epsilon import EPSILON, LARGEST_EXACT, TINY, norms, raised
from knn_cli.search.arrays.integers import Array, whole
from knn_cli.search.arrays.leaves import Leaf
from knn_cli.search.arrays.space import Embedding, FloatSpace, lines
from knn_cli.search.arrays.term_leaves import ProductLeaf, TermLeaf
from knn_cli.search.job import Job
from knn_cli.search.term_ruler import TermRuler


class LengthSpace(FloatSpace):
    """A mean is kept as a sum here, since every one would be divided by the same weights."""

    def __init__(self, job: Job, rows: Array, queries: Array, pile_of: Array | None = None) -> None:
        self.exponent = float(job.method.metric.exponent)
        self.takes_largest = job.geometry is Geometry.LARGEST
        super().__init__(job, rows, queries, pile_of)
        self.divisor = sum(job.weights) if job.geometry is Geometry.MEAN else Fraction(1)
        nominal = np.array([one.nominal for one in job.dimensions])
        self.weights = whole(job.whole_weights, len(nominal))[nominal.argsort(kind="stable")]
        self.portions = (self.weights / self.weights.sum()).astype(float)
        self.boost = self.portions.min() ** (-1 / self.exponent) if job.has_gaps else 1.0
        nominal_lengths = np.tile(self.lengths, (len(self.growth), 1))
        self.step_lengths = np.hstack([self.growth * self.stretch, nominal_lengths])
        sizes = np.abs(self.queries.steps)
        self.is_rounded = (sizes >= LARGEST_EXACT).any(axis=1)
        rounded = self.is_rounded * (sizes * self.growth).dot(self.stretch)
        underflow = (TINY * len(job.dimensions)) ** (1 / self.exponent)
        underflow += (TINY * self.reach * self.growth).sum(axis=1)
        self.blur = (8 * EPSILON * rounded + underflow) * self.boost

    def measure(self, queries: Array, rows: Array) -> tuple[Array, Array]:
        gaps, shared = self.differences(queries, rows)
        gaps *= lines(self.step_lengths, queries)
        distances = np.abs(gaps).max(axis=1) if self.takes_largest else norms(gaps, self.exponent)
        if shared is not None:
            used = np.einsum("ij,j->i", shared, self.portions)
            evened = distances if self.takes_largest else distances / used ** (1 / self.exponent)
            distances = np.where(used, evened, np.inf)
        return distances, self.blur[queries]

    def differences(self, queries: Array, rows: Array) -> tuple[Array, Array | None]:
        """In steps, with the nominal features last, and which of them are shared."""
        gaps = self.rows.steps.take(rows, axis=0) - lines(self.queries.steps, queries)
        if self.nominal:
            differ = self.rows.codes.take(rows, axis=0) != lines(self.queries.codes, queries)
            gaps = np.hstack([gaps, differ])
        if (shared := self.shared(queries, rows)) is not None:
            gaps *= shared
        return gaps, shared

    def true_distances(self, distances: Array) -> Array:
        return distances / self.zoom / float(self.divisor)

    def least_difference(self) -> float:
        grain = TermRuler(self.job, self.scaling).grain * self.divisor
        return float(min(Fraction(1), grain * Fraction(self.zoom) ** int(self.exponent)))

    def are_alike(self, queries: Array, rows: Array, rivals: Array | None) -> Array:
        ours, shared = self.differences(queries, rows)
        ours = np.abs(ours)
        # Nothing can be said for a difference that has been rounded.
        is_exact = ~self.is_rounded[queries] & (ours < LARGEST_EXACT).all(axis=1)
        if rivals is None:
            return is_exact & ~ours.any(axis=1)
        theirs, their_shared = self.differences(queries, rivals)
        theirs = np.abs(theirs)
        is_exact &= (theirs < LARGEST_EXACT).all(axis=1)
        twins = np.broadcast_to(lines(self.twins, queries), ours.shape)
        if self.takes_largest:
            return is_exact & self.have_one_largest(queries, ours, theirs, twins)
        if shared is not None and their_shared is not None:
            use_as_much = (shared.astype(int) - their_shared).dot(self.weights) == 0
            is_exact &= use_as_much | ~ours.any(axis=1)
        return is_exact & self.have_one_sum(ours, theirs, twins)

    def have_one_sum(self, ours: Array, theirs: Array, twins: Array) -> Array:
        """Twin features can trade their terms, as two one-hot columns of equal spread do."""
        pairs, features = np.nonzero(ours != theirs)
        is_alike = np.ones(len(ours), bool)
        gains, losses = (raised(gaps[pairs, features], self.exponent) for gaps in (ours, theirs))
        is_small = (gains + losses) * ours.shape[1] < LARGEST_EXACT
        is_alike[pairs[~is_small] if self.exponent % 1 == 0 else pairs] = False
        keys = twins[pairs, features] * len(ours) + pairs
        keys, key_of = np.unique(keys, return_inverse=True)
        is_alike[keys[np.bincount(key_of, gains - losses) != 0] % len(ours)] = False
        return is_alike

    def have_one_largest(self, queries: Array, ours: Array, theirs: Array, twins: Array) -> Array:
        """Whether all the terms that might be either row's largest are the same term."""
        lengths = lines(self.step_lengths, queries)
        gaps, twins = np.hstack([ours, theirs]), np.hstack([twins, twins])
        terms = gaps * np.hstack([lengths, lengths])
        top = np.arange(len(terms)), terms.argmax(axis=1)
        is_less = terms < (terms[top] * (1 - 4 * self.rounding) - 4 * self.blur[queries])[:, None]
        is_same = (gaps == gaps[top][:, None]) & (twins == twins[top][:, None])
        in_both = is_same[:, : ours.shape[1]].any(axis=1) & is_same[:, ours.shape[1] :].any(axis=1)
        return (in_both & (is_less | is_same).all(axis=1)) | ~gaps.any(axis=1)

    @cached_property
    def embedding(self) -> Embedding:
        """Codes are spaced so that half the way to the next one is a whole difference."""

        def points(side: Coordinates) -> Array:
            table = np.hstack([side.steps, side.codes]) if self.nominal else side.steps
            return table if side.filled is None else np.where(side.filled, table, np.nan)

        stretch = np.append(self.stretch, 2 * self.lengths)
        caps = np.append(np.full(len(self.stretch), np.inf), self.lengths)
        rounded = 8 * EPSILON * np.abs(self.queries.steps).dot(self.stretch)
        drift = (rounded + TINY * self.reach.sum()) * self.boost
        ratio = self.growth.max(axis=1, initial=1) / self.growth.min(axis=1, initial=1)
        rows, queries = points(self.rows), points(self.queries) * stretch
        no_shift, no_leverage = np.zeros(len(queries)), np.zeros(len(rows))
        return Embedding(
            rows, stretch, caps, queries, drift, no_shift, no_leverage, self.each_query(ratio)
        )

    def leaf(self, rows: Array) -> Leaf:
        kind = ProductLeaf if self.exponent == 2 and not self.takes_largest else TermLeaf
        return kind(self, rows)
