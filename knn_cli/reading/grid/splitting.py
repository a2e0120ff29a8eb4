"""Splitting lines into cells, and finding the separator that makes the best table of them."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.numbers import is_number
from knn_cli.reading.settings import MOST_CHARACTERS, MOST_COLUMNS
from knn_cli.words import counted

GAPS = "  "
SPACES = " "
_CELL_PATTERNS = {
    GAPS: re.compile(r'"([^"]*)"(?!\S)|(\S++(?:[^\S\t]\S++)*+)'),
    SPACES: re.compile(r'"([^"]*)"(?!\S)|(\S+)'),
}
_EMPHASIS = re.compile(r"^(\*\*|`)(.+)\1$")
_RULER = re.compile(r"(?=.*[-=_~*─━═]{3}|.*\|.*-)[-=_~*+:|,;\s\u2500-\u257f]*|\s*(```|~~~)\w*\s*")

SEPARATORS = (";", ",", "|", GAPS, SPACES)
TRIAL_RECORDS = 50
SAMPLE_RECORDS = 200
# Wide rows show their pattern sooner, once they outnumber any lines of titles.
ENOUGH_RECORDS, ENOUGH_CELLS = 75, 2_000
SAMPLE_BYTES = 1_000_000
# A title with just the right number of words must not tip the choice to a less likely separator.
CLEARLY_BETTER = 1.25
# A line with another separator, a heading such as `x: 1`, or a time such as 4:10.
_OTHER_USE_OF_COLONS = re.compile(rb"[\t;,|]|[\d:] | \d|^\d\d?(:[0-5]\d){1,2}(\.\d+)?$")


class Position(NamedTuple):
    offset: int
    line: int


class Dialect(NamedTuple):
    """`separator` is a character, or GAPS for runs of spaces, or SPACES for any white space."""

    separator: str
    # Where the table may start.
    top: Position = Position(0, 1)
    keeps_empty_rows: bool = False

    @property
    def is_spaced(self) -> bool:
        return self.separator in _CELL_PATTERNS


TABS = Dialect("\t")


class Record(NamedTuple):
    """One row as it stands in the text: a line, or more if a quoted cell has line breaks."""

    start: Position
    end: Position
    text: str
    cells: list[str]
    is_indented: bool

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def fitted(self, width: int, dialect: Dialect) -> list[str]:
        """As exactly `width` cells, or as none if it has too many or too few."""
        if not any(self.cells):
            return [""] * width
        if len(self.cells) >= width and not any(self.cells[width:]):
            return self.cells[:width]
        # Lining a table up by eye leaves doubled tabs here and single spaces there.
        if dialect.is_spaced or (dialect.separator == "\t" and re.search(r"\t\t|  ", self.text)):
            for separator in (GAPS, SPACES) if dialect.is_spaced else (GAPS,):
                if len(cells := _split_spaced(self.text, separator)) == width:
                    return cells
        return []

    def ragged(self, width: int) -> InputError:
        fix = "Add the missing cells; a value that isn't known can be NA."
        if len(self.cells) > width:
            fix = "Remove the extra cells, or put quotes round a cell that holds the separator."
        return InputError(
            f"Line {self.start.line} has {counted(len(self.cells), 'cell')} where the table has "
            f"{counted(width, 'column')}: {quote(self.text, 60)}. {fix}"
        )


def read_records(
    data: bytes, dialect: Dialect, start: Position | None = None, end: int = sys.maxsize
) -> Iterator[Record]:
    """The records that begin from `start` to before `end`, less blank lines and rulers."""
    file, start = io.BytesIO(data), start or dialect.top
    file.seek(start.offset)
    taken: list[str] = []

    def lines() -> Iterator[str]:
        while line := file.readline(MOST_COLUMNS * MOST_CHARACTERS):
            taken.append(line.decode(errors="replace"))
            yield taken[-1]

    rows = _split(lines(), dialect)
    while start.offset < min(end, len(data)):
        try:
            cells = next(rows)
            if sum(map(len, taken)) > MOST_CHARACTERS < max(map(len, cells), default=0):
                raise csv.Error
            if len(taken) > 1:
                _check_quotes(taken, dialect)
        except csv.Error:
            raise _unreadable(start.line, taken) from None
        cells = [cell.strip() for cell in cells]
        text, after = "".join(taken), Position(file.tell(), start.line + len(taken))
        if dialect.separator == "|":
            cells = [_EMPHASIS.sub(r"\2", cell) for cell in cells]
        is_row = any(cells) or (dialect.keeps_empty_rows and (len(cells) > 1 or '"' in text))
        if is_row and not _RULER.fullmatch(text):
            yield Record(start, after, text.strip(), cells, text.startswith(" "))
        start = after
        taken.clear()


def _split(lines: Iterable[str], dialect: Dialect, strict: bool = False) -> Iterator[list[str]]:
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


def _check_quotes(lines: list[str], dialect: Dialect) -> None:
    """A stray quote would swallow the rows below it into one cell, and nobody would know."""
    cells = next(_split(lines, dialect, strict=True))
    if len(cells) > 1 and all(text.count(dialect.separator) == len(cells) - 1 for text in lines):
        raise csv.Error


def _unreadable(line: int, texts: list[str]) -> InputError:
    limit = f"the limit of {MOST_CHARACTERS:,} characters"
    if len(texts) == 1:
        return InputError(f"Line {line} has a cell over {limit}: {quote(texts[0])}.")
    return InputError(f"Line {line} opens a quote and does not close it: {texts[0].strip()[:60]}")


def row_of(record: Record, width: int, dialect: Dialect) -> list[str]:
    if cells := record.fitted(width, dialect):
        return cells
    raise record.ragged(width)


# Finding the separator


def dialect_of(data: bytes) -> Dialect:
    """Tries each separator on a sample."""
    if declared := _declared_dialect(data):
        return declared
    start = data[:SAMPLE_BYTES]
    has_spaces = b" " in start or b"\t" in start or not start.isascii()
    # Tabs are always tried: where there are none, they show how well it does as one column.
    others = [s for s in SEPARATORS if (has_spaces if s.isspace() else s.encode() in start)]
    tried = ["\t", *others, ":"] if _could_be_split_by_colons(start) else ["\t", *others]
    scores = {s: _width_scores(sample(data, Dialect(s), TRIAL_RECORDS)) for s in tried}
    best, best_score = ",", 0
    for separator in tried:
        if (score := _best_split(scores[separator])) > best_score * CLEARLY_BETTER:
            best, best_score = separator, score
    is_one_column = scores["\t"][1] > best_score
    return Dialect("\t" if is_one_column else best)


def _best_split(scores: Counter[int]) -> int:
    return max((score for width, score in scores.items() if width > 1), default=0)


def _could_be_split_by_colons(start: bytes) -> bool:
    lines = [line.strip() for line in start.split(b"\n", TRIAL_RECORDS)[:TRIAL_RECORDS]]
    split = [line for line in lines if b":" in line and not _OTHER_USE_OF_COLONS.search(line)]
    return 2 * len(split) > sum(map(bool, lines))


def _declared_dialect(data: bytes) -> Dialect | None:
    """The one that a first line gives: Excel's `sep=;`, or R's for a tibble."""
    if data.startswith(b"# A tibble"):
        return Dialect(SPACES)
    line = re.match(rb'"?sep=([\t;,|:])"?[\t;,]*\n', data, re.IGNORECASE)
    return Dialect(line[1].decode(), Position(line.end(), 2)) if line else None


def sample(data: bytes, dialect: Dialect, size: int = SAMPLE_RECORDS) -> list[Record]:
    """The first records. A fault ends the sample, and is reported when the table is read."""
    records, end = [], dialect.top.offset + SAMPLE_BYTES
    with suppress(InputError):
        for record in islice(read_records(data, dialect, end=end), size):
            records.append(record)
            if len(records) > ENOUGH_RECORDS and len(records) * len(record.cells) > ENOUGH_CELLS:
                break
    return records


def usual_width(records: list[Record]) -> int:
    return _width_scores(records).most_common(1)[0][0]


def _width_scores(records: list[Record]) -> Counter[int]:
    """For each row length: a point for each row that splits, and for each digit in a number."""
    scores: Counter[int] = Counter()
    for record in records:
        numbers = "".join(filter(is_number, record.cells[:12]))
        is_row = len(record.cells) > 1 or bool(numbers)
        scores[len(record.cells)] += is_row + sum(map(str.isdigit, numbers))
    return scores


def dialect_of_list(data: bytes) -> Dialect:
    """Names have spaces in them and answers have lists, so only the lines' lengths can tell."""

    def lines_alike(dialect: Dialect) -> int:
        return _best_split(Counter(len(record.cells) for record in sample(data, dialect)))

    return _declared_dialect(data) or max(map(Dialect, "\t;,"), key=lines_alike)
