"""Ways to hide rows whose answer is known, so that they can be predicted as a test."""

import math
import random
from collections import Counter
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any

from knn_cli.columns import Column, TextColumn, as_list, whole_numbers
from knn_cli.core.dataset import Dataset, target_of
from knn_cli.experiments import FEW_CELLS
from knn_cli.frozen import frozen

# Copies are put down to chance unless chance would give so many less often than this.
UNLIKELY = 0.01


@frozen
class Trial:
    """The `tested` rows are predicted from the `known` ones.

    With `folds` they are known rows too, and row i is predicted without the rows of `folds[i]`.
    """

    known: Dataset
    tested: Dataset
    folds: Sequence[int] | None = None

    @property
    def largest_k(self) -> int:
        """The fewest rows that are ever left to predict from."""
        return len(self.known) - max(Counter(self.folds).values(), default=0)

    def known_to(self, index: int) -> Dataset:
        """The rows that this tested row is predicted from."""
        if self.folds is None:
            return self.known
        hidden = self.folds[as_list(self.known.numbers).index(self.tested.numbers[index])]
        return self.known.take([row for row, fold in enumerate(self.folds) if fold != hidden])


@frozen
class LeaveOneOut:
    """Each row in turn is predicted from all the others."""

    name = "leave-one-out"

    def of(self, dataset: Dataset) -> Trial:
        return Trial(dataset, dataset, range(len(dataset)))


@frozen
class Folds:
    """The rows are dealt into `count` folds, and each fold is predicted from the others."""

    name = "folds"
    count: int
    seed: int = 0

    def of(self, dataset: Dataset) -> Trial:
        folds = [0] * len(dataset)
        for turn, row in enumerate(_deck(dataset, self.seed)):
            folds[row] = turn % self.count
        return Trial(dataset, dataset, folds)


@frozen
class OneSplit:
    """A `share` of the rows, rounded up, is set aside and predicted from the rest."""

    name = "split"
    share: Fraction
    seed: int = 0

    def rows_tested(self, rows: int) -> int:
        return math.ceil(self.share * rows)

    def of(self, dataset: Dataset) -> Trial:
        deck, count = _deck(dataset, self.seed), self.rows_tested(len(dataset))
        hidden = {deck[(2 * turn + 1) * len(deck) // (2 * count)] for turn in range(count)}
        known = [row for row in range(len(dataset)) if row not in hidden]
        return Trial(dataset.take(known), dataset.take(sorted(hidden)))


@frozen
class TestRows:
    """The rows of a second table, with the same features, are predicted from the first."""

    __test__ = False  # Despite its name, this is not for pytest to collect.

    name = "test"
    dataset: Dataset

    def of(self, dataset: Dataset) -> Trial:
        return Trial(dataset, self.dataset)


Split = LeaveOneOut | Folds | OneSplit | TestRows


def _deck(dataset: Dataset, seed: int) -> list[int]:
    """The rows, shuffled within each class. Dealing evenly from it gives each class its share."""
    target = target_of(dataset)
    # Shuffling from a sorted start means that the order of the file decides nothing.
    columns = [target, *dataset.features]
    filled = [column.filled for column in columns if column.filled is not None]
    if len(columns) * len(dataset) > FEW_CELLS:
        import numpy as np

        deck: list[int] = np.lexsort([*map(_as_array, columns), *filled][::-1]).tolist()
    else:
        cells = list(zip(*map(whole_numbers, columns), *map(as_list, filled), strict=True))
        deck = sorted(range(len(cells)), key=cells.__getitem__)
    random.Random(seed).shuffle(deck)
    if dataset.classes:
        deck.sort(key=whole_numbers(target).__getitem__)
    return deck


def copies_in(split: Split, trial: Trial) -> int:
    """How many tested rows are copies of known rows, or 0 if chance can explain that many.

    A score on copies is a training score, and flatters. But in a survey of three questions, nearly
    every new row equals an old one without being a copy.
    """
    if not isinstance(split, TestRows):
        return 0
    known, tested = trial.known, trial.tested
    kinds = _kinds(known, tested)
    ours, theirs = Counter(kinds[: len(known)]), Counter(kinds[len(known) :])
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


def _kinds(known: Dataset, tested: Dataset) -> Sequence[Hashable]:
    """The known rows and then the tested ones, each as something that only equal rows share."""
    tables = known, tested
    if (len(known) + len(tested)) * len(known.features) <= FEW_CELLS:
        rows = (table.row(index) for table in tables for index in range(len(table)))
        return [(row.point, row.target) for row in rows]
    import numpy as np

    from knn_cli.search.points import distinct

    def comparable(column: Column) -> Any:
        if isinstance(column, TextColumn):
            cells = np.array([hash(label) for label in column.labels], np.int64)[_as_array(column)]
        else:
            cells = np.asarray(_as_array(column) / 10.0**column.most_places, float).view(np.int64)
        # No hash is -1, and nor are the bits of any number.
        return cells if column.filled is None else np.where(column.filled, cells, -1)

    pairs = zip(*([*table.features, target_of(table)] for table in tables), strict=True)
    _, kinds = distinct([np.concatenate([*map(comparable, pair)]) for pair in pairs])
    return as_list(kinds)


def _as_array(column: Column) -> Any:
    from knn_cli.search.points import whole

    return whole(column.codes if isinstance(column, TextColumn) else column.steps)
