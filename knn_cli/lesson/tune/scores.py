"""The score of each k, as a chart and as a table."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise

from knn_cli.experiments.evaluation import Evaluation, Score
from knn_cli.lesson.blocks import (
    Block,
    Cell,
    Choice,
    Number,
    Paragraph,
    Table,
    quiet,
)
from knn_cli.lesson.figure import Figure, Link, Mark, Panel, Role, Window
from knn_cli.maths.numerals import percent, write_float

LONGEST_COLUMN = 10


class Scores:
    def __init__(self, evaluation: Evaluation, digits: int) -> None:
        self.evaluation, self.digits = evaluation, digits
        self.rows = len(evaluation.tested)
        self.classifies = evaluation.best.right is not None

    def height(self, score: Score) -> float:
        return 100 * (score.accuracy or 0) if self.classifies else score.rmse or 0

    def is_worse(self, score: Score, than: Score) -> bool:
        if self.short(score) == self.short(than):
            return False
        if self.classifies:
            return self.height(score) < self.height(than)
        return self.height(score) > self.height(than)

    def short(self, score: Score) -> str:
        if self.classifies:
            return percent(Fraction(score.right or 0, self.rows))
        return f"RMSE {write_float(score.rmse or 0, self.digits).marked}"

    def full(self, score: Score) -> str:
        if self.classifies:
            return f"{score.right:,} of {self.rows:,} right ({self.short(score)})"
        return f"{self.short(score)} and MAE {write_float(score.mae or 0, self.digits).marked}"

    def chart(self) -> Figure:
        evaluation = self.evaluation
        marks = [
            Mark((score.k, self.height(score)), f"best: k = {score.k}", role=Role.RINGED)
            if score is evaluation.best
            else Mark((score.k, self.height(score)))
            for score in evaluation.scores
        ]
        spots, level = [mark.spot for mark in marks], self.height(evaluation.baseline)
        ends = (spots[0][0], level), (spots[-1][0], level)
        links = [Link(*ends, "baseline"), *(Link(a, b, dashed=False) for a, b in pairwise(spots))]
        name = "Accuracy (%)" if self.classifies else "RMSE (lower is better)"
        window = Window.around([*spots, *ends], margin=0.12)
        whole = Panel("k", name, window, marks, links, equal=False, whole_x=True, small=True)
        close = Window.around(spots, margin=0.12)
        if len({height for _, height in spots}) == 1 or close.height > window.height / 3:
            return Figure([whole])
        # A baseline this far away flattens the curve.
        return Figure([whole, replace(whole, title="Close-up", window=close, links=links[1:])])

    def tables(self) -> list[Block]:
        most = min(math.ceil(len(self.evaluation.scores) / LONGEST_COLUMN), 3)
        folded = Choice([partial(self._folded, folds) for folds in range(most, 0, -1)])
        key = "RMSE is the root of the mean squared error, and MAE is the mean size of the errors."
        return [folded] if self.classifies else [folded, Paragraph(quiet(key))]

    def _folded(self, folds: int) -> list[Block]:
        """A long list of scores, cut into parts that stand side by side."""
        cells = [self._cells(score) for score in self.evaluation.scores]
        height = math.ceil(len(cells) / folds)
        cells += [["", "", ""]] * (height * folds - len(cells))
        headers = ["k", "Right", "Accuracy"] if self.classifies else ["k", "RMSE", "MAE"]
        return [
            Table(
                headers * folds,
                [[c for part in cells[row::height] for c in part] for row in range(height)],
            )
        ]

    def _cells(self, score: Score) -> list[Cell]:
        k = Number(str(score.k), "→" * (score is self.evaluation.best))
        if self.classifies:
            return [k, Number(str(score.right)), Number(self.short(score))]
        return [
            k,
            *(write_float(error or 0, self.digits).cell() for error in (score.rmse, score.mae)),
        ]
