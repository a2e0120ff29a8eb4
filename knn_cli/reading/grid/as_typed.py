"""Every line's cells just as they were typed, for lists of people and their answers."""

from knn_cli.reading.grid.separators import dialect_of
from knn_cli.reading.grid.splitting import read_records
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.source.loading import read_text


def read_grid(source: str, options: ReadingOptions) -> tuple[str, list[tuple[int, list[str]]]]:
    """The source's name, and each line that isn't empty: its number and its cells.

    A single space never separates cells here, since names have spaces in them.
    """
    text = read_text(source, options, as_typed=True)
    dialect, top = dialect_of(text, spaces=False)
    records = read_records(text.data, dialect, top, len(text.data))
    return text.name, [(record.start.line, record.cells) for record in records]
