"""How a feature's scaling changes when each row in turn is held out."""

import numpy as np

from knn_cli.columns import NumberColumn
from knn_cli.scales import MINMAX, SCALES, Scale
from knn_cli.search.arrays.columns import Array, cells


def refit(column: NumberColumn, scale: Scale, held_out: Array) -> tuple[Array, Array]:
    """For each held-out row: how many times the stretch grows, and the steps the centre moves."""
    summary, steps = column.summary, cells(column)[held_out]
    whole = scale.fit(summary)
    growth, shift = np.ones(len(steps)), np.zeros(len(steps))
    if not whole.stretch:
        return growth, shift
    if scale == MINMAX:
        ends = (summary.lowest, summary.highest)
        drastic = np.zeros(len(steps), bool)
        for end in (end[0] for end in ends if end[0] != end[1]):
            drastic |= steps == end
    else:
        rows, mean = summary.rows, whole.centre * summary.unit
        deviations = (steps - round(mean)).astype(float) - float(mean - round(mean))
        scores = deviations * float(whole.stretch / summary.unit)
        divisor = rows - (scale == SCALES["zscore-sample"])
        scatter_left = 1 - scores**2 / divisor * rows / (rows - 1)
        drastic = scatter_left < 0.5
        growth = np.sqrt(max(divisor - 1, 1) / divisor / np.maximum(scatter_left, 0.5))
        shift = -deviations / (rows - 1)
    # Only a few rows can change the scaling this much, and floats would lose digits on them.
    for place in np.flatnonzero(drastic):
        rest = scale.fit(summary.without(int(steps[place])))
        growth[place] = rest.stretch / whole.stretch
        shift[place] = (rest.centre - whole.centre) * summary.unit
    return growth, shift
