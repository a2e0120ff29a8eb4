from dataclasses import replace
from typing import Annotated

import typer

from knn_cli.cli.detail import DigitsOnly, NoPlot
from knn_cli.cli.options import Decimal, MetricOnly, decimal_mark
from knn_cli.cli.output import LessonOutput
from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset
from knn_cli.core.working import work_out
from knn_cli.lesson.explain.one_distance import feature_names, one_distance
from knn_cli.lesson.refusals import measuring
from knn_cli.lesson.sheet import Sheet
from knn_cli.reading.query.typed import read_points
from knn_cli.render.records import distance_record


def distance(
    *,
    first: Annotated[
        str, typer.Argument(metavar="A", help="A point: 150,45 or height=150,weight=45.")
    ],
    second: Annotated[str, typer.Argument(metavar="B", help="Another point.")],
    method: MetricOnly,
    decimal: Decimal = None,
    output: LessonOutput,
    detail: DigitsOnly,
    no_plot: NoPlot = False,
) -> None:
    """One distance between two points, worked out.

    Examples:
      knn distance 150 158
      knn distance 150,45 158,50
      knn distance 150,45 158,50 --metric manhattan
    """
    output.protect()
    names, a, b = read_points(first.strip(), second.strip(), decimal_mark(decimal))
    features = map(column_of, names or feature_names(len(b)), ([value] for value in b))
    dataset = Dataset(tuple(features), target=None, numbers=[1], names=["B"])
    with measuring(dataset, method, "Point A"):
        working = work_out(dataset, a, replace(method, k=1))
    sheet = Sheet(working, replace(detail, plot=not no_plot), query_name="A")
    output.show(lambda: one_distance(sheet), lambda: distance_record(working))
