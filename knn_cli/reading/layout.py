"""Where the table is in the text: its header and rows, among titles and notes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from knn_cli.errors import InputError, quote
from knn_cli.reading.labels import is_gap
from knn_cli.reading.limits import MOST_COLUMNS
from knn_cli.reading.names import TARGET_WORDS
from knn_cli.reading.numbers import is_bare_number, is_number
from knn_cli.reading.records import Dialect, Position, Record, fitted, ragged, read_records
from knn_cli.reading.separators import sample, width_scores
from knn_cli.reading.units import is_unit_label
from knn_cli.words import counted

MOST_NOTE_LINES = 1000


@dataclass(frozen=True)
class Layout:
    """The rows run from `start` to the offset `end`."""

    dialect: Dialect
    width: int
    header: list[str] | None
    start: Position
    end: int
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Pattern:
    """What most rows of the sample look like, to judge the lines around them by."""

    dialect: Dialect
    width: int
    number_columns: list[int]

    def cells(self, record: Record) -> list[str]:
        return fitted(record, self.width, self.dialect) or []

    def numbers(self, cells: list[str]) -> list[str]:
        return [cell for cell in self.measured(cells) if is_number(cell)]

    def words(self, cells: list[str]) -> list[str]:
        """The text that stands where numbers belong."""
        return [cell for cell in self.measured(cells) if not (is_number(cell) or is_gap(cell))]

    def measured(self, cells: list[str]) -> list[str]:
        return [cells[column] for column in self.number_columns if column < len(cells)]

    def is_complete_row(self, record: Record) -> bool:
        cells = self.cells(record)
        return bool(cells and cells[-1] and self.numbers(cells) and not self.words(cells))

    def could_be_row(self, record: Record) -> bool:
        """True of faulty rows too, so that they are reported and not passed off as notes."""
        cells = self.cells(record)
        if not cells:
            numbers = sum(map(is_bare_number, record.cells))
            if self.dialect.is_spaced or self.number_columns:
                return (
                    2 * numbers >= min(len(record.filled), 2 * len(self.number_columns))
                    and numbers > 0
                )
            return len(record.filled) > 1
        if self.numbers(cells):
            return True
        return len(record.filled) >= min(2, self.width) and not (
            self.dialect.is_spaced and self.words(cells)
        )


def find_layout(data: bytes, dialect: Dialect, top: Position, header: bool | None) -> Layout:
    """`header` is what the user said, if anything."""
    records = sample(data, dialect, top) or list(read_records(data, dialect, top, len(data)))
    if not records:
        return Layout(dialect, 0, None, top, top.offset)
    pattern = _find_pattern(records, dialect)
    heading = None if header is False else _find_header(records, pattern, header)
    if heading is None:
        first = next((i for i, r in enumerate(records) if pattern.could_be_row(r)), 0)
        names, above, start = None, records[:first], records[first].start
        if above and header is None:
            _check_not_a_header(above[-1], records[first], pattern)
        notes = []
    else:
        names, above, start = (
            _names(records, heading, pattern),
            records[:heading],
            records[heading].end,
        )
        notes = _header_notes(names, records[heading])
        if heading + 1 < len(records) and _is_units_row(units := records[heading + 1], pattern):
            start = units.end
            notes.append(f"Line {units.start.line} gives units, so it is left out.")
    below = _notes_below(data, start.offset, pattern)
    end = below[0].start.offset if below else len(data)
    notes += _left_out(above, "above") + _left_out(below, "below")
    return Layout(dialect, pattern.width, names, start, end, tuple(notes))


def _find_pattern(records: list[Record], dialect: Dialect) -> Pattern:
    scores = width_scores(records)
    usual = max(
        scores, key=lambda width: (width > 1 or 2 * scores[1] > scores.total(), scores[width])
    )
    rows = [record.cells for record in records if len(record.cells) == usual]
    width = usual
    # Trailing separators make no column, unless the header names one.
    while (
        not any(any(r.cells[width - 1 : width]) for r in records if len(r.cells) <= usual + 1)
        and width > 1
    ):
        width -= 1
    if width > MOST_COLUMNS:
        raise InputError(f"The table has {width:,} columns, over the limit of {MOST_COLUMNS:,}.")
    latest = rows[-20:]
    number_columns = [c for c in range(width) if _holds_numbers([row[c] for row in latest])]
    return Pattern(dialect, width, number_columns)


def _holds_numbers(cells: list[str]) -> bool:
    numbers = [is_number(cell) for cell in cells if not is_gap(cell)]
    # In a table of a few rows, the titles and the header can outnumber the numbers.
    return any(numbers) and (2 * sum(numbers) >= len(numbers) or (len(cells) < 6 and numbers[-1]))


def _find_header(records: list[Record], pattern: Pattern, stated: bool | None) -> int | None:
    """Of the lines above the first complete row, the one that names the most number columns."""
    leading = list(takewhile(lambda record: not pattern.is_complete_row(record), records[:30]))
    scores = {i: _header_score(records, i, pattern) for i in range(len(leading))}
    candidates = [i for i in scores if scores[i][0]]
    if candidates:
        best = max(candidates, key=lambda i: scores[i])
        # Export details such as "Author,Ann" can fill a narrow table; a blank line sets them off.
        apart = [i for i in candidates if scores[i] == scores[best] and _follows_gap(records, i)]
        return apart[-1] if apart and pattern.number_columns else best
    first = next((i for i, record in enumerate(records) if pattern.could_be_row(record)), 0)
    cells = pattern.cells(records[first])
    return (
        first
        if cells and (stated or _is_numbered(cells) or _names_a_role(records, first))
        else None
    )


def _header_score(records: list[Record], index: int, pattern: Pattern) -> tuple[int, int]:
    """How many number columns the line names, and how many columns in all."""
    cells = pattern.cells(records[index]) or _short_header(records, index, pattern)
    names = set(cells) - {""}
    is_title = len(names) == 1 and pattern.width > 1 and (cells[0] != "" or pattern.width > 2)
    is_faulty_row = pattern.numbers(cells) and any(map(pattern.could_be_row, records[:index]))
    if (
        is_title
        or is_faulty_row
        or (
            index
            and _is_units_row(records[index], pattern)
            and pattern.words(pattern.cells(records[index - 1]))
        )
    ):
        return 0, 0
    if not pattern.number_columns:
        return len(names) + (cells[:1] == [""]), 0
    return len(set(pattern.words(cells))), len(names)


def _short_header(records: list[Record], index: int, pattern: Pattern) -> list[str]:
    """R and pandas give the column of row names no header at all."""
    record, rows = records[index], records[index + 1 :]
    names = [row.cells[0] for row in rows]
    if len(record.cells) != pattern.width - 1 or not rows or not pattern.cells(rows[0]):
        return []
    counts = names[:20] in ([str(n + first) for n in range(len(names[:20]))] for first in (0, 1))
    named = len(set(names)) == len(names) and (
        counts or rows[0].text[0] == '"' or not is_number(names[0])
    )
    alone = pattern.width > 2 or record.text[0] == '"'
    return (
        ["", *record.cells]
        if named
        and alone
        and pattern.numbers(rows[0].cells)
        and not _follows_gap(records, index + 1)
        else []
    )


def _follows_gap(records: list[Record], index: int) -> bool:
    return index > 0 and records[index - 1].end != records[index].start


def _is_numbered(cells: list[str]) -> bool:
    """The 0, 1, 2... that pandas writes for columns without names."""
    names = cells[1:] if cells[0] == "" else cells
    return len(cells) > 2 and names == [str(number) for number in range(len(names))]


def _names_a_role(records: list[Record], index: int) -> bool:
    """`Name,2023,2024,Class` is a header, though it has numbers above the numbers."""
    later = {cell.casefold() for record in records[index + 1 :] for cell in record.cells}
    return any(c.casefold() in {*TARGET_WORDS, "name", "id"} - later for c in records[index].cells)


def _names(records: list[Record], index: int, pattern: Pattern) -> list[str]:
    """The header's cells. In a header of two rows, the upper fills the blanks of the lower."""
    names = pattern.cells(records[index]) or _short_header(records, index, pattern)
    upper = pattern.cells(records[index - 1]) if index and not _follows_gap(records, index) else []
    if sum(map(bool, upper)) > 1:
        return [name or above for name, above in zip(names, upper, strict=True)]
    return names


