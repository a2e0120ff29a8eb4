"""Step 1, scale: so that no feature wins because of its units."""

from dataclasses import replace

from knn_cli.columns import Column, NumberColumn, Summary
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.scales import NO_SCALING, UNSCALED, FeatureScale, Scaling


def fit_scaling(dataset: Dataset, method: Method) -> Scaling:
    """Fitted on the known rows alone, never on the query."""
    return tuple(fit_feature(feature, method) for feature in dataset.features)


def fit_feature(feature: Column, method: Method, summary: Summary | None = None) -> FeatureScale:
    """A `summary` of only some of its rows keeps hidden rows out of the scaling."""
    scale, fitted = method.scale_of(feature), UNSCALED
    if scale != NO_SCALING and isinstance(feature, NumberColumn):
        summary = summary or feature.summary
        fitted = scale.fit(summary) if summary.rows else UNSCALED
    weight = dict(method.feature_weights).get(feature.name)
    return fitted if weight is None else replace(fitted, weight=weight)


def scaled(point: Point, scaling: Scaling) -> Point:
    return tuple(
        value if value is None or isinstance(value, str) else scale.apply(value)
        for value, scale in zip(point, scaling, strict=True)
    )
