"""What cosine and correlation distance share: the angle between two lists of numbers."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import cast

from knn_cli.columns import TextColumn
from knn_cli.core.dataset import Dataset
from knn_cli.frozen import frozen
from knn_cli.maths.exact import COMPARED, ONE, Approximation, power, rounded, square_root
from knn_cli.maths.expression import (
    UNITY,
    Expression,
    Formula,
    Over,
    Root,
    minus,
    plus,
    squared,
    times,
)
from knn_cli.metrics.metric import Measurement, Metric, Shown


@frozen
class Angle(Measurement):
    """The terms are products, and their total is the dot product."""

    row_length_squared: Fraction = ONE
    query_length_squared: Fraction = ONE

    @cached_property
    def similarity_squared(self) -> Fraction:
        square = self.total**2 / (self.row_length_squared * self.query_length_squared)
        if isinstance(square, Approximation):
            # Otherwise rounding would hide a similarity of exactly 0 or 1.
            return Approximation(rounded(square, COMPARED.prec))
        return square

    @cached_property
    def key(self) -> Fraction:
        """Smaller for a larger similarity, and exact, because it needs no root."""
        return -self.similarity_squared if self.total > 0 else self.similarity_squared

    @cached_property
    def similarity(self) -> Fraction:
        size = square_root(self.similarity_squared)
        return size if self.total > 0 else -size

    def distance_to_the(self, exponent: int) -> Fraction:
        distance = 1 - self.similarity
        if self.total > 0:
            # The same number, written so that a similarity of 0.9999... loses no digits.
            distance = (1 - self.similarity_squared) / (1 + self.similarity)
        return power(distance, Fraction(exponent))


class DirectionMetric(Metric):
    def refusal(self, dataset: Dataset) -> str | None:
        texts = [one.name for one in dataset.features if isinstance(one, TextColumn)]
        if not texts and len(dataset.features) > 1:
            return None
        why = f"{texts[0]} is text" if texts else "there is only one"
        return (
            f"{self.title.capitalize()} compares directions, so it needs two or more number "
            f"features, but {why}."
        )

    def misfit(self, dataset: Dataset) -> str | None:
        return "no direction to compare" if self.refusal(dataset) else None


def angle_of(shown: Shown) -> Angle:
    return cast(Angle, shown.measurement)


def written_products(row: Sequence[Expression], query: Sequence[Expression]) -> Expression:
    return plus(map(times, row, query))


def written_length(values: Sequence[Expression]) -> Expression:
    return Root(plus(map(squared, values)))


def written_similarity(shown: Shown) -> Expression:
    angle = angle_of(shown)
    squares = (angle.row_length_squared, angle.query_length_squared)
    return Over(shown.write(angle.total), times(*(Root(shown.write(one)) for one in squares)))


def from_similarity(shown: Shown, *earlier: Expression) -> Formula:
    similarities = (*earlier, shown.write_like_distance(angle_of(shown).similarity))
    return Formula(shown.head, [*(minus(UNITY, one) for one in similarities), shown.distance])
