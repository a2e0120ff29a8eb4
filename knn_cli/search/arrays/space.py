"""Float distances between rows and queries, and how far they can be trusted."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from knn_cli.search.arrays.coordinates import coordinates, origin_of
from knn_cli.search.arrays.epsilon import EPSILON
from knn_cli.search.arrays.integers import Array
from knn_cli.search.arrays.leaves import Leaf
from knn_cli.search.arrays.refit import fit_each
from knn_cli.search.job import Job

# Work on this many cells at a time, so that they stay in the processor's cache.
CELLS = 32_768


class Embedding(NamedTuple):
    """All points under one scaling, for the tree to split. A gap is NaN.

    Coordinates are rounded, and a pile of rows has a scaling of its own. So a distance here is
    right only to within `drift + shift × leverage`, and then to within a factor of `ratio`.
    Each row has a `leverage`, and each query has the other three.

    `rows` have still to be multiplied by `stretch`, which saves a copy of a large table. However
    far apart two values are, they differ by no more than their feature's `cap`.
    """

    rows: Array
    stretch: Array
    caps: Array
    queries: Array
    drift: Array
    shift: Array
    leverage: Array
    ratio: Array

    def points(self, rows: Array) -> Array:
        return self.rows.take(rows, axis=0) * self.stretch


class FloatSpace(ABC):
    """Some of a job's rows and queries, which are known here by their places in those lists.

    `stretch` is the length of one step of each number feature, and `lengths` are those of the
    nominal ones. All are multiplied by `zoom`, to keep their powers from overflowing. `growth`
    and `shift` say how each query's own scaling departs from that, with a single line if none do.
    """

    # Distances to this power are sums over the features, or else their largest term.
    exponent = 1.0
    takes_largest = False
    # Each feature's part of all the weights, and the most that making up for gaps multiplies by.
    portions: Array
    boost = 1.0

    def __init__(self, job: Job, rows: Array, queries: Array, pile_of: Array | None = None) -> None:
        self.job = job
        self.numbers = [one for one in job.dimensions if not one.nominal]
        self.nominal = [one for one in job.dimensions if one.nominal]
        self.origins = [origin_of(one, rows) for one in self.numbers]
        self.rows, self.queries = coordinates(
            self.numbers, self.origins, self.nominal, rows, queries
        )
        # A generous bound on relative error: one rounding a feature, and some for the root.
        self.rounding = EPSILON * (len(job.dimensions) + 400)
        self.scaling, fits = fit_each(job, [*self.numbers, *self.nominal], queries, pile_of)
        count, units = len(self.numbers), np.array([float(one.unit) for one in self.numbers])
        scales = [self.scaling[one.place] for one in (*self.numbers, *self.nominal)]
        common = np.array([float(scale.stretch) for scale in scales])
        common = np.where(common, common, fits.stretch.max(axis=0))
        self.growth = np.where(common, fits.stretch / common, 1)[:, :count]
        self.shift, self.twins = fits.shift[:, :count] * units, fits.twins
        common *= np.array([float(scale.weight) for scale in scales]) ** (1 / self.exponent)
        stretch, lengths = common[:count] / units, common[count:]
        self.reach = np.maximum(_reach(self.rows.steps), _reach(self.queries.steps))
        self.zoom = 2.0 ** -math.frexp(max(*(self.reach * stretch), *lengths, 0))[1]
        self.stretch, self.lengths = stretch * self.zoom, lengths * self.zoom

    def distances(self, queries: Array, rows: Array) -> tuple[Array, Array]:
        """The distance between each pair of a query and a row, and its blur.

        A distance is wrong by no more than `rounding` times itself, plus its blur. It is infinite
        if gaps leave the pair no distance, and NaN if there is no telling.
        """
        distances, blurs = np.empty(len(rows)), np.empty(len(rows))
        size = CELLS // len(self.job.dimensions) + 1
        for start in range(0, len(rows), size):
            part = slice(start, start + size)
            distances[part], blurs[part] = self.measure(queries[part], rows[part])
        return distances, blurs

    def shared(self, queries: Array, rows: Array) -> Array | None:
        """For each pair, the features that both have. None in a job with no gaps."""
        if self.rows.filled is None:
            return None
        return self.rows.filled.take(rows, axis=0) & lines(self.queries.filled, queries)

    @abstractmethod
    def measure(self, queries: Array, rows: Array) -> tuple[Array, Array]: ...

    @abstractmethod
    def true_distances(self, distances: Array) -> Array:
        """As the lesson would show them."""

    @abstractmethod
    def least_difference(self) -> float:
        """How far apart two distances to the `exponent` must be, if they differ. 0 if unknown."""

    @cached_property
    def grain(self) -> Array:
        """The least difference for each query, which is known only under the common scaling."""
        as_fitted = ((self.growth == 1) & (self.shift == 0)).all(axis=1)
        return self.each_query(as_fitted * (self.least_difference() if as_fitted.any() else 0))

    @abstractmethod
    def are_alike(self, queries: Array, rows: Array, rivals: Array | None) -> Array:
        """Whether each row is provably as far as its rival, or at distance 0 if there are none."""

    @abstractmethod
    def leaf(self, rows: Array) -> Leaf: ...

    @cached_property
    def embedding(self) -> Embedding:
        """Unless a space knows better, there is nothing to split on."""
        rows, queries = len(self.rows.steps), len(self.queries.steps)
        nothing, still = np.empty(0), np.zeros(queries)
        points = np.empty((rows, 0)), nothing, nothing, np.empty((queries, 0))
        return Embedding(*points, still, still, np.zeros(rows), still + 1)

    @cached_property
    def precision(self) -> Any:
        """float32 is twice as fast, unless the rows are so close together that it underflows."""
        rows = np.arange(0, len(self.rows.steps), len(self.rows.steps) // 200 + 1)
        sample = np.nan_to_num(self.embedding.points(rows))
        gaps = np.sort(np.abs(np.diff(sample, axis=0)).max(axis=1, initial=0))
        typical = gaps[len(gaps) // 2] if gaps.size else 1
        is_roomy = self.underflow(np.float32) < typical * 1e-5 and self.boost**self.exponent < 1e9
        return np.float32 if is_roomy else np.float64

    def underflow(self, precision: Any) -> float:
        """The distance that can be lost in terms too small to represent."""
        lost = float(np.finfo(precision).tiny) * 4 * len(self.job.dimensions)
        return float(lost ** (1 / self.exponent) * self.boost)

    def each_query(self, values: Array | float) -> Array:
        return np.broadcast_to(values, len(self.queries.steps))


def lines(table: Array, queries: Array) -> Array:
    """These queries' lines of the table, or the one line that serves them all."""
    return table if len(table) == 1 else table.take(queries, axis=0)


def _reach(steps: Array) -> Array:
    """How far from its origin each feature goes."""
    # NumPy is slow down short lines, so many are first joined into long ones.
    count, width = steps.shape
    joined = count // 64 * 64
    long_lines = steps[:joined].reshape(count // 64, 64 * width)
    ends = [end(axis=0, initial=0).reshape(64, width) for end in (long_lines.min, long_lines.max)]
    return np.abs(np.vstack([*ends, steps[joined:]], dtype=float)).max(axis=0)
