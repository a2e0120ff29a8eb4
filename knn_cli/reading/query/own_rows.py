"""Rows of the table as queries: those marked ?, and one that is called by its name."""

import re
from collections import Counter
from dataclasses import replace

from knn_cli.columns import Column, TextColumn, Value, value_at, whole_numbers
from knn_cli.core.dataset import target_of
from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.labels import label_key
from knn_cli.reading.cells.numbers import number_in
from knn_cli.reading.cells.summary_rows import SUMMARY_LABEL
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.known_rows import Problem, build_problem, unmeasurable_rows
from knn_cli.reading.query.typed_values import counted_word, spelled_as
from knn_cli.reading.roles.clues import FEW_ROWS, Clues
from knn_cli.reading.roles.readings import Roles


def question_rows(clues: Clues, roles: Roles) -> list[int]:
    """The rows with no target that can be measured. One marked ? may leave features out."""
    table, target = clues.table, roles.target
    if target is None or not table.gaps(target):
        return []
    if clues.matrix:
        return table.gaps(target)
    lacking = unmeasurable_rows(table, roles.features)
    return [
        row
        for row in table.gaps(target)
        if row not in lacking or (roles.is_marked(row) and _fills_some(clues, roles, row))
    ]


def lone_rows(problem: Problem) -> list[int]:
    """The places in the Dataset of rows whose class no other row has, while other classes repeat.

    Such a class may be the word for "unknown", in any language. A grade such as Average isn't.
    """
    dataset, target = problem.dataset, problem.roles.target
    if target is None or len(dataset.classes) < 3 or 1 not in target.cells.text_counts.values():
        return []
    codes = whole_numbers(target_of(dataset))
    lone = [code for code, count in Counter(codes).items() if count == 1]
    if len(lone) > min(FEW_ROWS, len(codes) / 2):
        return []
    return [
        codes.index(code) for code in lone if not SUMMARY_LABEL.fullmatch(dataset.classes[code])
    ]


def check_not_own_row(problem: Problem, clues: Clues) -> None:
    """A sheet may list the query among the rows, where it would vote for itself."""
    table, roles, dataset = problem.table, problem.roles, problem.dataset
    for place in lone_rows(problem):
        if roles.target and dataset.point(place) == problem.query:
            row = int(dataset.numbers[place]) - 1
            fix = {"query": roles.row_name(row)}
            if clues.named or not all(map(clues.is_measured_unasked, roles.features)):
                fix["features"] = table.option_for(*roles.features)
            raise InputError(
                f"The row on {table.lines_of([row])} has the query's values, and no other row has "
                f"its class, {quote(roles.target.cells[row])}. It may be the query itself, which "
                "mustn't vote. Ask for it by name, and it is left out of the training set.",
                fix,
            )


def _fills_some(clues: Clues, roles: Roles, row: int) -> bool:
    return not clues.stated_features and any(clues.table.fills(f, row) for f in roles.features)


def roles_for(clues: Clues, roles: Roles, row: int) -> Roles:
    """A row with no target uses every column that it fills, text too, but not names or notes."""
    if clues.stated_features:
        return roles
    table, usual, described = clues.table, set(roles.features), set(clues.describing)
    used = [
        field
        for field in table.fields
        if (field in usual or (field in described and field is not roles.target))
        and (table.fills(field, row) or (field in usual and table.options.keeps_gaps))
    ]
    return roles._replace(features=used)


def row_called(table: InputTable, names: Field | None, text: str) -> int | None:
    text = text.strip()
    if names:
        known, key = names.cells.text_counts, label_key(text)
        others = known if names.holds_numbers != isinstance(key, str) else ()
        spellings = [text] if text in known else [name for name in others if label_key(name) == key]
        rows = names.cells.rows_holding(spellings) if text else []
        if len(rows) > 1:
            raise InputError(
                f"{len(rows):,} rows are called {quote(text)}, on {table.lines_of(rows)}. "
                "Give the query's values instead, or rename the row that you mean."
            )
        if rows:
            return rows[0]
    numbered = re.fullmatch("[Pp]([1-9][0-9]{0,9})", text)
    row = int(numbered[1]) - 1 if numbered else len(table)
    return row if row < len(table) and not (names and names.cells[row]) else None


def hide_row(clues: Clues, roles: Roles, row: int) -> Problem:
    """The row is the query, and the others are the known rows."""
    table, target = clues.table, roles.target
    if target and not table.fills(target, row):
        asked = question_rows(clues, roles)
        if row in asked:
            roles = roles_for(clues, roles, row)
            return ask_row(build_problem(clues, roles, asked), clues, row)
    if not clues.matrix and row in unmeasurable_rows(table, roles.features):
        lacking = next(field for field in roles.features if not table.fills(field, row))
        raise InputError(
            f"{roles.row_name(row)} has no value for {lacking}, so it can't be the query. "
            f"{setting('missing', 'skip')} measures on the features that it has.",
            {"missing": "skip"},
        )
    problem = ask_row(build_problem(clues, roles, [row]), clues, row)
    answers = problem.dataset.target
    truth = _cell_value(table, target, answers, row) if target and answers is not None else None
    return replace(problem, truth=truth)


def ask_row(problem: Problem, clues: Clues, row: int) -> Problem:
    """`problem` was built without the row."""
    table, roles = problem.table, problem.roles
    if clues.matrix:
        point = tuple(value_at(column, row) for column in clues.matrix_columns)
    else:
        pairs = zip(roles.features, problem.dataset.features, strict=True)
        point = tuple(_cell_value(table, field, column, row) for field, column in pairs)
    note = f"The query is the row on {table.lines_of([row])}."
    name = roles.row_name(row)
    return replace(problem, query=point, query_name=name, notes=(*problem.notes, note))


def _cell_value(table: InputTable, field: Field, column: Column, row: int) -> Value | None:
    if not table.fills(field, row):
        return None
    cell = field.cells[row]
    if isinstance(column, TextColumn):
        return spelled_as(column, [cell], table.options.exact_labels)[cell]
    if column.words:
        return counted_word(field.place(row), cell, table.vocabulary(field))
    return number_in(cell, table.mark(field))
