"""What the scores say: the best k, and where k overfits and underfits."""

from knn_cli.errors import setting
from knn_cli.lesson.sheet import outcome
from knn_cli.lesson.tune.scores import Scoreboard
from knn_cli.words import counted, listed


def meaning(board: Scoreboard) -> list[str]:
    tuning, evaluation = board.tuning, board.evaluation
    if tuning.copies:
        return [_flattered(board)]
    if len(evaluation.scores) == 1:
        return [_against_baseline(board)]
    best_k, *level = evaluation.best_ks
    best = f"k = {best_k:,} does best, with {board.error(evaluation.best)}"
    if level:
        best += f". So does k = {listed(level, 'or', 4)}, but the smallest is kept"
    return [
        f"{best}. These rows picked it, so that score is optimistic.",
        *_misfits(board),
        _against_baseline(board),
    ]


def _flattered(board: Scoreboard) -> str:
    rows, copies = len(board.evaluation.trial.tested), board.tuning.copies
    if copies == rows:
        found = "Every test row is also a training row, so these are training scores"
    else:
        found = f"{copies:,} of the {rows:,} test rows are also training rows"
    return (
        f"{found}. Such a row finds itself at distance 0, which flatters a small k. "
        f"To choose k, test on new rows, or leave out {setting('test')}."
    )


def _misfits(board: Scoreboard) -> list[str]:
    """Only the two ends are judged: the worst of many values of k is often just unlucky."""
    evaluation = board.evaluation
    smallest, *_, largest = evaluation.scores
    worse = [k for k in (smallest, largest) if k not in evaluation.best_ks]
    unclear = [k for k in worse if not evaluation.is_clearly_worse(k)]
    said = [_verdict(board, k) for k in worse if k not in unclear]
    if unclear:
        ks = listed([f"k = {k:,}" for k in unclear])
        faults = listed(["overfitting" if k == smallest else "underfitting" for k in unclear], "or")
        said.append(
            f"{ks} {'do' if unclear[1:] else 'does'} worse, but on "
            f"{counted(evaluation.best.rows, 'row')} that could be luck. It doesn't prove {faults}."
        )
    if evaluation.best_k == largest < evaluation.trial.largest_k:
        said.append("No larger k was tried, and one may do better still.")
    return said


def _verdict(board: Scoreboard, k: int) -> str:
    error = board.error(board.evaluation.scores[k])
    if k > board.evaluation.best_k:
        harm = "outvote the near ones" if board.classifies else "blur the mean"
        return f"k = {k:,} is too large, with {error}: distant rows {harm}. That is underfitting."
    if training := board.tuning.training.get(k):
        error = f"{board.error(training)} on its training rows but {error} on hidden ones"
    return f"k = {k:,} is too small, with {error}: it copies odd rows. That is overfitting."


def _against_baseline(board: Scoreboard) -> str:
    evaluation = board.evaluation
    baseline, best = evaluation.baseline, evaluation.best
    guess = outcome(evaluation.trial.known, evaluation.baseline_guess, board.digits).text
    what = "the commonest class" if board.classifies else "the mean"
    told = f"The baseline, always guessing {what} ({guess}), has {board.error(baseline)}."
    return told if best.error < baseline.error else f"{told} On these rows KNN does no better."
