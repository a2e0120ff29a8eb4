"""Every line's cells just as they were typed, for lists of people and their answers."""

from collections import Counter

from knn_cli.reading.grid.separators import TOP, declared_dialect, sample
from knn_cli.reading.grid.splitting import Dialect, read_records
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.source.loading import read_text


def read_grid(source: str, options: ReadingOptions) -> tuple[str, list[tuple[int, list[str]]]]:
    """The source's name, and each line that isn't empty: its number and its cells."""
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
