"""The hand calculation for a query."""

from dataclasses import replace
from typing import Unpack

from knn_cli.api.detail import DIGITS, chosen_axes, detail_of
from knn_cli.api.keywords import Data, Names, Options, Query, Whole, job
from knn_cli.api.question import pose
from knn_cli.api.records import (
    Record,
    decision_record,
    method_record,
    ranked_record,
    reading_record,
)
from knn_cli.api.result import Result
from knn_cli.experiments.units import UnitsCheck
from knn_cli.lesson.explain import steps
from knn_cli.lesson.sheet import Sheet
from knn_cli.metrics.refusals import check_method
from knn_cli.search.single import answer, check_units


@job
def explain(
    data: Data,
    query: Query | None = None,
    k: Whole | None = None,
    *,
    digits: Whole = DIGITS,
    rows: Whole | None = None,
    axes: Names | None = None,
    no_plot: bool = False,
    **options: Unpack[Options],
) -> Result:
    """The hand calculation for a query: distances, ranking, neighbours, vote.

    >>> explain("fitness", query=[160, 60], k=3).prediction
    'Fit'
    """
    detail = detail_of(digits, rows, no_plot)
    problem, point, method = pose(data, query, k, **options)
    dataset = problem.dataset
    detail = replace(detail, axes=chosen_axes(dataset, axes))
    check_method(dataset, method)
    working = answer(dataset, point, method, detail.rows_wanted(len(dataset)))
    sheet, units = Sheet(working, detail), check_units(working)
    return Result(
        lambda: steps.explain(sheet, problem.notes, units),
        lambda: reading_record(problem) | explain_record(sheet, units),
    )


def explain_record(sheet: Sheet, units: UnitsCheck | None) -> Record:
    working = sheet.working
    return {
        "query": working.query,
        **method_record(working.method),
        "ranking": [ranked_record(ranked) for ranked in sheet.nearest],
        **decision_record(working),
        "units_check": units
        and {
            "shares": dict(zip(sheet.dataset.feature_names, units.shares.of_feature, strict=True)),
            "scaled_prediction": units.scaled.decision.prediction,
        },
    }
