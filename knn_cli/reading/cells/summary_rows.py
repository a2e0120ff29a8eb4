"""Rows such as Total and Average, at the top or the foot of a table."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import takewhile

from knn_cli.columns import NumberColumn, pick, value_at
from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.fields import SAMPLE, Field
from knn_cli.reading.cells.numbers import digits_and_places, form_of, is_number, marks_for, shape_of
from knn_cli.reading.roles.names import columns_called, is_named_like_target
from knn_cli.words import listed

MOST_SUMMARY_ROWS = 8

# What a column's cell may hold in such a row. A spread has two usual formulas.
Statistic = Callable[[NumberColumn], list[Fraction]]


def _total(column: NumberColumn) -> list[Fraction]:
    return [column.summary.mean * column.summary.rows]


def _mean(column: NumberColumn) -> list[Fraction]:
    return [column.summary.mean]


def _median(column: NumberColumn) -> list[Fraction]:
    values = (value_at(column, row) for row in range(len(column)))
    ranked = sorted(value for value in values if isinstance(value, Fraction))
    return [(ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) / 2]


def _variances(column: NumberColumn) -> list[Fraction]:
    summary = column.summary
    return [summary.scatter / count for count in (summary.rows, summary.rows - 1) if count]


_STATISTICS: dict[str, Statistic] = {
    "total[se]?|totaal|sum|summe|gesamt|somme|suma|somm?a|razem|toplam|итого|всего|сумма|合计|总计"
    "|合計|कुल": _total,
    "average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|m[eé]dia|gemiddelde|średnia"
    "|ortalama|среднее|平均|औसत": _mean,
    "median": _median,
    "min|minimum|lowest": lambda column: [column.range[0]],
    "max|maximum|highest": lambda column: [column.range[1]],
    "range": lambda column: [column.range[1] - column.range[0]],
    "count|n": lambda column: [Fraction(column.summary.rows)],
    "var|variance": _variances,
    "std|stdev|sd|st\\.? ?dev|standard deviation": lambda column: [
        Fraction(math.sqrt(variance)) for variance in _variances(column)
    ],
}
_LABEL = re.compile(
    r"\W*(?:grand |sub|overall |column |class )?"
    rf"(?:{'|'.join(f'({words})' for words in _STATISTICS)})(?!\w).{{0,12}}",
    re.IGNORECASE,
)


def without_summaries(fields: list[Field], target: str | None) -> tuple[list[Field], list[str]]:
    """A row goes only if every number bears its label out: Total is also the name of a firm."""
    size = len(fields[0].cells)
    ends = range(min(size, MOST_SUMMARY_ROWS)), range(size)[::-1][:MOST_SUMMARY_ROWS]
    top, foot = (list(takewhile(lambda row: _label(fields, row), rows)) for rows in ends)
    if not foot and size > 3 and _could_be_unlabelled_total(fields):
        foot = [size - 1]
    # The innermost of them may be ordinary rows, such as a student called Max.
    blocks = (
        {*top[:above], *foot[:below]}
        for below in range(len(foot), -1, -1)
        for above in range(len(top), -1, -1)
    )
    proved = (_proved(fields, sorted(rows), target) for rows in blocks if 0 < len(rows) < size - 1)
    rows = next(filter(None, proved), [])
    lines, notes = listed(pick(fields[0].lines, rows)), []
    if len(rows) == 1:
        notes.append(f"Line {lines} sums up the other rows, so it is left out.")
    elif rows:
        notes.append(f"Lines {lines} sum up the other rows, so they are left out.")
    for row in sorted({*top, *foot}.difference(rows)):
        label = _label(fields, row)
        if (
            label
            and _statistic(label, row) in (_total, _mean)
            and not _is_target(fields, label, target)
        ):
            line = f"Line {label.lines[row]}, {quote(label.cells[row])},"
            notes.append(f"{line} does not sum up the other rows, so it is a row.")
    return _without(fields, rows) if rows else fields, notes


def _without(fields: list[Field], rows: list[int]) -> list[Field]:
    kept = fields[0].cells.rows_except(rows)
    lines = pick(fields[0].lines, kept)
    return [replace(field, cells=field.cells.take(kept), lines=lines) for field in fields]


def _label(fields: Sequence[Field], row: int) -> Field | None:
    """The column where the row has a word like Total, which no row near it has."""
    for field in fields:
        cell = field.cells[row]
        if (
            _LABEL.fullmatch(cell)
            and field.cells[max(0, row - SAMPLE) : row + SAMPLE].count(cell) == 1
        ):
            return field
    return None


def _statistic(label: Field, row: int) -> Statistic:
    match = _LABEL.fullmatch(label.cells[row])
    return list(_STATISTICS.values())[(match.lastindex or 1) - 1] if match else _total


def _could_be_unlabelled_total(fields: Sequence[Field]) -> bool:
    """It has no name where others do, or so many numbers that adding up is no coincidence."""
    cells = fields[0].cells
    if not cells[-1]:
        return fields[0].is_nearly_unique
    if not 4 < len(cells) <= SAMPLE or _has_a_class(fields, len(cells) - 1):
        return False
    return sum(field.holds_numbers and is_number(field.cells[-1]) for field in fields) > 2


def _proved(fields: list[Field], rows: list[int], target: str | None) -> list[int]:
    """Those of the rows that sum up the rest, if at least one can't be doing so by chance."""
    rest = _without(fields, rows)
    labels = {row: _label(fields, row) for row in rows}
    claims = {row: _statistic(label, row) if label else _total for row, label in labels.items()}
    true = [row for row in rows if _bears_out(rest, [f.cells[row] for f in fields], claims[row])]

    def is_proof(row: int) -> bool:
        label = labels[row]
        if label is None or claims[row] is _total:
            return True
        if _is_target(fields, label, target) or _has_a_class(fields, row):
            return False
        # Some row is always the largest, and it may be called Max.
        lacks_text = any(not field.holds_numbers and not field.cells[row] for field in fields)
        return claims[row] is _mean or lacks_text or len(true) > 1

    return true if any(map(is_proof, true)) else []


def _is_target(fields: list[Field], field: Field, target: str | None) -> bool:
    if target is not None:
        called = columns_called([other.name for other in fields], target)
        return field.index in called or target == str(field.index + 1)
    return field is fields[-1] or is_named_like_target(field.name)


def _has_a_class(fields: Sequence[Field], row: int) -> bool:
    cells = (field.cells for field in fields if not field.holds_numbers)
    return any(texts[row].strip("-") and texts.text_counts[texts[row]] > 1 for texts in cells)


def _bears_out(rest: Sequence[Field], cells: Sequence[str], claim: Statistic) -> bool:
    pairs = [
        (f, cell)
        for f, cell in zip(rest, cells, strict=True)
        if is_number(cell) and f.holds_numbers
    ]
    return bool(pairs) and all(_matches(field, cell, claim) for field, cell in pairs)


def _matches(field: Field, cell: str, claim: Statistic) -> bool:
    """To the places that the cell is written to."""
    shape = shape_of(cell)
    try:
        own = marks_for(cell)[0]
        mark = field.mark or field.find_mark({own})
        form = form_of(shape, mark) or form_of(shape, own)
        digits, places = digits_and_places(cell, form) if form else (0, 0)
        values = claim(field.read_numbers(mark))
    except InputError:
        return False  # A faulty cell is reported if its column is used.
    written = Fraction(digits, 10**places)
    # A program that adds in binary is off in the last of its 17 digits.
    leeway = max(Fraction(1, 10**places), abs(written) / 10**12)
    return any(abs(value - written) < leeway for value in values)
