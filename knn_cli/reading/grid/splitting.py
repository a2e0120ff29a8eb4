"""Splitting lines into cells, once the separator is known."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from knn_cli.errors import InputError, quote
from knn_cli.reading.limits import MOST_CHARACTERS, MOST_COLUMNS
from knn_cli.words import counted

GAPS = "  "
SPACES = " "
_CELL_PATTERNS = {
    GAPS: re.compile(r'"([^"]*)"(?!\S)|(\S++(?:[^\S\t]\S++)*+)'),
    SPACES: re.compile(r'"([^"]*)"(?!\S)|(\S+)'),
}
_EMPHASIS = re.compile(r"^(\*\*|`)(.+)\1$")
_RULER = re.compile(r"(?=.*[-=_~*─━═]{3}|.*\|.*-)[-=_~*+:|,;\s\u2500-\u257f]*|\s*(```|~~~)\w*\s*")


class Dialect(NamedTuple):
    """`separator` is a character, or GAPS for runs of spaces, or SPACES for any white space."""

    separator: str
    keeps_empty_rows: bool = False

    @property
    def is_spaced(self) -> bool:
        return self.separator in _CELL_PATTERNS


TABS = Dialect("\t")


class Position(NamedTuple):
    offset: int
    line: int


class Record(NamedTuple):
    """One row as it stands in the text: a line, or more if a quoted cell has line breaks."""

    start: Position
    end: Position
    text: str
    cells: list[str]
    is_indented: bool = False

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def read_records(data: bytes, dialect: Dialect, start: Position, end: int) -> Iterator[Record]:
    """The records that begin from `start` to before `end`, less blank lines and rulers."""
    file = io.BytesIO(data)
    file.seek(start.offset)
    taken: list[str] = []

    def lines() -> Iterator[str]:
        while line := file.readline(MOST_COLUMNS * MOST_CHARACTERS):
            taken.append(line.decode(errors="replace"))
            yield taken[-1]

    rows = _split_lines(lines(), dialect)
    while start.offset < end:
        try:
            cells = next(rows)
            if sum(map(len, taken)) > MOST_CHARACTERS < max(map(len, cells), default=0):
                raise csv.Error
        except csv.Error:
            raise (_open_quote if len(taken) > 1 else _long_cell)(start.line, taken[0]) from None
        cells = [cell.strip() for cell in cells]
        if len(taken) > 1:
            _check_quotes(taken, dialect, start.line)
        text, after = "".join(taken), Position(file.tell(), start.line + len(taken))
        if dialect.separator == "|":
            cells = [_EMPHASIS.sub(r"\2", cell) for cell in cells]
        is_row = any(cells) or (dialect.keeps_empty_rows and (len(cells) > 1 or '"' in text))
        if is_row and not _RULER.fullmatch(text):
            yield Record(start, after, text.strip(), cells, text.startswith(" "))
        start = after
        taken.clear()


def _split_lines(
    lines: Iterator[str], dialect: Dialect, strict: bool = False
) -> Iterator[list[str]]:
    if dialect.is_spaced:
        return (_split_spaced(line, dialect.separator) for line in lines)
    return csv.reader(lines, delimiter=dialect.separator, skipinitialspace=True, strict=strict)


def _split_spaced(line: str, separator: str) -> list[str]:
    if separator == SPACES and '"' not in line:
        return line.split()
    return [quoted or bare for quoted, bare in _CELL_PATTERNS[separator].findall(line)]


def tabbed(rows: Iterable[Iterable[str]]) -> bytes:
    """Rows that came in another shape, as text that the dialect TABS splits again."""
    text = io.StringIO()
    csv.writer(text, delimiter=TABS.separator, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _check_quotes(lines: list[str], dialect: Dialect, line: int) -> None:
    """A stray quote would swallow the rows below it into one cell, and nobody would know."""
    try:
        cells = next(_split_lines(iter(lines), dialect, strict=True))
    except csv.Error:
        raise _open_quote(line, lines[0]) from None
    if len(cells) > 1 and all(text.count(dialect.separator) == len(cells) - 1 for text in lines):
        raise _open_quote(line, lines[0])


def _open_quote(line: int, text: str) -> InputError:
    return InputError(f"Line {line} opens a quote and does not close it: {text.strip()[:60]}")


def _long_cell(line: int, text: str) -> InputError:
    return InputError(
        f"Line {line} has a cell over the limit of {MOST_CHARACTERS:,} characters: {quote(text)}."
    )


def fitted(record: Record, width: int, dialect: Dialect) -> list[str] | None:
    """The record as exactly `width` cells, or None if it has too many or too few."""
    cells = record.cells
    if not any(cells):
        return [""] * width
    if len(cells) >= width and not any(cells[width:]):
        return cells[:width]
    # Lining a table up by eye leaves doubled tabs here and single spaces there.
    if dialect.is_spaced or (dialect.separator == "\t" and re.search(r"\t\t|  ", record.text)):
        for separator in (GAPS, SPACES) if dialect.is_spaced else (GAPS,):
            if len(cells := _split_spaced(record.text, separator)) == width:
                return cells
    return None


def row_of(record: Record, width: int, dialect: Dialect) -> list[str]:
    if (cells := fitted(record, width, dialect)) is None:
        raise ragged(record, width)
    return cells


def ragged(record: Record, width: int) -> InputError:
    fix = "Add the missing cells; a value that isn't known can be NA."
    if len(record.cells) > width:
        fix = "Remove the extra cells, or put quotes round a cell that holds the separator."
    return InputError(
        f"Line {record.start.line} has {counted(len(record.cells), 'cell')} where the table has "
        f"{counted(width, 'column')}: {quote(record.text, 60)}. {fix}"
    )
