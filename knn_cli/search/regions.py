"""Decision regions: the prediction at any spots of a picture."""

import math
from collections.abc import Sequence
from dataclasses import replace

from knn_cli.columns import Column, NumberColumn, Value, column_of
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.measuring import UnmeasurableError
from knn_cli.core.method import Method
from knn_cli.core.scaling import fit_scaling
from knn_cli.search.many import predict

# A spot is kept to this many digits of the picture's width.
SPOT_DIGITS = 4
# No spot ends in 0 and no two axes end alike, since cosine distance has no answer at the origin,
# and correlation has none on the diagonal.
LAST_DIGITS = (3, 7)


def predict_at(
    dataset: Dataset,
    method: Method,
    axes: Sequence[int],
    through: Point | None,
    spots: Sequence[tuple[float, float]],
) -> list[float]:
    """The position of a class, or a number, for each spot. Spots are in scaled units.

    The features that aren't `axes` are held at their values in `through`, or else left out.
    """
    if through is None:
        dataset, axes = dataset.with_features(axes), range(len(axes))
    scaling = fit_scaling(dataset, method)
    queries: list[Column] = []
    for at, feature in enumerate(dataset.features):
        if at in axes and isinstance(feature, NumberColumn):
            axis = axes.index(at)
            centre, spread = float(scaling[at].centre), float(scaling[at].spread)
            values = [centre + spot[axis] * spread for spot in spots]
            queries.append(_decimals(feature, values, LAST_DIGITS[axis]))
        elif through:
            queries.append(_held(feature, through[at]).take([0] * len(spots)))
    try:
        predictions = predict(dataset, queries, method).values
    except UnmeasurableError as error:
        raise error.calling_the_query("A spot in the picture") from None
    positions = {label: position for position, label in enumerate(dataset.classes)}
    return [positions[value] if isinstance(value, str) else value or 0 for value in predictions]


def _decimals(feature: NumberColumn, values: list[float], last_digit: int) -> NumberColumn:
    width = max(values) - min(values) or float(feature.range[1] - feature.range[0]) or 1
    places = max(SPOT_DIGITS - math.ceil(math.log10(width)), 0)
    unit = 10**places
    digits = [math.floor(value * unit) * 10 + last_digit for value in values]
    return NumberColumn(feature.name, digits, [places + 1] * len(digits))


def _held(feature: Column, value: Value | None) -> Column:
    if value is None:
        return replace(feature.take([0]), filled=[False])
    return column_of(feature.name, [value])
