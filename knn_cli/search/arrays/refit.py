"""How a feature's scaling changes when each pile of rows in turn is hidden."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from knn_cli.columns import NumberColumn
from knn_cli.scales import FeatureScale, MinMax, SampleZScore, Scale, Scaling, ZScore
from knn_cli.search.arrays.integers import Array, Decimals, cells_of, distinct
from knn_cli.search.dimensions import Dimension
from knn_cli.search.job import Job
from knn_cli.search.piles import Piles

# A feature with so few values is full of ties, and fitting it exactly helps to prove them.
FEW_VALUES = 12
# Floats would lose digits in adding up a larger pile.
LARGEST_FLOAT_PILE = 100

Figures = tuple[float, float, int]


class Refit(NamedTuple):
    """1 / spread, and how far the centre is from the common one.

    Features have the same number in `twins` only if a step counts just the same in both.
    """

    stretch: Array
    shift: Array
    twins: Array


def fit_each(
    job: Job, dimensions: Sequence[Dimension], queries: Array, pile_of: Array | None
) -> tuple[Scaling, Refit]:
    """A common scaling, and a line for each query's own: just one line if they are all alike."""
    numbers: dict[Hashable, int] = {}

    def figures(one: Dimension, scale: FeatureScale, common: FeatureScale) -> Figures:
        step = 1 if one.nominal else scale.stretch_squared / one.unit**2
        twins = numbers.setdefault((step, scale.weight), len(numbers))
        return float(scale.stretch), float(scale.centre - common.centre), twins

    piles = job.piles
    is_one_pile = pile_of is None or np.ptp(pile_of[queries]) == 0
    scaling = job.scaling_for(int(queries[0])) if is_one_pile else job.scaling
    lines = np.array([[figures(one, scaling[one.place], scaling[one.place]) for one in dimensions]])
    if piles and piles.refitted and pile_of is not None and not is_one_pile:
        lines = lines.repeat(len(queries), axis=0)
        for at, one in enumerate(dimensions):
            if one.place in piles.refitted:
                figured = cache(partial(figures, one, common=scaling[one.place]))
                by_pile = np.tile(lines[0, at], (piles.count, 1))
                _refit(piles, pile_of, one.place, figured, by_pile)
                lines[:, at] = by_pile[pile_of[queries]]
    return scaling, Refit(lines[..., 0], lines[..., 1], lines[..., 2].astype(int))


def _refit(
    piles: Piles,
    of_row: Array,
    place: int,
    figured: Callable[[FeatureScale], Figures],
    found: Array,
) -> None:
    """A shortcut in floats does for most piles. The rest are fitted exactly, by the core."""
    feature = piles.refitted[place]
    scale, left = piles.method.scale_of(feature), np.arange(piles.count)
    values, value_of = distinct(cells_of(feature))
    if type(scale) is MinMax and feature.summary.rows:
        left = _piles_with_an_end(feature, of_row)
    elif type(scale) in (ZScore, SampleZScore) and len(values) > FEW_VALUES:
        fits = Refit(*found.T)
        fits.twins.fill(-1 - place)
        left = _refit_z_scores(feature, scale, of_row, fits)
    # Piles of one row are alike if the rows have the same value.
    kinds = value_of[left] if piles.largest == 1 else left
    _, samples, kind_of = np.unique(kinds, return_index=True, return_inverse=True)
    exact = [figured(piles.fit(place, pile)) for pile in left[samples].tolist()]
    found[left] = np.reshape(exact, (-1, 3))[kind_of]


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
