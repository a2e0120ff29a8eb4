"""Rows such as Total and Average, at the top or the foot of a table."""

import math
import re
from dataclasses import replace
from fractions import Fraction
from itertools import chain, product, takewhile

from knn_cli.columns import NumberColumn, pick, value_at
from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.fields import SAMPLE, Field
from knn_cli.reading.cells.numbers import digits_and_places, form_of, is_number, marks_for
from knn_cli.reading.roles.names import columns_called
from knn_cli.words import listed

MOST_SUMMARY_ROWS = 8
_WORDS_FOR = {
    "total": "total[se]?|totaal|sum|summe|gesamt|somme|suma|somm?a|razem|toplam|итого|всего|сумма"
    "|合计|总计|合計|कुल",
    "mean": "average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|m[eé]dia|gemiddelde|średnia"
    "|ortalama|среднее|平均|औसत",
    "median": "median",
    "min": "min|minimum|lowest",
    "max": "max|maximum|highest",
    "range": "range",
    "count": "count|n",
    "variance": "var|variance",
    "deviation": r"std|stdev|sd|st\.? ?dev|standard deviation",
}
SUMMARY_LABEL = re.compile(
    r"\W*(?:grand |sub|overall |column |class )?"
    rf"(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _WORDS_FOR.items())})(?!\w).{{0,12}}",
    re.IGNORECASE,
)
# Media, Mean Machine and Range Rover may be firms, whose numbers must then be too close for luck.
_LIKE_A_NAME = re.compile(r"(?i:media\b.*)|\w+ (& )?[A-Z].*")
MOST_CHANCE = Fraction(1, 10)


def summary_lines(fields: list[Field], target: str | None) -> set[int]:
    """A row is one only if its numbers are what its label says: Total is also a firm's name."""
    size, (top, foot) = len(fields[0].cells), _labelled_ends(fields)
    if not foot and size > 3 and _could_be_unlabelled_total(fields):
        foot = [size - 1]
    # The innermost of them may be ordinary rows, such as a student called Max.
    for below, above in product(range(len(foot), -1, -1), range(len(top), -1, -1)):
        rows = sorted({*top[:above], *foot[:below]})
        if 0 < len(rows) < size - 1 and (proved := _proved(fields, rows, target)):
            return {fields[0].lines[row] for row in proved}
    return set()


def without_summaries(
    fields: list[Field], summaries: set[int], target: str | None
) -> tuple[list[Field], list[str]]:
    """The table less those lines, with notes on them and on any row that only looks like one."""
    lines, notes = fields[0].lines, []
    rows = [row for row, line in enumerate(lines) if line in summaries] if summaries else []
    named = listed(pick(lines, rows))
    if len(rows) == 1:
        notes.append(f"Line {named} is a summary of the other rows, so it is left out.")
    elif rows:
        notes.append(f"Lines {named} are summaries of the other rows, so they are left out.")
    for row in sorted(set(chain(*_labelled_ends(fields))).difference(rows)):
        label, statistic = _summary_label(fields, row)
        if label and statistic in ("total", "mean") and not is_target(fields, label, target):
            line = f"Line {lines[row]}, {quote(label.cells[row])},"
            notes.append(f"{line} is not a summary of the other rows, so it is kept.")
    return _without(fields, rows) if rows else fields, notes


def _labelled_ends(fields: list[Field]) -> list[list[int]]:
    """The runs of labelled rows from the top down, and from the foot up."""
    rows = range(len(fields[0].cells))
    ends = rows[:MOST_SUMMARY_ROWS], rows[::-1][:MOST_SUMMARY_ROWS]
    return [list(takewhile(lambda row: _summary_label(fields, row)[0], end)) for end in ends]


def _without(fields: list[Field], rows: list[int]) -> list[Field]:
    kept = fields[0].cells.rows_except(rows)
    lines = pick(fields[0].lines, kept)
    return [replace(field, cells=field.cells.take(kept), lines=lines) for field in fields]


