"""Yes-or-no features as a space: the part of their 1s that two points don't share."""

from functools import cached_property

import numpy as np

from knn_cli.search.arrays.integers import Array
from knn_cli.search.arrays.leaves import Leaf, product
from knn_cli.search.arrays.space import FloatSpace, lines


class OverlapSpace(FloatSpace):
    @cached_property
    def ones(self) -> tuple[Array, Array]:
        """Where each row has a 1, and where each query has."""
        return self.rows.steps != 0, self.queries.steps != 0

    def measure(self, queries: Array, rows: Array) -> tuple[Array, Array]:
        ours, theirs = self.ones[0].take(rows, axis=0), lines(self.ones[1], queries)
        differing = ours ^ theirs
        if (shared := self.shared(queries, rows)) is not None:
            differing &= shared
        unshared = np.count_nonzero(differing, axis=1)
        distances = unshared / np.maximum(unshared + np.count_nonzero(ours & theirs, axis=1), 1)
        return distances if shared is None else np.where(shared.any(axis=1), distances, np.inf), 0

    def true_distances(self, distances: Array) -> Array:
        return distances

    def least_difference(self) -> float:
        return 1 / len(self.numbers) ** 2

    def are_alike(self, queries: Array, rows: Array, rivals: Array | None) -> Array:
        """The least difference is so wide that this is never needed."""
        return np.zeros(len(rows), bool)

    def leaf(self, rows: Array) -> Leaf:
        return OverlapLeaf(self, rows)


class OverlapLeaf(Leaf):
    """Products of 0s and 1s count what two points share."""

    # Two points with no 1s are alike, so 0 / 0 must be 0. Any other count swallows this.
    NEXT_TO_NOTHING = 1e-20

    def __init__(self, space: OverlapSpace, rows: Array) -> None:
        super().__init__(rows)
        self.space, self.ones = space, space.ones[0][rows].T.astype(self.precision, order="C")
        self.counts = self.ones.sum(axis=0)
        if space.job.has_gaps:
            self.filled = space.rows.filled[rows].T.astype(self.precision, order="C")

    def widen(self, distances: Array, away: Array) -> Array:
        return distances * (1 + 4 * np.finfo(self.precision).eps.item())

    def tile(self, points: Array, queries: Array) -> Array:
        ours = self.space.ones[1][queries].astype(self.precision)
        both = product(ours, self.ones)
        if self.space.job.has_gaps:
            has = self.space.queries.filled[queries].astype(self.precision)
            either = product(has, self.ones) + product(ours, self.filled) - both
            either[product(has, self.filled) == 0] = np.nan
        else:
            either = self.counts - both
            either += ours.sum(axis=1, keepdims=True)
        differing = np.subtract(either, both, out=both)
        either += self.NEXT_TO_NOTHING
        return np.divide(differing, either, out=differing)
