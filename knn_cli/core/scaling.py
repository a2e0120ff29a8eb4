"""Feature scaling, so that no feature wins because of its units."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from knn_cli.columns import Column, Summary, TextColumn, Value
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Scale
from knn_cli.maths.exact import square_root


@dataclass(frozen=True)
class FeatureScale:
    """A value is scaled to (value - centre) / spread.

    The spread is kept squared, because a variance is exact and a standard deviation seldom is.
    """

    centre: Fraction = Fraction(0)
    spread_squared: Fraction = Fraction(1)

    @cached_property
    def spread(self) -> Fraction:
        return square_root(self.spread_squared)

    @cached_property
    def stretch_squared(self) -> Fraction:
        """1 / spread². A constant column can't tell rows apart, so it counts for nothing."""
        return 1 / self.spread_squared if self.spread_squared else Fraction(0)

    @cached_property
    def stretch(self) -> Fraction:
        return square_root(self.stretch_squared)

    def undo(self, scaled: float) -> float:
        """From a place on a scaled picture back to the feature's own units."""
        return float(self.centre) + scaled * float(self.spread)

    def apply_to_difference(self, difference: Fraction) -> Fraction:
        """Both values lose the same centre, so only the spread matters."""
        return difference * self.stretch

    def apply(self, value: Value) -> Value:
        return value if isinstance(value, str) else (value - self.centre) * self.stretch


Scaling = tuple[FeatureScale, ...]
UNSCALED = FeatureScale()


def fit(summary: Summary, scale: Scale) -> FeatureScale:
    rows, total, _, lowest, highest, unit = summary
    if scale is Scale.MINMAX:
        span = highest[0] - lowest[0]
        return FeatureScale(Fraction(lowest[0], unit), Fraction(span**2, unit**2))
    divisor = max(rows - 1, 1) if scale is Scale.ZSCORE_SAMPLE else rows
    return FeatureScale(Fraction(total, rows * unit), summary.scatter / divisor)


def fit_scaling(dataset: Dataset, scale: Scale, held_out: int | None = None) -> Scaling:
    """Fitted on the known rows alone: never on the query, nor on a row that is held out."""

    def fit_feature(feature: Column) -> FeatureScale:
        if scale is Scale.NONE or isinstance(feature, TextColumn):
            return UNSCALED
        summary = feature.summary
        if held_out is not None:
            summary = summary.without(int(feature[held_out] * summary.unit))
        return fit(summary, scale)

    return tuple(map(fit_feature, dataset.features))


def scaled(point: Point, scaling: Scaling) -> Point:
    return tuple(scale.apply(value) for value, scale in zip(point, scaling, strict=True))
