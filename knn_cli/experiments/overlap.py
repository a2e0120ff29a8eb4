"""Test rows that are known rows too. A score on those is a training score, and flatters."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from knn_cli.columns import Column, TextColumn, as_list
from knn_cli.core.dataset import Dataset, target_of

# Copies are put down to chance unless chance would give so many less often than this.
UNLIKELY = 0.01
ROWS_AT_ONCE = 20_000


def copied_rows(known: Dataset, tested: Dataset) -> int:
    """How many tested rows are copies of known rows, or 0 if chance can explain that many.

    In a survey of three questions, nearly every new row equals an old one without being a copy.
    """
    ours, theirs = Counter(_fingerprints(known)), Counter(_fingerprints(tested))
    if ours == theirs:
        return len(tested)
    copies = sum(count for row, count in theirs.items() if row in ours)
    # A new row repeats an old one about as often as the old ones repeat each other.
    repeats = sum(count for count in ours.values() if count > 1)
    chance = (repeats + 1) / (len(known) + 2)
    return copies if _odds_of_at_least(copies, len(tested), chance) < UNLIKELY else 0


def _odds_of_at_least(hits: int, tries: int, chance: float) -> float:
    """Chernoff's bound, which never makes luck seem less likely than it is."""
    share = hits / tries
    if share <= chance:
        return 1
    surprise = hits * math.log(share / chance)
    if hits < tries:
        surprise += (tries - hits) * math.log((1 - share) / (1 - chance))
    return math.exp(-surprise)


def _fingerprints(dataset: Dataset) -> Iterator[int]:
    for start in range(0, len(dataset), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        columns = [_cells(column, rows) for column in (*dataset.features, target_of(dataset))]
        yield from map(hash, zip(*columns, strict=True))


def _cells(column: Column, rows: slice) -> Sequence[str | float]:
    if isinstance(column, TextColumn):
        return [column.labels[code] for code in as_list(column.codes[rows])]
    # Python gives -1 the hash of -2, and a shift by an odd fraction keeps clear of both.
    unit = 10**column.most_places
    return [steps / unit * math.pi for steps in as_list(column.steps[rows])]
