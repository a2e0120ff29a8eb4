"""Finding the cells of a large table with NumPy.

Only stretches of plain, regular lines are scanned here. Anything else goes through `read_records`,
as a small table does, so both accept and refuse the same tables.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, cast

import numpy as np

from knn_cli.reading.cells.fields import Cells
from knn_cli.reading.grid.extent import Extent
from knn_cli.reading.grid.splitting import Dialect, Position, read_records, row_of
from knn_cli.reading.large.array_bytes import WORD, words_at
from knn_cli.reading.large.array_cells import ArrayCells, in_parallel
from knn_cli.reading.large.array_numbers import Array
from knn_cli.reading.settings import MOST_CHARACTERS

STRETCH_BYTES = 1 << 18
NEWLINE, SPACE, TAB = b"\n \t"
_IS_ALPHANUMERIC = np.array([bytes([byte]).isalnum() for byte in range(256)])


class Stretch(NamedTuple):
    """A run of whole lines."""

    start: Position
    end: Position


class Spans(NamedTuple):
    """Where cells start and end: an array row for each line."""

    starts: Array
    ends: Array


class CellIndex:
    """The head and the length of every cell, filled in stretch by stretch."""

    def __init__(self, width: int, lines: range) -> None:
        self.first_line = lines.start
        self.heads = np.empty((width, len(lines)), "<u8")
        self.lengths = np.empty((width, len(lines)), np.uint16)
        self.is_row = np.zeros(len(lines), bool)

    def put(self, chunk: bytes, spans: Spans, offset: int, first_line: int) -> None:
        top = first_line - self.first_line
        rows, lengths = slice(top, top + len(spans.starts)), spans.ends - spans.starts
        heads = words_at(chunk + bytes(WORD), spans.starts, lengths)
        if lengths.max(initial=0) > WORD:
            np.add(spans.starts, offset, out=heads.view(np.int64), where=lengths > WORD)
        self.heads[:, rows], self.lengths[:, rows] = heads.T, lengths.T
        self.is_row[rows] = True


def scan_columns(data: bytes, extent: Extent) -> tuple[list[Cells], Sequence[int]]:
    """Each column's cells, and each row's line number."""
    stretches = _stretches(data, extent.start, extent.end)
    if not stretches:
        return [], []
    index = CellIndex(extent.width, range(extent.start.line, stretches[-1].end.line + 1))
    lines = index.first_line + np.arange(len(index.is_row), dtype=np.int32)

    def scan(stretch: Stretch) -> bool:
        chunk = data[stretch.start.offset : stretch.end.offset]
        if spans := _scan(chunk, extent):
            index.put(chunk, spans, stretch.start.offset, stretch.start.line)
        return spans is not None

    at, rewritten = extent.start, bytearray()
    for stretch, is_plain in zip(stretches, in_parallel(scan, stretches), strict=True):
        # A quoted line break can carry the last record of one stretch over into the next.
        if is_plain and at == stretch.start:
            at = stretch.end
            continue
        top = stretch.start.line - index.first_line
        index.is_row[top : stretch.end.line - index.first_line] = False
        cells, own_lines, at = _rewrite(data, at, stretch.end, extent)
        spans = _spans_of_rewritten(cells, extent.width)
        index.put(cells, spans, len(data) + len(rewritten), stretch.start.line)
        lines[top : top + len(own_lines)] = own_lines
        rewritten += cells
    text = data + rewritten if rewritten else data
    rows = np.flatnonzero(index.is_row)
    if len(rows) and rows[-1] >= len(rows):
        for values in (*index.heads, *index.lengths, lines):
            values[: len(rows)] = values[rows]
    parts = zip(index.heads[:, : len(rows)], index.lengths[:, : len(rows)], strict=True)
    return [ArrayCells(text, *part) for part in parts], cast(Sequence[int], lines[: len(rows)])


def _stretches(data: bytes, start: Position, end: int) -> list[Stretch]:
    """A last line with no line end is a stretch of its own."""
    offsets = [start.offset]
    while offsets[-1] < end:
        stop = data.find(b"\n", offsets[-1] + STRETCH_BYTES, end) + 1
        offsets.append(stop or data.rfind(b"\n", offsets[-1], end) + 1 or end)
    text = np.frombuffer(data, np.uint8)
    counts = (int(np.count_nonzero(text[a:b] == NEWLINE)) for a, b in pairwise(offsets))
    edges = map(Position, offsets, accumulate(counts, initial=start.line))
    return [Stretch(*pair) for pair in pairwise(edges)]


def _scan(chunk: bytes, extent: Extent) -> Spans | None:
    """None unless every line is a plain row."""
    dialect, text = extent.dialect, np.frombuffer(chunk, np.uint8)
    if not _is_scannable(chunk, dialect):
        return None
    spans = _spaced_cells(text) if dialect.is_spaced else _separated_cells(chunk, text, dialect)
    if spans is None or not _are_rows(text, spans, extent.width):
        return None
    return Spans(spans.starts[:, : extent.width], spans.ends[:, : extent.width])


def _is_scannable(chunk: bytes, dialect: Dialect) -> bool:
    special = b"`~"
    if dialect.separator == "|":
        special += b"*"
    if dialect.is_spaced:
        special += b'"\v\f\x1c\x1d\x1e\x1f'
    has_odd_spaces = dialect.is_spaced and not chunk.isascii()
    return chunk.endswith(b"\n") and not (has_odd_spaces or any(b in chunk for b in special))


def _separated_cells(chunk: bytes, text: Array, dialect: Dialect) -> Spans | None:
    is_newline, quote = text == NEWLINE, ord('"')
    is_boundary = is_newline | (text == ord(dialect.separator))
    if quote in chunk:
        is_boundary &= ~np.logical_xor.accumulate(text == quote)
    ends, rows = np.flatnonzero(is_boundary), np.count_nonzero(is_newline)
    if not len(ends) or len(ends) % rows or not is_newline[ends.reshape(rows, -1)[:, -1]].all():
        return None
    starts = np.concatenate([[0], ends[:-1] + 1])
    if quote in chunk:
        quoted = (text.take(starts) == quote) & (text.take(ends - 1) == quote) & (ends - starts > 1)
        if 2 * np.count_nonzero(quoted) != np.count_nonzero(text == quote):
            return None
        starts, ends = starts + quoted, ends - quoted
    return Spans(starts.reshape(rows, -1), ends.reshape(rows, -1))


def _spaced_cells(text: Array) -> Spans | None:
    is_newline = text == NEWLINE
    is_space = is_newline | (text == SPACE) | (text == TAB)
    edges, line_ends = np.flatnonzero(np.diff(is_space, prepend=True)), np.flatnonzero(is_newline)
    if not len(edges) or len(edges) % (2 * len(line_ends)):
        return None
    by_line = edges.reshape(len(line_ends), -1)
    if (by_line[:, -1] > line_ends).any() or (by_line[1:, 0] < line_ends[:-1]).any():
        return None
    return Spans(by_line[:, 0::2], by_line[:, 1::2])


def _are_rows(text: Array, spans: Spans, width: int) -> bool:
    """No cell is too long or lies beyond the table, and no line could be a blank or a ruler."""
    lengths = spans.ends - spans.starts
    if lengths.shape[1] < width or lengths.max() > MOST_CHARACTERS or lengths[:, width:].any():
        return False
    doubtful = np.arange(len(lengths))
    for starts, ends in zip(spans.starts.T, spans.ends.T, strict=True):
        middles = text[(starts[doubtful] + ends[doubtful]) // 2]
        lasts = text[np.maximum(starts[doubtful], ends[doubtful] - 1)]
        doubtful = doubtful[~(_IS_ALPHANUMERIC[middles] | _IS_ALPHANUMERIC[lasts])]
        if not len(doubtful):
            return True
    return False


def _rewrite(
    data: bytes, at: Position, end: Position, extent: Extent
) -> tuple[bytes, list[int], Position]:
    """The stretch's cells, each ended by a NUL; their lines; and where the next record starts."""
    cells, lines = [], []
    for record in read_records(data, extent.dialect, at, end.offset):
        cells += row_of(record, extent.width, extent.dialect)
        lines.append(record.start.line)
        at = record.end
    return "\0".join([*cells, ""]).encode(), lines, max(at, end)


def _spans_of_rewritten(cells: bytes, width: int) -> Spans:
    ends = np.flatnonzero(np.frombuffer(cells, np.uint8) == 0)
    starts = np.concatenate([[0], ends + 1])[:-1]
    return Spans(starts.reshape(-1, width), ends.reshape(-1, width))
