"""Which line, if any, names the columns: the one above the rows that is least like them."""

import re
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from knn_cli.errors import InputError
from knn_cli.reading.cells.labels import is_gap
from knn_cli.reading.cells.numbers import (
    are_mostly_numbers,
    counts_up,
    is_bare_number,
    is_number,
    is_unit_label,
)
from knn_cli.reading.grid.separators import width_scores
from knn_cli.reading.grid.splitting import Dialect, Record, fitted
from knn_cli.reading.limits import MOST_COLUMNS
from knn_cli.reading.roles.names import is_named_like_a_row, is_named_like_id, is_named_like_target

MOST_TITLE_LINES = 50
_YEAR = r"(19|20)\d\d"
# What Orange, R, pandas and SQL write under a header. Single letters are Orange's short forms.
_TYPE = re.compile(
    r"<\w+>|(continuous|discrete|numeric(al)?|number|real|integer|u?int|float|double|decimal|string"
    r"|str|text|object|nominal|ordinal|categorical|category|factor|bool(ean)?|binary|time|date"
    r"|varchar|[fi](?=\d)|class|meta|ignore)(8|16|32|64|\(\d+\))?",
    re.IGNORECASE,
)
_SHORT_TYPES = ("c", "d", "s", "t", "m", "i")


class Pattern(NamedTuple):
    """What the table's rows look like, so that other lines can be told from them."""

    dialect: Dialect
    width: int
    number_columns: list[int]
    has_phrases: bool

    def cells(self, record: Record) -> list[str]:
        """Empty if the record does not fit."""
        return fitted(record, self.width, self.dialect) or []

    def numbers(self, cells: list[str]) -> list[str]:
        return [cell for cell in self._in_number_columns(cells) if is_number(cell)]

    def words(self, cells: list[str]) -> list[str]:
        """The text that stands where numbers belong."""
        return [c for c in self._in_number_columns(cells) if not (is_number(c) or is_gap(c))]

    def _in_number_columns(self, cells: list[str]) -> list[str]:
        return [cells[column] for column in self.number_columns if column < len(cells)]

    def is_complete_row(self, record: Record) -> bool:
        cells = self.cells(record)
        return bool(cells and cells[-1] and self.numbers(cells) and not self.words(cells))

    def could_be_row(self, record: Record, set_apart: bool = False) -> bool:
        """True of faulty rows too, so that they are reported and not passed off as notes.

        A line that is `set_apart` by a blank one has to look more like a row to count as one.
        """
        cells, filled = self.cells(record), len(record.filled)
        if self._is_sentence(record):
            return False
        if not self.number_columns:
            return filled >= min(2, self.width) and bool(cells or not set_apart)
        if cells and self.numbers(cells):
            return True
        words = self.words(record.cells)
        # A line of classes, in a table on its side, repeats its words as prose does not.
        is_prose = (
            self.dialect.is_spaced
            and len(words) > 1
            and not (cells and len(set(words)) < len(words))
        )
        if set_apart or is_prose:
            return filled > 1 and 2 * sum(map(is_bare_number, record.cells)) >= filled
        if cells:
            # One cell alone may be a name with no values yet, or a note padded with separators.
            is_name = not self.words(cells) and re.fullmatch(r"[^\s:]+( \S+)?", record.filled[0])
            return filled >= min(2, self.width) or bool(is_name)
        return len(record.cells) > 1 and any(map(is_bare_number, record.cells))

    def _is_sentence(self, record: Record) -> bool:
        """Like `Measured in May, 2025`, which has a separator but is not shaped like the rows."""
        cells = self.cells(record)
        if cells and (self.numbers(cells) or not self.number_columns):
            return False
        if sum(map(is_bare_number, record.cells)) >= max(2, len(self.number_columns)):
            return False
        is_announced = bool(re.match(r"[^\W\d]+: ", record.text))
        return is_announced or (not self.has_phrases and _has_phrase(record.cells))

    def is_legend(self, record: Record) -> bool:
        """A line of units or of types, such as may stand under a header."""
        short = _SHORT_TYPES if self.number_columns else ()
        words = " ".join(record.filled).split()
        gives_types = all(_TYPE.fullmatch(word) or word in short for word in words)
        return gives_types or self.is_units_row(record)

    def is_units_row(self, record: Record) -> bool:
        # Under an aligned header, the columns without a unit leave no trace.
        words = record.cells if self.dialect.is_spaced else self.words(self.cells(record))
        units = sum(map(is_unit_label, words))
        return 2 * units >= max(1, len(words)) and not self.numbers(record.cells)


