"""The choices a person makes before running KNN."""

from enum import StrEnum
from fractions import Fraction

from knn_cli.columns import Column, TextColumn
from knn_cli.frozen import frozen
from knn_cli.metrics.euclidean import METRIC as EUCLIDEAN
from knn_cli.metrics.metric import Metric
from knn_cli.scales import NO_SCALING, Scale
from knn_cli.weightings import UNIFORM, Weighting

DEFAULT_K = 3


class Ties(StrEnum):
    """What happens when several rows are tied for the last of the k places."""

    SHARE = "share"
    FIRST = "first"
    ALL = "all"


@frozen
class Method:
    """`own_scales` and `feature_weights` pair a feature's name with what the exercise gives it."""

    k: int = DEFAULT_K
    metric: Metric = EUCLIDEAN
    scale: Scale = NO_SCALING
    weights: Weighting = UNIFORM
    ties: Ties = Ties.SHARE
    own_scales: tuple[tuple[str, Scale], ...] = ()
    feature_weights: tuple[tuple[str, Fraction], ...] = ()

    @property
    def scale_in_use(self) -> Scale:
        """Some metrics settle their own scaling, whatever was asked for."""
        return self.metric.own_scale or self.scale

    @property
    def is_scaled(self) -> bool:
        return self.metric.own_scale != NO_SCALING and (
            self.scale_in_use != NO_SCALING or bool(self.own_scales)
        )

    def scale_of(self, feature: Column) -> Scale:
        if isinstance(feature, TextColumn) or not self.is_scaled:
            return NO_SCALING
        return dict(self.own_scales).get(feature.name, self.scale_in_use)
