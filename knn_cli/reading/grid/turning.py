"""A table that runs across the page, turned so that each of its columns becomes a row."""

import re
from dataclasses import replace

from knn_cli.errors import InputError
from knn_cli.reading.grid.extent import left_out, texts_of
from knn_cli.reading.grid.separators import dialect_of, width_scores
from knn_cli.reading.grid.splitting import TABS, Record, fitted, ragged, read_records, tabbed
from knn_cli.reading.limits import MOST_COLUMNS
from knn_cli.reading.source.loading import LoadedText


def turned(text: LoadedText) -> LoadedText:
    dialect, top = dialect_of(text)
    records: list[Record] = []
    for record in read_records(text.data, dialect, top, len(text.data)):
        records.append(record)
        if len(records) > MOST_COLUMNS:
            raise InputError(
                f"Turned, the table would be over the limit of {MOST_COLUMNS:,} columns."
            )
    if not records:
        return text
    scores = width_scores(records)
    width = max(scores, key=lambda width: scores[width])
    fitting = [place for place, r in enumerate(records) if 2 * len(r.filled) > width] or [0]
    above, below = records[: fitting[0]], records[fitting[-1] + 1 :]
    lines: list[list[str]] = []
    for record in records[fitting[0] : fitting[-1] + 1]:
        cells = fitted(record, width, dialect)
        if cells is None and not lines and len(record.cells) == width - 1:
            cells = ["", *record.cells]  # Between spaces, an empty corner leaves no trace.
        if cells is None:
            raise ragged(record, width)
        lines.append(cells)
    lines = _with_headers_apart(lines)
    notes = [*text.notes, *left_out(texts_of(above), "above"), *left_out(texts_of(below), "below")]
    return replace(text, data=tabbed(zip(*lines, strict=True)), dialect=TABS, notes=notes)


def _with_headers_apart(lines: list[list[str]]) -> list[list[str]]:
    """In `x: 1, 2, 4` a colon, and not the separator, ends the header."""
    parts = [re.split(r"\s*[:=]\s*(?=.)", cells[0], maxsplit=1) for cells in lines]
    if any(len(pair) < 2 for pair in parts):
        return lines
    return [[*pair, *cells[1:]] for pair, cells in zip(parts, lines, strict=True)]
