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


def dialect_of(text: LoadedText) -> Dialect:
    if declared := _declared_dialect(text):
        return declared
    start = text.data[:SAMPLE_BYTES]
    has_spaces = b" " in start or b"\t" in start or not start.isascii()
    # Tabs are always tried: where there are none, they show how well it does as one column.
    others = [s for s in SEPARATORS if (has_spaces if s.isspace() else s.encode() in start)]
    tried = ["\t", *others, ":"] if _could_be_split_by_colons(start) else ["\t", *others]
    scores = {s: _width_scores(sample(text.data, Dialect(s), TRIAL_RECORDS)) for s in tried}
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


def _declared_dialect(text: LoadedText) -> Dialect | None:
    """A sheet's, or the one that a first line gives: Excel's `sep=;`, or R's for a tibble."""
    if text.dialect or text.data.startswith(b"# A tibble"):
        return text.dialect or Dialect(SPACES)
    line = re.match(rb'"?sep=([\t;,|:])"?[\t;,]*\n', text.data, re.IGNORECASE)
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


def read_grid(source: str, options: ReadingOptions) -> tuple[str, list[tuple[int, list[str]]]]:
    """The source's name, and each line that isn't empty: its number and its cells.

    This is for lists of people and their answers. A filter left on in a sheet must not cost a
    student their exercises or their marks, so hidden cells are read too. Hidden columns come last,
    so that a student goes by one that is shown.
    """
    text = read_text(source, options, as_typed=True)

    def lines_alike(dialect: Dialect) -> int:
        """Names have spaces in them and answers have lists, so only the lines' lengths can tell."""
        return _best_split(Counter(len(record.cells) for record in sample(text.data, dialect)))

    dialect = _declared_dialect(text) or max(map(Dialect, "\t;,"), key=lines_alike)
    return text.name, [(row.start.line, row.cells) for row in read_records(text.data, dialect)]
