"""Telling a student how their working went, and where it first went wrong."""

from collections.abc import Sequence
from typing import cast

from knn_cli.core.dataset import Value
from knn_cli.core.method import Ties
from knn_cli.core.ranking import Ranked
from knn_cli.lesson.blocks import (
    Answer,
    Block,
    Cell,
    Lesson,
    Number,
    Paragraph,
    Span,
    Step,
    Table,
    Text,
    Tone,
    quiet,
    strong,
)
from knn_cli.lesson.distances import working_for
from knn_cli.lesson.neighbours import TIE_RULES
from knn_cli.lesson.numerals import Numeral, write
from knn_cli.lesson.question import question_step
from knn_cli.lesson.sheet import Sheet, outcome
from knn_cli.lesson.voting import deciding_step
from knn_cli.practice.attempt import Written
from knn_cli.practice.marking import Convention, DistanceMark, Marks, Verdict
from knn_cli.practice.slips import Kind, Slip, unfinished
from knn_cli.words import listed

MOST_EXPLAINED = 8
SLIPS = {
    Kind.NO_ROOT: "That is the sum before its root. Take the root to finish.",
    Kind.SIMILARITY: "That is the similarity. The distance is 1 minus it.",
    Kind.DROPPED_TERM: "That is what you get if {} is left out.",
    Kind.NOT_SQUARED: "That is what you get by adding the differences without squaring them.",
    Kind.NEGATIVE_SQUARE: "That is what you get if a square keeps a minus sign. "
    "A square is never negative: (-3)² is 9.",
    Kind.KEPT_SIGN: "That is what you get if a difference keeps its minus sign.",
    Kind.DOUBLED: "That is what you get by doubling the differences. 3² is 3 × 3, not 3 × 2.",
    Kind.UNSCALED_QUERY: "That is what you get if the row is scaled but Q is not.",
    Kind.UNSCALED: "That is the distance before scaling.",
    Kind.OTHER_DEVIATION: "That is what the other standard deviation gives. "
    "zscore divides by n, and zscore-sample by n - 1.",
    Kind.OTHER_ROW: "That is {}'s distance. You may have read the wrong row.",
    Kind.EARLY_ROUNDING: "That is what you get by rounding along the way. Round only at the end.",
    Kind.UNKNOWN: "None of the usual slips gives that number, so check each step of the sum.",
}
CONVENTIONS = {
    Convention.SQUARED: "You used squared distances, with no root. They rank the rows alike.",
    Convention.SIMILARITY: "You used similarities, so the largest is the nearest.",
    Convention.OWN_PICK: "Rows tie for the last place, and you picked among them yourself.",
    Convention.TIED_VOTE: "The vote is a tie, and you chose one of the tied classes. Some courses "
    "pick at random; knn takes the one with the nearest member.",
    **{
        Convention[
            rule.name
        ]: f"You settled a distance tie as --ties {rule} does: {TIE_RULES[rule]}."
        for rule in Ties
    },
}
VERDICTS = {
    Verdict.RIGHT: Span("right", Tone.RIGHT),
    Verdict.FOLLOWS: Span("right for your own numbers", Tone.NOTICE),
    Verdict.WRONG: Span("wrong", Tone.WRONG),
}


def marks_lesson(marks: Marks, sheet: Sheet, notes: Sequence[str]) -> Lesson:
    steps = [question_step(sheet, notes)]
    if marks.distances:
        steps.append(Step("distances", "Your distances", _distances(marks, sheet)))
    if marks.neighbours:
        steps.append(
            Step("neighbours", "Your neighbours", [Paragraph(_neighbours(marks, marks.neighbours))])
        )
    if marks.answer:
        steps.append(Step("vote", "Your answer", _answer(marks, marks.answer, sheet)))
    accepted: list[Block] = [Paragraph(CONVENTIONS[one]) for one in marks.conventions]
    return Lesson(
        "Your working, checked", [*steps, Step("answer", "", [*accepted, _result(marks)])]
    )


def hint(slip: Slip) -> str:
    return SLIPS[slip.kind].format(slip.about)


def right_working(mark: DistanceMark, sheet: Sheet) -> list[Block]:
    return working_for(sheet).worked(Ranked(0, mark.row, mark.measurement))


def _distances(marks: Marks, sheet: Sheet) -> list[Block]:
    def true(mark: DistanceMark) -> Numeral:
        value = unfinished(mark.measurement) if marks.stops_short else mark.measurement.distance
        return write(value, max(sheet.detail.digits, mark.written.places or 0))

    rows: list[list[Cell]] = [
        [
            mark.row.name,
            Number(mark.written.text),
            true(mark).cell(),
            VERDICTS[Verdict.WRONG if mark.slip else Verdict.RIGHT],
        ]
        for mark in marks.distances
    ]
    blocks: list[Block] = [Table([sheet.dataset.name_header, "Yours", "True", ""], rows)]
    for mark in marks.slips[:MOST_EXPLAINED]:
        told = (
            strong(f"{mark.row.name}: you wrote {mark.written.text}. "),
            hint(cast(Slip, mark.slip)),
        )
        blocks += [Paragraph(told), *right_working(mark, sheet)]
    if more := len(marks.slips[MOST_EXPLAINED:]):
        blocks.append(Paragraph(quiet(f"Mend these first, and then check the other {more:,}.")))
    return blocks


def _neighbours(marks: Marks, verdict: Verdict) -> Text:
    working = marks.working
    theirs = listed(
        [working.dataset.name(index) for index in sorted(marks.attempt.neighbours or ())]
    )
    true = listed([neighbour.row.name for neighbour in working.neighbours])
    truly = f" By the true distances, k = {working.method.k} takes {true}."
    return (f"{theirs}: ", VERDICTS[verdict], "." + truly * (verdict is not Verdict.RIGHT))


def _answer(marks: Marks, verdict: Verdict, sheet: Sheet) -> list[Block]:
    answer = marks.attempt.answer
    told = (f"{answer.text if isinstance(answer, Written) else answer}: ", VERDICTS[verdict], ".")
    if verdict is Verdict.RIGHT:
        return [Paragraph(told)]
    true = outcome(
        sheet.dataset, cast(Value, sheet.working.decision.prediction), sheet.detail.digits
    )
    return [Paragraph((*told, " The true answer is ", true, ".")), *deciding_step(sheet).blocks]


def _result(marks: Marks) -> Answer:
    step = marks.first_wrong_step
    if step is None:
        return Answer("Result", Span("All right", Tone.RIGHT), ".")
    later = {"distances": [marks.neighbours, marks.answer], "neighbours": [marks.answer]}.get(
        step, []
    )
    where = f"the distance to {marks.slips[0].row.name}" if marks.slips else f"the {step}"
    rest = f". The first wrong step is {where}."
    if any(later) and Verdict.WRONG not in later:
        rest += f" What you did after the {step} is right for your own numbers."
    return Answer("Result", Span("Not yet", Tone.WRONG), rest)
