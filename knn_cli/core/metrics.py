"""The distance from a row to the query, with every number on the way to it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import cast

from knn_cli.columns import NumberColumn, Value
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method, Metric
from knn_cli.core.scaling import UNSCALED, FeatureScale, Scaling
from knn_cli.maths.exact import power, settle, square_root

ZERO = Fraction(0)


class NoDirectionError(ValueError):
    """Cosine distance compares directions, and a point that is all zero has none."""

    def __init__(self, is_query: bool, name: str = "") -> None:
        super().__init__(is_query, name)
        self.is_query = is_query
        self.name = name


@dataclass(frozen=True)
class Measurement:
    """For Euclidean distance the terms are the squared differences, and the total their sum."""

    differences: tuple[Fraction, ...]
    terms: tuple[Fraction, ...]
    total: Fraction
    exponent: Fraction

    @cached_property
    def key(self) -> Fraction:
        """What rows are ranked by. The root would keep the order but lose the exactness."""
        return settle(self.total)

    @cached_property
    def distance(self) -> Fraction:
        return self.distance_to_the(1)

    def distance_to_the(self, exponent: int) -> Fraction:
        return power(self.total, exponent / self.exponent)


@dataclass(frozen=True)
class Angle(Measurement):
    """For cosine distance the terms are products, and their total is the dot product."""

    row_length_squared: Fraction
    query_length_squared: Fraction

    @cached_property
    def similarity_squared(self) -> Fraction:
        return self.total**2 / (self.row_length_squared * self.query_length_squared)

    @cached_property
    def key(self) -> Fraction:
        """Smaller for a larger similarity, and exact, because it needs no root."""
        return -self.similarity_squared if self.total > 0 else self.similarity_squared

    @property
    def similarity(self) -> Fraction:
        size = square_root(self.similarity_squared)
        return size if self.total > 0 else -size

    def distance_to_the(self, exponent: int) -> Fraction:
        distance = 1 - self.similarity
        if self.total > 0:
            # The same number, written so that a similarity of 0.9999... loses no digits.
            distance = (1 - self.similarity_squared) / (1 + self.similarity)
        return power(distance, Fraction(exponent))


def difference(row: Value, query: Value) -> Fraction:
    """row - query. Text is either the same (0) or different (1)."""
    if isinstance(row, str) or isinstance(query, str):
        return Fraction(row != query)
    return row - query


def term(gap: Fraction, scale: FeatureScale, exponent: Fraction) -> Fraction:
    """|gap| ** exponent, once scaled. Even powers go through the variance to stay exact."""
    if scale is UNSCALED:
        return power(abs(gap), exponent)
    if exponent % 2 == 0:
        return power(gap * gap * scale.stretch_squared, exponent / 2)
    return power(abs(gap) * scale.stretch, exponent)


def total_of(terms: Iterable[Fraction], metric: Metric) -> Fraction:
    """Chebyshev distance keeps only the largest term. Every other metric adds them up."""
    return max(terms) if metric is Metric.CHEBYSHEV else sum(terms, ZERO)


def minkowski(row: Point, query: Point, scaling: Scaling, exponent: Fraction) -> Measurement:
    """Subtract, raise to a power, add up. Euclidean has the power 2, and Manhattan has 1."""
    differences = tuple(map(difference, row, query))
    terms = tuple(term(d, scale, exponent) for d, scale in zip(differences, scaling, strict=True))
    return Measurement(differences, terms, sum(terms, ZERO), exponent)


def chebyshev(row: Point, query: Point, scaling: Scaling, exponent: Fraction) -> Measurement:
    gaps = minkowski(row, query, scaling, exponent)
    return Measurement(
        gaps.differences, gaps.terms, total_of(gaps.terms, Metric.CHEBYSHEV), exponent
    )


def hamming(row: Point, query: Point, scaling: Scaling, exponent: Fraction) -> Measurement:
    mismatches = tuple(Fraction(a != b) for a, b in zip(row, query, strict=True))
    return Measurement(mismatches, mismatches, sum(mismatches, ZERO), exponent)


def has_directions(dataset: Dataset) -> bool:
    """Whether cosine distance can be used: it needs two or more features, all numbers."""
    features = dataset.features
    return len(features) > 1 and all(isinstance(feature, NumberColumn) for feature in features)


def cosine(row: Point, query: Point, scaling: Scaling, exponent: Fraction) -> Measurement:
    def products(first: Point, second: Point) -> tuple[Fraction, ...]:
        return tuple(
            (cast(Fraction, a) - s.centre) * (cast(Fraction, b) - s.centre) * s.stretch_squared
            for a, b, s in zip(first, second, scaling, strict=True)
        )

    terms = products(row, query)
    row_squared, query_squared = sum(products(row, row), ZERO), sum(products(query, query), ZERO)
    if not (row_squared and query_squared):
        raise NoDirectionError(is_query=not query_squared)
    return Angle((), terms, sum(terms, ZERO), exponent, row_squared, query_squared)


METRICS: dict[Metric, Callable[[Point, Point, Scaling, Fraction], Measurement]] = {
    Metric.EUCLIDEAN: minkowski,
    Metric.MANHATTAN: minkowski,
    Metric.MINKOWSKI: minkowski,
    Metric.CHEBYSHEV: chebyshev,
    Metric.HAMMING: hamming,
    Metric.COSINE: cosine,
}


def measure(row: Point, query: Point, scaling: Scaling, method: Method) -> Measurement:
    return METRICS[method.metric](row, query, scaling, method.exponent)
