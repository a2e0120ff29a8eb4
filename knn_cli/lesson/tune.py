"""Choosing k by testing: the score of each k, and what the scores say."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise

from knn_cli.core.evaluation import Evaluation, Score
from knn_cli.core.method import Scale
from knn_cli.core.splits import Folds, TestRows
from knn_cli.core.units import Shares
from knn_cli.core.working import Working
from knn_cli.lesson.blocks import (
    Answer,
    Block,
    Cell,
    Choice,
    Command,
    Items,
    Lesson,
    Number,
    Paragraph,
    Step,
    Table,
    quiet,
    strong,
)
from knn_cli.lesson.figure import Figure, Link, Mark, Panel, Role, Window
from knn_cli.lesson.held_out import held_out_steps
from knn_cli.lesson.method import in_words
from knn_cli.lesson.numerals import percent, write_float
from knn_cli.lesson.question import reading
from knn_cli.lesson.sheet import Detail, outcome
from knn_cli.lesson.units import dominance_sentence
from knn_cli.words import counted, listed

LONGEST_COLUMN = 10


def tuning_lesson(
    evaluation: Evaluation,
    detail: Detail,
    notes: Sequence[str],
    held_out: Callable[[int], Working],
    units: tuple[Shares, str] | None = None,
) -> Lesson:
    """`units` is a feature that dominates, with the command that would scale it."""
    scores = _Scores(evaluation, detail.digits)
    chart = [scores.chart()] if detail.plot and len(evaluation.scores) > 1 else []
    steps = [
        Step(
            "test", "The test", [Paragraph(_test(evaluation)), reading(evaluation.dataset, notes)]
        ),
        Step("scores", "The score for each k", [*chart, *scores.tables()]),
        Step("meaning", "What the scores say", [Items(scores.meaning())]),
        *held_out_steps(evaluation, detail, held_out),
    ]
    if units:
        told = Paragraph((*dominance_sentence(evaluation.dataset, units[0]), " Try scaling them:"))
        steps.append(Step("units", "Units check", [told, Command(units[1])]))
    best = Answer(
        "Best k", strong(f"{evaluation.best.k:,}"), f", with {scores.full(evaluation.best)}"
    )
    return Lesson("Choosing k", [*steps, Step("answer", "", [best])])


def _test(evaluation: Evaluation) -> str:
    dataset, split, method = evaluation.dataset, evaluation.split, evaluation.method
    rows, target = counted(len(dataset), "row"), dataset.target and dataset.target.name
    if isinstance(split, TestRows):
        test = f"Predict {target} for {counted(len(split.dataset), 'test row')} from the {rows}"
    elif isinstance(split, Folds):
        test = (
            f"Deal the {rows} into {split.count} folds (seed {split.seed}). "
            f"Hide one fold at a time, predict its {target} from the others"
        )
    else:
        test = (
            f"Leave one out: hide each of the {rows} in turn, predict its {target} from the others"
        )
    fitted = " The scaling is fitted without the hidden rows." * (
        method.scale_in_use is not Scale.NONE
    )
    return f"{test}, and compare with the truth. Method: {in_words(method)}.{fitted}"


class _Scores:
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

    def meaning(self) -> list[str]:
        evaluation = self.evaluation
        best = evaluation.best
        level = [
            s.k for s in evaluation.scores if s is not best and self.height(s) == self.height(best)
        ]
        equal = f" So does k = {listed(level, 'or', 6)}; the smallest k is kept." * bool(level)
        said = [f"k = {best.k:,} does best ({self.short(best)}).{equal} {self._against_baseline()}"]
        smaller = [score for score in evaluation.scores if score.k < best.k]
        larger = [score for score in evaluation.scores if score.k > max([best.k, *level])]
        if len(evaluation.scores) > 1:
            said += self._misfit(smaller, "overfitting", "one odd row can decide the answer")
            said += self._misfit(larger, "underfitting", "distant rows outvote the near ones")
        said.append(
            "The best score is a little optimistic, because the same rows were used to pick k "
            "and to score it. Expect a bit worse on new rows."
        )
        return said

    def _misfit(self, scores: Sequence[Score], name: str, cause: str) -> list[str]:
        """What the worst k on one side of the best shows."""
        way = "small" if name == "overfitting" else "large"
        worst = (min if self.classifies else max)(scores, key=self.height, default=None)
        if worst is None or not self.is_worse(worst, self.evaluation.best):
            return [f"No k that was tried is too {way}: there is no sign of {name}."]
        gets = f"k = {worst.k:,} gets {self.short(worst)}"
        if self.evaluation.is_clearly_worse(worst):
            return [f"Too {way}: {gets}, because {cause}. That is {name}."]
        return [
            f"{gets}. That may be {name}, where k is so {way} that {cause}, "
            f"but on {counted(self.rows, 'row')} such a gap can be luck."
        ]

    def _against_baseline(self) -> str:
        evaluation = self.evaluation
        guess = outcome(evaluation.dataset, evaluation.baseline_guess, self.digits).text
        what = "the commonest class" if self.classifies else "the mean"
        score = self.short(evaluation.baseline)
        told = f"The baseline, always guessing {what} ({guess}), gets {score}."
        beaten = self.is_worse(evaluation.baseline, evaluation.best)
        return told if beaten else f"{told} So on this table KNN does no better than guessing."
