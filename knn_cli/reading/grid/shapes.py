"""Tables of another shape: a triangle of distances, and a table that runs across the page."""

import re
from dataclasses import replace
from itertools import islice, pairwise, takewhile

from knn_cli.errors import InputError
from knn_cli.reading.grid.extent import left_out
from knn_cli.reading.grid.separators import dialect_of, sample, width_scores
from knn_cli.reading.grid.splitting import (
    SPACES,
    TABS,
    Dialect,
    Position,
    Record,
    fitted,
    ragged,
    read_records,
    tabbed,
)
from knn_cli.reading.limits import MOST_COLUMNS
from knn_cli.reading.source.loading import LoadedText

_TRIAL_RECORDS = 8


def squared(text: LoadedText, dialect: Dialect, top: Position) -> LoadedText | None:
    """None unless the rows are named in the header, and each is one cell longer, or shorter."""
    dialect = Dialect(SPACES) if dialect.is_spaced else dialect
    trial = sample(text.data, dialect, top, _TRIAL_RECORDS)
    place = next((place for place in range(len(trial)) if _rows_under(trial[place:])), None)
    if place is None:
        return None
    records = list(read_records(text.data, dialect, top, len(text.data)))
    header, rows = records[place], _rows_under(records[place:])
    if not rows:
        return None
    first = header.cells.index(rows[0].cells[0])
    lead, tail = max(first, 1), len(header.cells) - first - len(rows)
    lines = {record.start.line: record.cells for record in records}
    lines[header.start.line] = header.cells if first else ["", *header.cells]
    for row in rows:
        end = len(row.cells) - tail
        distances = row.cells[lead:end]
        blanks = [""] * (len(rows) - len(distances))
        is_lower = len(rows[0].cells) < len(rows[1].cells)
        square = [*distances, *blanks] if is_lower else [*blanks, *distances]
        lines[row.start.line] = [*row.cells[:lead], *square, *row.cells[end:]]
    data = tabbed(lines.get(line, []) for line in range(1, max(lines) + 1))
    return replace(text, data=data, dialect=TABS)


def _rows_under(records: list[Record]) -> list[Record]:
    names = set(records[0].filled)
    rows = list(takewhile(lambda record: record.cells[0] in names, records[1:]))
    steps = {len(lower.cells) - len(upper.cells) for upper, lower in pairwise(rows)}
    return rows if len(rows) > 2 and steps in ({1}, {-1}) else []


def turned(text: LoadedText) -> LoadedText:
    dialect, top = dialect_of(text)
    records = list(islice(read_records(text.data, dialect, top, len(text.data)), MOST_COLUMNS + 1))
    if len(records) > MOST_COLUMNS:
        raise InputError(f"Transposed, the table is over the limit of {MOST_COLUMNS:,} columns.")
    if not records:
        return text
    [(width, _)] = width_scores(records).most_common(1)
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
    notes = [*text.notes, *left_out(above, below)]
    return replace(text, data=tabbed(zip(*lines, strict=True)), dialect=TABS, notes=notes)


def _with_headers_apart(lines: list[list[str]]) -> list[list[str]]:
    """In `x: 1, 2, 4` a colon, and not the separator, ends the header."""
    parts = [re.split(r"\s*[:=]\s*(?=.)", cells[0], maxsplit=1) for cells in lines]
    if any(len(pair) < 2 for pair in parts):
        return lines
    return [[*pair, *cells[1:]] for pair, cells in zip(parts, lines, strict=True)]
