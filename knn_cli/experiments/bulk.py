"""NumPy's part in the experiments, for tables that are large enough to have loaded it."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from knn_cli.columns import Column, NumberColumn, TextColumn
from knn_cli.experiments.scoring import AnswerKey, Score
from knn_cli.search.points import distinct, whole


class ArrayAnswerKey(AnswerKey):
    def __init__(self, truths: Sequence[float], *, classifies: bool) -> None:
        super().__init__(truths, classifies=classifies)
        self._array = np.array(truths)

    def score(self, guesses: Sequence[float]) -> Score:
        rows = len(self.truths)
        if self.classifies:
            return Score(rows, int(np.count_nonzero(self._array != guesses)) / rows)
        misses = np.abs(self._array - guesses)
        return Score(rows, float(np.sum(misses * misses / rows)), float(np.mean(misses)))


def sorted_steps(feature: NumberColumn) -> Sequence[int]:
    steps = _cells(feature)
    present = steps if feature.filled is None else steps[np.asarray(feature.filled, bool)]
    return cast(Sequence[int], np.sort(present))


def rows_in_order(columns: Sequence[Column]) -> list[int]:
    """By the first column, then by the second, and so on, and last by where the gaps are."""
    gaps = [np.asarray(column.filled) for column in columns if column.filled is not None]
    return cast(list[int], np.lexsort([*map(_cells, columns), *gaps][::-1]).tolist())


def kinds_of_row(first: Sequence[Column], second: Sequence[Column]) -> list[int]:
    """A number for each row of one table and then of the other, which only equal rows share."""

    def comparable(column: Column) -> NDArray[np.int64]:
        if isinstance(column, TextColumn):
            cells = np.array([hash(label) for label in column.labels], np.int64)[_cells(column)]
        else:
            cells = np.asarray(_cells(column) / 10.0**column.most_places, float).view(np.int64)
        # No hash is -1, and nor are the bits of any number.
        return cells if column.filled is None else np.where(column.filled, cells, -1)

    pairs = zip(first, second, strict=True)
    _, kinds = distinct([np.concatenate([*map(comparable, pair)]) for pair in pairs])
    return cast(list[int], kinds.tolist())


def _cells(column: Column) -> NDArray[np.int64]:
    return np.asarray(whole(column.codes if isinstance(column, TextColumn) else column.steps))
