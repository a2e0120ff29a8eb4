"""Ways to hide rows whose answer is known, so that they can be predicted as a test."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from knn_cli.columns import as_list, whole_numbers
from knn_cli.core.dataset import Dataset, target_of
from knn_cli.experiments import FEW_CELLS
from knn_cli.frozen import frozen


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
    if len(columns) * len(dataset) > FEW_CELLS:
        from knn_cli.experiments.bulk import rows_in_order

        deck = rows_in_order(columns)
    else:
        gaps = [as_list(column.filled) for column in columns if column.filled is not None]
        cells = list(zip(*map(whole_numbers, columns), *gaps, strict=True))
        deck = sorted(range(len(cells)), key=cells.__getitem__)
    random.Random(seed).shuffle(deck)
    if dataset.classes:
        deck.sort(key=whole_numbers(target).__getitem__)
    return deck
