"""Rows and queries as float points, and how far float distances between them can be trusted.

Coordinates are whole numbers of steps, so subtracting them is exact up to 2⁵². Distances are
zoomed to keep their powers from overflowing, which changes no order and no ratio.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import cast

import numpy as np

from knn_cli.core.dataset import NumberColumn
from knn_cli.core.method import Metric, Scale
from knn_cli.search.arrays.columns import ROOMY, Array, whole
from knn_cli.search.arrays.refit import refit
from knn_cli.search.job import Job
from knn_cli.search.ruler import ruler_for

EPSILON = 2.0**-52
LARGEST_EXACT = 2.0**52
TINY = 1e-300
# Work on this many cells at a time, so that they stay in the processor's cache.
CELLS = 32_768


class Space:
    """Arrays have a line for each row or query. Numbers are kept apart from nominal codes."""

    def __init__(self, job: Job, rows: Array | None, queries: Array) -> None:
        self.job = job
        self.exponent = float(job.method.exponent)
        self.takes_largest = job.method.metric is Metric.CHEBYSHEV
        self.rounding = EPSILON * (len(job.axes) + 400)
        self.numbers = [place for place, axis in enumerate(job.axes) if not axis.nominal]
        self.place(rows, queries)
        self.stretch = np.array(
            [float(job.scaling[at].stretch / job.axes[at].unit) for at in self.numbers]
        )
        farthest = float((self.reach * self.stretch).max(initial=0))
        # Text that differs is 1 apart, so `zoom` is also the length of that difference.
        self.zoom = 2.0 ** -math.frexp(max(farthest, self.row_codes.shape[1] > 0))[1]
        self.stretch *= self.zoom
        self.growth, self.shift = self.refit(queries)

    def place(self, rows: Array | None, queries: Array) -> None:
        steps, codes, reach = [], [], []
        for at, axis in enumerate(self.job.axes):
            known = whole(axis.rows, axis.row_factor)
            known = known if rows is None or len(rows) == len(known) else known[rows]
            asked = whole(axis.queries, axis.query_factor)[queries]
            if axis.nominal:
                codes.append(_codes(known, asked))
                continue
            origin = self.origin(at, known)
            if abs(origin) >= ROOMY:
                known, asked = known.astype(object), asked.astype(object)
            steps.append((known, asked, origin))
            ends = (known.min(), known.max(), asked.min(), asked.max())
            reach.append(float(max(abs(int(end) - origin) for end in ends)))
        count, origins = len(known), [origin for *_, origin in steps]
        self.row_steps = _table([column[0] for column in steps], origins, count)
        self.query_steps = _table([column[1] for column in steps], origins, len(queries))
        self.row_codes = np.array([pair[0] for pair in codes]).reshape(-1, count).T.copy()
        self.query_codes = np.array([pair[1] for pair in codes]).reshape(-1, len(queries)).T.copy()
        self.reach = np.array(reach)

    def origin(self, feature: int, steps: Array) -> int:
        """Counting from a middling value keeps the coordinates small, even beside an outlier."""
        sample = np.sort(steps[:: len(steps) // 32 + 1])
        return int(sample[len(sample) // 2])

    def refit(self, queries: Array) -> tuple[Array, Array]:
        """How each query's own scaling departs from the table's. One line serves all alike."""
        scale, features = self.job.method.scale_in_use, self.job.dataset.features
        if not self.job.leave_one_out or scale is Scale.NONE or not self.numbers:
            return np.ones((1, len(self.numbers))), np.zeros((1, len(self.numbers)))
        fits = [refit(cast(NumberColumn, features[at]), scale, queries) for at in self.numbers]
        growth, shift = zip(*fits, strict=True)
        return np.stack(growth, axis=1), np.stack(shift, axis=1)

    def for_each(self, values: Array, queries: Array) -> Array:
        return values if len(values) == 1 else values.take(queries, axis=0)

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
        gaps *= self.for_each(self.stretch_for, queries)
        if self.takes_largest:
            return np.max(np.abs(gaps, out=gaps), axis=1)  # type: ignore[no-any-return]
        return norms(gaps, self.exponent)

    def gaps(self, queries: Array, rows: Array) -> Array:
        """In steps, with the nominal features last."""
        gaps: Array = self.row_steps.take(rows, axis=0)
        gaps -= self.for_each(self.query_steps, queries)
        if not self.row_codes.size:
            return gaps
        differ = self.row_codes.take(rows, axis=0) != self.for_each(self.query_codes, queries)
        return np.hstack([gaps, differ])

    @cached_property
    def stretch_for(self) -> Array:
        """The length of one step of each gap, under each query's scaling."""
        nominal = np.full((len(self.growth), self.row_codes.shape[1]), self.zoom)
        return np.hstack([self.growth * self.stretch, nominal])

    @cached_property
    def blur(self) -> Array:
        """For each query, the error in a distance that isn't in proportion to the distance."""
        sizes = np.abs(self.query_steps)
        rounded = np.where(sizes < LARGEST_EXACT, 0, sizes) * self.growth * self.stretch
        underflow = (TINY * len(self.job.axes)) ** (1 / self.exponent)
        underflow += (TINY * self.reach * self.growth).sum(axis=1)
        return 4 * EPSILON * rounded.sum(axis=1) + underflow  # type: ignore[no-any-return]

    def error(self, queries: Array, distances: Array) -> Array:
        return self.rounding * distances + self.blur[queries]  # type: ignore[no-any-return]

    @cached_property
    def grain(self) -> Array:
        """For each query, the least by which unequal sums of terms differ. 0 if unknown."""
        ruler = ruler_for(self.job, self.job.scaling)
        grain = self.least_difference(ruler.weights, ruler.one) if ruler.is_exact else 0
        as_fitted = ((self.growth == 1) & (self.shift == 0)).all(axis=1)
        return np.broadcast_to(grain * as_fitted, len(self.query_steps))

    def least_difference(self, weights: list[int], one: int) -> float:
        zoom = Fraction(self.zoom) ** int(self.exponent)
        return float(min(1, zoom * Fraction(math.gcd(*weights) or one, one)))

    def signatures(self, queries: Array, rows: Array) -> Array:
        """Pairs with equal signatures are equally far apart. All zero means distance 0."""
        gaps = np.abs(self.gaps(queries, rows))
        stretch = self.for_each(self.stretch_for, queries)
        if self.takes_largest:
            terms = gaps * stretch
            largest = terms.max(axis=1)
            gaps[terms < (largest - 2 * self.error(queries, largest))[:, None]] = 0
        gaps[gaps >= LARGEST_EXACT] = np.nan
        gaps[(np.abs(self.query_steps[queries]) >= LARGEST_EXACT).any(axis=1)] = np.nan
        return gaps

    def for_weights(self, distances: Array) -> Array:
        """In proportion to the distances that the lesson shows."""
        return distances

    def layout(self) -> "Layout":
        queries = self.query_steps * self.stretch
        ratio = self.growth.max(axis=1, initial=1) / self.growth.min(axis=1, initial=1)
        drift = 4 * EPSILON * np.abs(queries).sum(axis=1) + TINY * self.reach.sum()
        return Layout(self.row_steps * self.stretch, queries, ratio, drift)


