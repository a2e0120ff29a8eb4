"""How the best k did: which classes it confuses, and which rows it gets wrong."""

from collections.abc import Callable
from fractions import Fraction
from typing import cast

from knn_cli.columns import Value
from knn_cli.core.working import Working
from knn_cli.experiments.evaluation import Confusion, Evaluation
from knn_cli.lesson.blocks import (
    Block,
    Cell,
    Choice,
    Number,
    Paragraph,
    Span,
    Step,
    Table,
    Tone,
    quiet,
)
from knn_cli.lesson.sheet import SMALL_TABLE, Detail, Sheet, outcome
from knn_cli.maths.numerals import percent, write, write_float
from knn_cli.words import counted, listed

MOST_MISTAKES = 10


def held_out_steps(
    evaluation: Evaluation, detail: Detail, held_out: Callable[[int], Working]
) -> list[Step]:
    at = f"at k = {evaluation.best.k:,}"
    steps = []
    if confusion := evaluation.confusion():
        steps.append(Step("confusion", f"Class by class, {at}", _confusion(confusion)))
    if len(evaluation.tested) <= (SMALL_TABLE if detail.rows is None else min(detail.rows, 1000)):
        table = _every_row(evaluation, detail, held_out)
        return [*steps, Step("held-out", f"Every hidden row, {at}", [table])]
    title = "The rows it gets wrong" if evaluation.dataset.classes else "The largest errors"
    return [*steps, Step("held-out", f"{title}, {at}", _mistakes(evaluation, detail))]


def _confusion(confusion: Confusion) -> list[Block]:
    labels, counts = confusion.labels, confusion.counts

    def ratios(index: int) -> list[Cell]:
        both = confusion.precision[index], confusion.recall[index]
        return [Number("-" if ratio is None else percent(ratio)) for ratio in both]

    def table(headers: list[str], cells: Callable[[int], list[Cell]]) -> list[Block]:
        rows = [
            [Span(label, class_index=at), *cells(at), *ratios(at)]
            for at, label in enumerate(labels)
        ]
        return [Table(["Truly", *headers, "Precision", "Recall"], rows)]

    def as_list(index: int) -> list[Cell]:
        pairs = zip(labels, counts[index], strict=True)
        return [", ".join(f"{count:,} {label}" for label, count in pairs if count)]

    layouts = [
        lambda: table(
            [f"Called {label}" for label in labels], lambda at: [Number(str(n)) for n in counts[at]]
        ),
        lambda: table(["Called"], as_list),
    ]
    key = (
        "Precision: of the rows called this class, how many truly are. "
        "Recall: of the rows that truly are, how many were found."
    )
    return [Choice(layouts), Paragraph(quiet(key))]


def _every_row(evaluation: Evaluation, detail: Detail, held_out: Callable[[int], Working]) -> Table:
    tested, classifies = evaluation.tested, bool(evaluation.dataset.classes)
    rows: list[list[Cell]] = []
    for index in range(len(tested)):
        sheet, row = Sheet(held_out(index), detail), tested.row(index)
        decision = sheet.working.decision
        near = [
            f"{one.row.name} ({sheet.distance(one).marked})" for one in sheet.working.neighbours[:7]
        ]
        more = len(sheet.working.neighbours) - len(near)
        prediction = cast(Value, decision.prediction)
        tie = quiet(" (tie)" * (decision.vote_tie or decision.distance_tie))
        verdict: Cell
        if classifies:
            verdict = (
                Span("right", Tone.RIGHT) if prediction == row.target else Span("wrong", Tone.WRONG)
            )
        else:
            verdict = write(
                cast(Fraction, prediction) - cast(Fraction, row.target), detail.digits
            ).cell()
        guess = outcome(evaluation.dataset, prediction, detail.digits), tie
        neighbours = listed([*near, f"{more:,} more"]) if more else ", ".join(near)
        rows.append([row.name, neighbours, guess, _truth(evaluation, index, detail), verdict])
    last = "Result" if classifies else "Error"
    return Table([tested.name_header, "Neighbours (distance)", "Prediction", "Truth", last], rows)


def _mistakes(evaluation: Evaluation, detail: Detail) -> list[Block]:
    tested = evaluation.tested
    wrong = evaluation.mistakes(detail.rows or MOST_MISTAKES)
    if not wrong:
        return [Paragraph("None: every row is predicted exactly.")]
    rows: list[list[Cell]] = []
    for index in wrong:
        guess = evaluation.predictions[index]
        cell = (
            outcome(evaluation.dataset, guess, detail.digits)
            if isinstance(guess, str)
            else write_float(guess, detail.digits).cell()
        )
        rows.append([tested.name(index), cell, _truth(evaluation, index, detail)])
    blocks: list[Block] = [Table([tested.name_header, "Prediction", "Truth"], rows)]
    if evaluation.best.right is not None and (
        more := len(tested) - evaluation.best.right - len(wrong)
    ):
        blocks.append(Paragraph(quiet(f"... and {counted(more, 'more row')} (--rows shows more).")))
    return blocks


def _truth(evaluation: Evaluation, index: int, detail: Detail) -> Cell:
    truth = cast(Value, evaluation.tested.row(index).target)
    if isinstance(truth, Fraction):
        return write(truth, detail.digits).cell()
    # A test file may hold a class that the known rows don't.
    return (
        outcome(evaluation.dataset, truth, detail.digits)
        if truth in evaluation.dataset.classes
        else truth
    )
