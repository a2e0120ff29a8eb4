"""Methods that make no sense, in themselves or for a table, and why."""

from knn_cli.columns import TextColumn
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.errors import InputError, setting
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.terms import TermMetric
from knn_cli.scales import NO_SCALING


def check_method(dataset: Dataset, method: Method) -> None:
    """Call this before measuring."""
    metric = method.metric
    if reason := metric.refusal(dataset):
        raise InputError(reason, {"metric": "euclidean"})
    if reason := method.weights.refusal(metric):
        raise InputError(reason, {"weights": "distance"})
    if metric.diet is Diet.DISTANCES and (method.scale != NO_SCALING or method.own_scales):
        raise InputError("These are distances already, so there are no features to scale.")
    if method.feature_weights and not isinstance(metric, TermMetric):
        raise InputError(
            f"{setting('feature_weights')} can't be used with {metric.title}, which has no "
            "separate term for each feature."
        )
    weights, own_scales = dict(method.feature_weights), dict(method.own_scales)
    if not any(weights.get(name, 1) for name in dataset.feature_names):
        raise InputError("Every feature has a weight of 0, so there is nothing to measure with.")
    for feature in dataset.features:
        if isinstance(feature, TextColumn) and feature.name in own_scales:
            raise InputError(
                f"{feature.name} is text, which differs by 0 or 1 and can't be scaled. "
                f"Use {setting('feature_weights')} to change how much it counts."
            )
