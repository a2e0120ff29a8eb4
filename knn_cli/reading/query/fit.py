"""How well a query's values fit columns: by their kind, and by their range."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from knn_cli.columns import Column, NumberColumn, TextColumn, as_list
from knn_cli.core.dataset import Point
from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.labels import (
    YES_OR_NO,
    is_missing,
    label_key,
    number_for,
    yes_or_no_words,
)
from knn_cli.reading.cells.numbers import (
    DecimalMark,
    any_form,
    in_full,
    is_number,
    number_in,
    shape_of,
)
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.roles.names import unit_in_name
from knn_cli.words import mention

ADVICE = "Check its unit and the order of the values."


def misfits(
    table: InputTable, fields: Sequence[Field], values: Sequence[str], leeway: int = 1
) -> int | None:
    """How many values are unlike any in their column. None if they can't be for these columns."""
    if len(fields) != len(values):
        return None
    pairs = [
        (field, value)
        for field, value in zip(fields, values, strict=True)
        if not (is_missing(value) or _is_counted(value, table.vocabulary(field)))
    ]
    if not all(_is_right_kind(table, field, value) for field, value in pairs):
        return None
    return sum(is_unlike(table, field, value, leeway) for field, value in pairs)


def _is_counted(value: str, words: Mapping[str, int]) -> bool:
    return bool(words) and number_for(value, words) is not None


def _is_right_kind(table: InputTable, field: Field, value: str) -> bool:
    """Text never fits a number column, nor a number a text column that doesn't hold it."""
    if field.holds_numbers:
        return is_number(value)
    form = any_form(shape_of(value))
    if form is None or _holds_word(field, value):
        return True
    # 64 kg is a number if a column is in kg, but 4WD may be a new label.
    units = (f.unit or unit_in_name(f.name) for f in table.fields if f.holds_numbers)
    return form.unit not in ("", "%") and form.unit not in units


def _holds_word(field: Field, word: str) -> bool:
    words, key = set(field.sample), label_key(word)
    if (key in YES_OR_NO or word in ("0", "1")) and yes_or_no_words(words):
        return True
    # Beyond the sample, only a column of labels is worth searching: one of names may be huge.
    is_rare = not field.is_nearly_unique and word in field.cells.text_counts
    return is_rare or key in map(label_key, words)


def is_unlike(table: InputTable, field: Field, value: str, leeway: int = 1) -> bool:
    """A word that no row has, or a number far outside the column's."""
    if not field.holds_numbers:
        return not _holds_word(field, value)
    # The decimal mark, and whether 88% is 0.88, are settled later. Here any of them will do.
    numbers = (number for mark in DecimalMark if (number := number_in(value, mark)) is not None)
    scales = (1, 100) if value.endswith("%") and not field.unit else (1,)
    try:
        column = table.numbers(field)
        return all(is_far_outside(column, n / scale, leeway) for n in numbers for scale in scales)
    except InputError:
        return False  # A faulty cell is reported if its column is used.


def is_far_outside(column: NumberColumn, value: Fraction, leeway: int = 1) -> bool:
    """Outside the column's range, by more than `leeway` times that range."""
    lowest, highest = column.range
    room = leeway * (highest - lowest)
    if column.words or (leeway and highest == lowest):
        return False
    return not lowest - room <= value <= highest + room


def rows_far_outside(column: NumberColumn, values: NumberColumn) -> list[int]:
    if not any(is_far_outside(column, end) for end in values.range):
        return []
    steps, unit = as_list(values.steps), 10**values.most_places
    far = {step for step in set(steps) if is_far_outside(column, Fraction(step, unit))}
    filled = values.filled
    return [
        row for row, step in enumerate(steps) if step in far and (filled is None or filled[row])
    ]


def far_outside(column: NumberColumn, value: Fraction) -> str:
    lowest, highest = map(in_full, column.range)
    name = mention(column.name)
    return f"{name}, {in_full(value)}, is far outside the table's range of {lowest} to {highest}."


def query_notes(features: Sequence[Column], query: Point) -> list[str]:
    notes = []
    for column, value in zip(features, query, strict=True):
        if isinstance(column, TextColumn):
            if value is not None and value not in column.labels:
                notes.append(f"No row has {quote(str(value))} for {mention(column.name)}.")
        elif isinstance(value, Fraction) and is_far_outside(column, value):
            notes.append(f"The query's {far_outside(column, value)} {ADVICE}")
    if len(notes) > 3:
        notes[2:] = [f"{len(notes) - 2} more of the query's values are unlike any in the table."]
    return notes
