"""Rows such as Total and Average, at the top or the foot of a table."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, takewhile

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
SUMMARY_LABEL = re.compile(
    r"\W*(?:grand |sub|overall |column |class )?"
    rf"(?:{'|'.join(f'({words})' for words in _STATISTICS)})(?!\w).{{0,12}}",
    re.IGNORECASE,
)
# Media, Mean Machine and Range Rover may be firms, whose numbers must then be too close for luck.
_LIKE_A_NAME = re.compile(r"(?i:media\b.*)|\w+ (& )?[A-Z].*")
MOST_LUCK = Fraction(1, 10)


def summary_lines(fields: list[Field], target: str | None) -> set[int]:
    """A row is one only if every number bears its label out: Total is also the name of a firm."""
    size, (top, foot) = len(fields[0].cells), _labelled_ends(fields)
    if not foot and size > 3 and _could_be_unlabelled_total(fields):
        foot = [size - 1]
    # The innermost of them may be ordinary rows, such as a student called Max.
    blocks = (
        {*top[:above], *foot[:below]}
        for below in range(len(foot), -1, -1)
        for above in range(len(top), -1, -1)
    )
    proved = (_proved(fields, sorted(rows), target) for rows in blocks if 0 < len(rows) < size - 1)
    return {fields[0].lines[row] for row in next(filter(None, proved), [])}


def without_summaries(
    fields: list[Field], summaries: set[int], target: str | None
) -> tuple[list[Field], list[str]]:
    """The table less those lines, with notes on them and on any row that only looks like one."""
    rows = (
        [row for row, line in enumerate(fields[0].lines) if line in summaries] if summaries else []
    )
    lines, notes = listed(pick(fields[0].lines, rows)), []
    if len(rows) == 1:
        notes.append(f"Line {lines} is a summary of the other rows, so it is left out.")
    elif rows:
        notes.append(f"Lines {lines} are summaries of the other rows, so they are left out.")
    for row in sorted(set(chain(*_labelled_ends(fields))).difference(rows)):
        label = _label(fields, row)
        if (
            label
            and _statistic(label, row) in (_total, _mean)
            and not is_target(fields, label, target)
        ):
            line = f"Line {label.lines[row]}, {quote(label.cells[row])},"
            notes.append(f"{line} is not a summary of the other rows, so it is kept.")
    return _without(fields, rows) if rows else fields, notes


def _labelled_ends(fields: list[Field]) -> list[list[int]]:
    """The runs of labelled rows from the top down, and from the foot up."""
    rows = range(len(fields[0].cells))
    ends = rows[:MOST_SUMMARY_ROWS], rows[::-1][:MOST_SUMMARY_ROWS]
    return [list(takewhile(lambda row: _label(fields, row), end)) for end in ends]


def _without(fields: list[Field], rows: list[int]) -> list[Field]:
    kept = fields[0].cells.rows_except(rows)
    lines = pick(fields[0].lines, kept)
    return [replace(field, cells=field.cells.take(kept), lines=lines) for field in fields]


def _label(fields: Sequence[Field], row: int) -> Field | None:
    """The column where the row has a word like Total, which no row near it has."""
    for field in fields:
        cell = field.cells[row]
        if (
            SUMMARY_LABEL.fullmatch(cell)
            and field.cells[max(0, row - SAMPLE) : row + SAMPLE].count(cell) == 1
        ):
            return field
    return None


def _statistic(label: Field, row: int) -> Statistic:
    match = SUMMARY_LABEL.fullmatch(label.cells[row])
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
    luck = {row: _luck(rest, [f.cells[row] for f in fields], claims[row]) for row in rows}
    true = [row for row in rows if luck[row]]

    def is_proof(row: int) -> bool:
        label = labels[row]
        if label is None or claims[row] is _total:
            return True
        if is_target(fields, label, target) or _has_a_class(fields, row):
            return False
        # Some row is always the largest, and it may be called Max.
        lacks_text = any(not field.holds_numbers and not field.cells[row] for field in fields)
        may_be_luck = _LIKE_A_NAME.match(label.cells[row]) and luck[row] > MOST_LUCK
        return (claims[row] is _mean and not may_be_luck) or lacks_text or len(true) > 1

    return true if any(map(is_proof, true)) else []


def is_target(fields: list[Field], field: Field, target: str | None) -> bool:
    """As far as can be told before the columns have their roles."""
    if target is not None:
        return is_called(fields, field, target)
    return field is fields[-1] or is_named_like_target(field.name)


def is_called(fields: list[Field], field: Field, wanted: str) -> bool:
    called = columns_called([other.name for other in fields], wanted)
    return field.index in called or wanted == str(field.index + 1)


def _has_a_class(fields: Sequence[Field], row: int) -> bool:
    cells = (field.cells for field in fields if not field.holds_numbers)
    return any(texts[row].strip("-") and texts.text_counts[texts[row]] > 1 for texts in cells)


def _luck(rest: Sequence[Field], cells: Sequence[str], claim: Statistic) -> Fraction:
    """The chance that an ordinary row would fit the claim as well. 0 if this one doesn't fit."""
    pairs = zip(rest, cells, strict=True)
    chances = [_luck_of(f, cell, claim) for f, cell in pairs if is_number(cell) and f.holds_numbers]
    return math.prod(chances, start=Fraction(bool(chances)))


def _luck_of(field: Field, cell: str, claim: Statistic) -> Fraction:
    """0 unless the cell is the statistic, to the places that it is written to."""
    shape = shape_of(cell)
    try:
        own = marks_for(cell)[0]
        mark = field.mark or field.find_mark({own})
        form = form_of(shape, mark) or form_of(shape, own)
        digits, places = digits_and_places(cell, form) if form else (0, 0)
        column = field.read_numbers(mark)
    except InputError:
        return Fraction(0)  # A faulty cell is reported if its column is used.
    written = Fraction(digits, 10**places)
    # A program that adds in binary is off in the last of its 17 digits.
    leeway = max(Fraction(1, 10**places), abs(written) / 10**12)
    if all(abs(value - written) >= leeway for value in claim(column)):
        return Fraction(0)
    return 2 * leeway / max(2 * leeway, column.range[1] - column.range[0])
