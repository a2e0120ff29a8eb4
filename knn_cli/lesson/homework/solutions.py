"""The key to a worksheet: its working in full, or a compact grid for a whole class."""

from collections.abc import Sequence
from typing import cast

from knn_cli.columns import Value
from knn_cli.lesson.blocks import Answer, Block, Cell, Paragraph, Span, Step, Table, quiet, strong
from knn_cli.lesson.explain.distances import distances_step, introduction
from knn_cli.lesson.explain.scaled_values import scaling_step
from knn_cli.lesson.explain.voting import deciding_step
from knn_cli.lesson.homework.worksheet import lettered_task, sheets_of, task
from knn_cli.lesson.sheet import Detail, Sheet, outcome
from knn_cli.practice.answer_table import headings_of
from knn_cli.practice.attempt import Stage
from knn_cli.practice.exercises import Exercise, Theme, Version

MORALS = {
    Theme.K: "The answer depends on k: one near row can be outvoted by the next ones.",
    Theme.TIE: "With two classes, an odd k can't split evenly, so it avoids this tie.",
    Theme.UNITS: "Before scaling, the feature with the large numbers decided nearly everything.",
    Theme.LEAVE_ONE_OUT: "A row is hidden because it would be its own nearest neighbour.",
    Theme.WEIGHTS: "With weights, a few near rows can outvote a larger number of far ones.",
}
# A page has room for this many answers side by side.
WIDEST_GRID = 8


def closing(exercise: Exercise, detail: Detail) -> list[Block]:
    if exercise.truth is not None:
        truth = outcome(exercise.table, exercise.truth, detail.digits)
        return [Paragraph(("In your table, this row really is ", truth, "."))]
    answers = [part.decision.prediction for part in exercise.parts]
    is_uneventful = len(answers) == 2 and answers[0] == answers[1]
    if exercise.theme not in MORALS or is_uneventful:
        return []
    return [Paragraph(MORALS[exercise.theme])]


def prediction_of(sheet: Sheet) -> Span:
    return outcome(
        sheet.dataset, cast(Value, sheet.working.decision.prediction), sheet.detail.digits
    )


def neighbours_of(sheet: Sheet) -> str:
    return ", ".join(neighbour.row.name for neighbour in sheet.working.neighbours)


def distances_of(sheet: Sheet) -> str:
    return ", ".join(sheet.distance(ranked).text for ranked in sheet.in_file_order)


def each_left_out(exercise: Exercise, detail: Detail) -> list[Block]:
    """The solution to leave-one-out."""
    rows: list[list[Cell]] = []
    for row, sheet in enumerate(sheets_of(exercise, detail)):
        nearest = (f"{one.row.name} at {sheet.distance(one).text}" for one in sheet.neighbours)
        truth = cast(Value, exercise.table.row(row).target)
        is_right = "yes" if truth == sheet.working.decision.prediction else "no"
        true = outcome(exercise.table, truth, detail.digits)
        rows.append([sheet.query_name, ", ".join(nearest), prediction_of(sheet), true, is_right])
    score = Answer("Score", strong(f"{exercise.score()} of {len(rows)}"), ".")
    return [Table(["Hidden", "Neighbours", "Answer", "True", "Right?"], rows), score]


def worked_steps(version: Version, label: str, detail: Detail) -> list[Step]:
    title = f"Key for {version.student}" if version.student else "Key"
    steps = [Step("key", title, [Paragraph(quiet(label))])]
    for number, exercise in enumerate(version.exercises, start=1):
        blocks = [*_worked(exercise, detail, is_first=number == 1), *closing(exercise, detail)]
        steps.append(Step("solution", f"Key to exercise {number}", blocks))
    return steps


def _worked(exercise: Exercise, detail: Detail, *, is_first: bool) -> list[Block]:
    if exercise.query is None:
        return [Paragraph(strong(task(exercise, 0))), *each_left_out(exercise, detail)]
    blocks: list[Block] = []
    for part, sheet in enumerate(sheets_of(exercise, detail)):
        blocks.append(Paragraph(strong(lettered_task(exercise, part))))
        if Stage.DISTANCES in exercise.stages(part):
            blocks += scaling_step(sheet).blocks if sheet.is_scaled else []
            # The recipe is told once, unless it has figures of this table's own.
            is_news = (is_first and not part) or sheet.working.method.metric.own_scale
            blocks += distances_step(sheet).blocks[0 if is_news else len(introduction(sheet)) :]
        blocks.append(Paragraph(f"Neighbours, nearest first: {neighbours_of(sheet)}."))
        if len(sheet.neighbours) > 1:
            blocks += deciding_step(sheet).blocks
        blocks.append(Paragraph((strong("Answer: "), prediction_of(sheet), ".")))
    return blocks


def grid_steps(versions: Sequence[Version], stamp: str, detail: Detail) -> list[Step]:
    """The answers, a line for each student, and then their working, a line for each part."""
    answers: list[dict[str, Cell]] = []
    working: list[list[Cell]] = []
    for version in versions:
        answers.append({})
        who: Cell = strong(version.name)
        for number, exercise in enumerate(version.exercises, start=1):
            for part, sheet in enumerate(sheets_of(exercise, detail)):
                name = f"{number}{exercise.letter(part)}"
                answers[-1][name] = prediction_of(sheet)
                is_measured = Stage.DISTANCES in exercise.stages(part)
                working.append(
                    [who, name, distances_of(sheet) if is_measured else "", neighbours_of(sheet)]
                )
                who = ""
            if exercise.query is None:
                answers[-1][str(number)] = f"{exercise.score()} of {len(exercise.table)}"
    parts = [*dict.fromkeys(heading.part for heading in headings_of(*versions))]
    blocks: list[Block] = [Paragraph(quiet(stamp))]
    for start in range(0, len(parts), WIDEST_GRID):
        some = parts[start : start + WIDEST_GRID]
        pairs = zip(versions, answers, strict=True)
        rows: list[list[Cell]] = [
            [one.name, *(row.get(part, "") for part in some)] for one, row in pairs
        ]
        blocks.append(Table(["Sheet", *some], rows))
    behind = Table(["Sheet", "Part", "Distances, in row order", "Neighbours"], working)
    return [Step("key", "Answers", blocks), Step("key", "Distances and neighbours", [behind])]
