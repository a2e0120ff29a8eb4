"""Many queries at once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Unpack

from knn_cli.api.common import Data, Progress, Whole
from knn_cli.api.common.job import job
from knn_cli.api.common.options import Options
from knn_cli.api.common.question import method_for, second_table, table_of
from knn_cli.api.common.result import FORMATS_OF, Frame, Result
from knn_cli.core.dataset import Dataset, target_of
from knn_cli.errors import InputError, setting
from knn_cli.experiments.units import lopsided_ranges
from knn_cli.lesson.blocks import Block, Lesson, Paragraph, Step, Table, quiet
from knn_cli.lesson.explain.question import reading_in_full
from knn_cli.lesson.explain.scaling import units_warning
from knn_cli.lesson.sheet import SMALL_TABLE
from knn_cli.reading.cells.fields import Purpose
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.problem import Problem
from knn_cli.reading.query.second_table import SecondTable, read_queries
from knn_cli.render.formats import Answered, as_texts
from knn_cli.search import many
from knn_cli.words import counted

MOST_PROBABILITIES = 20_000_000
MOST_COLUMNS_SHOWN = 6


class PredictionTable(Result):
    def __init__(
        self, answered: Answered, remarks: Sequence[str], problem: Problem, queries: InputTable
    ) -> None:
        super().__init__(
            lambda: _first_few(answered, remarks, queries),
            answered.as_records,
            problem,
            formats=FORMATS_OF["predict"],
            own={"csv": lambda: answered.as_csv(for_terminal=False)},
            remarks=remarks,
            frame=lambda: self._as_frame(problem, queries),
        )
        self.answered = answered

    def _as_frame(self, problem: Problem, queries: InputTable) -> Frame:
        as_held = {"prediction": self.predictions, "tie": [*map(bool, self.answered.ties)]}
        # The mean of whole numbers need not be one.
        targets = "prediction" if problem.dataset.classes else None
        return Frame(self.answered.added | as_held, queries, range(len(queries)), targets)

    @cached_property
    def predictions(self) -> list[object]:
        """One for each query, in order, and None for a query that couldn't be answered."""
        answers = self.answered.predictions
        return [self.labels.get(text, text) if isinstance(text, str) else text for text in answers]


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
    if probabilities:
        _refuse_probabilities(dataset, len(asked.complete))
    found = many.predict(dataset, asked.dataset.features, method, progress, shares=probabilities)
    reading = reading_in_full(dataset, problem.notes)
    remarks = [" ".join([reading, f"k = {method.k:,}.", *asked.notes])]
    if lopsided := lopsided_ranges(dataset, method):
        remarks.append(units_warning(lopsided))
    if unanswered := found.values.count(None):
        some = counted(unanswered, "query", "queries")
        remarks.append(f"No prediction for {some} with too little in common with any training row.")
    if (like := options.get("like")) is not None:
        from knn_cli.api.common.scikit_learn import remarks_on

        remarks += remarks_on(like, dataset, method, asked.dataset.features, found)
    answered = _answered(asked, found, dataset.classes if probabilities else ())
    return PredictionTable(answered, remarks, problem, asked.table)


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


def _answered(asked: SecondTable, found: many.Predictions, classes: Sequence[str]) -> Answered:
    count, shares = len(asked.table), found.shares or []

    def in_place(values: Sequence[Any]) -> Sequence[Any]:
        """With None for each query that couldn't be answered."""
        if len(values) == count and None not in found.values:
            return values
        column = [None] * count
        for row, answer, value in zip(asked.complete, found.values, values, strict=True):
            column[row] = None if answer is None else value
        return column

    by_class = {label: in_place([row[at] for row in shares]) for at, label in enumerate(classes)}
    answers, ties = in_place(found.values), in_place(found.ties)
    cells = [field.cells for field in asked.table.fields]
    return Answered(asked.header, cells, answers, ties, by_class)


def _first_few(answered: Answered, remarks: Sequence[str], queries: InputTable) -> Lesson:
    added = {name: as_texts(column[:SMALL_TABLE]) for name, column in answered.added.items()}
    given = [*zip(answered.header, answered.columns, strict=True)]
    # The answers come before the queries' values, which are left out if there are many.
    given = given if len(given) <= MOST_COLUMNS_SHOWN else []
    names = queries.row_names
    given = given[1:] if queries.fields[0].purpose is Purpose.NAMES and names else given
    shown = [*added.values(), *(cells for _, cells in given)]
    rows = [
        [names[row] if names else str(row + 1), *(cells[row] for cells in shown)]
        for row in range(min(len(queries), SMALL_TABLE))
    ]
    count = counted(len(queries), "query", "queries")
    said = f"{count}." if len(rows) == len(queries) else f"The first {len(rows)} of {count}."
    reading, *others = remarks
    blocks: list[Block] = [
        Table(["Index" if names else "Query", *added, *(header for header, _ in given)], rows),
        Paragraph(" ".join([said, *others])),
        Paragraph(quiet(reading)),
    ]
    return Lesson("Predictions", [Step("predictions", "Predictions", blocks)], numbered=False)
