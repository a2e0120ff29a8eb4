"""Step 1, scale: so that no feature wins because of its units."""

from dataclasses import replace

from knn_cli.columns import Column, NumberColumn, value_at
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.scales import NO_SCALING, UNSCALED, FeatureScale, Scaling


def fit_scaling(dataset: Dataset, method: Method, held_out: int | None = None) -> Scaling:
    """Fitted on the known rows alone: never on the query, nor on a row that is held out."""
    weights = dict(method.feature_weights)
    scaling = []
    for feature in dataset.features:
        scale = _fit(feature, method, held_out)
        if feature.name in weights:
            scale = replace(scale, weight=weights[feature.name])
        scaling.append(scale)
    return tuple(scaling)


def _fit(feature: Column, method: Method, held_out: int | None) -> FeatureScale:
    scale = method.scale_of(feature)
    if scale == NO_SCALING or not isinstance(feature, NumberColumn):
        return UNSCALED
    summary = feature.summary
    if held_out is not None and value_at(feature, held_out) is not None:
        summary = summary.without(int(feature[held_out] * summary.unit))
    return scale.fit(summary) if summary.rows else UNSCALED


def scaled(point: Point, scaling: Scaling) -> Point:
    return tuple(
        value if value is None or isinstance(value, str) else scale.apply(value)
        for value, scale in zip(point, scaling, strict=True)
    )
