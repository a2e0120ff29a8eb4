"""The lesson on choosing k: the test, its scores, and how the best k did."""

from collections.abc import Sequence

from knn_cli.core.dataset import target_of
from knn_cli.experiments.splits import Folds, OneSplit, TestRows
from knn_cli.experiments.tuning import Tuning
from knn_cli.experiments.units import Ranges
from knn_cli.lesson.blocks import Answer, Block, Command, Items, Lesson, Paragraph, Step, strong
from knn_cli.lesson.choices import in_words
from knn_cli.lesson.explain.asking import reading
from knn_cli.lesson.explain.units_check import SCALE_THEM, drowning_out
from knn_cli.lesson.sheet import SMALL_TABLE, Detail
from knn_cli.lesson.tune.by_class import by_class
from knn_cli.lesson.tune.by_hand import by_hand
from knn_cli.lesson.tune.meaning import meaning
from knn_cli.lesson.tune.mistakes import mistakes, mistakes_in_a_line
from knn_cli.lesson.tune.scores import Scoreboard
from knn_cli.words import counted

MOST_WORKED = 1_000


def tuning_lesson(
    tuning: Tuning, detail: Detail, notes: Sequence[str], lopsided: Ranges | None
) -> Lesson:
    evaluation, board = tuning.evaluation, Scoreboard(tuning, detail.digits)
    known, at = evaluation.trial.known, f"at k = {evaluation.best_k:,}"
    steps = [Step("test", "The test", [Paragraph(_test(tuning)), reading(known, notes)])]
    row_by_row = _row_by_row(tuning, detail, at)
    if len(evaluation.scores) == 1:
        said = map(Paragraph, meaning(board))
        steps += [*row_by_row, Step("scores", "The score", [*board.tables(), *said])]
    else:
        chart: list[Block] = [board.chart()] if detail.plot else []
        steps += [
            Step("scores", f"The {board.measure} for each k", [*chart, *board.tables()]),
            Step("meaning", "What the scores say", [Items(meaning(board))]),
            *row_by_row,
        ]
    if evaluation.confusion:
        blocks = by_class(evaluation.confusion, known)
        if not row_by_row:
            blocks += mistakes_in_a_line(evaluation)
        steps.append(Step("confusion", f"Class by class, {at}", blocks))
    if lopsided:
        told = Paragraph(f"{drowning_out(lopsided)} Try scaling them:")
        steps.append(Step("units", "Units check", [told, Command(SCALE_THEM)]))
    return Lesson("Choosing k", [*steps, Step("answer", "", [_answer(board)])])


def _test(tuning: Tuning) -> str:
    trial, split, method = tuning.evaluation.trial, tuning.split, tuning.evaluation.method
    rows, target = counted(len(trial.known), "row"), target_of(trial.known).name
    match split:
        case TestRows():
            test = f"Predict {target} for {counted(len(trial.tested), 'test row')} from the {rows}"
        case OneSplit(seed=seed):
            test = (
                f"Hide {counted(len(trial.tested), 'row')}, picked at random (seed {seed}), "
                f"predict {target} from the other {len(trial.known):,}"
            )
        case Folds(count, seed):
            test = (
                f"Deal the {rows} into {count} folds (seed {seed}). "
                f"Hide one fold at a time, predict its {target} from the others"
            )
        case _:
            test = (
                f"Leave one out: hide each of the {rows} in turn, "
                f"predict its {target} from the others"
            )
    fitted = " The scaling is fitted without the hidden rows." if method.is_scaled else ""
    return f"{test}, and compare with the truth. Method: {in_words(method)}.{fitted}"


def _row_by_row(tuning: Tuning, detail: Detail, at: str) -> list[Step]:
    evaluation = tuning.evaluation
    if len(evaluation.trial.tested) <= min(detail.rows or SMALL_TABLE, MOST_WORKED):
        return [Step("held-out", f"Row by row, {at}", by_hand(evaluation, detail))]
    if evaluation.confusion and detail.rows is None:
        return []
    title = "The rows it gets wrong" if evaluation.labels else "The largest errors"
    return [Step("held-out", f"{title}, {at}", mistakes(evaluation, detail))]


def _answer(board: Scoreboard) -> Answer:
    evaluation = board.evaluation
    k, score = f"{evaluation.best_k:,}", board.in_full(evaluation.best)
    if board.tuning.hides_nothing:
        return Answer(f"Training score at k = {k}", strong(score))
    if len(evaluation.scores) == 1:
        return Answer(f"Score at k = {k}", strong(score))
    return Answer("Best k", strong(k), f", with {score}")
