"""Ways to weigh a neighbour's vote. Each is one class, with its arithmetic and its notation."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import ClassVar

from knn_cli.frozen import frozen
from knn_cli.maths import expression
from knn_cli.maths.exact import ONE, ZERO, exponential, inverse, square_root
from knn_cli.maths.expression import DISTANCE, UNITY, Expression, Over, Run, Symbol, Word, minus
from knn_cli.maths.numerals import write
from knn_cli.metrics.metric import Measurement, Metric

# exp(-x) is unreadably small beyond the first of these, and is 0 as a float beyond the second.
FAR, VANISHING = 20, 750
VANISHED = exponential(Fraction(-VANISHING))
# Among vanishing weights, one that is exp(50) times another already outweighs any number of them.
WIDEST_STEP, DEEPEST = 50, 7000


@frozen
class Weighting(ABC):
    name: ClassVar[str]
    # `written` is given the distance to this power.
    power: ClassVar[int] = 1

    def __str__(self) -> str:
        return self.name

    @abstractmethod
    def weight(self, measurement: Measurement) -> Fraction: ...

    @abstractmethod
    def written(self, distance: Expression) -> Expression | None:
        """The weight of this distance as a formula, or None if there is nothing to work out."""

    def weigh(self, nearest_first: Sequence[Measurement]) -> list[Fraction]:
        return [self.weight(measurement) for measurement in nearest_first]

    def given_nearest(self, nearest: Measurement) -> "Weighting":
        """The rule for a query whose nearest row is this near. That row always gets a vote."""
        return self

    def roughly(self, distance: float, nearest: float) -> float | None:
        """The weight in floats, times any constant, using only operators that work on arrays too.

        It lets the search count votes quickly. Without it, every query is weighed exactly.
        """
        return None

    def refusal(self, metric: Metric) -> str | None:
        return None

    @property
    def title(self) -> str:
        return f"weights of {expression.as_text(self.written(DISTANCE) or UNITY)}"

    @property
    def recipe(self) -> str:
        weight = expression.as_text(self.written(DISTANCE) or UNITY)
        return f"Nearer rows count for more: each has a weight of {weight}."


class Uniform(Weighting):
    name, title, recipe = "uniform", "equal votes", ""

    def weight(self, measurement: Measurement) -> Fraction:
        return ONE

    def written(self, distance: Expression) -> None:
        return None


class ExactMatches(Uniform):
    recipe = (
        "A distance of 0 is an exact match, and 1/0 has no value. "
        "So only the rows at distance 0 vote, each with a weight of 1."
    )

    def weight(self, measurement: Measurement) -> Fraction:
        return ZERO if measurement.distance else ONE


class Inverse(Weighting):
    name = "distance"
    exponent: ClassVar[int] = 1

    def weight(self, measurement: Measurement) -> Fraction:
        return inverse(measurement.distance_to_the(self.exponent))

    def written(self, distance: Expression) -> Expression:
        bottom = distance if self.exponent == 1 else expression.squared(distance)
        return Over(UNITY, bottom, small=True)

    def given_nearest(self, nearest: Measurement) -> Weighting:
        return self if nearest.distance else ExactMatches()

    def roughly(self, distance: float, nearest: float) -> float:
        return (nearest / distance) ** self.exponent


class InverseSquare(Inverse):
    name, exponent = "distance-squared", 2


@frozen
class Gaussian(Weighting):
    """exp(-d² / 2H²). H is kept squared, so that a bandwidth of √2 is exact.

    Far from every row, each d² first loses the `offset`, which changes no weight's share.
    """

    bandwidth_squared: Fraction = ONE
    offset: Fraction = ZERO

    name, power = "gaussian", 2

    @property
    def title(self) -> str:
        return f"Gaussian weights with {self._bandwidth}"

    @property
    def _bandwidth(self) -> str:
        bandwidth = write(square_root(self.bandwidth_squared), 3)
        if bandwidth.exact:
            return f"H = {bandwidth.text}"
        return f"H² = {write(self.bandwidth_squared, 3).text}"

    @property
    def recipe(self) -> str:
        rule = (
            "Nearer rows count for more: each has a weight of exp(-d² / 2H²). "
            f"With {self._bandwidth}, 2H² is {write(2 * self.bandwidth_squared, 3).marked}."
        )
        if not self.offset:
            return rule
        return (
            f"{rule} These weights would be too small to read, so we first subtract the nearest "
            "row's d² from each d². Every row keeps the same share of the vote."
        )

    def _exponent(self, measurement: Measurement) -> Fraction:
        return (measurement.distance_to_the(2) - self.offset) / (2 * self.bandwidth_squared)

    def weight(self, measurement: Measurement) -> Fraction:
        return exponential(-min(max(self._exponent(measurement), ZERO), Fraction(DEEPEST)))

    def weigh(self, nearest_first: Sequence[Measurement]) -> list[Fraction]:
        """Vanishing weights are brought closer together, so that they can still break a tie."""
        weights, previous, used = [], ZERO, ZERO
        for exponent in map(self._exponent, nearest_first):
            step = min(exponent - max(previous, Fraction(VANISHING)), Fraction(WIDEST_STEP))
            used = exponent if exponent <= VANISHING else max(used, Fraction(VANISHING)) + step
            weights.append(exponential(-min(used, Fraction(DEEPEST))))
            previous = exponent
        return weights

    def written(self, distance: Expression) -> Expression:
        if self.offset:
            distance = expression.bracketed(minus(distance, write(self.offset, 6)))
        top = Run((Symbol("-"), distance))
        return expression.call(Word("exp"), Over(top, write(2 * self.bandwidth_squared, 6)))

    def given_nearest(self, nearest: Measurement) -> Weighting:
        is_far = self._exponent(nearest) > FAR
        return replace(self, offset=nearest.distance_to_the(2)) if is_far else self

    def roughly(self, distance: float, nearest: float) -> float:
        gain = (nearest - distance) * (nearest + distance) / float(2 * self.bandwidth_squared)
        weight: float = math.e**gain
        return weight


class NothingAlike(Uniform):
    recipe = "No neighbour has a similarity above 0, so they all count equally."


class Similarity(Weighting):
    name, title = "similarity", "similarity weights"
    recipe = (
        "More similar rows count for more: each has its similarity, 1 - d, as its weight. "
        "A similarity of 0 or less has no vote."
    )

    def weight(self, measurement: Measurement) -> Fraction:
        return max(1 - measurement.distance, ZERO)

    def written(self, distance: Expression) -> Expression:
        return minus(UNITY, distance)

    def given_nearest(self, nearest: Measurement) -> Weighting:
        return self if nearest.distance < 1 else NothingAlike()

    def roughly(self, distance: float, nearest: float) -> float:
        return (1 - distance + abs(1 - distance)) / 2

    def refusal(self, metric: Metric) -> str | None:
        if metric.similarity:
            return None
        return f"Similarity weights need a metric such as cosine. They can't use {metric.title}."


UNIFORM = Uniform()
WEIGHTINGS: dict[str, Weighting] = {
    weighting.name: weighting
    for weighting in (UNIFORM, Inverse(), InverseSquare(), Gaussian(), Similarity())
}
