"""What the scores say: the best k, and where k overfits and underfits."""

from collections.abc import Sequence

from knn_cli.experiments.evaluation import Score
from knn_cli.lesson.sheet import outcome
from knn_cli.lesson.tune.scores import Scores
from knn_cli.words import counted, listed


def meaning(scores: Scores) -> list[str]:
    evaluation = scores.evaluation
    best = evaluation.best
    level = [
        s.k for s in evaluation.scores if s is not best and scores.height(s) == scores.height(best)
    ]
    equal = f" So does k = {listed(level, 'or', 6)}; the smallest k is kept." * bool(level)
    said = [f"k = {best.k:,} does best ({scores.short(best)}).{equal} {_against_baseline(scores)}"]
    smaller = [score for score in evaluation.scores if score.k < best.k]
    larger = [score for score in evaluation.scores if score.k > max([best.k, *level])]
    if len(evaluation.scores) > 1:
        said += _misfit(scores, smaller, "overfitting", "one odd row can decide the answer")
        said += _misfit(scores, larger, "underfitting", "distant rows outvote the near ones")
    said.append(
        "The best score is a little optimistic, because the same rows were used to pick k "
        "and to score it. Expect a bit worse on new rows."
    )
    return said


def _misfit(scores: Scores, side: Sequence[Score], name: str, cause: str) -> list[str]:
    """What the worst k on one side of the best shows."""
    way = "small" if name == "overfitting" else "large"
    worst = (min if scores.classifies else max)(side, key=scores.height, default=None)
    if worst is None or not scores.is_worse(worst, scores.evaluation.best):
        return [f"No k that was tried is too {way}: there is no sign of {name}."]
    gets = f"k = {worst.k:,} gets {scores.short(worst)}"
    if scores.evaluation.is_clearly_worse(worst):
        return [f"Too {way}: {gets}, because {cause}. That is {name}."]
    return [
        f"{gets}. That may be {name}, where k is so {way} that {cause}, "
        f"but on {counted(scores.rows, 'row')} such a gap can be luck."
    ]


def _against_baseline(scores: Scores) -> str:
    evaluation = scores.evaluation
    guess = outcome(evaluation.dataset, evaluation.baseline_guess, scores.digits).text
    what = "the commonest class" if scores.classifies else "the mean"
    score = scores.short(evaluation.baseline)
    told = f"The baseline, always guessing {what} ({guess}), gets {score}."
    beaten = scores.is_worse(evaluation.baseline, evaluation.best)
    return told if beaten else f"{told} So on this table KNN does no better than guessing."
