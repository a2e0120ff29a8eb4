"""Values so far from a column's own that their unit or their place is probably wrong."""

from collections.abc import Sequence
from fractions import Fraction

from knn_cli.columns import Column, NumberColumn, TextColumn, as_list
from knn_cli.core.dataset import Point
from knn_cli.errors import quote
from knn_cli.reading.cells.numbers import in_full

ADVICE = "Check its unit and the order of the values."


def is_far_outside(column: NumberColumn, value: Fraction) -> bool:
    """Further from the column's values than they are from each other."""
    lowest, highest = column.range
    span = highest - lowest
    return span > 0 and not column.words and not lowest - span <= value <= highest + span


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
    return f"{column.name}, {in_full(value)}, is far outside the table's {lowest} to {highest}."


def query_notes(features: Sequence[Column], query: Point) -> list[str]:
    notes = []
    for column, value in zip(features, query, strict=True):
        if isinstance(column, TextColumn):
            if value is not None and value not in column.labels:
                notes.append(f"No row has {quote(str(value))} as its {column.name}.")
        elif isinstance(value, Fraction) and is_far_outside(column, value):
            notes.append(f"The query's {far_outside(column, value)} {ADVICE}")
    if len(notes) > 3:
        notes[2:] = [f"{len(notes) - 2} more of the query's values are unlike any in the table."]
    return notes
