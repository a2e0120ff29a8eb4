"""Which line, if any, names the columns: the one above the rows that is least like them."""

import re
from itertools import dropwhile, pairwise, takewhile

from knn_cli.errors import InputError
from knn_cli.reading.cells.labels import is_gap
from knn_cli.reading.cells.numbers import are_mostly_numbers, counts_up, is_bare_number, is_number
from knn_cli.reading.grid.splitting import Dialect, Record, usual_width
from knn_cli.reading.roles.names import Heading, is_unit_label
from knn_cli.reading.settings import MOST_COLUMNS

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


class Pattern:
    """What the table's rows look like, so that other lines can be told from them."""

    def __init__(self, records: list[Record], dialect: Dialect) -> None:
        self.records, self.dialect = records, dialect
        is_ragged = len({len(record.cells) for record in records}) > 1
        usual = usual_width(records if is_ragged else records[:1])
        rows = [record.cells for record in records if len(record.cells) == usual]
        # Trailing separators make no column, unless a header names it.
        filled = (place for r in records for place, cell in enumerate(r.cells[:usual], 1) if cell)
        self.width = width = max(filled)
        if width > MOST_COLUMNS:
            limit = f"the limit of {MOST_COLUMNS:,}"
            raise InputError(f"The table has {width:,} columns, over {limit}.")
        columns = list(zip(*rows[-20:], strict=True))
        self.number_columns = [place for place in range(width) if _holds_numbers(columns[place])]
        self.has_phrases = sum(map(_has_phrase, rows[1:])) > 1

    def cells(self, record: Record) -> list[str]:
        """Empty if the record does not fit."""
        return record.fitted(self.width, self.dialect)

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
        is_classes = cells and len(set(words)) < len(words)
        is_prose = self.dialect.is_spaced and len(words) > 1 and not is_classes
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


def _has_phrase(cells: list[str]) -> bool:
    return any(cell.count(" ") > 1 for cell in cells)


def _holds_numbers(cells: tuple[str, ...]) -> bool:
    numbers = [is_number(cell) for cell in cells if not is_gap(cell)]
    # In a table of a few rows, the header and the units can outnumber the numbers.
    return are_mostly_numbers(sum(numbers), len(numbers)) or (len(cells) < 4 and any(numbers[-1:]))


