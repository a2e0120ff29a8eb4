"""The hand calculation for one query, from the question to the prediction."""

from collections.abc import Sequence

from knn_cli.experiments.units import UnitsCheck
from knn_cli.lesson.blocks import Block, Lesson, Step
from knn_cli.lesson.explain.answer import answer_step
from knn_cli.lesson.explain.asking import question_step
from knn_cli.lesson.explain.distances import distances_step
from knn_cli.lesson.explain.neighbours import neighbours_step, ranking_step
from knn_cli.lesson.explain.scaled_values import scaling_step
from knn_cli.lesson.explain.units_check import units_step
from knn_cli.lesson.explain.voting import deciding_step
from knn_cli.lesson.sheet import Sheet

TITLE = "K-nearest neighbours, step by step"


def explain(sheet: Sheet, notes: Sequence[str] = (), units: UnitsCheck | None = None) -> Lesson:
    """`notes` say how the table was read."""
    steps = [question_step(sheet, notes), *measuring_steps(sheet), neighbours_step(sheet)]
    if sheet.dataset.target is not None:
        steps.append(deciding_step(sheet))
    if units:
        steps.append(units_step(sheet, units))
    return Lesson(TITLE, [*steps, answer_step(sheet)])


def measuring_steps(sheet: Sheet) -> list[Step]:
    """The steps that are the same for every k."""
    scaling = [scaling_step(sheet)] if sheet.is_scaled else []
    return [*scaling, distances_step(sheet), ranking_step(sheet)]


def excerpt(sheet: Sheet, *kinds: str) -> list[Block]:
    """The blocks of some of the steps, for showing inside another lesson."""
    return [block for step in explain(sheet).steps if step.kind in kinds for block in step.blocks]
