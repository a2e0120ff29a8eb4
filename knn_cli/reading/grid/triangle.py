"""A triangle of distances whose lines are as long as their numbers, padded to a square."""

from dataclasses import replace
from itertools import pairwise, takewhile

from knn_cli.reading.grid.separators import sample
from knn_cli.reading.grid.splitting import (
    SPACES,
    TABS,
    Dialect,
    Position,
    Record,
    read_records,
    tabbed,
)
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
