"""The lesson on choosing k: the test, its scores, and how the best k did."""

from collections.abc import Callable, Sequence

from knn_cli.core.working import Working
from knn_cli.experiments.evaluation import Evaluation
from knn_cli.experiments.splits import Folds, TestRows
from knn_cli.experiments.units import Shares
from knn_cli.lesson.blocks import (
    Answer,
    Command,
    Items,
    Lesson,
    Paragraph,
    Step,
    strong,
)
from knn_cli.lesson.choices import in_words
from knn_cli.lesson.explain.asking import reading
from knn_cli.lesson.explain.units_check import dominance_sentence
from knn_cli.lesson.sheet import Detail
from knn_cli.lesson.tune.held_out import held_out_steps
from knn_cli.lesson.tune.meaning import meaning
from knn_cli.lesson.tune.scores import Scores
from knn_cli.words import counted


def tuning_lesson(
    evaluation: Evaluation,
    detail: Detail,
    notes: Sequence[str],
    held_out: Callable[[int], Working],
    units: tuple[Shares, str] | None = None,
) -> Lesson:
    """`units` is a feature that dominates, with the command that would scale it."""
    scores = Scores(evaluation, detail.digits)
    chart = [scores.chart()] if detail.plot and len(evaluation.scores) > 1 else []
    steps = [
        Step(
            "test", "The test", [Paragraph(_test(evaluation)), reading(evaluation.dataset, notes)]
        ),
        Step("scores", "The score for each k", [*chart, *scores.tables()]),
        Step("meaning", "What the scores say", [Items(meaning(scores))]),
        *held_out_steps(evaluation, detail, held_out),
    ]
    if units:
        told = Paragraph((*dominance_sentence(evaluation.dataset, units[0]), " Try scaling them:"))
        steps.append(Step("units", "Units check", [told, Command(units[1])]))
    best = Answer(
        "Best k", strong(f"{evaluation.best.k:,}"), f", with {scores.full(evaluation.best)}"
    )
    return Lesson("Choosing k", [*steps, Step("answer", "", [best])])


def _test(evaluation: Evaluation) -> str:
    dataset, split, method = evaluation.dataset, evaluation.split, evaluation.method
    rows, target = counted(len(dataset), "row"), dataset.target and dataset.target.name
    if isinstance(split, TestRows):
        test = f"Predict {target} for {counted(len(split.dataset), 'test row')} from the {rows}"
    elif isinstance(split, Folds):
        test = (
            f"Deal the {rows} into {split.count} folds (seed {split.seed}). "
            f"Hide one fold at a time, predict its {target} from the others"
        )
    else:
        test = (
            f"Leave one out: hide each of the {rows} in turn, predict its {target} from the others"
        )
    fitted = " The scaling is fitted without the hidden rows." * (method.is_scaled)
    return f"{test}, and compare with the truth. Method: {in_words(method)}.{fitted}"
