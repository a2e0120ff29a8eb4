"""NumPy's part in the experiments, for tables that are large enough to have loaded it."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from knn_cli.columns import NumberColumn
from knn_cli.experiments.scoring import AnswerKey, Score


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
    steps = np.asarray(feature.steps[:])
    present = steps if feature.filled is None else steps[np.asarray(feature.filled, bool)]
    return cast(Sequence[int], np.sort(present))
