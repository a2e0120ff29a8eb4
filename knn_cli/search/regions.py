"""Decision regions: the prediction at every spot of a grid."""

import math
from collections.abc import Sequence

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.core.scaling import fit_scaling
from knn_cli.scales import FeatureScale
from knn_cli.search.many import predict

GRID_DIGITS = 4


def regions(
    dataset: Dataset, axes: Sequence[int], method: Method, spots: Sequence[tuple[float, float]]
) -> list[float]:
    """For each y, the class index or number at each x, from the features in `axes` alone.

    `xs` and `ys` are in scaled units when scaling is on.
    """
    flat = dataset.with_features(axes)
    queries = [*map(_decimals, zip(*spots, strict=True), fit_scaling(flat, method))]
    indexes = {label: index for index, label in enumerate(dataset.classes)}
    return [indexes[v] if isinstance(v, str) else v for v in predict(flat, queries, method).values]


def _decimals(spots: Sequence[float], scale: FeatureScale) -> NumberColumn:
    """Each ends in 5, so that none is exactly 0, where cosine distance has no answer."""
    values = [scale.undo(spot) for spot in spots]
    places = max(GRID_DIGITS - math.ceil(math.log10(max(values) - min(values) or 1)), 0)
    digits = [math.floor(value * 10**places) * 10 + 5 for value in values]
    return NumberColumn("", digits, [places + 1] * len(digits))
