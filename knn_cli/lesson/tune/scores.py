"""The scores of each k as a chart and a table, and the best k's confusion matrix."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from knn_cli.core.dataset import Dataset
from knn_cli.errors import setting
from knn_cli.experiments.scoring import Confusion, Score
from knn_cli.experiments.tuning import Tuning
from knn_cli.lesson.blocks import (
    Block,
    Cell,
    Choice,
    Formula,
    Number,
    Paragraph,
    Table,
    aside,
    notice,
    quiet,
)
from knn_cli.lesson.explain.voting import count_of
from knn_cli.lesson.figure import Curve, Figure, Mark, Panel, Role, Stroke, Window, class_name
from knn_cli.lesson.sheet import outcome
from knn_cli.maths.expression import Expression, Numeral, Over, Word, plus
from knn_cli.maths.numerals import percent, write_float

LONGEST_COLUMN = 10
MOST_SIDE_BY_SIDE = 3
MOST_RECALLS_WRITTEN = 8
RATIOS_EXPLAINED = (
    "Precision: when KNN predicts this class, how often is it right? Recall: what share of this "
    "class does KNN find? F1 = 2 × precision × recall / their sum."
)


class Scoreboard:
    """The error at each k, as words, a chart and a table."""

    def __init__(self, tuning: Tuning, digits: int, rows: int | None = None) -> None:
        self.tuning, self.evaluation, self.digits = tuning, tuning.evaluation, digits
        self.most_listed = max(rows or 0, LONGEST_COLUMN * MOST_SIDE_BY_SIDE)
        self.classifies = bool(self.evaluation.labels)
        self.measure = "error" if self.classifies else "MSE"

    @property
    def columns(self) -> dict[str, Mapping[int, Score]]:
        if self.tuning.hides_nothing:
            return {"Training": self.evaluation.scores}
        hidden = "Validation" if self.tuning.final else "Test"
        both = {hidden: self.evaluation.scores, "Training": self.tuning.training}
        return {name: scores for name, scores in both.items() if scores}

    @property
    def listed_ks(self) -> list[int]:
        """Of too many to list: the first few, those around the best, and an even spread."""
        ks = [*self.evaluation.scores]
        if len(ks) <= self.most_listed:
            return ks
        best, step = ks.index(self.evaluation.best_k), math.ceil(len(ks) / LONGEST_COLUMN)
        return sorted({*ks[:3], *ks[max(best - 2, 0) : best + 3], *ks[step - 1 :: step], ks[-1]})

    def number(self, error: float) -> Numeral:
        return write_score(error, self.digits)

    def error(self, score: Score) -> str:
        """`4.0% wrong`, or `an MSE of 0.25`."""
        if self.classifies:
            return f"{percent(Fraction(score.wrong, score.rows))} wrong"
        return f"an MSE of {self.number(score.error).marked}"

    def in_full(self, score: Score) -> str:
        if self.classifies:
            accuracy = percent(Fraction(score.right, score.rows))
            return f"{score.right:,} of {score.rows:,} right ({accuracy} accuracy)"
        errors = (self.number(error).marked for error in (score.error, score.rmse, score.mae or 0))
        return "MSE {}, RMSE {} and MAE {}".format(*errors)

    def chart(self) -> Figure:
        evaluation, stretch = self.evaluation, 100 if self.classifies else 1
        curves = [
            Curve(
                f"{name.lower()} {self.measure}",
                [(k, stretch * score.error) for k, score in scores.items()],
                Stroke.DASHED if name == "Training" else Stroke.SOLID,
                points=name != "Training",
            )
            for name, scores in self.columns.items()
        ]
        ks, level = [*evaluation.scores], stretch * evaluation.baseline.error
        highest = max(height for curve in curves for _, height in curve.spots) or 1
        # A baseline far above the curves would flatten them.
        if level <= 1.5 * highest:
            curves.append(Curve("baseline", [(ks[0], level), (ks[-1], level)], Stroke.DOTTED))
        best = evaluation.best_k, stretch * evaluation.best.error
        spots = [spot for curve in curves for spot in curve.spots]
        window = Window.around([(ks[0], 0), (ks[0], highest), *spots])
        axis = "Error (%)" if self.classifies else "MSE"
        marks = [] if self.tuning.hides_nothing else [Mark(best, "best", role=Role.RINGED)]
        panel = Panel("k", axis, window, marks, equal=False, whole_x=True, small=True)
        return Figure([replace(panel, curves=curves)])

    def tables(self) -> list[Block]:
        parts = min(math.ceil(len(self.listed_ks) / LONGEST_COLUMN), MOST_SIDE_BY_SIDE)
        layouts = [partial(self._table, count) for count in range(parts, 0, -1)]
        shown, tried = len(self.listed_ks), len(self.evaluation.scores)
        some = f"Here are {shown} of the {tried:,} values of k ({setting('rows')} shows more)."
        return [Choice(layouts), *aside(some if shown < tried else "", self._key())]

    def _key(self) -> str:
        key = "Error is the share of rows that are predicted wrongly."
        if not self.classifies:
            key = "MSE is the mean squared error, RMSE its root, and MAE the mean absolute error."
        if self.tuning.final:
            key += f" Validation {self.measure} is measured on each fold in turn."
        if len(self.columns) == 1:
            return key
        why = "each row is its own nearest neighbour"
        return f"{key} Training {self.measure} is measured on the training rows, where {why}."

    def _table(self, parts: int) -> list[Block]:
        """A long list is cut into `parts` that stand side by side."""
        lines = [self._line(k) for k in self.listed_ks]
        headers = ["k", *(name if parts > 1 else f"{name} {self.measure}" for name in self.columns)]
        height = math.ceil(len(lines) / parts)
        lines += [[""] * len(headers)] * (height * parts - len(lines))
        rows = [[cell for line in lines[row::height] for cell in line] for row in range(height)]
        return [Table(headers * parts, rows)]

    def _line(self, k: int) -> list[Cell]:
        is_best = k == self.evaluation.best_k and len(self.evaluation.scores) > 1
        cells = [self._cell(scores[k]) for scores in self.columns.values()]
        return [Number(str(k), "→" if is_best else ""), *cells]

    def _cell(self, score: Score) -> Cell:
        if not self.classifies:
            return self.number(score.error).cell()
        share = as_percentage(Fraction(score.wrong, score.rows))
        if len(self.evaluation.scores) > LONGEST_COLUMN:
            return Number(share.text)
        return Number(share.text, "=" if share.exact else "≈", as_fraction(score.wrong, score.rows))


def by_class(confusion: Confusion, known: Dataset) -> list[Block]:
    """The confusion matrix, with each class's precision, recall and F1."""
    names, counts = [*map(class_name, confusion.labels)], confusion.counts
    ratios = [
        [Number("-" if ratio is None else percent(ratio)) for ratio in three]
        for three in zip(confusion.precision, confusion.recall, confusion.f1, strict=True)
    ]

    def table(headers: list[str], cells: Callable[[Sequence[int]], list[Cell]]) -> list[Block]:
        lines = zip(confusion.labels, counts, ratios, strict=True)
        rows = [[outcome(known, label, 0), *cells(line), *three] for label, line, three in lines]
        return [Table(["Actual", *headers, "Precision", "Recall", "F1"], rows)]

    def in_columns(line: Sequence[int]) -> list[Cell]:
        return [Number(str(count)) for count in line]

    def as_list(line: Sequence[int]) -> list[Cell]:
        pairs = zip(line, confusion.labels, strict=True)
        return [", ".join(count_of(f"{count:,}", label) for count, label in pairs if count)]

    layouts = [
        lambda: table([f"Predicted {name}" for name in names], in_columns),
        lambda: [Paragraph("Each column is a predicted class."), *table(names, in_columns)],
        lambda: table(["Predicted"], as_list),
    ]
    return [Choice(layouts), Paragraph(quiet(RATIOS_EXPLAINED)), *_imbalance(confusion)]


