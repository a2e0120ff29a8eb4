"""From a table whose columns have their roles to the Dataset of its known rows."""

import re
from collections.abc import Collection
from dataclasses import replace

from knn_cli.columns import Column, Value, pick
from knn_cli.core.dataset import Dataset, Point, Task
from knn_cli.core.method import Method
from knn_cli.errors import InputError, setting
from knn_cli.frozen import frozen_by_identity
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.fields import Field, StrayError
from knn_cli.reading.cells.numbers import is_number
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.roles.clues import Clues
from knn_cli.reading.roles.selection import Selection
from knn_cli.reading.roles.settling import Roles, doubting_target, role_notes
from knn_cli.reading.roles.task import find_task

# Amounts that are written in two parts, and how to make one number of each.
_IN_TWO_PARTS = {
    r"\d ?(['′’]|ft\.?|feet) ?([\d.]+ ?([\"″”]|''|in\.?|inch(es)?)?)?": "in inches",
    r"\d+(:\d\d){1,2}(\.\d+)?": "in minutes or in seconds",
    r"-?(\d+ )?\d{1,3}/\d{1,3}": "as a decimal",
}


@frozen_by_identity
class Problem:
    """`notes` say, in full sentences, all that was ignored, left out, merged or guessed.

    `truth` is the target of the row that was hidden to be the query. `diet` is the one asked for,
    unless the table proved to be a matrix of distances.
    """

    dataset: Dataset
    query: Point | None
    notes: tuple[str, ...]
    rows_skipped: int
    table: InputTable
    roles: Roles
    diet: Diet = Diet.NUMBERS
    query_name: str = "Q"
    truth: Value | None = None


def build_problem(clues: Clues, roles: Roles, hidden: Collection[int] = ()) -> Problem:
    """With no query yet. The `hidden` rows are queries, and so not known rows."""
    table, target, names = clues.table, roles.target, roles.names
    # A matrix's gaps are its unwritten triangle, and cost no row its place.
    selection = Selection(table, [] if clues.matrix else roles.features, target, hidden=hidden)
    selection.check_not_empty()
    if clues.matrix:
        features: list[Column] = [column.take(selection.rows) for column in clues.matrix_columns]
    else:
        features = [_read_feature(field, selection, roles) for field in roles.features]
    with doubting_target(clues, target if roles.target_is_last else None, is_last=True):
        answers = _read_target(target, selection) if target else None
    dataset = Dataset(
        tuple(features),
        answers,
        selection.row_numbers,
        pick(names.cells, selection.rows) if names else None,
        names.name if names and names.header else "Row",
    )
    if table.options.refusal and not clues.matrix and (reason := table.options.refusal(dataset)):
        raise InputError(reason, {"metric": Method().metric.name})
    notes = (*table.notes, *role_notes(clues, roles), *selection.notes)
    return Problem(dataset, None, notes, selection.skipped, table, roles, clues.diet)


def _read_feature(field: Field, selection: Selection, roles: Roles) -> Column:
    table = selection.table
    if words := table.words(field):
        return replace(selection.counted_words(field, words), words=words)
    try:
        if not (field.holds_numbers or table.options.exact_labels or table.options.only_compares):
            _check_not_amounts(field)
        return selection.numbers(field) if field.holds_numbers else selection.labels(field)
    except StrayError as error:
        others = [other for other in roles.features if other is not field]
        raise StrayError(
            f"{error.message} Fix the cell, or leave the column out with {setting('features')}.",
            *([{"features": table.option_for(*others)}] if 0 < len(others) <= 40 else []),
        ) from None


def _check_not_amounts(field: Field) -> None:
    """As labels, 5'8" would be just as far from 5'9" as from 7'0"."""
    words = [cell for cell in field.sample if not is_number(cell)]
    for pattern, how in _IN_TWO_PARTS.items():
        if words and all(re.fullmatch(pattern, cell) for cell in words):
            raise InputError(
                f"{field.name} holds amounts such as {words[0]}, and a distance needs each as one "
                f"number. Write them {how} or, if they are only labels, use "
                f"{setting('exact_labels', True)}.",
                {"exact_labels": True},
            )


def _read_target(field: Field, selection: Selection) -> Column:
    table = selection.table
    try:
        if find_task(table, field) is Task.REGRESSION:
            if words := table.order.get(field):
                return replace(selection.counted_words(field, words), words=words)
            return selection.numbers(field)
    except StrayError as error:
        raise InputError(
            f"{error.message} Fix the cell or, if {field.name} holds classes, say so with "
            f"{setting('task', 'classification')}."
        ) from None
    if field.holds_numbers and table.options.task is None:
        selection.notes.append(
            f"The numbers in {field.name} are read as classes. "
            f"{setting('task', 'regression')} would average them."
        )
    return selection.labels(field)