def find_pattern(records: list[Record], dialect: Dialect) -> Pattern:
    is_ragged = len({len(record.cells) for record in records}) > 1
    [(usual, _)] = width_scores(records if is_ragged else records[:1]).most_common(1)
    rows = [record.cells for record in records if len(record.cells) == usual]
    # Trailing separators make no column, unless a header names it.
    filled = (place for r in records for place, cell in enumerate(r.cells[:usual], 1) if cell)
    width = max(filled)
    if width > MOST_COLUMNS:
        raise InputError(f"The table has {width:,} columns, over the limit of {MOST_COLUMNS:,}.")
    columns = list(zip(*rows[-20:], strict=True))
    numbers = [place for place in range(width) if _holds_numbers(columns[place])]
    return Pattern(dialect, width, numbers, sum(map(_has_phrase, rows[1:])) > 1)


def _has_phrase(cells: list[str]) -> bool:
    return any(cell.count(" ") > 1 for cell in cells)


def _holds_numbers(cells: tuple[str, ...]) -> bool:
    numbers = [is_number(cell) for cell in cells if not is_gap(cell)]
    # In a table of a few rows, the header and the units can outnumber the numbers.
    return are_mostly_numbers(sum(numbers), len(numbers)) or (len(cells) < 4 and any(numbers[-1:]))


def find_header(records: list[Record], pattern: Pattern, stated: bool) -> int | None:
    """Of the lines above the first complete row, the one that names the most number columns."""
    leading = takewhile(lambda r: not pattern.is_complete_row(r), records[:MOST_TITLE_LINES])
    scores = {index: _score(records, index, pattern) for index, _ in enumerate(leading)}
    top = max(scores.values(), default=(0, 0))
    if top[0]:
        best = _break_tie([index for index in scores if scores[index] == top], records, pattern)
        is_row = not (stated or pattern.number_columns) and _recurs_below(records[best:], pattern)
        return None if is_row else best
    first = first_row(records, pattern)
    cells = pattern.cells(records[first])
    is_header = cells and (stated or _is_header_of_numbers(records[first:], pattern))
    return first if is_header else None


def first_row(records: list[Record], pattern: Pattern) -> int:
    """Where a table with no header starts."""
    rows = (i for i, r in enumerate(records) if pattern.could_be_row(r, _precedes_gap(records, i)))
    return next(rows, 0)


def header_names(records: list[Record], index: int, pattern: Pattern) -> list[str]:
    """In a header of two rows, the upper one fills the blanks of the lower."""
    names = _as_header(records, index, pattern)
    upper = (
        pattern.cells(records[index - 1]) if index and not _precedes_gap(records, index - 1) else []
    )
    if sum(map(bool, upper)) > 1 and pattern.words(upper):
        return [name or above for name, above in zip(names, upper, strict=True)]
    return names


def _score(records: list[Record], index: int, pattern: Pattern) -> tuple[int, int]:
    """How many number columns the line names, and how many columns in all."""
    cells = _as_header(records, index, pattern)
    names, above = set(cells) - {""}, [pattern.cells(record) for record in records[:index]]
    is_title = pattern.width > 1 and sum(map(bool, cells)) == 1 and cells[0] != ""
    follows_row = any(sum(map(bool, line)) > pattern.width / 2 for line in above)
    is_faulty_row = follows_row and _has_values(cells, records[index + 1 :], pattern)
    is_legend = index > 0 and pattern.is_legend(records[index])
    is_legend = is_legend and bool(pattern.words(_as_header(records, index - 1, pattern)))
    if is_title or is_faulty_row or is_legend:
        return 0, 0
    if not pattern.number_columns:
        return int(2 * len(names) >= pattern.width), 0
    return len(set(pattern.words(cells))), len(names)


def _has_values(cells: list[str], below: list[Record], pattern: Pattern) -> bool:
    """A number where numbers belong, or a last cell that a row below has too."""
    labels = {record.cells[-1] for record in below if pattern.is_complete_row(record)}
    return bool(pattern.numbers(cells) or labels.intersection(cells[-1:]))


