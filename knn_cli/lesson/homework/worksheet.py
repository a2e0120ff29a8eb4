"""Exercises on paper: each with its table, columns to work in, and lines for the answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from knn_cli.core.dataset import Row
from knn_cli.core.method import Method, Ties
from knn_cli.core.working import Working
from knn_cli.lesson.blocks import Blanks, Block, Cell, Paragraph, Step, Table, quiet, strong
from knn_cli.lesson.choices import TIE_RULES, TIED_VOTE_RULE, in_words
from knn_cli.lesson.explain.asking import words_as_numbers
from knn_cli.lesson.sheet import Detail, Sheet
from knn_cli.practice.attempt import USUAL_PLACES, Stage
from knn_cli.practice.exercises import Exercise, Theme, Version
from knn_cli.scales import MINMAX
from knn_cli.weightings import UNIFORM

TITLES = {
    Theme.CLASSIFY: "Classify a new row",
    Theme.K: "Changing k",
    Theme.TIE: "A tied vote",
    Theme.UNITS: "The units trap",
    Theme.REGRESSION: "Predict a number",
    Theme.LEAVE_ONE_OUT: "Leave one out",
    Theme.WEIGHTS: "Weighted votes",
    None: "Predict a new row",
}
# The quiz and `mark` hold students to these.
RULES = f"Two decimal places are enough. {TIED_VOTE_RULE}"


def sheets_of(exercise: Exercise, detail: Detail) -> list[Sheet]:
    detail = replace(detail, plot=False, rows=len(exercise.table))
    if exercise.query is None:
        names = map(exercise.table.name, range(len(exercise.table)))
        return [Sheet(part, detail, name) for part, name in zip(exercise.parts, names, strict=True)]
    return [Sheet(part, detail) for part in exercise.parts]


def scene(exercise: Exercise, detail: Detail, blanks: Sequence[str] = ()) -> list[Block]:
    """The story and the table, with Q as its last row."""
    table = exercise.table
    sheet = Sheet(replace(exercise.parts[0], dataset=table), detail)
    known = [*map(table.row, range(len(table)))]
    namesakes = Counter(row.name for row in known)

    def name(row: Row) -> str:
        name = row.name if namesakes[row.name] == 1 else f"{row.name} #{row.number}"
        return f"({exercise.letter(row.index)}) {name}" if exercise.query is None else name

    rows: list[list[Cell]] = [
        [name(row), *sheet.value_cells(sheet.cells(row)), *sheet.target_cell(row)] for row in known
    ]
    story = exercise.story
    if exercise.query is not None:
        story += f" Predict {sheet.target_header[0]} for a new one, {sheet.asked}."
        if not sheet.distances_are_given:
            rows.append([strong("Q"), *sheet.value_cells(sheet.query_cells), strong("?")])
    headers = [table.name_header, *table.feature_names, *sheet.target_header, *blanks]
    rows = [[*row, *("" for _ in blanks)] for row in rows]
    return [Paragraph(story), Table(headers, rows, len(table)), *words_as_numbers(table)]


def task(exercise: Exercise, part: int) -> str:
    """All that a student needs to be told for one part. Leave-one-out has one task for all."""
    working = exercise.parts[part]
    method, choose = working.method, _choosing(working)
    if exercise.query is None:
        told = [
            f"Hide each row in turn. Among the others, by {_measure(method)}, {choose}. "
            "How many rows does that get right?"
        ]
    elif Stage.DISTANCES not in exercise.stages(part):
        told = [f"With {'the same' if part else 'these'} distances, {choose}."]
    elif part and method.scale == MINMAX:
        scale = "Scale each feature, and Q, with (value - min) / (max - min)"
        told = [f"{scale}. Measure again, {choose}."]
    elif _measure(method) == method.metric.title:
        told = [f"Work out each row's {method.metric.title} to Q, {choose}."]
    else:
        told = [f"Work out each row's distance to Q ({_measure(method)}), {choose}."]
    if method.is_scaled and method.scale_in_use.rule and exercise.measured_in(part) == part:
        told.append(method.scale_in_use.rule)
    if method.feature_weights:
        told.append("A feature's weight multiplies its term in the sum, not its value.")
    if Stage.DISTANCES in exercise.stages(part) and sheets_of(exercise, Detail())[part].has_gaps:
        told.append(method.metric.gap_rule)
    if working.method.weights != UNIFORM:
        told.append(working.weighting.recipe)
    if len({one.row.target for one in working.nearest_leaders}) > 1:
        told.append("If those are equally near, take the class that is first by name.")
    places = exercise.standard.stated_places
    if places != USUAL_PLACES and part == 0:
        told.append(f"This exercise needs {places} decimal places.")
    return " ".join(told)


def _measure(method: Method) -> str:
    """The rules for the vote are told apart."""
    if method.is_scaled or method.feature_weights:
        return in_words(replace(method, weights=UNIFORM, ties=Ties.SHARE))
    return method.metric.title


def _choosing(working: Working) -> str:
    method = working.method
    decide = "let them vote" if working.dataset.classes else "take their mean"
    if working.decision.distance_tie:
        rule = f"if rows tie for the last place, {TIE_RULES[method.ties]}"
        return f"find the k = {method.k} nearest and {decide} ({rule})"
    if method.k == 1:
        return "find the nearest row (k = 1) and copy its answer"
    return f"find the k = {method.k} nearest and {decide}"


def lettered_task(exercise: Exercise, part: int) -> str:
    letter = exercise.letter(part)
    return f"({letter}) {task(exercise, part)}" if letter else task(exercise, part)


def question_steps(version: Version, label: str, detail: Detail) -> list[Step]:
    name = Paragraph(strong(version.student)) if version.student else Blanks(["Name"])
    steps = [Step("name", "", [name, Paragraph(quiet(f"{label} {RULES}".strip()))])]
    for number, exercise in enumerate(version.exercises, start=1):
        blocks = scene(exercise, detail, _columns_to_fill(exercise, detail))
        if exercise.query is None:
            blocks += [
                Paragraph(task(exercise, 0)),
                Blanks([f"Score, out of {len(exercise.table)}"]),
            ]
        else:
            for part in range(len(exercise.parts)):
                blocks += [
                    Paragraph(lettered_task(exercise, part)),
                    Blanks(["Neighbours", "Answer"]),
                ]
        steps.append(Step("exercise", f"Exercise {number}: {TITLES[exercise.theme]}", blocks))
    return steps


def _columns_to_fill(exercise: Exercise, detail: Detail) -> list[str]:
    if exercise.query is None:
        return ["Neighbours", "Answer", "Right?"]
    sheets = sheets_of(exercise, detail)
    measured = [part for part in range(len(sheets)) if Stage.DISTANCES in exercise.stages(part)]
    columns = []
    for part in measured:
        if sheets[part].is_scaled:
            columns.append("Scaled values")
        columns.append(f"Distance ({exercise.letter(part)})" if len(measured) > 1 else "Distance")
    if len(columns) < 2 and len(exercise.table.features) <= 2:
        columns.append("Rank")
    if any(method.weights != UNIFORM for method in exercise.methods):
        columns.append("Weight")
    return columns
