"""Ways to scale a feature. Each is one class, with its arithmetic and its notation."""

from abc import ABC, abstractmethod
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

from knn_cli.columns import Summary
from knn_cli.frozen import frozen
from knn_cli.maths.exact import ONE, ZERO, square_root
from knn_cli.maths.expression import UNITY, Formula, Over, Root, Run, Symbol, Word, minus, squared
from knn_cli.maths.numerals import typed

VALUE, SCALED = Word("value"), Word("scaled")


@frozen
class FeatureScale:
    """A value is scaled to (value - centre) / spread, and its term is multiplied by `weight`.

    The spread is kept squared, because a variance is exact and a standard deviation seldom is.
    """

    centre: Fraction = ZERO
    spread_squared: Fraction = ONE
    weight: Fraction = ONE

    @cached_property
    def is_scaled(self) -> bool:
        return self.centre != 0 or self.spread_squared != 1

    @cached_property
    def spread(self) -> Fraction:
        return square_root(self.spread_squared)

    @cached_property
    def stretch_squared(self) -> Fraction:
        """1 / spread². A constant column can't tell rows apart, so it counts for nothing."""
        return 1 / self.spread_squared if self.spread_squared else ZERO

    @cached_property
    def stretch(self) -> Fraction:
        return square_root(self.stretch_squared)

    def apply(self, value: Fraction) -> Fraction:
        return (value - self.centre) * self.stretch

    def undo(self, scaled: float) -> float:
        """From a place on a scaled picture back to the feature's own units."""
        return float(self.centre) + scaled * float(self.spread)


Scaling = tuple[FeatureScale, ...]
UNSCALED = FeatureScale()


@frozen
class Scale(ABC):
    """`recipe` tells a student how to scale. It may use the count of `{rows}` and the `{query}`.

    `rule` is for a worksheet, and settles whatever courses do in different ways.
    """

    name: ClassVar[str]
    recipe: ClassVar[str] = ""
    rule: ClassVar[str] = ""

    def __str__(self) -> str:
        return self.name

    @property
    def title(self) -> str:
        return f"{self.name} scaling"

    @abstractmethod
    def fit(self, summary: Summary) -> FeatureScale: ...

    def formulas(self) -> list[Formula]:
        return [Formula(SCALED, [Over(minus(VALUE, Word("centre")), Word("spread"))])]

    def figures(self, summary: Summary) -> dict[str, Fraction]:
        """What a student works out for each feature, by name, ending with the spread."""
        fitted = self.fit(summary)
        return {"Centre": fitted.centre, "Spread": fitted.spread}


class NoScaling(Scale):
    name, title = "none", "no scaling"

    def fit(self, summary: Summary) -> FeatureScale:
        return UNSCALED


class MinMax(Scale):
    name = "minmax"
    recipe = (
        "Min-max scaling makes each feature run from 0 to 1, so that large numbers don't take "
        "over. The min and max come from the training rows, not from {query}."
    )
    rule = "The min and max come from the training rows only."

    @property
    def title(self) -> str:
        return "min-max scaling"

    def ends(self, summary: Summary) -> tuple[Fraction, Fraction]:
        return summary.ends

    def fit(self, summary: Summary) -> FeatureScale:
        lowest, highest = self.ends(summary)
        return FeatureScale(lowest, (highest - lowest) ** 2)

    def formulas(self) -> list[Formula]:
        lowest, highest = Word("min"), Word("max")
        return [Formula(SCALED, [Over(minus(VALUE, lowest), minus(highest, lowest))])]

    def figures(self, summary: Summary) -> dict[str, Fraction]:
        lowest, highest = self.ends(summary)
        return {"Min": lowest, "Max": highest, "Max - min": highest - lowest}


class ZScore(Scale):
    name, title = "zscore", "z-scores"
    recipe = (
        "A z-score counts standard deviations (SD) from the mean, so that large numbers don't "
        "take over. The mean and SD come from the n = {rows} training rows, not from {query}."
    )
    rule = "The mean and SD come from the n training rows only, and the variance divides by n."
    # The variance divides by the number of rows, less this many.
    spared: ClassVar[int] = 0

    def fit(self, summary: Summary) -> FeatureScale:
        return FeatureScale(summary.mean, summary.scatter / max(summary.rows - self.spared, 1))

    def formulas(self) -> list[Formula]:
        deviation, rows = minus(VALUE, Word("mean")), Symbol("n")
        scatter = Run((Symbol("Σ"), squared(deviation)))
        variance = Over(scatter, minus(rows, UNITY) if self.spared else rows)
        return [
            Formula(SCALED, [Over(deviation, Word("SD"))]),
            Formula(Word("SD"), [Root(Word("variance")), Root(variance)]),
        ]

    def figures(self, summary: Summary) -> dict[str, Fraction]:
        fitted = self.fit(summary)
        return {
            "Mean": fitted.centre,
            "Σ(value - mean)²": summary.scatter,
            "Variance": fitted.spread_squared,
            "SD": fitted.spread,
        }


class SampleZScore(ZScore):
    name, title, spared = "zscore-sample", "sample z-scores", 1
    rule = "The mean and SD come from the n training rows only, and the variance divides by n - 1."


@frozen
class OwnRange(MinMax):
    lowest: Fraction
    highest: Fraction

    name = "own-range"
    recipe = "Min-max scaling, with the min and max that the exercise gives."

    @property
    def title(self) -> str:
        return f"min-max scaled from {typed(self.lowest).text} to {typed(self.highest).text}"

    def ends(self, summary: Summary) -> tuple[Fraction, Fraction]:
        return self.lowest, self.highest


@frozen
class OwnDivisor(Scale):
    divisor: Fraction

    name = "own-divisor"
    recipe = "Divide each value by the number that the exercise gives for its feature."

    @property
    def title(self) -> str:
        return f"divided by {typed(self.divisor).text}"

    def fit(self, summary: Summary) -> FeatureScale:
        return FeatureScale(ZERO, self.divisor**2)

    def formulas(self) -> list[Formula]:
        return [Formula(SCALED, [Over(VALUE, Word("divisor"))])]

    def figures(self, summary: Summary) -> dict[str, Fraction]:
        return {"Divisor": self.divisor}


NO_SCALING, MINMAX = NoScaling(), MinMax()
SCALES: dict[str, Scale] = {
    scale.name: scale for scale in (NO_SCALING, MINMAX, ZScore(), SampleZScore())
}
