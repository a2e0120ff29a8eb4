"""Which two features tell the targets apart best, and so make the best picture.

Each feature is cut into a few bands, so a pair makes a grid. The best pair is the one whose cells
hold the rows that are most alike. Unlike a comparison of means, this sees rings and chessboards.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import cast

from knn_cli.columns import Column, TextColumn, as_list, whole_numbers
from knn_cli.core.dataset import Dataset, target_of

MOST_ROWS, FEWEST_ROWS, MOST_VALUES = 1000, 200, 200_000
# Only so many features, the best when taken alone, are tried in pairs.
SHORTLIST = 12
# Among pairs that do about as well, it is clearer to draw two features that each matter alone.
WORTH_ALONE = 0.25


@lru_cache(maxsize=1)
def best_first(dataset: Dataset, numbers: tuple[int, ...]) -> list[int]:
    """The features at these positions: the best pair, in the table's order, and then the rest."""
    rows = _sample(dataset, numbers)
    target, count = target_of(dataset).take(rows), max(round(len(rows) ** (1 / 3)), 2)
    # A class counts as 1 in a column of its own. An amount counts as its rank, to tame outliers.
    is_class = isinstance(target, TextColumn)
    targets = [(code, 1) if is_class else (0, code) for code in _ranks(target)]
    bands = {at: _bands(dataset.features[at].take(rows), count) for at in numbers}
    alone = {at: _spread(bands[at], targets) for at in numbers}

    def spread_of(pair: tuple[int, int]) -> float:
        both = zip(bands[pair[0]], bands[pair[1]], strict=True)
        cells = [None if a is None or b is None else a * count + b for a, b in both]
        return _spread(cells, targets) + WORTH_ALONE * (alone[pair[0]] + alone[pair[1]])

    # A feature that never changes would put every row on one line.
    varied = {at for at in numbers if len({*bands[at]} - {None}) > 1}
    ranked = sorted(numbers, key=lambda at: (at not in varied, alone[at]))
    shortlist = sorted(ranked[: min(max(len(varied), 2), SHORTLIST)])
    best = min(combinations(shortlist, 2), key=spread_of)
    return [*best, *(at for at in ranked if at not in best)]


def _sample(dataset: Dataset, numbers: Sequence[int]) -> Sequence[int]:
    """Rows that are picked by their values, so that the order of the file plays no part."""
    most = min(max(MOST_VALUES // len(numbers), FEWEST_ROWS), MOST_ROWS)
    if len(dataset) <= most:
        return range(len(dataset))
    import numpy as np

    blend = np.zeros(len(dataset))
    for turn, column in enumerate([target_of(dataset), *(dataset.features[at] for at in numbers)]):
        values = column.codes if isinstance(column, TextColumn) else column.digits
        blend += np.asarray(values, float) * math.sin(turn + 1)
    order = blend.argsort()
    # Each row draws a lot from its values and from how many copies of it came before.
    copies = np.arange(len(dataset)) - blend[order].searchsorted(blend[order])
    lots = (np.sin(blend[order]) * 1e5 + copies * math.sqrt(2)) % 1
    return cast(list[int], order[lots.argpartition(most)[:most]].tolist())


def _ranks(column: Column) -> list[int]:
    """From 0 to twice the number of rows. Equal values share the middle of their places."""
    values = whole_numbers(column)
    ordered = sorted(values)
    return [bisect_left(ordered, value) + bisect_right(ordered, value) for value in values]


def _bands(column: Column, count: int) -> list[int | None]:
    """Each holds about as many rows. A row with a gap is in none."""
    bands = [rank * count // (2 * len(column)) for rank in _ranks(column)]
    filled = [True] * len(bands) if column.filled is None else as_list(column.filled)
    return [band if is_filled else None for band, is_filled in zip(bands, filled, strict=True)]


def _spread(cells: Sequence[int | None], targets: Sequence[tuple[int, int]]) -> float:
    """The variance of the targets within cells. Each cell costs a row, or more would always win."""
    sizes, totals = Counter(cells), Counter[tuple[int | None, int]]()
    for cell, (column, value) in zip(cells, targets, strict=True):
        totals[cell, column] += value
    explained = math.fsum(total**2 / sizes[cell] for (cell, _), total in totals.items())
    return (sum(value**2 for _, value in targets) - explained) / max(len(cells) - len(sizes), 1)
