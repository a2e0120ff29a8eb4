"""Cosine distance as a space. Shrunk to length 1, points at a smaller angle are nearer."""

from functools import cached_property

import numpy as np

from knn_cli.core.method import Metric
from knn_cli.search.arrays.columns import Array
from knn_cli.search.arrays.space import LARGEST_EXACT, TINY, Layout, Space, norms
from knn_cli.search.job import Job
from knn_cli.search.ruler import Protractor


class Sphere(Space):
    """A distance here is the chord between two directions: √(2 × cosine distance)."""

    def __init__(self, job: Job, rows: Array | None, queries: Array) -> None:
        super().__init__(job, rows, queries)
        self.exponent = 2.0
        self.centres = Protractor(job, job.scaling).centres
        self.centre = np.array([float(centre - round(centre)) for centre in self.centres])

    def origin(self, feature: int, steps: Array) -> int:
        return round(self.job.scaling[feature].centre * self.job.axes[feature].unit)

    def measure(self, queries: Array, rows: Array) -> Array:
        shift, stretch = (
            self.for_each(self.shift, queries),
            self.for_each(self.stretch_for, queries),
        )
        # A point much closer than this to the centre has a direction that floats can't tell.
        murky = _lengths((np.abs(self.centre) + np.abs(shift)) * stretch) / 8 + TINY**0.5
        ends = []
        for steps in self.row_steps.take(rows, axis=0), self.for_each(self.query_steps, queries):
            vectors = (steps - (self.centre + shift)) * stretch
            lengths = _lengths(vectors)
            ends.append(vectors / np.where(lengths > murky, lengths, np.nan)[:, None])
        return _lengths(ends[0] - ends[1])

    @cached_property
    def blur(self) -> Array:
        return np.full(len(self.query_steps), self.rounding)

    def least_difference(self, weights: list[int], one: int) -> float:
        """Squared similarities are fractions, whose denominators limit how close they can be."""
        sizes = zip(self.reach.tolist(), self.centres, weights, strict=True)
        longest = sum(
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
        rows, row_lengths = self.directions(self.row_steps)
        queries, query_lengths = self.directions(self.query_steps)
        # Moving a vector by s turns its direction by at most 2s / length.
        shift = 2 * _lengths(self.shift * self.stretch)
        squeeze = 1 - self.growth.min(axis=1) / self.growth.max(axis=1)
        drift = shift / query_lengths + 4 * squeeze + self.rounding
        return Layout(rows, queries, 1, drift, shift, leverage=1 / row_lengths)

    def directions(self, steps: Array) -> tuple[Array, Array]:
        """A point with no direction that floats can tell gets the length 0."""
        vectors = (steps - self.centre) * self.stretch
        lengths = _lengths(vectors)
        lengths[lengths <= TINY**0.5] = 0
        vectors /= np.where(lengths, lengths, 1)[:, None]
        return vectors, lengths


def space_for(job: Job, rows: Array | None, queries: Array) -> Space:
    """The space of these rows (None for all) and queries of the job."""
    return (Sphere if job.method.metric is Metric.COSINE else Space)(job, rows, queries)


def _lengths(vectors: Array) -> Array:
    return norms(vectors, 2)
