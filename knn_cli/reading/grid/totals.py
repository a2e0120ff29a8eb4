"""Total and Average rows at the foot of a table."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.fields import SAMPLE, Field
from knn_cli.reading.cells.numbers import (
    DecimalMark,
    digits_and_places,
    form_of,
    is_number,
    shape_of,
)
from knn_cli.words import listed

_LABEL = re.compile(
    r"\W*(grand |sub|overall |column |class )?(total[se]?|sum|average|avg|mean"
    r"|summe|gesamt|mittelwert|durchschnitt|somme|moyenne|suma|promedio|soma|somma|m[eé]dia|totaal"
    r"|gemiddelde|razem|średnia|toplam|ortalama|итого|всего|сумма|среднее|合计|总计|合計|平均|कुल|औसत"
    r"|min|minimum|max|maximum|median|count|std|stdev|sd)\b.{0,12}",
    re.IGNORECASE,
)
MOST_TOTAL_ROWS = 8


def without_totals(fields: list[Field]) -> tuple[list[Field], list[str]]:
    """Rows go only if their numbers bear their label out: Total is also the name of a firm."""
    size = len(fields[0].cells)
    first = size
    while first > max(1, size - MOST_TOTAL_ROWS) and _label(fields, first - 1):
        first -= 1
    if first == size and size > 3 and _could_be_unlabelled_total(fields):
        first -= 1
    for start in range(first, size):
        above = [replace(field, cells=field.cells[:start]) for field in fields]
        rows = range(start, size)
        if any(
            _sums_up(above, [f.cells[row] for f in fields], _label(fields, row)) for row in rows
        ):
            lines = listed([fields[0].lines[row] for row in rows])
            if len(rows) == 1:
                return above, [f"Line {lines} sums up the rows above, so it is left out."]
            return above, [f"Lines {lines} sum up the rows above, so they are left out."]
    label = _label(fields, size - 1)
    if re.search("total|sum|average|avg|mean", label, re.IGNORECASE):
        line = f"Line {fields[0].lines[-1]}, {quote(label)},"
        return fields, [f"{line} is not the total or the mean of the rows above, so it is a row."]
    return fields, []


def _could_be_unlabelled_total(fields: Sequence[Field]) -> bool:
    """It has no name where others do, or so many numbers that adding up is no coincidence."""
    cells = fields[0].cells
    if not cells[-1]:
        return fields[0].is_nearly_unique
    if not 4 < len(cells) <= SAMPLE:
        return False
    texts = [field.cells for field in fields if not field.holds_numbers]
    has_class = any(text[-1] in text[:-1] for text in texts)
    return (
        not has_class
        and sum(field.holds_numbers and is_number(field.cells[-1]) for field in fields) > 2
    )


def _label(fields: Sequence[Field], row: int) -> str:
    """The row's word like Total, if it has one that the column doesn't use as a class."""
    for field in fields:
        cell = field.cells[row]
        if _LABEL.fullmatch(cell) and cell not in field.cells[max(0, row - SAMPLE) : row]:
            return cell
    return ""


def _sums_up(above: Sequence[Field], row: Sequence[str], label: str) -> bool:
    """With a label, half the numbers must be totals or means; without, all must be totals."""
    pairs = [(field, cell) for field, cell in zip(above, row, strict=True) if field.holds_numbers]
    verdicts = [
        _matches(field, cell, or_mean=bool(label)) for field, cell in pairs if is_number(cell)
    ]
    return any(verdicts) and (2 * sum(verdicts) >= len(verdicts) if label else all(verdicts))


def _matches(field: Field, cell: str, or_mean: bool) -> bool:
    """Whether the cell is the column's total, to the places that it is written to."""
    try:
        mark = field.find_mark(
            {DecimalMark.POINT if form_of(shape_of(cell), DecimalMark.POINT) else DecimalMark.COMMA}
        )
        form = form_of(shape_of(cell), mark)
        if form is None:
            return False
        digits, places = digits_and_places(cell, form)
        summary = field.read_numbers(mark).summary
    except InputError:
        return False  # A faulty cell is reported if its column is used.
    total, written = Fraction(summary.total, summary.unit), Fraction(digits, 10**places)
    mean = total / summary.rows
    # A program that adds in binary is off in the last of its 17 digits.
    leeway = max(Fraction(1, 10**places), abs(written) / 10**12)
    return abs(total - written) < leeway or (or_mean and abs(mean - written) < leeway)
