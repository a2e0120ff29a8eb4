"""Test rows that are known rows too. A score on those is a training score, and flatters."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence

from knn_cli.core.dataset import Dataset, target_of
from knn_cli.experiments import FEW_CELLS

# Copies are put down to chance unless chance would give so many less often than this.
UNLIKELY = 0.01


def copied_rows(known: Dataset, tested: Dataset) -> int:
    """How many tested rows are copies of known rows, or 0 if chance can explain that many.

    In a survey of three questions, nearly every new row equals an old one without being a copy.
    """
    kinds = _kinds(known, tested)
    ours, theirs = Counter(kinds[: len(known)]), Counter(kinds[len(known) :])
    if len(known) == len(tested) and ours == theirs:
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


def _kinds(known: Dataset, tested: Dataset) -> Sequence[Hashable]:
    """The known rows and then the tested ones, each as something that only equal rows share."""
    tables = known, tested
    if (len(known) + len(tested)) * len(known.features) <= FEW_CELLS:
        rows = (table.row(index) for table in tables for index in range(len(table)))
        return [(row.point, row.target) for row in rows]
    from knn_cli.experiments.bulk import kinds_of_row

    return kinds_of_row(*([*table.features, target_of(table)] for table in tables))
