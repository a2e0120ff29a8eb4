"""Cosine distance as a space. Shrunk to length 1, points at a smaller angle are nearer."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from knn_cli.metrics.geometry import Geometry
from knn_cli.search.arrays.columns import Array
from knn_cli.search.arrays.floats import LARGEST_EXACT, TINY, norms
from knn_cli.search.arrays.space import Layout, Space, lines
from knn_cli.search.job import Job
from knn_cli.search.ruler import Ruler, centres_of

# The square of a shorter length than this would underflow.
SHORTEST = TINY**0.5


class Sphere(Space):
    """A distance here is the chord between two directions: √(2 × cosine distance)."""

    def __init__(self, job: Job, rows: Array, queries: Array) -> None:
        self.centres: list[Fraction] = centres_of(job, job.scaling)
        self.centre = np.array([float(centre - round(centre)) for centre in self.centres])
        super().__init__(job, rows, queries)
        self.exponent = 2.0

    def origin(self, feature: int, steps: Array) -> int:
        return round(self.centres[feature])

    def measure(self, queries: Array, rows: Array) -> Array:
        shift, stretch = lines(self.shift, queries), lines(self.step_lengths, queries)
        # The centre is rounded, so floats can't tell the direction of a point too close to it.
        too_close = norms((np.abs(self.centre) + np.abs(shift)) * stretch) / 8 + SHORTEST
        ends = []
        for steps in self.rows.steps.take(rows, axis=0), lines(self.queries.steps, queries):
            vectors = (steps - (self.centre + shift)) * stretch
            lengths = norms(vectors)
            ends.append(vectors / np.where(lengths > too_close, lengths, np.nan)[:, None])
        return norms(ends[0] - ends[1])

    @cached_property
    def blur(self) -> Array:
        return self.each_query(self.rounding)

    def least_difference(self, ruler: Ruler) -> float:
        """Squared similarities are fractions, whose denominators limit how close they can be."""
        sizes = zip(self.reach.tolist(), self.centres, ruler.weights, strict=True)
        longest: int = sum(
            weight * (int(reach + 1) * centre.denominator) ** 2 for reach, centre, weight in sizes
        )
        return 1 / max(longest, 1) ** 3

    def signatures(self, queries: Array, rows: Array) -> Array:
        """Only rows at the same point are sure to be at the same angle."""
        gaps = self.gaps(queries, rows)
        return gaps if self.reach.max() < LARGEST_EXACT else gaps * np.nan

    def for_weights(self, distances: Array) -> Array:
        return distances**2

    def layout(self) -> Layout:
        rows, row_lengths = self.directions(self.rows.steps)
        queries, query_lengths = self.directions(self.queries.steps)
        # Moving a vector by s turns its direction by at most 2s / length, and squeezing some
        # of its features by a part p turns it by at most 2p.
        shift = self.each_query(2 * norms(self.shift * self.stretch))
        squeeze = 1 - self.growth.min(axis=1) / self.growth.max(axis=1)
        drift = shift / query_lengths + 4 * squeeze + self.rounding
        ones = np.ones(len(self.stretch))
        return Layout(rows, ones, queries, drift, shift, 1 / row_lengths, self.each_query(1))

    def directions(self, steps: Array) -> tuple[Array, Array]:
        """A point with no direction that floats can tell gets the length 0."""
        vectors = (steps - self.centre) * self.stretch
        lengths = norms(vectors)
        lengths[lengths <= SHORTEST] = 0
        vectors /= np.where(lengths, lengths, 1)[:, None]
        return vectors, lengths


def space_for(job: Job, rows: Array, queries: Array) -> Space:
    return (Sphere if job.method.metric.geometry is Geometry.ANGLE else Space)(job, rows, queries)
