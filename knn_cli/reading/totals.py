"""Total and Average rows at the foot of a table."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from knn_cli.errors import InputError, quote
from knn_cli.reading.fields import Field
from knn_cli.reading.numbers import Mark, digits_and_places, form_of, shape_of

_LABEL = re.compile(
    r"\W*(grand |sub|overall |column |class )?"
    r"(total[se]?|sum|summe|suma|gesamt|average|avg|mean)\b.{0,12}",
    re.IGNORECASE,
)
MOST_TOTAL_ROWS = 3


def without_totals(fields: list[Field]) -> tuple[list[Field], list[str]]:
    """A row goes only if its numbers bear its label out: Total is also the name of a firm."""
    size = len(fields[0].cells)
    first = size
    while first > max(1, size - MOST_TOTAL_ROWS) and _label(fields, first - 1):
        first -= 1
    notes: list[str] = []
    for start in range(first, size):
        above = [replace(field, cells=field.cells[:start]) for field in fields]
        line = f"Line {fields[0].lines[start]}, {quote(_label(fields, start))},"
        if all(_sums_up(above, [f.cells[row] for f in fields]) for row in range(start, size)):
            more = " and so is what follows" if start + 1 < size else ""
            return above, [*notes, f"{line} sums up the rows above, so it is left out{more}."]
        notes.append(
            f"{line} is not the total or the mean of the rows above, so it counts as a row."
        )
    return fields, notes


def _label(fields: Sequence[Field], row: int) -> str:
    """The row's first text, if it is a word like Total that the column doesn't use as a class."""
    for field in fields:
        cell = field.cells[row]
        if _LABEL.fullmatch(cell) and cell not in field.cells[max(0, row - 1000) : row]:
            return cell
    return ""


def _sums_up(above: Sequence[Field], row: Sequence[str]) -> bool:
    verdicts = [_is_total_or_mean(field, cell) for field, cell in zip(above, row, strict=True)]
    return any(verdicts) and verdicts.count(True) >= verdicts.count(False)


def _is_total_or_mean(field: Field, cell: str) -> bool | None:
    """To the places that the cell is written to. None where there are no numbers to compare."""
    if not field.holds_numbers:
        return None
    try:
        mark = field.find_mark({Mark.POINT})
        form = form_of(shape_of(cell), mark)
        if form is None:
            return None
        digits, places = digits_and_places(cell, form)
        summary = field.read_numbers(mark).summary
    except InputError:
        return None
    total = Fraction(summary.total, summary.unit)
    mean = total / (summary.rows - len(field.gaps(exact=False)))
    written = Fraction(digits, 10**places)
    # A program that adds in binary is off in the last of its 17 digits.
    leeway = max(Fraction(1, 10**places), abs(written) / 10**12)
    return abs(total - written) < leeway or abs(mean - written) < leeway