class Opening(Pattern):
    """The first records, which may hold titles and a header. Each goes by its place among them."""

    def find_header(self, stated: bool) -> int | None:
        """Of the lines above the first complete row, the one that names the most number columns."""
        leading = takewhile(lambda r: not self.is_complete_row(r), self.records[:MOST_TITLE_LINES])
        scores = [self._score(at) for at, _ in enumerate(leading)]
        top = max(scores, default=(0, 0))
        if top[0]:
            best = self._break_tie([at for at, score in enumerate(scores) if score == top])
            is_row = not (stated or self.number_columns) and self._recurs_below(best)
            return None if is_row else best
        first = self.first_row()
        fits = self.cells(self.records[first])
        return first if fits and (stated or self._is_header_of_numbers(first)) else None

    def first_row(self) -> int:
        """Where a table with no header starts."""
        records = enumerate(self.records)
        return next((at for at, r in records if self.could_be_row(r, self._precedes_gap(at))), 0)

    def header_names(self, at: int) -> list[str]:
        """In a header of two rows, the upper one fills the blanks of the lower."""
        names = self._as_header(at)
        upper = self.cells(self.records[at - 1]) if at and not self._precedes_gap(at - 1) else []
        if sum(map(bool, upper)) > 1 and self.words(upper):
            return [name or above for name, above in zip(names, upper, strict=True)]
        return names

    def _score(self, at: int) -> tuple[int, int]:
        """How many number columns the line names, and how many columns in all."""
        cells = self._as_header(at)
        names, above = set(cells) - {""}, map(self.cells, self.records[:at])
        is_title = self.width > 1 and sum(map(bool, cells)) == 1 and cells[0] != ""
        follows_row = any(sum(map(bool, line)) > self.width / 2 for line in above)
        is_faulty_row = follows_row and self._has_values(cells, self.records[at + 1 :])
        is_legend = at and self.is_legend(self.records[at]) and self.words(self._as_header(at - 1))
        if is_title or is_faulty_row or is_legend:
            return 0, 0
        if not self.number_columns:
            return int(2 * len(names) >= self.width), 0
        return len(set(self.words(cells))), len(names)

    def _has_values(self, cells: list[str], below: list[Record]) -> bool:
        """A number where numbers belong, or a last cell that a row below has too."""
        labels = {record.cells[-1] for record in below if self.is_complete_row(record)}
        return bool(self.numbers(cells) or labels.intersection(cells[-1:]))

    def _break_tie(self, places: list[int]) -> int:
        """The last, as titles come first; but with one number column, that may be a faulty row."""
        if len(self.number_columns) > 1:
            return places[-1]
        after_gaps = [at for at in places if at and self._precedes_gap(at - 1)]
        return after_gaps[-1] if after_gaps and self.number_columns else places[0]

    def _as_header(self, at: int) -> list[str]:
        record, dialect = self.records[at], self.dialect
        if cells := self.cells(record):
            return cells
        names = record.fitted(self.width - 1, dialect) if dialect.is_spaced else record.cells
        is_short = names and len(names) == self.width - 1 and not self._precedes_gap(at)
        return ["", *names] if is_short and self._has_row_names(at) else []

    def _has_row_names(self, at: int) -> bool:
        """R and pandas write a first column of row names, and give it no header at all."""
        header, rows = self.records[at], list(dropwhile(self.is_legend, self.records[at + 1 :]))
        if not rows or not self.is_complete_row(rows[0]):
            return False
        names = [row.cells[0] for row in rows if self.is_complete_row(row)]
        all_differ = len(set(names)) == len(names)
        hangs_over = self.dialect.is_spaced and header.is_indented and not rows[0].is_indented
        are_quoted = header.text[0] == rows[0].text[0] == '"'
        if are_quoted or (hangs_over and all(map(str.isdigit, names))):
            return all_differ
        # Between commas, one cell too many is as likely to be a decimal comma.
        are_a_count = counts_up(names[:9]) and self.dialect.separator != ","
        return self.width > 2 and (are_a_count or (all_differ and not any(map(is_number, names))))

    def _precedes_gap(self, at: int) -> bool:
        return at + 1 < len(self.records) and self.records[at].end != self.records[at + 1].start

    def _columns_below(self, at: int) -> list[tuple[str, list[str]]]:
        """Each of the line's cells, with those under it. A repeated header is not among them."""
        first, *rows = ([cell.casefold() for cell in self.cells(r)] for r in self.records[at:])
        rows = [row for row in rows if row and row != first]
        return [(cell, [row[place] for row in rows]) for place, cell in enumerate(first)]

    def _recurs_below(self, at: int) -> bool:
        """In a table of words, a first line is a row if its cells come again, where any cells do.

        A value may be rare, so most will do if the last is among them: `Fever` can head a column of
        Fever and None, but a class is not called what its column is.
        """
        columns = self._columns_below(at)
        recurs = [cell in below for cell, below in columns if len({cell, *below}) <= len(below)]
        return len(recurs) > 1 and recurs[-1] and 2 * sum(recurs) > len(recurs)

    def _is_header_of_numbers(self, at: int) -> bool:
        """Like `Student,2022,2023,Result`. Its words never come again, and it has another sign."""
        cells, columns = self.cells(self.records[at]), self._columns_below(at)
        numbers = [columns[place] for place in self.number_columns if cells[place]]
        texts = [pair for place, pair in enumerate(columns) if place not in self.number_columns]
        if any(cell and cell in below for cell, below in texts):
            return False
        names_a_role = Heading(cells[0]).means_row or any(
            heading.means_target or heading.means_id or heading.name.casefold() == "name"
            for heading in map(Heading, cells)
        )
        # pandas numbers its columns from 0, and a matrix has nothing in its corner.
        has_classes = any(len(set(below)) < len(below) for _, below in texts)
        is_numbered = len(numbers) > 2 and counts_up([cell for cell, _ in numbers])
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
