"""Exact distances in whole numbers, which Python handles far faster than Fractions.

A ruler gives each row a key. Keys put rows in the same order as the core's measurements do, and
are equal just when those are. The key of a distance of 1 is called `one`.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from operator import mul
from typing import NamedTuple, cast

from knn_cli.columns import as_list, pick
from knn_cli.core.measuring import THE_QUERY, refuse_unmeasurable
from knn_cli.maths.exact import CARRIED, COMPARED, Approximation, power
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.metric import Measurement
from knn_cli.metrics.terms import TermMetric
from knn_cli.scales import Scaling
from knn_cli.search.job import Axis, Job

# Irrational numbers are multiplied by this before their fraction is dropped.
FINE: int = 10**CARRIED.prec
# A key with this many more or fewer bits than the key of distance 1 may not fit a float.
FLOAT_BITS = 300


class Level(NamedTuple):
    """Equally distant rows, as places in the list that was measured, and a float distance."""

    distance: float
    places: list[int]


class Ruler:
    """Euclidean, Manhattan, Minkowski, Chebyshev and Hamming: each step has a whole weight."""

    def __init__(self, job: Job, scaling: Scaling) -> None:
        self.job, self.scaling = job, scaling
        self.exponent = job.method.metric.exponent
        self.total: Callable[..., int] = (
            max if job.method.metric.geometry is Geometry.LARGEST else sum
        )
        steps = self.step_terms()
        self.is_exact = not any(isinstance(step, Approximation) for step in steps)
        self.is_exact &= self.exponent.denominator == 1
        if self.is_exact:
            self.one = math.lcm(*(step.denominator for step in steps))
        else:
            self.one = FINE * math.ceil(1 / min(filter(None, steps), default=Fraction(1)))
        self.weights = [step.numerator * self.one // step.denominator for step in steps]
        if self.exponent.denominator > 1:
            self.one *= FINE

    def step_terms(self) -> list[Fraction]:
        """What a difference of one step in each feature adds to the total."""
        return [
            Fraction(1)
            if axis.nominal
            else cast(TermMetric, self.job.method.metric).term(Fraction(1, axis.unit), scale)
            for axis, scale in zip(self.job.axes, self.scaling, strict=True)
        ]

    def levels(self, query: int, rows: Sequence[int]) -> Iterator[Level]:
        """The rows in groups, nearest first."""
        keys, one = self.keys(query, rows)

        def settled(place: int) -> object:
            return COMPARED.divide(keys[place], one)

        order = sorted(range(len(keys)), key=keys.__getitem__)
        for _, group in groupby(order, key=keys.__getitem__ if self.is_exact else settled):
            places = sorted(group)
            key = keys[places[0]]
            fits = not key or abs(key.bit_length() - one.bit_length()) < FLOAT_BITS
            yield Level(self.distance(key, one) if fits else math.nan, places)

    def distance(self, key: int, one: int) -> float:
        return math.pow(key / one, self.exponent.denominator / self.exponent.numerator)

    def keys(self, query: int, rows: Sequence[int]) -> tuple[list[int], int]:
        """Each row's key, and `one`."""
        return list(map(self.total, self.terms_by_row(query, rows))), self.one

    def measure(self, query: int, rows: Sequence[int]) -> Iterator[Measurement]:
        """The core's terms and totals, each multiplied by `one`."""
        for terms in self.terms_by_row(query, rows):
            total = Fraction(self.total(terms))
            yield Measurement(total, tuple(map(Fraction, terms)), self.exponent)

    def terms_by_row(self, query: int, rows: Sequence[int]) -> Iterator[tuple[int, ...]]:
        by_feature = [
            self.terms(axis, weight, *values_on(axis, query, rows))
            for axis, weight in zip(self.job.axes, self.weights, strict=True)
        ]
        return zip(*by_feature, strict=True)

    def terms(self, axis: Axis, weight: int, query: int, rows: list[int]) -> list[int]:
        whole, denominator = self.exponent.as_integer_ratio()
        if axis.nominal:
            return [0 if row == query else self.one for row in rows]
        if denominator > 1:
            return [weight * _fine_power(abs(row - query), whole, denominator) for row in rows]
        if whole == 2:
            return [weight * (gap := row - query) * gap for row in rows]
        return [weight * abs(row - query) ** whole for row in rows]


class Protractor(Ruler):
    """Cosine distance. The key stands for 1 - similarity × |similarity|, which needs no root."""

    def __init__(self, job: Job, scaling: Scaling) -> None:
        self.centres = centres_of(job, scaling)
        super().__init__(job, scaling)

    def step_terms(self) -> list[Fraction]:
        # Steps are split further here, so that each centre falls on a whole one.
        return [
            scale.stretch_squared / (axis.unit * centre.denominator) ** 2
            for axis, scale, centre in zip(self.job.axes, self.scaling, self.centres, strict=True)
        ]

    def keys(self, query: int, rows: Sequence[int]) -> tuple[list[int], int]:
        columns = []
        for axis, centre in zip(self.job.axes, self.centres, strict=True):
            own, others = values_on(axis, query, rows)
            shift, parts = centre.as_integer_ratio()
            columns.append([value * parts - shift for value in (own, *others)])
        vectors = list(zip(*columns, strict=True))
        squares = [sum(map(mul, map(mul, vector, vector), self.weights)) for vector in vectors]
        if 0 in squares:
            self.refuse(query, rows, squares.index(0))
        weighted = list(map(mul, vectors[0], self.weights))
        dots = [sum(map(mul, vector, weighted)) for vector in vectors[1:]]
        # Unequal fractions a/b and c/d are at least 1/bd apart, so this keeps their keys apart.
        one = (max(squares) * squares[0]) ** 2 << 64
        return [
            one - one * dot * abs(dot) // (square * squares[0])
            for dot, square in zip(dots, squares[1:], strict=True)
        ], one

    def distance(self, key: int, one: int) -> float:
        size = math.sqrt(abs(one - key) / one)
        # 1 - s is (1 - s²) / (1 + s), which loses no digits when s is close to 1.
        return key / one / (1 + size) if key < one else 1 + size

    def refuse(self, query: int, rows: Sequence[int], place: int) -> None:
        job = self.job
        if place == 0 and not job.leave_one_out:
            who = THE_QUERY if len(job) == 1 else f"Query {query + 1}"
            refuse_unmeasurable(who, job.point(query), self.scaling, job.method)
        row = job.dataset.row(rows[place - 1] if place else query)
        refuse_unmeasurable(f"Row {row.name}", row.point, self.scaling, job.method)


def ruler_for(job: Job, scaling: Scaling) -> Ruler:
    return (Protractor if job.method.metric.geometry is Geometry.ANGLE else Ruler)(job, scaling)


def centres_of(job: Job, scaling: Scaling) -> list[Fraction]:
    """Where each feature is scaled to 0, in steps."""
    return [scale.centre * axis.unit for axis, scale in zip(job.axes, scaling, strict=True)]


def values_on(axis: Axis, query: int, rows: Sequence[int]) -> tuple[int, list[int]]:
    """The query's value and the rows', in the same steps."""
    values = as_list(axis.rows if rows == range(len(axis.rows)) else pick(axis.rows, rows))
    if axis.row_factor > 1:
        values = [value * axis.row_factor for value in values]
    return int(axis.queries[query]) * axis.query_factor, values


@lru_cache(maxsize=1 << 16)
def _fine_power(gap: int, numerator: int, denominator: int) -> int:
    return int(power(Fraction(gap), Fraction(numerator, denominator)) * FINE)
