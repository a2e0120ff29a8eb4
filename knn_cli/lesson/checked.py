"""Telling a student how their working went, and where it first went wrong."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from knn_cli.core.method import Ties
from knn_cli.core.ranking import Ranked
from knn_cli.errors import setting
from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Answer, Block, Cell, Paragraph, Span, Step, Table, right, wrong
from knn_cli.lesson.explain.distances import worked
from knn_cli.lesson.explain.question import TIE_RULES, question_step
from knn_cli.lesson.explain.voting import deciding_step
from knn_cli.lesson.sheet import Sheet, neighbours_named
from knn_cli.maths.expression import Number
from knn_cli.maths.numerals import write_apart
from knn_cli.practice.attempt import TIE, Convention, Stage, Written
from knn_cli.practice.diagnosis import DistanceMark
from knn_cli.practice.marking import Marks, StepMark, Verdict
from knn_cli.practice.slips import Slip, SlipKind
from knn_cli.words import counted, listed

MOST_EXPLAINED = 8
# Each slip's cause, and perhaps some advice. Words in braces give way to `Slip.about`.
SLIPS = {
    SlipKind.NO_ROOT: ("the root is never taken", "Take the root of the sum to finish."),
    SlipKind.EXTRA_ROOT: ("a square root is taken at the end", "This distance has no root."),
    SlipKind.WRONG_ROOT: ("the sum is right but its root is not", "Square your answer to check."),
    SlipKind.MATCHES_COUNTED: ("the features that match are counted", "Count those that differ."),
    SlipKind.SIMILARITY: ("the {similarity} is given as the distance", "Subtract it from 1."),
    SlipKind.DROPPED_TERM: ("{a feature} is left out", ""),
    SlipKind.NOT_SQUARED: ("the differences are added without being squared or raised to p", ""),
    SlipKind.NEGATIVE_SQUARE: ("a square keeps a minus sign", "(-3)² is 9, not -9."),
    SlipKind.KEPT_SIGN: ("a difference keeps its minus sign", "A distance is never negative."),
    SlipKind.DOUBLED: ("the differences are doubled", "3² is 3 × 3, not 3 × 2."),
    SlipKind.UNSCALED_QUERY: ("the row is scaled but Q is not", ""),
    SlipKind.UNSCALED: ("the features are not scaled", "Scale them before you measure."),
    SlipKind.OTHER_DEVIATION: (
        "the wrong kind of standard deviation is used",
        "Its formula divides by n for z-scores, and by n - 1 for sample z-scores.",
    ),
    SlipKind.OTHER_SCALE: ("the features are scaled with {another scaling} instead", ""),
    SlipKind.NO_FEATURE_WEIGHTS: ("the feature weights are left out", ""),
    SlipKind.WEIGHT_IN_POWER: (
        "a difference is multiplied by its weight too early",
        "Square the difference, or raise it to its power, and only then multiply.",
    ),
    SlipKind.WEIGHTS_NOT_COUNTED: (
        "the features are counted without their weights",
        "Divide by the sum of the weights that were used.",
    ),
    SlipKind.GAPS_NOT_RESCALED: ("the sum is not adjusted for a missing value", ""),
    SlipKind.GAP_AS_ZERO: ("a missing value is counted as 0", "Skip that feature."),
    SlipKind.ORDER_IGNORED: (
        "ordered words count only as the same or different",
        "Turn them into their numbers, and subtract.",
    ),
    SlipKind.ZEROS_COUNTED: ("features where both have a 0 are counted too", ""),
    SlipKind.OTHER_METRIC: ("{another distance} is used instead", ""),
    SlipKind.OTHER_ROW: ("{another row} is measured instead", "You may have read the wrong row."),
    SlipKind.EARLY_ROUNDING: ("numbers are rounded too early", "Round only at the end."),
    SlipKind.TOO_COARSE: (
        "the result is rounded too much",
        "Keep more digits: 1.41 rather than 1, and 0.042 rather than 0.04.",
    ),
    SlipKind.NOT_DIVIDED: ("the sum is never divided", ""),
    SlipKind.DIVIDED_BY_K: ("the weighted sum is divided by k", "Divide by the total weight."),
    SlipKind.UNWEIGHTED: ("the neighbours count equally", "Use their weights."),
    SlipKind.OTHER_WEIGHTS: ("{other weights} are used instead", ""),
}
NO_KNOWN_SLIP = "That does not match any usual slip, so check each step."
CONVENTIONS = {
    Convention.SQUARED: "You left out the root. That is fine: the order of the rows is the same.",
    Convention.SIMILARITY: "You used similarities, so the largest is the nearest.",
    Convention.SHARES: "You gave the fraction of features that differ. The order is the same.",
    Convention.SORTED: "You listed the distances nearest first, so they are marked in that order.",
    Convention.ROUNDED_FIGURES: "You rounded as you went, so a last digit is a little off.",
    Convention.OWN_PICK: "Some rows are equally far away, and you chose between them yourself.",
    Convention.TIED_VOTE: "The vote is a tie, and you chose one of the tied classes. Some courses "
    "pick at random; knn takes the class of the nearest neighbour.",
    **{
        Convention[rule.name]: f"Rows tie, and your working fits {setting('ties', rule)}: "
        f"{TIE_RULES[rule]}."
        for rule in Ties
    },
}
VERDICTS = {
    Verdict.RIGHT: right("right"),
    Verdict.FOLLOWS: blocks.notice("right for your own numbers"),
    Verdict.WRONG: wrong("wrong"),
}


def marks_lesson(marks: Marks, sheet: Sheet, notes: Sequence[str]) -> blocks.Lesson:
    accepted = (Paragraph(CONVENTIONS[convention]) for convention in marks.conventions)
    steps = [question_step(sheet, notes), *marked_steps(marks, sheet)]
    steps.append(Step("answer", "", [*accepted, _result(marks)]))
    return blocks.Lesson("Your working, checked", steps)


def marked_steps(marks: Marks, sheet: Sheet) -> Iterator[Step]:
    if marks.distances:
        yield Step("distances", "Your distances", _distances(marks, sheet))
    if marks.neighbours:
        yield Step("neighbours", "Your neighbours", [_neighbours(marks, marks.neighbours)])
    if marks.answer:
        yield Step("vote", "Your answer", _answer(marks, marks.answer, sheet))


def cause(slip: Slip) -> str:
    """`Height is left out`, or `a feature is left out` if the slip names no feature."""
    return re.sub(r"\{(.*)\}", lambda usual: slip.about or usual[1], SLIPS[slip.kind][0])


def hint(slip: Slip) -> str:
    if slip.kind is SlipKind.UNKNOWN:
        return NO_KNOWN_SLIP
    return f"That is what you get if {cause(slip)}. {SLIPS[slip.kind][1]}".strip()


def _distances(marks: Marks, sheet: Sheet) -> list[Block]:
    digits = max(sheet.detail.digits, *(mark.written.places or 0 for mark in marks.distances))
    true = write_apart((mark.expected for mark in marks.distances), digits)
    rows: list[list[Cell]] = [
        [mark.row.name, Number(mark.written.text), true[mark.expected].cell(), _verdict(mark.slip)]
        for mark in marks.distances
    ]
    content: list[Block] = [Table([sheet.dataset.name_header, "Yours", "True", ""], rows)]
    alike: dict[str, list[DistanceMark]] = {}
    for mark in marks.slips:
        alike.setdefault(hint(cast(Slip, mark.slip)), []).append(mark)
    for told, (first, *others) in [*alike.items()][:MOST_EXPLAINED]:
        wrote = blocks.strong(f"{first.row.name}: you wrote {first.written.text}. ")
        if others:
            told += f" The same goes for {listed([other.row.name for other in others])}."
        content.append(Paragraph((wrote, told)))
        content += worked(sheet, Ranked(0, first.row, first.measurement))
    if more := sum(map(len, [*alike.values()][MOST_EXPLAINED:])):
        content += blocks.aside(f"Fix these first, and then check the other {more:,}.")
    return content


def _verdict(slip: Slip | None) -> Span:
    if slip and slip.kind in (SlipKind.TOO_COARSE, SlipKind.EARLY_ROUNDING):
        return wrong("rounded too much")
    return VERDICTS[Verdict.WRONG if slip else Verdict.RIGHT]


def _neighbours(marks: Marks, mark: StepMark) -> Paragraph:
    working, chosen = marks.working, sorted(marks.attempt.neighbours or ())
    told = "."
    if not mark.is_right:
        if len(chosen) not in (working.method.k, len(working.neighbours)):
            told += f" That is {counted(len(chosen), 'row')}."
        told += f" With k = {working.method.k}, it should be {neighbours_named(working)}."
    if mark.verdict is Verdict.FOLLOWS and marks.distances and not marks.slips:
        told += " Your distances are rounded too much to put these rows in order."
    theirs = listed([*map(working.dataset.name, chosen)])
    return Paragraph((f"{theirs}: ", VERDICTS[mark.verdict], told))


def _answer(marks: Marks, mark: StepMark, sheet: Sheet) -> list[Block]:
    answer = marks.attempt.answer
    typed = answer.text if isinstance(answer, Written) else "A tie" if answer is TIE else answer
    told: list[str | Span] = [f"{typed}: ", VERDICTS[mark.verdict], "."]
    if mark.slip:
        told.append(f" {hint(mark.slip)}")
    true = " The correct answer is ", sheet.prediction, "."
    if not mark.is_right:
        return [Paragraph((*told, *true)), *deciding_step(sheet).blocks]
    if isinstance(answer, Written) and answer.value != sheet.working.decision.prediction:
        told += true
    if marks.first_wrong_step and not mark.follows:
        told.append(" But it doesn't follow from your own working.")
    return [Paragraph(tuple(told))]


def _result(marks: Marks) -> Answer:
    step = marks.first_wrong_step
    if step is None:
        return Answer("Result", right("All correct"), ".")
    after = {Stage.DISTANCES: [marks.neighbours, marks.answer], Stage.NEIGHBOURS: [marks.answer]}
    later = [mark for mark in after.get(step, []) if mark]
    where = f"the distance to {marks.slips[0].row.name}" if marks.slips else f"the {step}"
    rest = f". The first wrong step is {where}."
    if later and all(mark.follows for mark in later):
        rest += f" What you did after the {step} is right for your own numbers."
    return Answer("Result", wrong("Not yet"), rest)
