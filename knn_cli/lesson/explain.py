"""The hand calculation for one query, from the question to the prediction."""

from collections.abc import Sequence

from knn_cli.core.dataset import NumberColumn
from knn_cli.core.units import UnitsCheck
from knn_cli.lesson.blocks import Lesson
from knn_cli.lesson.distances import distances_step
from knn_cli.lesson.neighbours import neighbours_step, ranking_step
from knn_cli.lesson.question import question_step
from knn_cli.lesson.scaling import scaling_step
from knn_cli.lesson.sheet import Sheet
from knn_cli.lesson.units import units_step
from knn_cli.lesson.voting import answer_step, mean_step, vote_step


def explain(sheet: Sheet, notes: Sequence[str] = (), units: UnitsCheck | None = None) -> Lesson:
    """`notes` say how the table was read."""
    target = sheet.dataset.target
    steps = [question_step(sheet, notes)]
    if sheet.is_scaled:
        steps.append(scaling_step(sheet))
    steps += [distances_step(sheet), ranking_step(sheet), neighbours_step(sheet)]
    if target is not None:
        steps.append(
            mean_step(sheet, target) if isinstance(target, NumberColumn) else vote_step(sheet)
        )
    if units:
        steps.append(units_step(sheet, units))
    return Lesson("K-nearest neighbours, step by step", [*steps, answer_step(sheet)])
