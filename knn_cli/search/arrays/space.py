"""Float distances between rows and queries, and how far they can be trusted."""

import math
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from knn_cli.columns import NumberColumn
from knn_cli.metrics.geometry import Geometry
from knn_cli.scales import NO_SCALING
from knn_cli.search.arrays.columns import Array
from knn_cli.search.arrays.coordinates import CELLS, coordinates
from knn_cli.search.arrays.floats import EPSILON, LARGEST_EXACT, TINY, norms
from knn_cli.search.arrays.refit import refit
from knn_cli.search.job import Job
from knn_cli.search.ruler import Ruler, ruler_for


class Layout(NamedTuple):
    """All points under the whole table's scaling, with coordinates between -1 and 1.

    Coordinates are rounded, and a held-out row has a scaling of its own. So a distance here is
    right only to within `drift + shift × leverage`, and then to within a factor of `ratio`.
    Each row has a `leverage`, and each query has the other three.

    `rows` have still to be multiplied by `stretch`, which saves a copy of a large table.
    """

    rows: Array
    stretch: Array
    queries: Array
    drift: Array
    shift: Array
    leverage: Array
    ratio: Array

    def points(self, rows: Array) -> Array:
        return self.rows.take(rows, axis=0) * self.stretch


class Space:
    """Every distance is multiplied by `zoom`, to keep its powers from overflowing.

    `stretch` is the length of one step of each number feature. `growth` and `shift` say how each
    query's own scaling departs from that. They have a single line when all queries are alike.
    """

    def __init__(self, job: Job, rows: Array, queries: Array) -> None:
        self.job = job
        self.exponent = float(job.method.metric.exponent)
        self.takes_largest = job.method.metric.geometry is Geometry.LARGEST
        # A generous bound on relative error: one rounding a feature, and some for the root.
        self.rounding = EPSILON * (len(job.axes) + 400)
        self.rows, self.queries = coordinates(job, rows, queries, self.origin)
        numbers = [feature for feature, axis in enumerate(job.axes) if not axis.nominal]
        stretch = np.array([float(job.scaling[at].stretch / job.axes[at].unit) for at in numbers])
        self.reach = np.maximum(_reach(self.rows.steps), _reach(self.queries.steps))
        farthest = (self.reach * stretch).max(initial=1 if self.rows.codes.size else 0)
        self.zoom = 2.0 ** -math.frexp(farthest)[1]
        self.stretch = stretch * self.zoom
        self.growth, self.shift = self.refit(numbers, queries)

    def origin(self, feature: int, steps: Array) -> int:
        """Counting from a middling value keeps the coordinates small, even beside an outlier."""
        sample = np.sort(steps[:: len(steps) // 32 + 1])
        return int(sample[len(sample) // 2])

    def refit(self, numbers: list[int], queries: Array) -> tuple[Array, Array]:
        scale, features = self.job.method.scale_in_use, self.job.dataset.features
        if not self.job.leave_one_out or scale == NO_SCALING or not numbers:
            return np.ones((1, len(numbers))), np.zeros((1, len(numbers)))
        fits = [refit(cast(NumberColumn, features[at]), scale, queries) for at in numbers]
        growth, shift = zip(*fits, strict=True)
        return np.stack(growth, axis=1), np.stack(shift, axis=1)

    @cached_property
    def step_lengths(self) -> Array:
        """For each query, the length of one step of each of the `gaps`."""
        nominal = np.full((len(self.growth), self.rows.codes.shape[1]), self.zoom)
        return np.hstack([self.growth * self.stretch, nominal])

    def distances(self, queries: Array, rows: Array) -> Array:
        """The distance between each pair of a query and a row. NaN means there is no telling."""
        distances = np.empty(len(rows))
        size = CELLS // len(self.job.axes) + 1
        for start in range(0, len(rows), size):
            part = slice(start, start + size)
            distances[part] = self.measure(queries[part], rows[part])
        return distances

    def measure(self, queries: Array, rows: Array) -> Array:
        gaps = self.gaps(queries, rows)
        gaps *= lines(self.step_lengths, queries)
        return np.abs(gaps).max(axis=1) if self.takes_largest else norms(gaps, self.exponent)

    def gaps(self, queries: Array, rows: Array) -> Array:
        """In steps, with the nominal features last."""
        gaps = self.rows.steps.take(rows, axis=0)
        gaps -= lines(self.queries.steps, queries)
        if not self.rows.codes.size:
            return gaps
        differ = self.rows.codes.take(rows, axis=0) != lines(self.queries.codes, queries)
        return np.hstack([gaps, differ])

    def error(self, queries: Array, distances: Array) -> Array:
        """The most by which each distance can be wrong."""
        return self.rounding * distances + self.blur[queries]

    @cached_property
    def blur(self) -> Array:
        """For each query, the error that is there however small the distance."""
        sizes = np.abs(self.queries.steps)
        rounded = np.where(sizes < LARGEST_EXACT, 0, sizes) * self.growth * self.stretch
        underflow = (TINY * len(self.job.axes)) ** (1 / self.exponent)
        underflow += (TINY * self.reach * self.growth).sum(axis=1)
        return 4 * EPSILON * rounded.sum(axis=1) + underflow

    @cached_property
    def grain(self) -> Array:
        """For each query, the least by which unequal sums of terms can differ. 0 if unknown."""
        ruler = ruler_for(self.job, self.job.scaling)
        as_fitted = ((self.growth == 1) & (self.shift == 0)).all(axis=1)
        return self.each_query(as_fitted * (self.least_difference(ruler) if ruler.is_exact else 0))

    def least_difference(self, ruler: Ruler) -> float:
        grain = Fraction(math.gcd(*ruler.weights) or ruler.one, ruler.one)
        return float(min(Fraction(1), grain * Fraction(self.zoom) ** int(self.exponent)))

    def signatures(self, queries: Array, rows: Array) -> Array:
        """Pairs with equal signatures are equally far apart. All zero means distance 0."""
        gaps = np.abs(self.gaps(queries, rows))
        if self.takes_largest:
            terms = gaps * lines(self.step_lengths, queries)
            largest = terms.max(axis=1)
            gaps[terms < (largest - 2 * self.error(queries, largest))[:, None]] = 0
        # NaN equals nothing, which is all that can be said for a gap that has been rounded.
        gaps[gaps >= LARGEST_EXACT] = np.nan
        gaps[(np.abs(self.queries.steps[queries]) >= LARGEST_EXACT).any(axis=1)] = np.nan
        return gaps

    def for_weights(self, distances: Array) -> Array:
        """In proportion to the distances that the lesson shows."""
        return distances

    def layout(self) -> Layout:
        rows, queries = self.rows.steps, self.queries.steps * self.stretch
        drift = 4 * EPSILON * np.abs(queries).sum(axis=1) + TINY * self.reach.sum()
        ratio = self.growth.max(axis=1, initial=1) / self.growth.min(axis=1, initial=1)
        no_shift, no_leverage = np.zeros(len(queries)), np.zeros(len(rows))
        return Layout(
            rows, self.stretch, queries, drift, no_shift, no_leverage, self.each_query(ratio)
        )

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
    return np.abs(np.vstack([*ends, steps[joined:]])).max(axis=0)
