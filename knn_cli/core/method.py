"""The choices a person makes before running KNN."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Any


class Metric(StrEnum):
    EUCLIDEAN = "euclidean"
    MANHATTAN = "manhattan"
    CHEBYSHEV = "chebyshev"
    MINKOWSKI = "minkowski"
    COSINE = "cosine"
    HAMMING = "hamming"

    @property
    def is_length(self) -> bool:
        """Whether it grows with each difference, in the features' own units."""
        return self not in (Metric.COSINE, Metric.HAMMING)


class Scale(StrEnum):
    NONE = "none"
    MINMAX = "minmax"
    ZSCORE = "zscore"
    ZSCORE_SAMPLE = "zscore-sample"


class Weights(StrEnum):
    UNIFORM = "uniform"
    DISTANCE = "distance"
    DISTANCE_SQUARED = "distance-squared"

    @property
    def exponent(self) -> int:
        """A vote weighs 1 / distance ** exponent."""
        return {Weights.UNIFORM: 0, Weights.DISTANCE: 1, Weights.DISTANCE_SQUARED: 2}[self]


class Ties(StrEnum):
    """What happens when several rows are tied for the last of the k places."""

    SHARE = "share"
    FIRST = "first"
    ALL = "all"


DEFAULT_K = 3
# The settings of a Method that are worth trying one after another.
CHOICES: dict[str, Sequence[Any]] = {"scale": [*Scale], "metric": [*Metric], "weights": [*Weights]}


@dataclass(frozen=True)
class Method:
    k: int = DEFAULT_K
    metric: Metric = Metric.EUCLIDEAN
    scale: Scale = Scale.NONE
    weights: Weights = Weights.UNIFORM
    ties: Ties = Ties.SHARE
    p: Fraction = Fraction(3)

    @property
    def exponent(self) -> Fraction:
        """The power that each difference is raised to."""
        return {Metric.EUCLIDEAN: Fraction(2), Metric.MINKOWSKI: self.p}.get(
            self.metric, Fraction(1)
        )

    @property
    def scale_in_use(self) -> Scale:
        """Hamming distance only asks whether values are the same, which scaling can't change."""
        return Scale.NONE if self.metric is Metric.HAMMING else self.scale
