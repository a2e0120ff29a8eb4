"""Many queries at once."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import Unpack

from knn_cli.api.common.job import job
from knn_cli.api.common.options import Data, Options, Progress, Whole
from knn_cli.api.common.question import labels_of, method_for, second_table, table_of
from knn_cli.api.common.result import TABLE_FORMATS, Result
from knn_cli.core.dataset import Dataset, target_of
from knn_cli.errors import InputError, setting
from knn_cli.experiments.units import lopsided_ranges
from knn_cli.lesson.blocks import Block, Lesson, Paragraph, Step, Table, quiet
from knn_cli.lesson.explain.question import reading_in_full
from knn_cli.lesson.explain.units_check import units_warning
from knn_cli.lesson.sheet import SMALL_TABLE
from knn_cli.metrics.refusals import check_method
from knn_cli.reading.query.second_table import QueryFile, read_queries
from knn_cli.render.spreadsheet import Answered
from knn_cli.search import many
from knn_cli.words import counted

MOST_PROBABILITIES = 20_000_000


class PredictionTable(Result):
    def __init__(
        self, answered: Answered, remarks: Sequence[str], labels: Mapping[str, object]
    ) -> None:
        super().__init__(
            lambda: _first_few(answered, remarks),
            answered.as_records,
            formats=TABLE_FORMATS,
            own={"csv": lambda: answered.as_csv(for_terminal=False)},
            remarks=remarks,
            labels=labels,
        )
        self.answered = answered

    @cached_property
    def predictions(self) -> list[object]:
        """One for each query, in order, and None for a query that couldn't be answered."""
        own = [
            self.labels.get(answer, answer) if isinstance(answer, str) else answer
            for answer in self.answered.predictions
        ]
        return list(self.answered.in_place(own, None))


@job
def predict(
    data: Data,
    queries: Data,
    k: Whole | None = None,
    *,
    probabilities: bool = False,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> PredictionTable:
    """A prediction for each row of `queries`.

    >>> predict("fitness", [[160, 60], [180, 85]]).predictions
    ['Fit', 'Unfit']
    """
    table = table_of(data, options)
    problem, asked = read_queries(table, second_table(table, queries, "the queries"))
    dataset, method = problem.dataset, method_for(problem, options, k)
    check_method(dataset, method)
    if probabilities:
        _refuse_probabilities(dataset, len(asked.complete))
    found = many.predict(dataset, asked.features, method, progress, shares=probabilities)
    remarks = [
        " ".join([reading_in_full(dataset, problem.notes), f"k = {method.k:,}.", *asked.notes])
    ]
    if lopsided := lopsided_ranges(dataset, method):
        remarks.append(units_warning(lopsided))
    if unanswered := found.values.count(None):
        queries = counted(unanswered, "query", "queries")
        remarks.append(f"No prediction for {queries} with too little in common with any known row.")
    classes = dataset.classes if probabilities else ()
    return PredictionTable(_answered(asked, found, classes), remarks, labels_of(problem))


def _refuse_probabilities(dataset: Dataset, queries: int) -> None:
    if not (classes := len(dataset.classes)):
        raise InputError(
            f"{setting('probabilities')} gives each class's share of the vote, but "
            f"{target_of(dataset).name} is a number to average, so there are no classes."
        )
    if queries * classes > MOST_PROBABILITIES:
        raise InputError(
            f"{queries:,} queries and {classes:,} classes are over "
            f"the limit of {MOST_PROBABILITIES:,} probabilities. Split the queries into parts."
        )


def _answered(asked: QueryFile, found: many.Predictions, classes: Sequence[str]) -> Answered:
    rows, ties, shares = asked.complete, found.ties, found.shares or []
    values = [value for value in found.values if value is not None]
    if len(values) < len(rows):
        has_value = [value is not None for value in found.values]
        rows, ties = [*compress(rows, has_value)], [*compress(ties, has_value)]
        shares = [*compress(shares, has_value)]
    by_class = {label: [row[place] for row in shares] for place, label in enumerate(classes)}
    return Answered(asked.header, asked.columns(), rows, values, ties, by_class)


def _first_few(answered: Answered, remarks: Sequence[str]) -> Lesson:
    added = answered.texts()
    rows = [
        [*(cells[row] for cells in answered.columns), *(cells[place] for cells in added.values())]
        for place, row in enumerate(answered.rows[:SMALL_TABLE])
    ]
    count = counted(len(answered.rows), "prediction")
    said = f"{count}." if len(rows) == len(answered.rows) else f"The first {len(rows)} of {count}."
    blocks: list[Block] = [
        Table([*answered.header, *added], rows),
        Paragraph(quiet(" ".join([said, *remarks]))),
    ]
    return Lesson("Predictions", [Step("predictions", "Predictions", blocks)], numbered=False)