def _summary_label(fields: list[Field], row: int) -> tuple[Field | None, str]:
    """The column where the row has a word like Mean that no row near it has, and its statistic."""
    for field in fields:
        match = SUMMARY_LABEL.fullmatch(field.cells[row])
        if match and field.cells[max(0, row - SAMPLE) : row + SAMPLE].count(match[0]) == 1:
            return field, str(match.lastgroup)
    return None, "total"


def _could_be_unlabelled_total(fields: list[Field]) -> bool:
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
    chance = {row: _chance_of_row(fields, row, rest) for row in rows}
    true = [row for row in rows if chance[row]]

    def is_proof(row: int) -> bool:
        label, statistic = _summary_label(fields, row)
        if label is None or statistic == "total":
            return True
        if is_target(fields, label, target) or _has_a_class(fields, row):
            return False
        # Some row is always the largest, and it may be called Max.
        lacks_text = any(not field.holds_numbers and not field.cells[row] for field in fields)
        may_be_firm = _LIKE_A_NAME.match(label.cells[row]) and chance[row] > MOST_CHANCE
        return (statistic == "mean" and not may_be_firm) or lacks_text or len(true) > 1

    return true if any(map(is_proof, true)) else []


def is_target(fields: list[Field], field: Field, target: str | None) -> bool:
    """As far as can be told before the columns have their roles."""
    if target is not None:
        return is_called(fields, field, target)
    return field is fields[-1] or field.heading.means_target


def is_called(fields: list[Field], field: Field, wanted: str) -> bool:
    called = columns_called([other.name for other in fields], wanted)
    return field.index in called or wanted == str(field.index + 1)


def _has_a_class(fields: list[Field], row: int) -> bool:
    cells = (field.cells for field in fields if not field.holds_numbers)
    return any(texts[row].strip("-") and texts.text_counts[texts[row]] > 1 for texts in cells)


def _chance_of_row(fields: list[Field], row: int, rest: list[Field]) -> Fraction:
    """The chance that an ordinary row would sum up the `rest` as well. 0 if this one doesn't."""
    _, statistic = _summary_label(fields, row)
    cells = {field: fields[field.index].cells[row] for field in rest if field.holds_numbers}
    chances = [_chance_of_cell(f, cell, statistic) for f, cell in cells.items() if is_number(cell)]
    return math.prod(chances, start=Fraction(bool(chances)))


def _chance_of_cell(field: Field, cell: str, statistic: str) -> Fraction:
    """0 unless the cell is the statistic, to the places that it is written to."""
    try:
        mark = field.mark or field.find_mark({marks_for(cell)[0]})
        form = form_of(cell, mark) or form_of(cell)
        digits, places = digits_and_places(cell, form) if form else (0, 0)
        column = field.read_numbers(mark)
    except InputError:
        return Fraction(0)  # A faulty cell is reported if its column is used.
    written = Fraction(digits, 10**places)
    # A program that adds in binary is off in the last of its 17 digits.
    leeway = max(Fraction(1, 10**places), abs(written) / 10**12)
    if all(abs(value - written) >= leeway for value in _values_of(statistic, column)):
        return Fraction(0)
    return 2 * leeway / max(2 * leeway, column.range[1] - column.range[0])


def _values_of(statistic: str, column: NumberColumn) -> list[Fraction]:
    """What the column's cell may hold in such a row. A spread has two usual formulas."""
    summary, (lowest, highest) = column.summary, column.range
    if statistic == "median":
        values = (value_at(column, row) for row in range(len(column)))
        ranked = sorted(value for value in values if isinstance(value, Fraction))
        return [(ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) / 2]
    variances = [summary.scatter / count for count in (summary.rows, summary.rows - 1) if count]
    return {
        "total": [summary.mean * summary.rows],
        "mean": [summary.mean],
        "min": [lowest],
        "max": [highest],
        "range": [highest - lowest],
        "count": [Fraction(summary.rows)],
        "variance": variances,
        "deviation": [Fraction(math.sqrt(variance)) for variance in variances],
    }[statistic]
