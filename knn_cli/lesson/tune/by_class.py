"""The confusion matrix, the scores that are read from it, and how a rare class fares."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from knn_cli.core.dataset import Dataset
from knn_cli.experiments.confusion import Confusion
from knn_cli.lesson.blocks import (
    Block,
    Cell,
    Choice,
    Formula,
    Number,
    Paragraph,
    Table,
    notice,
    quiet,
)
from knn_cli.lesson.compare.tally import count_of
from knn_cli.lesson.pictures.class_looks import class_name
from knn_cli.lesson.sheet import outcome
from knn_cli.lesson.tune.scores import as_fraction, as_percentage
from knn_cli.maths.expression import Expression, Numeral, Over, Word, plus
from knn_cli.maths.numerals import percent

MOST_RECALLS_WRITTEN = 8
KEY = (
    "Precision: of the rows called this class, how many truly are. Recall: of those that truly "
    "are, how many were found. F1 = 2 × precision × recall / their sum."
)


def by_class(confusion: Confusion, known: Dataset) -> list[Block]:
    names, counts = [*map(class_name, confusion.labels)], confusion.counts
    ratios = [
        [Number("-" if ratio is None else percent(ratio)) for ratio in three]
        for three in zip(confusion.precision, confusion.recall, confusion.f1, strict=True)
    ]

    def table(headers: list[str], cells: Callable[[Sequence[int]], list[Cell]]) -> list[Block]:
        lines = zip(confusion.labels, counts, ratios, strict=True)
        rows = [[outcome(known, label, 0), *cells(line), *three] for label, line, three in lines]
        return [Table(["Truly", *headers, "Precision", "Recall", "F1"], rows)]

    def in_columns(line: Sequence[int]) -> list[Cell]:
        return [Number(str(count)) for count in line]

    def as_list(line: Sequence[int]) -> list[Cell]:
        pairs = zip(line, confusion.labels, strict=True)
        return [", ".join(count_of(f"{count:,}", label) for count, label in pairs if count)]

    layouts = [
        lambda: table([f"Called {name}" for name in names], in_columns),
        lambda: [Paragraph("Each column is what the rows were called."), *table(names, in_columns)],
        lambda: table(["Called"], as_list),
    ]
    return [Choice(layouts), Paragraph(quiet(KEY)), *_imbalance(confusion)]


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
        "so accuracy hardly sees it. "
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
