"""How far predictions are from the truth: the scores, and the confusion matrix."""

import math
import operator
from collections.abc import Sequence
from fractions import Fraction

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
    """The truth about the tested rows, which marks any number of lists of predictions.

    A class is given as its place in a list of labels.
    """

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


# Classes are imbalanced when the commonest has this many times the rows of the rarest.
IMBALANCE = 3


@frozen
class Confusion:
    """`counts[truth][prediction]`. A ratio is None where it would divide by zero."""

    labels: Sequence[str]
    counts: Sequence[Sequence[int]]

    @property
    def truly(self) -> list[int]:
        return [sum(line) for line in self.counts]

    @property
    def called(self) -> list[int]:
        return [sum(line) for line in zip(*self.counts, strict=True)]

    @property
    def precision(self) -> list[Fraction | None]:
        return self._right_out_of(self.called)

    @property
    def recall(self) -> list[Fraction | None]:
        return self._right_out_of(self.truly)

    @property
    def f1(self) -> list[Fraction | None]:
        """2PR / (P + R), in a form that still has a value when no row of the class is found."""
        pairs = zip(self.truly, self.called, strict=True)
        return self._right_out_of([Fraction(truly + called, 2) for truly, called in pairs])

    @property
    def balanced_accuracy(self) -> Fraction:
        recalls = [recall for recall in self.recall if recall is not None]
        return sum(recalls, Fraction(0)) / len(recalls)

    @property
    def rare_class(self) -> int | None:
        """The place of the rarest class that was tested, if the classes are imbalanced."""
        truly = self.truly
        fewest = min(filter(None, truly))
        return truly.index(fewest) if max(truly) >= IMBALANCE * fewest else None

    def _right_out_of(self, totals: Sequence[int | Fraction]) -> list[Fraction | None]:
        return [
            Fraction(self.counts[place][place]) / total if total else None
            for place, total in enumerate(totals)
        ]
