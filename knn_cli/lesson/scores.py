"""The scores of each k and what they say, and the best k's confusion matrix."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from knn_cli.core.dataset import Dataset
from knn_cli.errors import setting
from knn_cli.experiments.tuning import Confusion, Score, Tuning
from knn_cli.lesson.blocks import Block, Cell, Choice, Number, Paragraph, Table, aside, notice
from knn_cli.lesson.explain.voting import count_of
from knn_cli.lesson.figure import Curve, Figure, Mark, Panel, Role, Stroke, Window, class_name
from knn_cli.lesson.sheet import outcome
from knn_cli.maths.expression import Formula, Numeral, Over, Run, Symbol, Word, plus, squared
from knn_cli.maths.numerals import percent, write_float
from knn_cli.words import counted, listed

LONGEST_COLUMN = 10
MOST_SIDE_BY_SIDE = 3
MOST_RECALLS_WRITTEN = 8
RATIOS_EXPLAINED = (
    "Precision: when KNN predicts this class, how often is it right? Recall: what share of this "
    "class does KNN find? F1 = 2 × precision × recall / their sum."
)


class Scoreboard:
    """The error at each k, as a chart, a table and sentences."""

    def __init__(self, tuning: Tuning, digits: int, rows: int | None = None) -> None:
        self.tuning, self.evaluation, self.digits = tuning, tuning.evaluation, digits
        self.most_listed = max(rows or 0, LONGEST_COLUMN * MOST_SIDE_BY_SIDE)
        self.classifies = bool(self.evaluation.labels)
        self.measure = "error" if self.classifies else "MSE"
        hidden = "Validation" if tuning.final else "Test"
        self.columns: dict[str, Mapping[int, Score]] = {hidden: self.evaluation.scores}
        if tuning.hides_nothing:
            self.columns = {"Training": self.evaluation.scores}
        elif tuning.training:
            self.columns["Training"] = tuning.training

    def number(self, error: float) -> Numeral:
        """Above 100 million, a float has too few decimal places left to be called exact."""
        numeral = write_float(error, self.digits)
        return numeral if abs(error) < 1e8 else Numeral(numeral.text, exact=False)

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

    def formula(self) -> Formula:
        """How the best k's error is worked out."""
        best = self.evaluation.best
        if self.classifies:
            rule = Over(Word("wrong"), Word("tested"), small=True)
            share = _as_percentage(Fraction(best.wrong, best.rows))
            return Formula(Word("error"), [rule, _as_fraction(best.wrong, best.rows), share])
        rule = Over(Run((Symbol("Σ"), squared(Word("error")))), Word("rows"))
        mean = Over(self.number(best.error * best.rows), Numeral(str(best.rows)))
        return Formula(Word("MSE"), [rule, mean, self.number(best.error)])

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
        ks, note = [*self.evaluation.scores], ""
        if (tried := len(ks)) > self.most_listed:
            # The first few, those around the best, and an even spread.
            best, step = ks.index(self.evaluation.best_k), math.ceil(tried / LONGEST_COLUMN)
            ks = sorted({*ks[:3], *ks[max(best - 2, 0) : best + 3], *ks[step - 1 :: step], ks[-1]})
            more = f"{setting('rows')} shows more"
            note = f"Here are {len(ks)} of the {tried:,} values of k ({more})."
        parts = min(math.ceil(len(ks) / LONGEST_COLUMN), MOST_SIDE_BY_SIDE)
        layouts = [partial(self._table, ks, count) for count in range(parts, 0, -1)]
        return [Choice(layouts), *aside(note, *self._key())]

    def _key(self) -> Iterator[str]:
        if self.classifies:
            yield "Error is the share of rows that are predicted wrongly."
        else:
            yield "MSE is the mean squared error, RMSE its root, and MAE the mean absolute error."
        if self.tuning.final:
            yield f"Validation {self.measure} is measured on each fold in turn."
        if len(self.columns) > 1:
            why = "each row is its own nearest neighbour"
            yield f"Training {self.measure} is measured on the training rows, where {why}."

    def _table(self, ks: Sequence[int], parts: int) -> list[Block]:
        """A long list is cut into `parts` that stand side by side."""
        headers = ["k", *(name if parts > 1 else f"{name} {self.measure}" for name in self.columns)]
        height = math.ceil(len(ks) / parts)
        lines = [*map(self._line, ks)]
        lines += [[""] * len(headers)] * (height * parts - len(ks))
        rows = [[cell for line in lines[row::height] for cell in line] for row in range(height)]
        return [Table(headers * parts, rows)]

    def _line(self, k: int) -> list[Cell]:
        is_best = k == self.evaluation.best_k and len(self.evaluation.scores) > 1
        cells = [self._cell(scores[k]) for scores in self.columns.values()]
        return [Number(str(k), "→" if is_best else ""), *cells]

    def _cell(self, score: Score) -> Cell:
        if not self.classifies:
            return self.number(score.error).cell()
        share = _as_percentage(Fraction(score.wrong, score.rows))
        if len(self.evaluation.scores) > LONGEST_COLUMN:
            return Number(share.text)
        return share.cell(_as_fraction(score.wrong, score.rows))

    def meaning(self) -> list[str]:
        """What the scores say."""
        if self.tuning.copies:
            return [self.leak_warning()]
        if len(self.evaluation.scores) == 1:
            return [self.against_baseline()]
        best_k, *level = self.evaluation.best_ks
        best = f"k = {best_k:,} does best, with {self.error(self.evaluation.best)}"
        if level:
            best += f". So does k = {listed(level, 'or', 4)}; we take the smallest"
        best += ". We picked the best score, so expect a slightly worse one on new rows."
        return [best, *self._over_and_underfitting(), self.against_baseline()]

    def leak_warning(self) -> str:
        return (
            f"{self.tuning.copies:,} of the {len(self.evaluation.trial.tested):,} test rows are "
            "also training rows. Such a row is its own nearest neighbour, so a small k looks "
            "better than it is. "
            f"For a fair score, test on new rows, or leave out {setting('test')}."
        )

    def against_baseline(self) -> str:
        baseline, best = self.evaluation.baseline, self.evaluation.best
        guess = outcome(self.evaluation.trial.known, self.evaluation.baseline_guess, self.digits)
        what = "the commonest class" if self.classifies else "the mean"
        told = f"The baseline, always guessing {what} ({guess.text}), has {self.error(baseline)}."
        return told if best.error < baseline.error else f"{told} On these rows KNN does no better."

    def _over_and_underfitting(self) -> Iterator[str]:
        """Only the two ends are judged: the worst of many values of k is often just unlucky."""
        evaluation = self.evaluation
        smallest, *_, largest = evaluation.scores
        worse = [k for k in (smallest, largest) if k not in evaluation.best_ks]
        unclear = [k for k in worse if not evaluation.is_clearly_worse(k)]
        yield from (self._verdict(k) for k in worse if k not in unclear)
        if unclear:
            ks, rows = listed([f"k = {k:,}" for k in unclear]), counted(evaluation.best.rows, "row")
            faults = ["overfitting" if k == smallest else "underfitting" for k in unclear]
            luck = f"{'do' if unclear[1:] else 'does'} worse, but on {rows} that could be luck"
            yield f"{ks} {luck}. It doesn't prove {listed(faults, 'or')}."
        if evaluation.best_k == largest < evaluation.trial.largest_k:
            yield "No larger k was tried, and one may do better still."

    def _verdict(self, k: int) -> str:
        error = self.error(self.evaluation.scores[k])
        if k > self.evaluation.best_k:
            harm = "outvote the near ones" if self.classifies else "pull the mean away"
            why = f"distant rows {harm}"
            return f"k = {k:,} is too large, with {error}: {why}. That is underfitting."
        if training := self.tuning.training.get(k):
            error = f"{self.error(training)} on the training rows but {error} on unseen rows"
        return f"k = {k:,} is too small, with {error}: it follows the noise. That is overfitting."


