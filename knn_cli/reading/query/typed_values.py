"""Reading a query's values against the features they are for."""

from collections.abc import Sequence
from decimal import Context
from fractions import Fraction

from knn_cli.columns import Column, NumberColumn, TextColumn, Value
from knn_cli.core.dataset import Point
from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.numbers import Mark, form_of, is_bare_number, shape_of, value_of
from knn_cli.reading.cells.spellings import is_missing, label_key
from knn_cli.reading.cells.table import Table
from knn_cli.reading.cells.unit_signs import plain_unit
from knn_cli.reading.limits import MOST_DIGITS, MOST_EXPONENT
from knn_cli.reading.query.typed import typed_form
from knn_cli.reading.roles.names import words_of
from knn_cli.words import listed


def read_value(table: Table, field: Field, column: Column, text: str) -> Value:
    if isinstance(column, TextColumn):
        return _read_label(column, text, table.options.exact_labels)
    grouped = form_of(shape_of(text), Mark.COMMA) if table.groups_with_points else None
    form = grouped or typed_form(text, table.marks_shown)
    if form is None or not accepts_unit(field, form.unit):
        wanted = "a plain number" if form and not field.unit else "a number"
        raise InputError(
            f"In the query, {quote(text)} does not fit {field.name}, which needs {wanted} "
            f"like {next(iter(field.sample), '1')}."
        )
    return value_of(text, form)


def accepts_unit(field: Field, unit: str) -> bool:
    """No unit, or the one that the column's cells or header give."""
    return unit in ("", field.unit, *map(plain_unit, words_of(field.name)[1:]))


def _read_label(column: TextColumn, text: str, exact: bool) -> str:
    label = spelled_as(column, [text], exact)[text]
    if label not in column.labels and (is_missing(text) or is_bare_number(text)):
        raise InputError(
            f"In the query, {quote(text)} does not fit {column.name}, which holds text: "
            f"{listed(column.labels, 'or')}."
        )
    return label


def spelled_as(column: TextColumn, texts: Sequence[str], exact: bool) -> dict[str, str]:
    """Each text as the column spells it, if the column has it."""
    known = {} if exact else {label_key(label): label for label in column.labels}
    return {text: known.get(label_key(text), text) for text in texts}


def is_far_outside(column: NumberColumn, value: Fraction) -> bool:
    """Further from the column's values than they are from each other."""
    lowest, highest = column.range
    span = highest - lowest
    return span > 0 and not lowest - span <= value <= highest + span


def query_notes(features: Sequence[Column], query: Point) -> list[str]:
    notes = []
    for column, value in zip(features, query, strict=True):
        if isinstance(column, TextColumn):
            if value not in column.labels:
                notes.append(f"No row has {quote(str(value))} as its {column.name}.")
        elif isinstance(value, Fraction) and is_far_outside(column, value):
            lowest, highest = map(_in_full, column.range)
            notes.append(
                f"The query's {column.name}, {_in_full(value)}, is far outside the table's "
                f"{lowest} to {highest}. Check its unit and the order of the values."
            )
    if len(notes) > 3:
        notes[2:] = [f"{len(notes) - 2} more of the query's values are unlike any in the table."]
    return notes


def written(value: Value) -> str:
    """A value as it can be typed in a query. An extra 0 keeps 5.125 from passing for thousands."""
    if isinstance(value, Fraction):
        text = _in_full(value)
        return f"{text}0" if "." in text and form_of(shape_of(text), Mark.COMMA) else text
    return '"' + value.replace('"', '""') + '"' if set(value) & set(',"') else value


def _in_full(value: Fraction) -> str:
    return f"{Context(prec=MOST_DIGITS + MOST_EXPONENT).divide(*value.as_integer_ratio()):f}"
