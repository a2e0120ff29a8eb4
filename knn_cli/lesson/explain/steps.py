"""The hand calculation from the question to the prediction, for one query or several."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from knn_cli.experiments.units import UnitsCheck
from knn_cli.lesson.blocks import Cell, Lesson, Number, Step, Table, quiet
from knn_cli.lesson.explain import voting
from knn_cli.lesson.explain.distances import distances_step
from knn_cli.lesson.explain.question import question_step
from knn_cli.lesson.explain.scaling import scaling_step, units_step
from knn_cli.lesson.explain.wide import comparison_step
from knn_cli.lesson.sheet import Sheet, neighbours_named

TITLE = "K-nearest neighbours, step by step"


class Asked(NamedTuple):
    """One query, with a sheet for each k in rising order. `units` is for the last of them."""

    sheets: Sequence[Sheet]
    notes: Sequence[str] = ()
    units: UnitsCheck | None = None


def explain_several(queries: Sequence[Asked]) -> Lesson:
    """One query or several, at one k or several. Each distance is worked out once."""
    sheets = [sheet for asked in queries for sheet in asked.sheets]
    if len(sheets) == 1:
        return Lesson(TITLE, [*_steps(queries[0], is_alone=True), voting.answer_step(sheets[0])])
    steps: list[Step] = []
    said: set[str] = set()
    for asked in queries:
        name = f"{asked.sheets[0].query_name}: " if len(queries) > 1 else ""
        fresh = asked._replace(notes=[note for note in asked.notes if note not in said])
        steps += [replace(step, title=name + step.title) for step in _steps(fresh)]
        said.update(asked.notes)
    return Lesson(TITLE, [*steps, Step("answer", "The answers", [_answers(sheets)])])


def _steps(asked: Asked, *, is_alone: bool = False) -> Iterator[Step]:
    """Unless the vote is alone in the lesson, its step ends with its answer."""
    widest = asked.sheets[-1]
    yield question_step(widest, asked.notes, [sheet.method.k for sheet in asked.sheets])
    if widest.is_scaled:
        yield scaling_step(widest)
    yield distances_step(widest)
    yield voting.ranking_step(widest)
    if len(asked.sheets) == 1:
        yield voting.neighbours_step(widest)
    if widest.is_wide:
        yield comparison_step(widest)
    for sheet in asked.sheets if widest.dataset.target is not None else ():
        step = voting.deciding_step(sheet)
        if len(asked.sheets) > 1:
            title = f"{step.title}, with k = {sheet.method.k:,}"
            step = replace(step, title=title, blocks=[*voting.ties_among(sheet), *step.blocks])
        yield step if is_alone else replace(step, blocks=[*step.blocks, voting.answer_line(sheet)])
    if asked.units:
        yield units_step(widest, asked.units)


def _answers(sheets: Sequence[Sheet]) -> Table:
    has_truth = any(sheet.truth is not None for sheet in sheets)
    rows = []
    for sheet in sheets:
        working = sheet.working
        names = neighbours_named(working, most=5)
        row: list[Cell] = [sheet.asked, Number(str(working.method.k)), names]
        if working.decision.prediction is not None:
            tie = quiet(" (tied vote)" if working.decision.vote_tie else "")
            row.append((sheet.prediction, tie))
        if sheet.truth is not None:
            row += [sheet.outcome(sheet.truth), voting.verdict_on(sheet)]
        elif has_truth:
            row += ["", ""]
        rows.append(row)
    headers = ["Query", "k", "Neighbours", "Prediction", "Actual", "Result"]
    return Table(headers[: len(rows[0])], rows)
