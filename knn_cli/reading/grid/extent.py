"""Where the table is in the text: its header and its rows, among titles and notes."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.cells.numbers import is_bare_number
from knn_cli.reading.grid.header import Pattern, find_header, find_pattern, first_row, header_names
from knn_cli.reading.grid.separators import sample
from knn_cli.reading.grid.splitting import Dialect, Position, Record, ragged, read_records

MOST_NOTE_LINES = 1000


class Extent(NamedTuple):
    """The rows run from `start` to the offset `end`."""

    dialect: Dialect
    width: int
    header: list[str] | None
    start: Position
    end: int
    notes: tuple[str, ...] = ()


def find_extent(data: bytes, dialect: Dialect, top: Position, header: bool | None) -> Extent | None:
    """None if there is nothing but blank lines. `header` is what the user said, if anything."""
    records = sample(data, dialect, top)
    if len(records) < 2:
        # The sample may have ended at a fault, which is then the thing to report.
        records = list(islice(read_records(data, dialect, top, len(data)), 2))
    if not records:
        return None
    pattern = find_pattern(records, dialect)
    if not header and _gives_counts(records[0], pattern, data):
        rest = find_extent(data, dialect, records[0].end, header)
        note = f"Line {records[0].start.line} counts the rows and columns, so it is left out."
        return rest._replace(notes=(note, *rest.notes)) if rest else None
    heading = None if header is False else find_header(records, pattern, bool(header))
    if heading is None:
        first = first_row(records, pattern)
        names, above, start, notes = None, records[:first], records[first].start, list[str]()
        if above and header is not False:
            _check_not_a_header(above[-1], records[first], pattern)
    else:
        names, above = header_names(records, heading, pattern), records[:heading]
        start, notes = _below_header(records[heading:], pattern)
    below = _notes_below(data, start.offset, pattern)
    end = below[0].start.offset if below else len(data)
    notes += left_out(above, below)
    return Extent(dialect, pattern.width, names, start, end, tuple(notes))


def _gives_counts(record: Record, pattern: Pattern, data: bytes) -> bool:
    """`150 4` above 150 rows of four features. Both counts must be right, and it can't be a row."""
    counts = [int(cell) for cell in record.cells[:2] if re.fullmatch("[0-9]{1,9}", cell)]
    is_row = pattern.is_complete_row(record) and pattern.number_columns[:2] == [0, 1]
    if len(counts) < 2 or is_row or {pattern.width, pattern.width - 1}.isdisjoint(counts):
        return False
    rows = sum(1 for line in data[record.end.offset :].split(b"\n") if line.strip())
    return any(sorted(counts) == sorted([rows, pattern.width - target]) for target in (0, 1))


def _below_header(records: list[Record], pattern: Pattern) -> tuple[Position, list[str]]:
    """Where the rows start, given the records from the header on."""
    header, notes = records[0], []
    if any(map(is_bare_number, header.cells)):
        notes.append(
            f"Line {header.start.line} is read as the header. "
            f"If it is a row, use {setting('header', False)}."
        )
    legends = list(takewhile(pattern.is_legend, records[1:4]))
    for legend in legends:
        subject = "units" if pattern.is_units_row(legend) else "the columns' types"
        notes.append(f"Line {legend.start.line} gives {subject}, so it is left out.")
    return [header, *legends][-1].end, notes


def _check_not_a_header(record: Record, row: Record, pattern: Pattern) -> None:
    """A header of the wrong length may mean that the rows are split wrongly."""
    is_misfit = len(record.filled) > 1 and not pattern.cells(record)
    if is_misfit and record.end == row.start and not pattern.dialect.is_spaced:
        raise ragged(row, len(record.cells))


def _notes_below(data: bytes, start: int, pattern: Pattern) -> list[Record]:
    """The lines after the last that could be a row. A blank line sets apart all that follows it."""
    notes: list[Record] = []
    block: list[Record] = []
    for offset, line in islice(_last_lines(data, start), MOST_NOTE_LINES):
        if line.count(b'"') % 2 and not pattern.dialect.is_spaced:
            break  # It may end a quoted cell that began on an earlier line.
        try:
            record = next(read_records(line, pattern.dialect, Position(0, 0), 1), None)
        except InputError:
            break  # Left in the table, it is reported with its line number.
        if record is None:
            notes, block = notes + block, []
        elif pattern.could_be_row(record, set_apart=True):
            break
        else:
            block.append(record._replace(start=Position(offset, 0)))
    notes += takewhile(lambda record: not pattern.could_be_row(record), block)
    return notes[::-1]


def _last_lines(data: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    """Lines with their offsets, last first."""
    end = len(data)
    while end > start:
        offset = data.rfind(b"\n", 0, end - 1) + 1
        yield offset, data[offset:end]
        end = offset


def left_out(above: Sequence[Record | str], below: Sequence[Record | str]) -> list[str]:
    notes = []
    for side, lines in (("above", above), ("below", below)):
        for first in lines[:1]:
            words = first if isinstance(first, str) else " ".join(first.filled)
            text = quote(" ".join(words.split()))
            many = f"{len(lines):,} lines {side} the table are left out, starting with {text}."
            notes.append(many if lines[1:] else f"The line {side} the table is left out: {text}.")
    return notes
