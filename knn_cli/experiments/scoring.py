"""How far predictions are from the truth. A class is given as its place in a list of labels."""

import math
import operator
from collections.abc import Sequence

from knn_cli.frozen import frozen


@frozen
class Score:
    """For classes, `error` is the share of the rows that are wrong. For numbers it is the MSE."""

    rows: int
    error: float
    mae: float | None = None

    @property
    def wrong(self) -> int:
        return round(self.error * self.rows)

    @property
    def right(self) -> int:
        return self.rows - self.wrong

    @property
    def accuracy(self) -> float:
        return self.right / self.rows

    @property
    def rmse(self) -> float:
        return math.sqrt(self.error)


class AnswerKey:
    """The truth about the tested rows, which marks any number of lists of predictions."""

    def __init__(self, truths: Sequence[float], *, classifies: bool) -> None:
        self.truths, self.classifies = truths, classifies

    def losses(self, guesses: Sequence[float]) -> list[float]:
        """What each row adds to the error: 1 for a wrong class, or a number's squared error."""
        if self.classifies:
            return list(map(operator.ne, guesses, self.truths))
        return [miss * miss for miss in map(operator.sub, guesses, self.truths)]

    def score(self, guesses: Sequence[float]) -> Score:
        rows = len(self.truths)
        if self.classifies:
            return Score(rows, sum(self.losses(guesses)) / rows)
        misses = map(abs, map(operator.sub, guesses, self.truths))
        mse = math.fsum(loss / rows for loss in self.losses(guesses))
        return Score(rows, mse, math.fsum(misses) / rows)

    def lead(self, guesses: Sequence[float], over: Sequence[float]) -> float:
        """How much better one list is than the other, row by row, in standard errors.

        However large the errors are, n rows give a lead of at most √n.
        """
        gains = list(map(operator.sub, self.losses(over), self.losses(guesses)))
        return sum(gains) / (math.hypot(*gains) or 1)
