"""What is to be searched: the rows, the queries and the values of k."""

import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from knn_cli.columns import Column, NumberColumn, TextColumn, value_at
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.core.scaling import fit_scaling
from knn_cli.frozen import frozen_by_identity
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.metric import Metric
from knn_cli.scales import Scaling

Progress = Callable[[int, int], None]

# The differences that plain Python works out in the time NumPy takes to load, or to get going.
DIFFERENCES_PER_IMPORT = 600_000
DIFFERENCES_PER_START = 10_000


class Axis(NamedTuple):
    """One feature as whole numbers. Times their factor, both count steps of 1 / `unit`.

    Text, and any feature under Hamming distance, is `nominal`: the same, or different by 1.
    """

    rows: Sequence[int]
    queries: Sequence[int]
    nominal: bool
    unit: int = 1
    row_factor: int = 1
    query_factor: int = 1


def axis_of(rows: Column, queries: Column, metric: Metric) -> Axis:
    if isinstance(rows, NumberColumn) and isinstance(queries, NumberColumn):
        row_unit, query_unit = 10**rows.most_places, 10**queries.most_places
        unit = max(row_unit, query_unit)
        nominal = metric.geometry is Geometry.MISMATCHES
        return Axis(rows.steps, queries.steps, nominal, unit, unit // row_unit, unit // query_unit)
    if isinstance(rows, TextColumn) and isinstance(queries, TextColumn):
        places = {label: place for place, label in enumerate(rows.labels)}
        codes = [places.get(label, -1) for label in queries.labels]
        return Axis(rows.codes, [codes[code] for code in queries.codes], nominal=True)
    raise TypeError(f"{rows.name} can't compare text with numbers.")


@frozen_by_identity
class Job:
    """`ks` are in rising order. With `leave_one_out`, query i is row i, which must not vote."""

    dataset: Dataset
    queries: Sequence[Column]
    method: Method
    ks: Sequence[int]
    leave_one_out: bool = False

    def __len__(self) -> int:
        return len(self.queries[0])

    @property
    def k(self) -> int:
        return self.ks[-1]

    @cached_property
    def axes(self) -> list[Axis]:
        pairs = zip(self.dataset.features, self.queries, strict=True)
        return [axis_of(rows, queries, self.method.metric) for rows, queries in pairs]

    @cached_property
    def scaling(self) -> Scaling:
        return fit_scaling(self.dataset, self.method)

    def scaling_for(self, query: int) -> Scaling:
        if self.leave_one_out:
            return fit_scaling(self.dataset, self.method, held_out=query)
        return self.scaling

    def point(self, query: int) -> Point:
        return tuple(value_at(column, query) for column in self.queries)

    @property
    def needs_the_core(self) -> bool:
        method, shapes = self.method, (Geometry.POWERS, Geometry.LARGEST, Geometry.MISMATCHES)
        return bool(
            method.metric.geometry not in (*shapes, Geometry.ANGLE)
            or method.own_scales
            or method.feature_weights
            or method.weights.name not in ("uniform", "distance", "distance-squared")
            or any(one.filled is not None for one in (*self.dataset.features, *self.queries))
        )

    @property
    def is_large(self) -> bool:
        # Each row and each query also has a cost of its own, worth a few differences.
        differences = (len(self) + 1) * (len(self.dataset) + 20) * (len(self.queries) + 2)
        if self.method.metric.exponent.denominator > 1:
            differences *= 50
        return is_worth_numpy(differences)


def is_worth_numpy(differences: int) -> bool:
    loaded = "numpy" in sys.modules
    return differences > (DIFFERENCES_PER_START if loaded else DIFFERENCES_PER_IMPORT)
