"""Telling a student how their working went, and where it first went wrong."""

from collections.abc import Sequence
from typing import cast

from knn_cli.columns import Value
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
from knn_cli.lesson.choices import TIE_RULES
from knn_cli.lesson.explain.asking import question_step
from knn_cli.lesson.explain.distances import worked
from knn_cli.lesson.explain.voting import deciding_step
from knn_cli.lesson.sheet import Sheet, outcome
from knn_cli.maths.numerals import write_apart
from knn_cli.practice.attempt import TIE, Written
from knn_cli.practice.conventions import Convention
from knn_cli.practice.marking import DistanceMark, Marks, StepMark, Verdict
from knn_cli.practice.slips import Kind, Slip
from knn_cli.words import listed

MOST_EXPLAINED = 8
SLIPS = {
    Kind.NO_ROOT: "That is the sum before its root. Take the root to finish.",
    Kind.SIMILARITY: "That is the similarity. The distance is 1 minus it.",
    Kind.DROPPED_TERM: "That is what you get if {} is left out.",
    Kind.NOT_SQUARED: "That comes from adding the differences, not their squares or powers.",
    Kind.NEGATIVE_SQUARE: "That is what you get if a square keeps a minus sign. "
    "A square is never negative: (-3)² is 9.",
    Kind.KEPT_SIGN: "That is what you get if a difference keeps its minus sign.",
    Kind.DOUBLED: "That is what you get by doubling the differences. 3² is 3 × 3, not 3 × 2.",
    Kind.UNSCALED_QUERY: "That is what you get if the row is scaled but Q is not.",
    Kind.UNSCALED: "That is the distance before scaling.",
    Kind.OTHER_DEVIATION: "That is what the other standard deviation gives. "
    "zscore divides by n, and zscore-sample by n - 1.",
    Kind.OTHER_METRIC: "That is the {} distance, which is not the one asked for.",
    Kind.OTHER_ROW: "That is {}'s distance. You may have read the wrong row.",
    Kind.EARLY_ROUNDING: "That is what you get by rounding along the way. Round only at the end.",
    Kind.TOO_COARSE: "That is rounded until no distance is left. Keep some decimal places.",
    Kind.NOT_DIVIDED: "That is the sum. Divide it to get the mean.",
    Kind.UNWEIGHTED: "That is the plain mean, without the weights.",
    Kind.UNKNOWN: "None of the usual slips gives that number, so check each step of the sum.",
}
CONVENTIONS = {
    Convention.SQUARED: "You never took the root. Squared distances, or any such sums, "
    "rank the rows alike.",
    Convention.SIMILARITY: "You used similarities, so the largest is the nearest.",
    Convention.HAMMING_SHARE: "You gave the share of features that differ, which ranks rows alike.",
    Convention.SORTED: "You listed the distances nearest first, so they are matched in that order.",
    Convention.ROUNDED_FIGURES: "You carried rounded figures, so a last digit is a little off.",
    Convention.OWN_PICK: "Rows tie for the last place, and you picked among them yourself.",
    Convention.TIED_VOTE: "The vote is a tie, and you chose one of the tied classes. Some courses "
    "pick at random; knn takes the one with the nearest member.",
    **{
        Convention[rule.name]: f"Rows tie, and your working fits --ties {rule}: {TIE_RULES[rule]}."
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
    return worked(sheet, Ranked(0, mark.row, mark.measurement))


def _distances(marks: Marks, sheet: Sheet) -> list[Block]:
    digits = max(sheet.detail.digits, *(mark.written.places or 0 for mark in marks.distances))
    true = write_apart((mark.expected for mark in marks.distances), digits)
    rows: list[list[Cell]] = [
        [
            mark.row.name,
            Number(mark.written.text),
            true[mark.expected].cell(),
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


def _neighbours(marks: Marks, mark: StepMark) -> Text:
    working = marks.working
    theirs = listed([working.dataset.name(row) for row in sorted(marks.attempt.neighbours or ())])
    true = listed([neighbour.row.name for neighbour in working.neighbours])
    truly = f" By the true distances, k = {working.method.k} takes {true}." * (not mark.is_right)
    if mark.verdict is Verdict.FOLLOWS and not marks.slips:
        truly += " Your distances are rounded too far to put these rows in order."
    return (f"{theirs}: ", VERDICTS[mark.verdict], f".{truly}")


def _answer(marks: Marks, mark: StepMark, sheet: Sheet) -> list[Block]:
    answer = marks.attempt.answer
    typed = answer.text if isinstance(answer, Written) else "A tie" if answer is TIE else answer
    told = (f"{typed}: ", VERDICTS[mark.verdict], ".", f" {hint(mark.slip)}" if mark.slip else "")
    if mark.is_right:
        luck = " But it doesn't follow from your own working." * bool(
            marks.first_wrong_step and not mark.follows
        )
        return [Paragraph((*told, luck))]
    prediction = cast(Value, sheet.working.decision.prediction)
    true = outcome(sheet.dataset, prediction, sheet.detail.digits)
    return [Paragraph((*told, " The true answer is ", true, ".")), *deciding_step(sheet).blocks]


def _result(marks: Marks) -> Answer:
    step = marks.first_wrong_step
    if step is None:
        return Answer("Result", Span("All right", Tone.RIGHT), ".")
    after = {"distances": [marks.neighbours, marks.answer], "neighbours": [marks.answer]}
    later = [mark for mark in after.get(step, []) if mark]
    where = f"the distance to {marks.slips[0].row.name}" if marks.slips else f"the {step}"
    rest = f". The first wrong step is {where}."
    if later and all(mark.follows for mark in later):
        rest += f" What you did after the {step} is right for your own numbers."
    return Answer("Result", Span("Not yet", Tone.WRONG), rest)
