"""What is to be searched: the rows, the queries and the values of k."""

import math
import sys
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property

from knn_cli.columns import Column, value_at
from knn_cli.core.choosing import seat
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.measuring import THE_QUERY
from knn_cli.core.method import Method
from knn_cli.core.scaling import fit_scaling
from knn_cli.frozen import frozen_by_identity
from knn_cli.maths.exact import Approximation
from knn_cli.metrics.geometry import Geometry
from knn_cli.scales import Scaling
from knn_cli.search.dimensions import Dimension, dimension_of
from knn_cli.search.piles import Piles

Progress = Callable[[int, int], None]

# The differences that plain Python works out in the time that NumPy takes to load, and how
# many times longer that is than getting going once it is loaded.
DIFFERENCES_PER_IMPORT = 550_000
IMPORT_OVER_START = 25
# What a query costs before it is measured against any row, in rows.
QUERY_OVERHEAD = 100
# How many times dearer a difference is under a fractional power, and in the core's own Fractions.
BY_DECIMALS, BY_FRACTIONS = 50, 150


@frozen_by_identity
class Job:
    """`ks` are in rising order. With `piles`, query i is row i, and its pile must not vote."""

    dataset: Dataset
    queries: Sequence[Column]
    method: Method
    ks: Sequence[int]
    piles: Piles | None = None
    wants_shares: bool = False

    def __len__(self) -> int:
        return len(self.queries[0])

    @property
    def k(self) -> int:
        return self.ks[-1]

    @property
    def wants_ties(self) -> bool:
        return len(self.ks) == 1

    @property
    def geometry(self) -> Geometry | None:
        return self.method.metric.geometry

    @cached_property
    def dimensions(self) -> list[Dimension]:
        """The features that count: one with a weight of 0 might as well not be there."""
        pairs = enumerate(zip(self.dataset.features, self.queries, strict=True))
        return [
            dimension_of(place, rows, queries, self.geometry is Geometry.MISMATCHES)
            for place, (rows, queries) in pairs
            if self.scaling[place].weight
        ]

    @cached_property
    def weights(self) -> list[Fraction]:
        return [self.scaling[dimension.place].weight for dimension in self.dimensions]

    @cached_property
    def whole_weights(self) -> list[int]:
        """In proportion to `weights`."""
        common = math.lcm(*(weight.denominator for weight in self.weights))
        return [int(weight * common) for weight in self.weights]

    @cached_property
    def has_gaps(self) -> bool:
        columns = (column for one in self.dimensions for column in (one.rows, one.queries))
        return any(column.filled is not None for column in columns)

    @cached_property
    def heeds_order(self) -> bool:
        """Whether the tie rule can seat a row and leave out its equal, by their order."""
        seated, _ = seat(self.k + 1, self.k, self.method.ties)
        return seated <= self.k

    @cached_property
    def scaling(self) -> Scaling:
        return fit_scaling(self.dataset, self.method)

    def scaling_for(self, query: int) -> Scaling:
        if self.piles is None or not self.piles.refitted:
            return self.scaling
        pile = self.piles.of_row[query]
        return tuple(
            self.piles.fit(place, pile) if place in self.piles.refitted else scale
            for place, scale in enumerate(self.scaling)
        )

    def point(self, query: int) -> Point:
        return tuple(value_at(column, query) for column in self.queries)

    def name(self, query: int) -> str:
        """What a message calls this query."""
        if self.piles is not None:
            return f"Row {self.dataset.name(query)}"
        return THE_QUERY if len(self) == 1 else f"Query {query + 1}"

    def needs_fractions(self, scaling: Scaling) -> bool:
        """Whole numbers can't stand in for the mean of values that were divided by roots."""
        if self.geometry is Geometry.CENTRED_ANGLE:
            return any(isinstance(scale.stretch, Approximation) for scale in scaling)
        return self.geometry is None

    @property
    def is_large(self) -> bool:
        """Whether NumPy can help, and would save more time than it takes to load."""
        if self.geometry in (None, Geometry.LISTED):
            return False
        dearness = BY_DECIMALS if self.method.metric.exponent.denominator > 1 else 1
        if self.needs_fractions(self.scaling):
            dearness = BY_FRACTIONS
        rows = len(self.dataset) * dearness + QUERY_OVERHEAD
        differences = (len(self) + 1) * rows * (len(self.queries) + 2)
        if "numpy" in sys.modules:
            differences *= IMPORT_OVER_START
        return differences > DIFFERENCES_PER_IMPORT
