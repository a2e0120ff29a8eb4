"""Where the table is in the text: its header and its rows, among titles and notes.

A triangle of distances, or a table that runs across the page, is first given the usual shape.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.cells.numbers import is_bare_number
from knn_cli.reading.grid import splitting
from knn_cli.reading.grid.header import Opening
from knn_cli.reading.grid.splitting import TABS, Dialect, Position, Record, read_records, sample
from knn_cli.reading.settings import MOST_COLUMNS
from knn_cli.reading.source import LoadedText

MOST_NOTE_LINES = 1000
_TRIAL_RECORDS = 8
# polars and others draw their tables with these.
_BAR, _DOTTED_BAR = "│".encode(), "┆".encode()


class Extent(NamedTuple):
    """The rows run from `start` to the offset `end` in `data`."""

    data: bytes
    dialect: Dialect
    width: int
    header: list[str] | None
    start: Position
    end: int
    notes: Sequence[str] = ()


def find_extent(text: LoadedText, header: bool | None) -> Extent:
    """`header` is what the user said, if anything."""
    if _BAR in text.data[:2000]:
        text = replace(text, data=text.data.replace(_BAR, b"|").replace(_DOTTED_BAR, b"|"))
    dialect = text.dialect or splitting.dialect_of(text.data)
    if square := _completed_triangle(text.data, dialect):
        return _extent(replace(text, data=square), TABS, header)
    return _extent(text, dialect, header)


def _extent(text: LoadedText, dialect: Dialect, header: bool | None) -> Extent:
    data, records = text.data, sample(text.data, dialect)
    if len(records) < 2:
        # The sample may have ended at a fault, which is then the thing to report.
        records = list(islice(read_records(data, dialect), 2))
    if not records:
        raise InputError(" ".join([f"There is no table: {text.name} is empty.", *text.notes]))
    opening = Opening(records, dialect)
    if not header and _gives_counts(records[0], opening, data):
        rest = _extent(text, dialect._replace(top=records[0].end), header)
        note = f"Line {records[0].start.line} counts the rows and columns, so it is left out."
        return rest._replace(notes=(note, *rest.notes))
    first = None if header is False else opening.find_header(bool(header))
    if first is None:
        first = opening.first_row()
        names, start, notes = None, records[first].start, list[str]()
        if first and header is not False:
            _check_not_a_header(records[first - 1], records[first], opening)
    else:
        names = opening.header_names(first)
        start, notes = _below_header(records[first:], opening)
    below = _lines_below(data, start.offset, opening)
    end = below[0].start.offset if below else len(data)
    notes += notes_on_left_out(records[:first], below)
    return Extent(data, dialect, opening.width, names, start, end, notes)


def _gives_counts(record: Record, opening: Opening, data: bytes) -> bool:
    """`150 4` above 150 rows of four features. Both must be right, and the line not a row."""
    counts = [int(cell) for cell in record.cells[:2] if re.fullmatch("[0-9]{1,9}", cell)]
    # A row may have gaps, as the query `5,2,` has, so only a cell out of place rules one out.
    cells = opening.cells(record)
    is_like_rows = opening.number_columns[:2] == [0, 1] or len(record.filled) > 2
    is_row = bool(cells) and is_like_rows and not opening.words(cells)
    if len(counts) < 2 or is_row or {opening.width, opening.width - 1}.isdisjoint(counts):
        return False
    rows = sum(1 for line in data[record.end.offset :].split(b"\n") if line.strip())
    return any(sorted(counts) == sorted([rows, opening.width - target]) for target in (0, 1))


def _below_header(records: list[Record], opening: Opening) -> tuple[Position, list[str]]:
    """Where the rows start, given the records from the header on."""
    header, notes = records[0], []
    if any(map(is_bare_number, header.cells)):
        fix = f"If it is a row, use {setting('header', False)}."
        notes.append(f"Line {header.start.line} is read as the header. {fix}")
    legends = list(takewhile(opening.is_legend, records[1:4]))
    for legend in legends:
        subject = "units" if opening.is_units_row(legend) else "the columns' types"
        notes.append(f"Line {legend.start.line} gives {subject}, so it is left out.")
    return [header, *legends][-1].end, notes


def _check_not_a_header(record: Record, row: Record, opening: Opening) -> None:
    """A header of the wrong length may mean that the rows are split wrongly."""
    is_misfit = len(record.filled) > 1 and not opening.cells(record)
    if is_misfit and record.end == row.start and not opening.dialect.is_spaced:
        raise row.ragged(len(record.cells))


def _lines_below(data: bytes, start: int, opening: Opening) -> list[Record]:
    """The lines after the last that could be a row. A blank line sets apart all that follows it."""
    notes: list[Record] = []
    block: list[Record] = []
    for offset, line in islice(_last_lines(data, start), MOST_NOTE_LINES):
        if line.count(b'"') % 2 and not opening.dialect.is_spaced:
            break  # It may end a quoted cell that began on an earlier line.
        try:
            record = next(read_records(line, opening.dialect, Position(0, 0), 1), None)
        except InputError:
            break  # Left in the table, it is reported with its line number.
        if record is None:
            notes, block = notes + block, []
        elif opening.could_be_row(record, set_apart=True):
            break
        else:
            block.append(record._replace(start=Position(offset, 0)))
    notes += takewhile(lambda record: not opening.could_be_row(record), block)
    return notes[::-1]


def _last_lines(data: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    """Lines with their offsets, last first."""
    end = len(data)
    while end > start:
        offset = data.rfind(b"\n", 0, end - 1) + 1
        yield offset, data[offset:end]
        end = offset


def notes_on_left_out(above: Sequence[Record | str], below: Sequence[Record | str]) -> list[str]:
    notes = []
    for side, lines in (("above", above), ("below", below)):
        for first in lines[:1]:
            words = first if isinstance(first, str) else " ".join(first.filled)
            text = quote(" ".join(words.split()))
            many = f"{len(lines):,} lines {side} the table are left out, starting with {text}."
            notes.append(many if lines[1:] else f"The line {side} the table is left out: {text}.")
    return notes


# Tables of another shape


def _completed_triangle(data: bytes, dialect: Dialect) -> bytes | None:
    """A triangle of distances as a square, with blanks for its other half. None for any other."""
    dialect = dialect._replace(separator=splitting.SPACES) if dialect.is_spaced else dialect
    trial = sample(data, dialect, _TRIAL_RECORDS)
    place = next((place for place in range(len(trial)) if _triangle_under(trial[place:])), None)
    if place is None:
        return None
    records = list(read_records(data, dialect))
    header, rows = records[place], _triangle_under(records[place:])
    if not rows:
        return None
    first = header.cells.index(rows[0].cells[0])
    lead, tail = max(first, 1), len(header.cells) - first - len(rows)
    is_lower = len(rows[0].cells) < len(rows[1].cells)
    lines = {record.start.line: record.cells for record in records}
    lines[header.start.line] = header.cells if first else ["", *header.cells]
    for row in rows:
        end = len(row.cells) - tail
        distances = row.cells[lead:end]
        blanks = [""] * (len(rows) - len(distances))
        square = [*distances, *blanks] if is_lower else [*blanks, *distances]
        lines[row.start.line] = [*row.cells[:lead], *square, *row.cells[end:]]
    return splitting.tabbed(lines.get(line, []) for line in range(1, max(lines) + 1))


def _triangle_under(records: list[Record]) -> list[Record]:
    """The rows that the first record names, if each is one cell longer, or each one shorter."""
    names = set(records[0].filled)
    rows = list(takewhile(lambda record: record.cells[0] in names, records[1:]))
    steps = {len(lower.cells) - len(upper.cells) for upper, lower in pairwise(rows)}
    return rows if len(rows) > 2 and steps in ({1}, {-1}) else []


def transposed(text: LoadedText) -> LoadedText:
    dialect = text.dialect or splitting.dialect_of(text.data)
    records = list(islice(read_records(text.data, dialect), MOST_COLUMNS + 1))
    if len(records) > MOST_COLUMNS:
        raise InputError(f"Transposed, the table is over the limit of {MOST_COLUMNS:,} columns.")
    if not records:
        return text
    width = splitting.usual_width(records)
    fitting = [place for place, r in enumerate(records) if 2 * len(r.filled) > width] or [0]
    first, *others = records[fitting[0] : fitting[-1] + 1]
    if len(first.cells) == width - 1 and not first.fitted(width, dialect):
        # Between spaces, an empty corner leaves no trace.
        first = first._replace(cells=["", *first.cells])
    lines = [splitting.row_of(record, width, dialect) for record in (first, *others)]
    # In `x: 1, 2, 4` a colon, and not the separator, ends the header.
    parts = [re.split(r"\s*[:=]\s*(?=.)", cells[0], maxsplit=1) for cells in lines]
    if all(len(pair) == 2 for pair in parts):
        lines = [[*pair, *cells[1:]] for pair, cells in zip(parts, lines, strict=True)]
    notes = [*text.notes, *notes_on_left_out(records[: fitting[0]], records[fitting[-1] + 1 :])]
    return replace(text, data=splitting.tabbed(zip(*lines, strict=True)), dialect=TABS, notes=notes)
