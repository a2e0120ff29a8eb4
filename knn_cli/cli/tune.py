from functools import partial
from typing import Annotated

from knn_cli.cli.command import option
from knn_cli.cli.detail import WholeDetail
from knn_cli.cli.failure import amended
from knn_cli.cli.output import LessonOutput
from knn_cli.cli.progress import progress_bar
from knn_cli.cli.question import TableSetup
from knn_cli.cli.values import whole
from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError
from knn_cli.experiments.splits import Folds, LeaveOneOut, Split, TestRows, largest_k, tested_rows
from knn_cli.lesson.blocks import Lesson
from knn_cli.lesson.refusals import measuring
from knn_cli.lesson.tune.choosing_k import tuning_lesson
from knn_cli.reading.problem import read_problem
from knn_cli.reading.query.second_table import read_test
from knn_cli.render.records import reading_record, tuning_record
from knn_cli.search import tuning
from knn_cli.search.single import dominant_feature
from knn_cli.words import listed

USUAL_K_MAX = 25
MOST_PREDICTIONS = 250_000_000


def tune(
    *,
    k_max: Annotated[
        str | None, option("--k-max", value="N", group="Test", help="Try k from 1 to this (25).")
    ] = None,
    folds: Annotated[
        str | None,
        option(
            "--folds", value="N", group="Test", help="Hide one of N folds at a time, not one row."
        ),
    ] = None,
    seed: Annotated[
        str, option("--seed", value="N", group="Test", help="Deals the folds (0).")
    ] = "0",
    test: Annotated[
        str | None,
        option("--test", value="FILE", group="Test", help="Score on the rows of this table."),
    ] = None,
    setup: TableSetup,
    output: LessonOutput,
    detail: WholeDetail,
) -> None:
    """Choose k by testing each one on rows whose answer is known.

    Examples:
      knn tune iris
      knn tune penguins --scale zscore --folds 5
    """
    if folds is not None and test is not None:
        raise InputError("--folds and --test are two ways to test. Use one of them.")
    setup.refuse_second_pipe(test)
    output.protect(setup.source, test or setup.source)
    table = setup.table()
    problem = read_problem(table, None, needs_query=False, needs_target=True)
    dataset, method, notes = problem.dataset, setup.method, list(problem.notes)

    split: Split = LeaveOneOut()
    deal = whole("--seed", seed, 0)
    if test is not None:
        tested = read_test(problem, table, test)
        split = TestRows(tested.dataset)
        notes += tested.notes
        _refuse_foreign_classes(dataset, tested.dataset)
    elif len(dataset) < 2:
        raise InputError(
            "With one row hidden, none is left to predict from. Add rows, or use --test."
        )
    elif folds is not None:
        split = Folds(whole("--folds", folds, 2, len(dataset)), deal)
    most = largest_k(dataset, split)
    largest = (
        min(USUAL_K_MAX, most)
        if k_max is None
        else whole("--k-max", k_max, 1, most, " (the rows left to predict from)")
    )
    rows = len(tested_rows(dataset, split))
    if rows * largest > MOST_PREDICTIONS:
        raise InputError(
            f"{rows:,} rows at {largest:,} values of k are over "
            f"the limit of {MOST_PREDICTIONS:,} predictions.",
            {"k_max": str(max(MOST_PREDICTIONS // rows, 1))},
        )
    with measuring(dataset, method), progress_bar("Testing") as progress:
        evaluation = tuning.tune(dataset, method, range(1, largest + 1), split, progress)

    def lesson() -> Lesson:
        shares = dominant_feature(dataset, method)
        units = (shares, amended(setup.arguments, ["--scale", "minmax"])) if shares else None
        return tuning_lesson(
            evaluation, detail, notes, partial(tuning.held_out_working, evaluation), units
        )

    output.show(
        lesson,
        lambda: reading_record(dataset, problem.rows_skipped, notes) | tuning_record(evaluation),
    )


def _refuse_foreign_classes(known: Dataset, tested: Dataset) -> None:
    if known.classes and not set(known.classes) & set(tested.classes):
        raise InputError(
            f"The test rows' classes ({listed(tested.classes, most=3)}) are none of the table's "
            f"({listed(known.classes, most=3)}), so all would be wrong. Spell them the same way."
        )