def by_class(confusion: Confusion, known: Dataset) -> list[Block]:
    """The confusion matrix, with each class's precision, recall and F1."""
    labels, names = confusion.labels, [*map(class_name, confusion.labels)]
    ratios = [
        [Number("-" if ratio is None else percent(ratio)) for ratio in column]
        for column in (confusion.precision, confusion.recall, confusion.f1)
    ]

    def table(headers: list[str], columns: Sequence[Sequence[Cell]]) -> list[Block]:
        rows = zip([outcome(known, label, 0) for label in labels], *columns, *ratios, strict=True)
        return [Table(["Actual", *headers, "Precision", "Recall", "F1"], [*rows])]

    def as_list(line: Sequence[int]) -> str:
        pairs = zip(line, labels, strict=True)
        return ", ".join(count_of(f"{count:,}", label) for count, label in pairs if count)

    counts = [[Number(str(line[at])) for line in confusion.counts] for at in range(len(labels))]
    layouts = [
        lambda: table([f"Predicted {name}" for name in names], counts),
        lambda: [Paragraph("Each column is a predicted class."), *table(names, counts)],
        lambda: table(["Predicted"], [[*map(as_list, confusion.counts)]]),
    ]
    return [Choice(layouts), *aside(RATIOS_EXPLAINED), *_imbalance(confusion)]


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
    tested = ((at, rows) for at, rows in enumerate(confusion.truly) if rows)
    recalls = [_as_fraction(confusion.counts[at][at], rows) for at, rows in tested]
    mean = Over(plus(recalls), Numeral(str(len(recalls))))
    working = [mean] if len(recalls) <= MOST_RECALLS_WRITTEN else []
    result = _as_percentage(confusion.balanced_accuracy)
    return Formula(Word("balanced accuracy"), [Word("mean recall"), *working, result])


def _as_percentage(share: Fraction) -> Numeral:
    return Numeral(percent(share), exact=(share * 1000).denominator == 1)


def _as_fraction(count: int, rows: int) -> Over:
    """4/14 stays as it is, so that the count can be checked."""
    return Over(Numeral(str(count)), Numeral(str(rows)), small=True)
