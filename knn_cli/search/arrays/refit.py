"""How a feature's scaling changes when each pile of rows in turn is hidden."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from knn_cli.columns import NumberColumn
from knn_cli.scales import FeatureScale, MinMax, SampleZScore, Scale, ZScore
from knn_cli.search.arrays.integers import Array, Decimals, cells_of, distinct
from knn_cli.search.dimensions import Dimension
from knn_cli.search.piles import Piles

# A feature with so few values is full of ties, and fitting it exactly helps to prove them.
FEW_VALUES = 12
# Floats would lose digits in adding up a larger pile.
LARGEST_FLOAT_PILE = 100

# Gives a feature's scale a number, which it shares with the scales whose steps count the same.
Twin = Callable[[Dimension, FeatureScale], int]


class Refit(NamedTuple):
    """For each pile: 1 / spread, how far the centre has moved, and the number of its twins."""

    stretch: Array
    shift: Array
    twins: Array


def twin_numbers() -> Twin:
    numbers: dict[Hashable, int] = {}

    def twin(dimension: Dimension, scale: FeatureScale) -> int:
        step = 1 if dimension.nominal else scale.stretch_squared / dimension.unit**2
        return numbers.setdefault((step, scale.weight), len(numbers))

    return twin


def refit(piles: Piles, of_row: Array, one: Dimension, whole: FeatureScale, twin: Twin) -> Refit:
    """A shortcut in floats does for most piles. The rest are fitted exactly, by the core."""
    feature = piles.refitted[one.place]
    scale = piles.method.scale_of(feature)
    starts = (float(whole.stretch), 0.0, twin(one, whole))
    found = Refit(*(np.full(piles.count, start) for start in starts))
    if not feature.summary.rows:
        return found
    firsts, value_of = distinct(cells_of(feature))
    left = np.arange(piles.count)
    if type(scale) is MinMax:
        left = _piles_with_an_end(feature, of_row)
    elif type(scale) in (ZScore, SampleZScore) and len(firsts) > FEW_VALUES:
        found.twins.fill(-1 - one.place)
        left = _refit_z_scores(feature, scale, of_row, found)
    # Piles of one row are alike if the rows have the same value.
    kinds = value_of[left] if piles.largest == 1 else left
    _, samples, kind_of = np.unique(kinds, return_index=True, return_inverse=True)
    fits = [piles.fit(one.place, pile) for pile in left[samples].tolist()]
    figures = {
        id(fit): (float(fit.stretch), float(fit.centre - whole.centre), twin(one, fit))
        for fit in {id(fit): fit for fit in fits}.values()
    }
    for part, values in zip(
        found, zip(*(figures[id(fit)] for fit in fits), strict=True), strict=False
    ):
        part[left] = np.array(values)[kind_of]
    return found


def _piles_with_an_end(feature: NumberColumn, of_row: Array) -> Array:
    """The piles that hold every row with the lowest value, or with the highest."""
    summary, piles = feature.summary, []
    steps = Decimals.of(feature, None, feature.most_places).exactly()
    filled = True if feature.filled is None else np.asarray(feature.filled)
    for end in summary.lowest[0], summary.highest[0]:
        holders = of_row[(steps == end) & filled]
        if holders.min() == holders.max():
            piles.append(holders[0])
    return np.array(piles, int)


def _refit_z_scores(feature: NumberColumn, scale: Scale, of_row: Array, found: Refit) -> Array:
    """Fills in `found`, and returns the piles that change the scaling too much for floats."""
    summary, spared = feature.summary, getattr(scale, "spared", 0)
    mean, stretch = summary.mean * summary.unit, found.stretch[0] / summary.unit
    steps = Decimals.of(feature, None, feature.most_places).counted_from(round(mean))
    filled = np.ones(len(steps)) if feature.filled is None else np.asarray(feature.filled, float)
    scores = (steps - float(mean - round(mean))) * stretch * filled
    hidden, total, squares = (np.bincount(of_row, part) for part in (filled, scores, scores**2))
    rows = summary.rows - hidden
    scatter = summary.rows - spared - squares - total**2 / rows
    found.shift[:] = -total / rows / found.stretch
    found.stretch[:] *= np.sqrt((rows - spared) / scatter)
    return np.flatnonzero(~(scatter > summary.rows / 2) | (hidden > LARGEST_FLOAT_PILE))
