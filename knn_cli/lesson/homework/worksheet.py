"""Exercises on paper: the questions with room to work, and the worked key."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from string import ascii_lowercase

from knn_cli.lesson.blocks import (
    Block,
    Cell,
    Items,
    Lesson,
    Paragraph,
    Room,
    Step,
    Table,
    quiet,
    strong,
)
from knn_cli.lesson.choices import TIE_RULES, TIED_VOTE_RULE, in_words
from knn_cli.lesson.explain.steps import excerpt
from knn_cli.lesson.sheet import Detail, Sheet, outcome, point_text
from knn_cli.metrics.catalogue import METRICS
from knn_cli.practice.exercises import Exercise, Topic
from knn_cli.scales import MINMAX

TITLES = {
    Topic.CLASSIFY: "Classify a new row",
    Topic.K: "Changing k",
    Topic.TIE: "A tied vote",
    Topic.UNITS: "The units trap",
    Topic.REGRESSION: "Predict a number",
    None: "From your table",
}
MORALS = {
    Topic.K: "The answer depends on k: one near row can be outvoted by the next two.",
    Topic.TIE: "With two classes, an odd k can't split evenly, so it avoids this tie.",
    Topic.UNITS: "Before scaling, the feature with the large numbers decided nearly everything.",
}
LINES_TO_WORK = 7


def sheets_of(exercise: Exercise, detail: Detail) -> list[Sheet]:
    detail = replace(detail, plot=False, rows=len(exercise.parts[0].dataset))
    return [Sheet(working, detail) for working in exercise.parts]


def setting(exercise: Exercise, sheet: Sheet, *, blanks: Sequence[str] = ()) -> list[Block]:
    """The story and the table, with Q as its last row."""
    dataset = sheet.dataset
    rows: list[list[Cell]] = [
        [row.name, *sheet.value_cells(sheet.cells(row)), *sheet.target_cell(row)]
        for row in map(dataset.row, range(len(dataset)))
    ]
    rows.append([strong("Q"), *sheet.value_cells(sheet.query_cells), strong("?")])
    headers = [dataset.name_header, *dataset.feature_names, *sheet.target_header, *blanks]
    asked = f" Predict {sheet.target_header[0]} for a new one, Q = {point_text(sheet.query_cells)}."
    table = Table(headers, [[*row, *[""] * len(blanks)] for row in rows], rule_after=len(dataset))
    return [Paragraph(exercise.story + asked), table]


def task(exercise: Exercise, part: int) -> str:
    method = exercise.parts[part].method
    decide = "let them vote" if exercise.parts[part].dataset.classes else "take their mean"
    choose = f"find the k = {method.k} nearest and {decide}"
    if exercise.parts[part].decision.distance_tie:
        choose += f" (if rows tie for the last place, {TIE_RULES[method.ties]})"
    elif method.k == 1:
        choose = "find the nearest row (k = 1) and copy its answer"
    if not exercise.measures_afresh(part):
        return f"With the same distances, {choose}."
    if part and method.scale == MINMAX:
        return (
            f"Scale each feature, and Q, with (value - min) / (max - min). Measure again, {choose}."
        )
    plain = method.metric == METRICS["euclidean"] and in_words(method).endswith("no scaling")
    how = "Euclidean distance to Q" if plain else f"distance to Q ({in_words(method)})"
    rule = f" {TIED_VOTE_RULE}" * exercise.parts[part].decision.vote_tie
    return f"Work out each row's {how}, {choose}.{rule}"


def closing(exercise: Exercise, sheet: Sheet) -> list[Block]:
    if exercise.truth is not None:
        truth = outcome(sheet.dataset, exercise.truth, sheet.detail.digits)
        return [Paragraph(("In your table, this row really is ", truth, "."))]
    return [Paragraph(MORALS[exercise.topic])] if exercise.topic in MORALS else []


def _lettered(exercise: Exercise, part: int) -> str:
    return f"({ascii_lowercase[part]}) " * (len(exercise.parts) > 1)


def worksheet(
    versions: Sequence[Sequence[Exercise]],
    stamp: str,
    detail: Detail,
    *,
    questions: bool = True,
    key: bool = True,
) -> Lesson:
    """`stamp` says how to make the same sheet again. Keys come after every student's questions."""
    labels = [f"Version {n + 1}. " * (len(versions) > 1) + stamp for n in range(len(versions))]
    steps: list[Step] = []
    for write in [_questions] * questions + [_key] * key:
        for label, exercises in zip(labels, versions, strict=True):
            first, *others = write(exercises, label, detail)
            steps += [replace(first, new_page=bool(steps)), *others]
    return Lesson(
        f"K-nearest neighbours: {'practice' if questions else 'key'}", steps, numbered=False
    )


def _questions(exercises: Sequence[Exercise], label: str, detail: Detail) -> Iterator[Step]:
    yield Step("name", "", [Paragraph(f"Name: {'.' * 40}"), Paragraph(quiet(label))])
    for number, exercise in enumerate(exercises, start=1):
        blocks = setting(exercise, sheets_of(exercise, detail)[0], blanks=["Distance", "Rank"])
        parts = range(len(exercise.parts))
        blocks.append(Items([_lettered(exercise, part) + task(exercise, part) for part in parts]))
        blocks.append(Room(LINES_TO_WORK * sum(map(exercise.measures_afresh, parts))))
        yield Step("exercise", f"Exercise {number}: {TITLES[exercise.topic]}", blocks)


def _key(exercises: Sequence[Exercise], label: str, detail: Detail) -> Iterator[Step]:
    yield Step("key", "Key", [Paragraph(quiet(label))])
    for number, exercise in enumerate(exercises, start=1):
        sheets = sheets_of(exercise, detail)
        blocks: list[Block] = []
        for part, sheet in enumerate(sheets):
            wanted = [
                "vote",
                "answer",
                *["scaling", "distances", "ranking"] * exercise.measures_afresh(part),
            ]
            blocks.append(Paragraph(strong(_lettered(exercise, part) + task(exercise, part))))
            blocks += excerpt(sheet, *wanted)
        yield Step(
            "solution", f"Key to exercise {number}", [*blocks, *closing(exercise, sheets[0])]
        )
