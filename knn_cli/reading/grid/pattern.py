"""What most rows of a table look like, to judge the lines around them by."""

import re
from typing import NamedTuple

from knn_cli.errors import InputError
from knn_cli.reading.cells.numbers import is_bare_number, is_number
from knn_cli.reading.cells.spellings import is_gap
from knn_cli.reading.cells.unit_signs import is_unit_label
from knn_cli.reading.grid.separators import width_scores
from knn_cli.reading.grid.splitting import Dialect, Record, fitted
from knn_cli.reading.limits import MOST_COLUMNS


class Pattern(NamedTuple):
    dialect: Dialect
    width: int
    number_columns: list[int]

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
        if not self.number_columns:
            return filled >= min(2, self.width) and bool(cells or not set_apart)
        if cells and self.numbers(cells):
            return True
        is_prose = self.dialect.is_spaced and len(self.words(record.cells)) > 1
        if set_apart or is_prose:
            return filled > 1 and 2 * sum(map(is_bare_number, record.cells)) >= filled
        if cells:
            # One cell alone may be a name with no values yet, or a note padded with separators.
            is_name = not self.words(cells) and re.fullmatch(r"[^\s:]+( \S+)?", record.filled[0])
            return filled >= min(2, self.width) or bool(is_name)
        return len(record.cells) > 1 and any(map(is_bare_number, record.cells))

    def is_units_row(self, record: Record) -> bool:
        # Under an aligned header, the columns without a unit leave no trace.
        words = record.cells if self.dialect.is_spaced else self.words(self.cells(record))
        units = sum(map(is_unit_label, words))
        return 2 * units >= max(1, len(words)) and not self.numbers(record.cells)


def find_pattern(records: list[Record], dialect: Dialect) -> Pattern:
    scores = width_scores(records)
    usual = max(scores, key=lambda width: scores[width])
    rows = [record.cells for record in records if len(record.cells) == usual]
    # Trailing separators make no column, unless a header names it.
    filled = (place for r in records for place, cell in enumerate(r.cells[:usual], 1) if cell)
    width = max(filled)
    if width > MOST_COLUMNS:
        raise InputError(f"The table has {width:,} columns, over the limit of {MOST_COLUMNS:,}.")
    columns = list(zip(*rows[-20:], strict=True))
    return Pattern(dialect, width, [c for c in range(width) if _holds_numbers(columns[c])])


def _holds_numbers(cells: tuple[str, ...]) -> bool:
    numbers = [is_number(cell) for cell in cells if not is_gap(cell)]
    # In a table of a few rows, the header and the units can outnumber the numbers.
    return any(numbers) and (2 * sum(numbers) >= len(numbers) or (len(cells) < 4 and numbers[-1]))