def _break_tie(indexes: list[int], records: list[Record], pattern: Pattern) -> int:
    """The last, as titles come first; but with one number column, that may be a faulty row."""
    if len(pattern.number_columns) > 1:
        return indexes[-1]
    after_gaps = [index for index in indexes if index and _precedes_gap(records, index - 1)]
    return after_gaps[-1] if after_gaps and pattern.number_columns else indexes[0]


def _as_header(records: list[Record], index: int, pattern: Pattern) -> list[str]:
    if cells := pattern.cells(records[index]):
        return cells
    record, dialect = records[index], pattern.dialect
    names = fitted(record, pattern.width - 1, dialect) if dialect.is_spaced else record.cells
    is_short = names and len(names) == pattern.width - 1 and not _precedes_gap(records, index)
    if names and is_short and _has_row_names(record, records[index + 1 :], pattern):
        return ["", *names]
    return []


def _has_row_names(header: Record, rows: list[Record], pattern: Pattern) -> bool:
    """R and pandas write a first column of row names, and give it no header at all."""
    rows = list(dropwhile(pattern.is_legend, rows))
    if not rows or not pattern.is_complete_row(rows[0]):
        return False
    names = [row.cells[0] for row in rows if pattern.is_complete_row(row)]
    hangs_over_them = pattern.dialect.is_spaced and header.is_indented and not rows[0].is_indented
    if header.text[0] == rows[0].text[0] == '"' or (
        hangs_over_them and all(map(str.isdigit, names))
    ):
        return len(set(names)) == len(names)
    are_words = len(set(names)) == len(names) and not any(map(is_number, names))
    # Between commas, one cell too many is as likely to be a decimal comma.
    return pattern.width > 2 and (
        are_words or (counts_up(names[:9]) and pattern.dialect.separator != ",")
    )


def _precedes_gap(records: list[Record], index: int) -> bool:
    return index + 1 < len(records) and records[index].end != records[index + 1].start


def _columns_below(records: list[Record], pattern: Pattern) -> list[tuple[str, list[str]]]:
    """Each cell of the first record, with those under it. A repeated header is not among them."""
    first, *rows = ([cell.casefold() for cell in pattern.cells(record)] for record in records)
    rows = [row for row in rows if row and row != first]
    return [(cell, [row[place] for row in rows]) for place, cell in enumerate(first)]


def _recurs_below(records: list[Record], pattern: Pattern) -> bool:
    """In a table of words, a first line is a row if its cells come again, where any cells do.

    A value may be rare, so most will do if the last is among them: `Fever` can head a column of
    Fever and None, but a class is not called what its column is.
    """
    columns = _columns_below(records, pattern)
    recurs = [cell in below for cell, below in columns if len({cell, *below}) <= len(below)]
    return len(recurs) > 1 and recurs[-1] and 2 * sum(recurs) > len(recurs)


def _is_header_of_numbers(records: list[Record], pattern: Pattern) -> bool:
    """Like `Student,2022,2023,Result`. Its words never come again, and there is a further sign."""
    cells, columns = pattern.cells(records[0]), _columns_below(records, pattern)
    numbers = [columns[place] for place in pattern.number_columns if cells[place]]
    texts = [pair for place, pair in enumerate(columns) if place not in pattern.number_columns]
    if any(cell and cell in below for cell, below in texts):
        return False
    names_a_role = is_named_like_a_row(cells[0]) or any(
        is_named_like_target(cell) or is_named_like_id(cell) or cell.casefold() == "name"
        for cell in cells
    )
    headers = [cell for cell, _ in numbers]
    # pandas numbers its columns from 0, and a matrix has nothing in its corner.
    has_classes = any(len(set(below)) < len(below) for _, below in texts)
    is_numbered = len(headers) > 2 and counts_up(headers)
    is_numbered &= has_classes or cells[0] in ("", "0")
    return names_a_role or is_numbered or (bool(texts) and _are_years(numbers))


def _are_years(columns: list[tuple[str, list[str]]]) -> bool:
    """Evenly spaced, over columns that mostly hold something else."""
    years = [int(cell) for cell, _ in columns if re.fullmatch(_YEAR, cell)]
    steps = {later - earlier for earlier, later in pairwise(years)}
    if len(years) < len(columns) or len(steps) != 1 or not 0 < abs(steps.pop()) <= 10:
        return False
    cells = [cell for _, below in columns for cell in below]
    return 2 * sum(bool(re.fullmatch(_YEAR, cell)) for cell in cells) < len(cells)
