"""What most rows of a table look like, to judge the lines around them by."""

import re
from typing import NamedTuple

from knn_cli.errors import InputError
from knn_cli.reading.cells.numbers import are_mostly_numbers, is_bare_number, is_number
from knn_cli.reading.cells.spellings import is_gap
from knn_cli.reading.cells.unit_signs import is_unit_label
from knn_cli.reading.grid.separators import width_scores
from knn_cli.reading.grid.splitting import Dialect, Record, fitted
from knn_cli.reading.limits import MOST_COLUMNS

# What Orange, R, pandas and SQL write under a header. Single letters are Orange's short forms.
_TYPE = re.compile(
    r"<\w+>|(continuous|discrete|numeric(al)?|number|real|integer|u?int|float|double|decimal|string"
    r"|str|text|object|nominal|ordinal|categorical|category|factor|bool(ean)?|binary|time|date"
    r"|varchar|[fi](?=\d)|class|meta|ignore)(8|16|32|64|\(\d+\))?",
    re.IGNORECASE,
)
_SHORT_TYPES = ("c", "d", "s", "t", "m", "i")


class Pattern(NamedTuple):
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
    scores = width_scores(records if is_ragged else records[:1])
    usual = max(scores, key=lambda width: scores[width])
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
