"""Rows of the table as queries: those marked ?, and one that is called by its name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from knn_cli.columns import Column, TextColumn, Value, value_at, whole_numbers
from knn_cli.core.dataset import Dataset, target_of
from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.labels import is_question_mark, label_key
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.known_rows import Problem, build_problem
from knn_cli.reading.query.typed_values import counted_word, spelled_as
from knn_cli.reading.roles.clues import Clues
from knn_cli.reading.roles.names import is_named_like_remarks
from knn_cli.reading.roles.selection import unmeasurable_rows
from knn_cli.reading.roles.settling import Roles

# What a sheet may write where the query's class would go.
_PLACEHOLDER = r"(?i)unknown|tbd|(to )?predict|to be predicted|[_.…?()\[\] ]+"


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
        if row not in lacking or (is_marked(roles, row) and _fills_some(clues, roles, row))
    ]


def placeholder_row(dataset: Dataset) -> int | None:
    """The one known row with a class like Unknown. It may be the query, or of a real class."""
    codes = [at for at, one in enumerate(dataset.classes) if re.fullmatch(_PLACEHOLDER, one)]
    classes = whole_numbers(target_of(dataset)) if len(codes) == 1 else []
    return classes.index(codes[0]) if classes and classes.count(codes[0]) == 1 else None


def is_marked(roles: Roles, row: int) -> bool:
    return roles.target is not None and is_question_mark(roles.target.cells[row])


def _fills_some(clues: Clues, roles: Roles, row: int) -> bool:
    return not clues.stated_features and any(clues.table.fills(f, row) for f in roles.features)


def roles_for(clues: Clues, roles: Roles, row: int) -> Roles:
    """A row with no target uses every column that it fills, text too."""
    if clues.stated_features:
        return roles
    table, usual = clues.table, set(roles.features)

    def is_used(field: Field) -> bool:
        if field in usual:
            return table.options.keeps_gaps or table.fills(field, row)
        is_free = field not in (roles.target, roles.names) and not is_named_like_remarks(field.name)
        return is_free and table.fills(field, row)

    return roles._replace(features=list(filter(is_used, clues.usable)))


def row_name(names: Field | None, row: int) -> str:
    return (names.cells[row] if names else "") or f"P{row + 1}"


def row_called(table: InputTable, names: Field | None, text: str) -> int | None:
    text = text.strip()
    if names:
        known = names.cells.text_counts
        key = label_key(text)
        spellings = [text] if text in known else [name for name in known if label_key(name) == key]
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
            f"{row_name(roles.names, row)} has no {lacking.name}, so it can't be the query. "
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
    name = row_name(roles.names, row)
    return replace(problem, query=point, query_name=name, notes=(*problem.notes, note))


def _cell_value(table: InputTable, field: Field, column: Column, row: int) -> Value | None:
    if not table.fills(field, row):
        return None
    cell = field.cells[row]
    if isinstance(column, TextColumn):
        return spelled_as(column, [cell], table.options.exact_labels)[cell]
    if column.words:
        return counted_word(field.place(row), cell, table.vocabulary(field))
    return field.number_at(row, table.mark(field))


def could_be_values(features: Sequence[Column], text: str) -> bool:
    """Words that no row holds are valid values, but likelier a row's name if there is one."""
    labels = {label_key(x) for f in features if isinstance(f, TextColumn) for x in f.labels}
    has_numbers = not all(isinstance(feature, TextColumn) for feature in features)
    words = (word for word in re.split("[ ,;]+", text) if word)
    return has_numbers or label_key(text) in labels or all(label_key(w) in labels for w in words)
