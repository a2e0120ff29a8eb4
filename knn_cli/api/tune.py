"""Choosing k by testing."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from knn_cli.api.common import DIGITS, Data, Progress, Whole, Wholes, result
from knn_cli.api.common.job import job
from knn_cli.api.common.options import Options, options_of, several_ks, whole
from knn_cli.api.common.question import method_for, problem_of, second_table, table_of
from knn_cli.api.common.result import FORMATS_OF, PICTURE_FORMATS, Frame, Record, Result, detail_of
from knn_cli.columns import as_list
from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError, quote, setting
from knn_cli.experiments.splits import Folds, LeaveOneOut, OneSplit, Split, TestRows, Trial
from knn_cli.experiments.tuning import Score, Tuning, try_each_k, with_final_test
from knn_cli.experiments.units import lopsided_ranges
from knn_cli.lesson.choosing_k import tuning_lesson
from knn_cli.lesson.scores import Scoreboard
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.numbers import read_number
from knn_cli.reading.query.second_table import SecondTable, read_test
from knn_cli.reading.roles.distance_tables import find_matrix
from knn_cli.words import counted, listed

USUAL_K_MAX = 25
MOST_PREDICTIONS = 250_000_000


@job
def tune(
    data: Data,
    *,
    k: Wholes | None = None,
    k_max: Whole | None = None,
    folds: Whole | None = None,
    split: float | str | None = None,
    seed: Whole = 0,
    test: Data | None = None,
    digits: Whole = DIGITS,
    rows: Whole | None = None,
    no_plot: bool = False,
    ax: Any = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Result:
    """Choose k by testing each one on rows whose answer is known.

    With `folds` and either `split` or `test`, the folds of the training set choose k, and `final`
    is that k's score on the test set. `ax` is a matplotlib Axes to draw the chart on.

    >>> tune("iris", k=[1, 5]).best_k
    5
    """
    _at_most_one("get a test set", split=split, test=test)
    _at_most_one("say which k to try", k=k, k_max=k_max)
    detail, seed = detail_of(digits, rows, no_plot), whole("seed", seed, 0)
    table = table_of(data, options)
    if table.options.diet is Diet.DISTANCES and not find_matrix(table):
        raise InputError(
            "Testing needs the distances between the rows themselves: a square matrix, whose "
            "headers are the rows' names."
        )
    if test is None:
        problem, tested = problem_of(table, None, needs_query=False, needs_target=True), None
    else:
        problem, tested = read_test(table, second_table(table, test, "the test rows"))
    dataset, method = problem.dataset, method_for(problem, options)

    hiding: Split = LeaveOneOut()
    notes: list[str] = []
    if tested is not None:
        hiding, notes = TestRows(_told_apart(tested)), [*tested.notes]
        _refuse_foreign_classes(dataset, tested.dataset)
    elif len(dataset) < 2:
        raise InputError(
            "With one row hidden, none is left to predict from. "
            f"Add rows, or use {setting('test')}."
        )
    elif split is not None:
        hiding = _one_split(str(split), len(dataset), seed)
    trial = hiding.of(dataset)
    choosing = hiding if folds is None else _folds(folds, len(trial.known), seed)
    validation = trial if folds is None else choosing.of(trial.known)
    tuning = try_each_k(choosing, validation, method, _ks_to_try(validation, k, k_max), progress)
    if folds is not None and not isinstance(hiding, LeaveOneOut):
        tuning = with_final_test(tuning, hiding, trial, progress)
    if unanswered := sum(part.evaluation.unanswered for part in (tuning, tuning.final) if part):
        why = "too little in common with the others to be measured"
        notes.append(f"Not tested: {counted(unanswered, 'row')} with {why}.")
    if options.get("like") is not None:
        from knn_cli.api.common.scikit_learn import OTHER_TIES

        notes.append(f"Where there are ties, your model's scores can differ: {OTHER_TIES}.")
    if ax is not None:
        from knn_cli.render.axes import draw_on

        draw_on(ax, _scoreboard(tuning).chart())
    every_note = [*problem.notes, *notes]
    tuned: Result = Result(
        lambda: tuning_lesson(tuning, detail, every_note, lopsided_ranges(trial.known, method)),
        lambda: result.reading_record(problem, notes) | tuning_record(tuning),
        problem,
        formats=FORMATS_OF["tune"],
        frame=lambda: Frame(tuned.scores),
        own={format: partial(_chart, tuning, format) for format in PICTURE_FORMATS},
    )
    return tuned


def _at_most_one(purpose: str, **given: object) -> None:
    if len(named := [setting(key) for key, value in given.items() if value is not None]) > 1:
        raise InputError(f"{listed(named)} are different ways to {purpose}. Use one of them.")


def _folds(count: Whole, rows: int, seed: int) -> Folds:
    if rows < 2:
        raise InputError(
            f"One training row can't make folds. Add rows, or leave out {setting('folds')}."
        )
    return Folds(whole("folds", count, 2, rows, " (the training rows)"), seed)


def _one_split(text: str, rows: int, seed: int) -> OneSplit:
    share = read_number(text.strip().removesuffix("%"))
    if share and text.strip().endswith("%"):
        share /= 100
    if share is None or not 0 < share < 1:
        raise InputError(
            f"{setting('split')} is the share of the rows to hide, such as 0.3 or 30%, "
            f"not {quote(text)}.",
            {"split": 0.3},
        )
    split = OneSplit(share, seed)
    if split.rows_tested(rows) == rows:
        raise InputError(
            f"Hiding {text} of {counted(rows, 'row')} leaves none to predict from.", {"split": 0.3}
        )
    return split


def _ks_to_try(trial: Trial, k: Wholes | None, k_max: Whole | None) -> Sequence[int]:
    most, why = trial.largest_k, " (the rows left to predict from)"
    ks: Sequence[int] = range(1, min(USUAL_K_MAX, most) + 1)
    if k is not None:
        ks = several_ks(k, most, most, why)
    elif k_max is not None:
        ks = range(1, whole("k_max", k_max, 1, most, why) + 1)
    rows = len(trial.tested)
    if rows * ks[-1] > MOST_PREDICTIONS:
        raise InputError(
            f"{rows:,} rows with up to {ks[-1]:,} neighbours each are over "
            f"the limit of {MOST_PREDICTIONS:,} votes.",
            {"k_max" if k is None else "k": max(MOST_PREDICTIONS // rows, 1)},
        )
    return ks


def _told_apart(tested: SecondTable) -> Dataset:
    """Known rows with no names are P1, P2 and so on, so test rows with none are T1, T2."""
    dataset, index = tested.dataset, tested.table.row_names
    if dataset.names is not None:
        return dataset
    numbers = as_list(dataset.numbers)
    return replace(dataset, names=[index[n - 1] if index else f"T{n}" for n in numbers])


def _refuse_foreign_classes(known: Dataset, tested: Dataset) -> None:
    if known.classes and not set(known.classes) & set(tested.classes):
        raise InputError(
            f"The test rows' classes ({listed(tested.classes, most=3)}) are none of the table's "
            f"({listed(known.classes, most=3)}), so all would be wrong. Spell them the same way."
        )


def _scoreboard(tuning: Tuning) -> Scoreboard:
    if len(tuning.evaluation.scores) == 1:
        raise InputError("A chart needs two or more values of k.")
    return Scoreboard(tuning, DIGITS)


def _chart(tuning: Tuning, format: str) -> bytes:
    from knn_cli.render.picture.saving import picture

    board = _scoreboard(tuning)
    title = f"The {board.measure} is least at k = {tuning.evaluation.best_k:,}"
    return picture(board.chart(), title, format)


def tuning_record(tuning: Tuning) -> Record:
    evaluation, final = tuning.evaluation, tuning.final

    def trained(score: Score | None) -> Record:
        if evaluation.labels:
            return {"training_accuracy": score and score.accuracy}
        return {"training_mse": score and score.error}

    scores = [
        {"k": k, **_score_record(score), **trained(tuning.training.get(k))}
        for k, score in evaluation.scores.items()
    ]
    record = options_of(evaluation.method)
    record |= _test_record(tuning, {"best_k": evaluation.best_k, "scores": scores})
    if final:
        score = {"k": evaluation.best_k, **_score_record(final.evaluation.best)}
        record["final"] = _test_record(final, score)
    return record


def _score_record(score: Score) -> Record:
    if score.mae is None:
        return {"right": score.right, "accuracy": score.accuracy, "error": score.error}
    return {"mse": score.error, "rmse": score.rmse, "mae": score.mae}


def _test_record(tuning: Tuning, scores: Record) -> Record:
    evaluation, confusion = tuning.evaluation, tuning.evaluation.confusion
    return {
        "split": tuning.split.name,
        "rows_tested": len(evaluation.trial.tested),
        "training_rows_tested": tuning.copies,
        **scores,
        "baseline": {"prediction": evaluation.baseline_guess, **_score_record(evaluation.baseline)},
        "confusion": confusion
        and {
            "labels": confusion.labels,
            "counts": confusion.counts,
            "precision": confusion.precision,
            "recall": confusion.recall,
            "f1": confusion.f1,
            "balanced_accuracy": confusion.balanced_accuracy,
        },
    }