def _imbalance(confusion: Confusion) -> list[Block]:
    truly, counts = confusion.truly, confusion.counts
    if (rare := confusion.rare_class) is None:
        # With classes of one size, balanced accuracy is just accuracy.
        return [_balanced_accuracy(confusion)] if len({*truly} - {0}) > 1 else []
    rows, common = sum(truly), truly.index(max(truly))
    rare_name, common_name = (class_name(confusion.labels[place]) for place in (rare, common))
    accuracy = Fraction(sum(line[place] for place, line in enumerate(counts)), rows)
    told = (
        notice("Imbalance: "),
        f"class {rare_name} has only {truly[rare]:,} of the {rows:,} rows, "
        "so getting it wrong hardly lowers the accuracy. "
        f"Always saying {common_name} would be {percent(Fraction(truly[common], rows))} accurate. "
        f"KNN is {percent(accuracy)} accurate, and finds {counts[rare][rare]:,} of those "
        f"{truly[rare]:,}. Balanced accuracy counts each class equally.",
    )
    return [Paragraph(told), _balanced_accuracy(confusion)]


def _balanced_accuracy(confusion: Confusion) -> Formula:
    recalls = [
        as_fraction(confusion.counts[place][place], rows)
        for place, rows in enumerate(confusion.truly)
        if rows
    ]
    steps: list[Expression] = [Word("mean recall")]
    if len(recalls) <= MOST_RECALLS_WRITTEN:
        steps.append(Over(plus(recalls), Numeral(str(len(recalls)))))
    return Formula(Word("balanced accuracy"), [*steps, as_percentage(confusion.balanced_accuracy)])


def as_percentage(share: Fraction) -> Numeral:
    return Numeral(percent(share), exact=(share * 1000).denominator == 1)


def as_fraction(count: int, rows: int) -> Over:
    """4/14 stays as it is, so that the count can be checked."""
    return Over(Numeral(str(count)), Numeral(str(rows)), small=True)


def write_score(number: float, digits: int) -> Numeral:
    """Above 100 million, a float has too few decimal places left to be called exact."""
    numeral = write_float(number, digits)
    return numeral if abs(number) < 1e8 else Numeral(numeral.text, exact=False)
