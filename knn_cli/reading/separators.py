"""Finding the separator: try each one on a sample, and keep the one that makes the best table."""

import re
from collections import Counter
from itertools import islice

from knn_cli.errors import InputError
from knn_cli.reading.numbers import is_number
from knn_cli.reading.records import GAPS, SPACES, Dialect, Position, Record, read_records

SEPARATORS = ("\t", ";", ",", "|", GAPS, SPACES)
SAMPLE_RECORDS = 200
SAMPLE_BYTES = 1_000_000
# A title with just the right number of words must not tip the choice to a less likely separator.
CLEARLY_BETTER = 1.25


def find_dialect(data: bytes) -> tuple[Dialect, Position]:
    """How the text is separated, and where the table may start."""
    if declared := re.match(rb'"?sep=([\t;,|:])"?[\t;,]*\n', data, re.IGNORECASE):
        return Dialect(declared[1].decode()), Position(declared.end(), 2)
    top = Position(0, 1)
    best, best_score = Dialect(","), 0
    for dialect in map(Dialect, SEPARATORS):
        scores = width_scores(sample(data, dialect, top, SAMPLE_RECORDS // 4))
        score = max((score for width, score in scores.items() if width > 1), default=0)
        if score > best_score * CLEARLY_BETTER:
            best, best_score = dialect, score
    one_column = width_scores(
        sample(data, Dialect("\t"), top, SAMPLE_RECORDS // 4), numbers_only=True
    )[1]
    return Dialect("\t") if one_column > best_score else best, top


def sample(
    data: bytes, dialect: Dialect, start: Position, size: int = SAMPLE_RECORDS
) -> list[Record]:
    """The first records. A fault ends the sample, and is reported when the table is read."""
    records = []
    end = min(len(data), start.offset + SAMPLE_BYTES)
    try:
        for record in islice(read_records(data, dialect, start, end), size):
            records.append(record)
    except InputError:
        pass
    return records


def width_scores(records: list[Record], numbers_only: bool = False) -> Counter[int]:
    """For each row length: a point for each such row, and one for each digit read as a number."""
    scores: Counter[int] = Counter()
    for record in records:
        numbers = [cell for cell in record.cells[:12] if is_number(cell)]
        if numbers or not numbers_only:
            scores[len(record.cells)] += 1 + sum(map(str.isdigit, "".join(numbers)))
    return scores
