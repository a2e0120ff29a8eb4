"""Finding the separator: try each one on a sample, and keep the one that makes the best table."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from knn_cli.errors import InputError
from knn_cli.reading.cells.numbers import is_number
from knn_cli.reading.grid.splitting import GAPS, SPACES, Dialect, Position, Record, read_records
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.source.loading import LoadedText, read_text

SEPARATORS = ("\t", ";", ",", "|", GAPS, SPACES)
TOP = Position(0, 1)
TRIAL_RECORDS = 50
SAMPLE_RECORDS = 200
# Wide rows show their pattern sooner, once they outnumber any lines of titles.
ENOUGH_RECORDS, ENOUGH_CELLS = 75, 2_000
SAMPLE_BYTES = 1_000_000
# A title with just the right number of words must not tip the choice to a less likely separator.
CLEARLY_BETTER = 1.25
# A line with another separator, a heading such as `x: 1`, or a time such as 4:10.
_OTHER_USE_OF_COLONS = re.compile(rb"[\t;,|]|[\d:] | \d|^\d\d?(:[0-5]\d){1,2}(\.\d+)?$")


def dialect_of(text: LoadedText) -> tuple[Dialect, Position]:
    """How the text is separated, and where the table may start."""
    if declared := declared_dialect(text):
        return declared
    data = text.data
    start = data[:SAMPLE_BYTES]
    has_spaces = b" " in start or b"\t" in start or not start.isascii()
    # Tabs are always tried: where there are none, they show how well it does as one column.
    tried = [
        s for s in SEPARATORS if s == "\t" or (has_spaces if s.isspace() else s.encode() in start)
    ]
    tried += [":"] if _could_be_split_by_colons(start) else []
    scores = {s: width_scores(sample(data, Dialect(s), TOP, TRIAL_RECORDS)) for s in tried}
    best, best_score = ",", 0
    for separator in tried:
        score = max((n for width, n in scores[separator].items() if width > 1), default=0)
        if score > best_score * CLEARLY_BETTER:
            best, best_score = separator, score
    is_one_column = scores["\t"][1] > best_score
    return Dialect("\t" if is_one_column else best), TOP


def _could_be_split_by_colons(start: bytes) -> bool:
    lines = [line.strip() for line in start.split(b"\n", TRIAL_RECORDS)[:TRIAL_RECORDS]]
    split = [line for line in lines if b":" in line and not _OTHER_USE_OF_COLONS.search(line)]
    return 2 * len(split) > sum(map(bool, lines))


def declared_dialect(text: LoadedText) -> tuple[Dialect, Position] | None:
    """A sheet's, or the one that a first line gives: Excel's `sep=;`, or R's for a tibble."""
    if text.dialect:
        return text.dialect, TOP
    if text.data.startswith(b"# A tibble"):
        return Dialect(SPACES), TOP
    line = re.match(rb'"?sep=([\t;,|:])"?[\t;,]*\n', text.data, re.IGNORECASE)
    return (Dialect(line[1].decode()), Position(line.end(), 2)) if line else None


def sample(
    data: bytes, dialect: Dialect, start: Position, size: int = SAMPLE_RECORDS
) -> list[Record]:
    """The first records. A fault ends the sample, and is reported when the table is read."""
    records = []
    end = min(len(data), start.offset + SAMPLE_BYTES)
    with suppress(InputError):
        for record in islice(read_records(data, dialect, start, end), size):
            records.append(record)
            if len(records) > ENOUGH_RECORDS and len(records) * len(record.cells) > ENOUGH_CELLS:
                break
    return records


def width_scores(records: list[Record]) -> Counter[int]:
    """For each row length: a point for each row that splits, and for each digit in a number."""
    scores: Counter[int] = Counter()
    for record in records:
        numbers = "".join(filter(is_number, record.cells[:12]))
        is_row = len(record.cells) > 1 or bool(numbers)
        scores[len(record.cells)] += is_row + sum(map(str.isdigit, numbers))
    return scores


def read_grid(source: str, options: ReadingOptions) -> tuple[str, list[tuple[int, list[str]]]]:
    """The source's name, and each line that isn't empty: its number and its cells.

    This is for lists of people and their answers. A filter left on in a sheet must not cost a
    student their exercises or their marks, so hidden cells are read too. Hidden columns come last,
    so that a student goes by one that is shown.
    """
    text = read_text(source, options, as_typed=True)
    dialect, top = declared_dialect(text) or (_most_even(text.data), TOP)
    records = read_records(text.data, dialect, top, len(text.data))
    return text.name, [(record.start.line, record.cells) for record in records]


def _most_even(data: bytes) -> Dialect:
    """Names have spaces in them and answers have lists, so only the lines' lengths can tell."""

    def lines_alike(dialect: Dialect) -> int:
        widths = Counter(len(record.cells) for record in sample(data, dialect, TOP))
        return max((lines for width, lines in widths.items() if width > 1), default=0)

    return max(map(Dialect, "\t;,"), key=lines_alike)