def _header_notes(names: list[str], record: Record) -> list[str]:
    if not any(map(is_bare_number, names)):
        return []
    return [f"Line {record.start.line} is read as the header. If it is a row, use --no-header."]


def _is_units_row(record: Record, pattern: Pattern) -> bool:
    cells = pattern.cells(record) or (record.cells if pattern.dialect.is_spaced else [])
    words = pattern.words(cells)
    return (
        bool(words)
        and not any(map(is_number, cells))
        and 2 * sum(map(is_unit_label, words)) >= len(words)
    )


def _check_not_a_header(record: Record, first_row: Record, pattern: Pattern) -> None:
    """A header of the wrong length means that the rows are split wrongly too."""
    touches = record.end == first_row.start
    if (
        touches
        and len(record.filled) > 1
        and not pattern.dialect.is_spaced
        and not pattern.cells(record)
    ):
        raise ragged(first_row, len(record.cells))


def _notes_below(data: bytes, start: int, pattern: Pattern) -> list[Record]:
    notes: list[Record] = []
    for offset, line in _last_lines(data, start):
        if line.count(pattern.dialect.quote.encode()) % 2:
            break  # It ends a quoted cell that began on an earlier line.
        for record in read_records(data, pattern.dialect, Position(offset, 0), offset + 1):
            set_apart = data.endswith(b"\n\n", 0, offset) and not pattern.numbers(
                pattern.cells(record)
            )
            if pattern.could_be_row(record) and not (
                set_apart and pattern.number_columns and not pattern.numbers(record.cells)
            ):
                return notes
            notes.insert(0, record)
    return notes


def _last_lines(data: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    """Lines with their offsets, last first."""
    end = len(data)
    for _ in range(MOST_NOTE_LINES):
        if end <= start:
            return
        offset = data.rfind(b"\n", 0, end - 1) + 1
        yield offset, data[offset:end]
        end = offset


def _left_out(records: list[Record], side: str) -> list[str]:
    if not records:
        return []
    text = quote(" ".join(records[0].filled))
    if len(records) == 1:
        return [f"The line {side} the table is left out: {text}."]
    return [f"{counted(len(records), 'line')} {side} the table are left out, starting with {text}."]