class Layout:
    """All points under the table's one scaling, with coordinates between -1 and 1.

    A query may have a scaling of its own, and coordinates are rounded. So a distance here is
    only known to within `drift + shift × leverage`, and then to within a factor of `ratio`.
    `leverage` belongs to the row, and the others to the query.
    """

    def __init__(
        self,
        rows: Array,
        queries: Array,
        ratio: Array | float,
        drift: Array,
        shift: Array | float = 0,
        leverage: Array | float = 0,
    ) -> None:
        self.rows, self.queries, self.drift = rows, queries, drift
        self.ratio = np.broadcast_to(ratio, len(queries))
        self.shift = np.broadcast_to(shift, len(queries))
        self.leverage = np.broadcast_to(leverage, len(rows))


def norms(gaps: Array, exponent: float) -> Array:
    if exponent == 2:
        return np.sqrt(np.einsum("ij,ij->i", gaps, gaps))  # type: ignore[no-any-return]
    return np.einsum("ij->i", np.abs(gaps) ** exponent) ** (1 / exponent)  # type: ignore[no-any-return]


def _table(columns: Sequence[Array], origins: Sequence[int], count: int) -> Array:
    table = np.empty((count, len(columns)))
    size = max(4 * CELLS // (len(columns) + 1), 1024)
    for start in range(0, count, size):
        for place, (column, origin) in enumerate(zip(columns, origins, strict=True)):
            table[start : start + size, place] = column[start : start + size] - origin
    return table


def _codes(rows: Array, queries: Array) -> tuple[Array, Array]:
    """Small numbers that are equal just when a row's value equals a query's."""
    asked, query_codes = np.unique(queries, return_inverse=True)
    places = np.searchsorted(asked, rows).clip(max=len(asked) - 1)
    row_codes = np.where(asked[places] == rows, places, len(asked))
    smallest = np.min_scalar_type(len(asked))
    return row_codes.astype(smallest), query_codes.astype(smallest)
