"""One distance between two points."""

from dataclasses import replace

from knn_cli.api.common import DIGITS, Query, Whole
from knn_cli.api.common.job import job
from knn_cli.api.common.options import Options, method_of, reading_of
from knn_cli.api.common.question import typed
from knn_cli.api.common.result import Result, detail_of
from knn_cli.columns import NumberColumn, column_of
from knn_cli.core.dataset import Dataset
from knn_cli.core.measuring import UnmeasurableError
from knn_cli.core.working import work_out
from knn_cli.errors import InputError
from knn_cli.lesson.explain.distances import feature_names, one_distance
from knn_cli.lesson.sheet import Sheet
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.metric import Metric
from knn_cli.metrics.refusals import check_method
from knn_cli.reading.query.typed import read_points


@job
def distance(
    a: Query,
    b: Query,
    *,
    metric: str | None = None,
    p: float | str | None = None,
    missing: str | None = None,
    decimal: str | None = None,
    digits: Whole = DIGITS,
    no_plot: bool = False,
) -> Result:
    """One distance between two points, worked out.

    >>> distance([150, 45], [158, 50], metric="manhattan").distance
    13
    """
    options = Options(metric=metric, p=p, decimal=decimal, missing=missing)
    method, reading = method_of(options), reading_of(options)
    detail = detail_of(digits, no_plot=no_plot)
    names, first, second = read_points(
        typed(a),
        typed(b),
        reading.decimal,
        by_character=method.metric.compares_characters,
        diet=reading.diet,
        keep_gaps=reading.keep_gaps,
    )
    features = map(column_of, names or feature_names(len(second)), ([value] for value in second))
    dataset = Dataset(tuple(features), target=None, numbers=[1], names=["B"])
    _check_needs_no_table(dataset, method.metric)
    check_method(dataset, method)
    try:
        working = work_out(dataset, first, replace(method, k=1))
    except UnmeasurableError as error:
        raise error.calling_the_query("Point A") from None
    sheet = Sheet(working, detail, query_name="A")
    measurement = working.ranking[0].measurement
    record = {
        "features": dataset.feature_names,
        "metric": method.metric.name,
        "terms": measurement.terms,
        "distance": measurement.distance,
    }
    return Result(lambda: one_distance(sheet), lambda: record)


def _check_needs_no_table(dataset: Dataset, metric: Metric) -> None:
    if metric.diet is Diet.DISTANCES:
        raise InputError("Given distances are read from a table. For that, use knn explain.")
    has_numbers = any(isinstance(feature, NumberColumn) for feature in dataset.features)
    if metric.diet is Diet.MIXED and has_numbers:
        raise InputError(
            f"{metric.title} divides each difference by its feature's range, and two points don't "
            "show the ranges. Give the whole table to knn explain."
        )
