"""Many queries at once."""

import os
from functools import cached_property
from typing import Unpack

from knn_cli.api.choosing import method_for
from knn_cli.api.keywords import Data, Options, Progress, Whole, job
from knn_cli.api.question import table_of
from knn_cli.api.result import Result
from knn_cli.lesson.blocks import Lesson, Paragraph, Step, Table, quiet
from knn_cli.lesson.how_read import reading_in_full
from knn_cli.lesson.sheet import SMALL_TABLE
from knn_cli.metrics.refusals import check_method
from knn_cli.reading.query.second_table import read_queries
from knn_cli.render.predictions import Answered
from knn_cli.search import many
from knn_cli.words import counted

FORMATS = ("csv", "json")


class Predictions(Result):
    def __init__(self, answered: Answered, how_read: str) -> None:
        super().__init__(
            lambda: _first_few(answered, how_read),
            answered.as_records,
            formats=FORMATS,
            own={"csv": lambda: answered.as_csv(for_terminal=False)},
            remarks=[how_read],
        )
        self.answered = answered

    @cached_property
    def predictions(self) -> list[str | float | None]:
        """One for each query, in order, and None for a query that couldn't be answered."""
        return list(self.answered._in_place(self.answered.predictions, None))


@job
def predict(
    data: Data,
    queries: Data,
    k: Whole | None = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Predictions:
    """A prediction for each row of `queries`.

    >>> predict("fitness", [[160, 60], [180, 85]]).predictions
    ['Fit', 'Unfit']
    """
    problem, asked = read_queries(table_of(data, options), os.fspath(queries))
    dataset, method = problem.dataset, method_for(problem, options, k)
    check_method(dataset, method)
    found = many.predict(dataset, asked.features, method, progress)
    return Predictions(
        Answered(asked.header, asked.columns(), asked.complete, found.values, found.ties),
        " ".join([reading_in_full(dataset, problem.notes), f"k = {method.k:,}.", *asked.notes]),
    )


def _first_few(answered: Answered, how_read: str) -> Lesson:
    pairs = list(zip(answered.rows[:SMALL_TABLE], answered.predictions, strict=False))
    rows = [[*(column[row] for column in answered.columns), str(one)] for row, one in pairs]
    said = f"{counted(len(answered.rows), 'prediction')}. {how_read}"
    table = Table([*answered.header, "prediction"], rows)
    step = Step("predictions", "Predictions", [table, Paragraph(quiet(said))])
    return Lesson("Predictions", [step], numbered=False)
