"""Choosing k by testing."""

import os
from dataclasses import asdict
from functools import partial
from typing import Unpack

from knn_cli.api.choosing import method_for
from knn_cli.api.detail import DIGITS, detail_of
from knn_cli.api.keywords import Data, Options, Progress, Whole, job
from knn_cli.api.question import problem_of
from knn_cli.api.records import Record, method_record, reading_record
from knn_cli.api.result import Result
from knn_cli.api.values import whole
from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError, setting
from knn_cli.experiments.evaluation import Evaluation, Score
from knn_cli.experiments.splits import Folds, LeaveOneOut, Split, TestRows, largest_k, tested_rows
from knn_cli.lesson.blocks import Lesson
from knn_cli.lesson.tune.choosing_k import tuning_lesson
from knn_cli.metrics.refusals import check_method
from knn_cli.reading.query.second_table import read_test
from knn_cli.search import tuning
from knn_cli.search.single import dominant_feature
from knn_cli.words import listed

USUAL_K_MAX = 25
MOST_PREDICTIONS = 250_000_000


@job
def tune(
    data: Data,
    *,
    k_max: Whole | None = None,
    folds: Whole | None = None,
    seed: Whole = 0,
    test: Data | None = None,
    digits: Whole = DIGITS,
    rows: Whole | None = None,
    no_plot: bool = False,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Result:
    """Choose k by testing each one on rows whose answer is known.

    >>> tune("iris", k_max=5).rows_tested
    150
    """
    if folds is not None and test is not None:
        raise InputError(
            f"{setting('folds')} and {setting('test')} are two ways to test. Use one of them."
        )
    detail = detail_of(digits, rows, no_plot)
    problem = problem_of(data, None, options, needs_target=True)
    dataset, method = problem.dataset, method_for(problem, options)

    split: Split = LeaveOneOut()
    notes: tuple[str, ...] = ()
    deal = whole("seed", seed, 0)
    if test is not None:
        tested = read_test(problem, problem.table, os.fspath(test))
        split, notes = TestRows(tested.dataset), tested.notes
        _refuse_foreign_classes(dataset, tested.dataset)
    elif len(dataset) < 2:
        raise InputError(
            "With one row hidden, none is left to predict from. "
            f"Add rows, or use {setting('test')}."
        )
    elif folds is not None:
        split = Folds(whole("folds", folds, 2, len(dataset)), deal)
    ks = _ks_to_try(dataset, split, k_max)
    check_method(dataset, method)
    evaluation = tuning.tune(dataset, method, ks, split, progress)

    def lesson() -> Lesson:
        shares = dominant_feature(dataset, method)
        units = (shares, setting("scale", "minmax")) if shares else None
        held_out = partial(tuning.held_out_working, evaluation)
        return tuning_lesson(evaluation, detail, [*problem.notes, *notes], held_out, units)

    return Result(lesson, lambda: reading_record(problem, notes) | tuning_record(evaluation))


def _ks_to_try(dataset: Dataset, split: Split, k_max: Whole | None) -> range:
    most = largest_k(dataset, split)
    largest = (
        min(USUAL_K_MAX, most)
        if k_max is None
        else whole("k_max", k_max, 1, most, " (the rows left to predict from)")
    )
    rows = len(tested_rows(dataset, split))
    if rows * largest > MOST_PREDICTIONS:
        raise InputError(
            f"{rows:,} rows at {largest:,} values of k are over "
            f"the limit of {MOST_PREDICTIONS:,} predictions.",
            {"k_max": max(MOST_PREDICTIONS // rows, 1)},
        )
    return range(1, largest + 1)


def _refuse_foreign_classes(known: Dataset, tested: Dataset) -> None:
    if known.classes and not set(known.classes) & set(tested.classes):
        raise InputError(
            f"The test rows' classes ({listed(tested.classes, most=3)}) are none of the table's "
            f"({listed(known.classes, most=3)}), so all would be wrong. Spell them the same way."
        )


def tuning_record(evaluation: Evaluation) -> Record:
    split, confusion = evaluation.split, evaluation.confusion()
    test = {Folds: "folds", TestRows: "test"}.get(type(split), "leave-one-out")
    return {
        **{key: value for key, value in method_record(evaluation.method).items() if key != "k"},
        "split": test,
        "rows_tested": len(evaluation.tested),
        "best_k": evaluation.best.k,
        "scores": [{"k": score.k, **_score(score)} for score in evaluation.scores],
        "baseline": {"prediction": evaluation.baseline_guess, **_score(evaluation.baseline)},
        "confusion": confusion and asdict(confusion),
    }


def _score(score: Score) -> Record:
    return {key: value for key, value in asdict(score).items() if key != "k" and value is not None}
