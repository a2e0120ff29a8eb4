"""Settling a lesson's open choices for a page of a given width."""

from collections.abc import Iterable, Iterator, Sequence

from knn_cli.lesson.blocks import Bar, Block, Cell, Choice, Number, Plain, Spoiler, Table, spans
from knn_cli.maths.expression import Expression
from knn_cli.render.breaking import typeset_size
from knn_cli.render.terminal.pen import Pen
from knn_cli.render.terminal.tables import FittedTable

# A table of up to this many rows is kept on one page.
SHORT_TABLE = 22
# In characters. Longer text wraps in its cell.
WIDEST_TEXT, BAR_SIZE, BLANK_SIZE, COLUMN_GAP = 30, 12, 8, 2.4
BOLD = 1.1


def laid_out(blocks: Iterable[Block], width: int, pen: Pen) -> Iterator[Plain]:
    for block in blocks:
        if isinstance(block, Choice):
            yield from laid_out(_first_that_fits(block, width, pen), width, pen)
        elif isinstance(block, Spoiler):
            yield from laid_out(block.blocks, width, pen)
        else:
            yield block


def on_paper(blocks: Iterable[Block], width: int) -> Iterator[Plain]:
    """Paper can't scroll, so a table that is far too wide for it comes in parts."""
    for block in laid_out(blocks, width, Pen()):
        yield from in_parts(block, width * 1.2) if isinstance(block, Table) else [block]


def in_parts(table: Table, width: float) -> Iterator[Table]:
    """Each part starts with the first column, which names the rows."""
    if table.headers[0] and table.headers[0] in table.headers[1:]:
        yield table  # It is several lists abreast, and the first column names only its own.
        return
    sizes = column_sizes(table)
    parts = _packed(sizes, width)
    # Even parts read better than a full one and a stray column.
    while parts[1:] and width > 0 and len(evener := _packed(sizes, width)) == len(parts):
        parts, width = evener, width - 4
    for places in parts:
        rows = [[row[place] for place in places] for row in table.rows]
        yield Table([table.headers[place] for place in places], rows, table.rule_after)


def columns_of(table: Table) -> list[list[Cell]]:
    return [[row[place] for row in table.rows] for place in range(len(table.headers))]


def holds_numbers(cells: Sequence[Cell]) -> bool:
    return any(isinstance(cell, Number) for cell in cells)


def is_blank(header: str | Expression, cells: Sequence[Cell]) -> bool:
    """Whether it is a column for the reader to fill in."""
    return bool(header) and not any(cells)


def column_sizes(table: Table) -> list[float]:
    """With the gap beside each, and its header wrapped as tightly as it can be."""
    return list(map(_column_size, table.headers, columns_of(table)))


def cell_size(cell: Cell) -> float:
    if isinstance(cell, str):
        return typeset_size(cell)
    if isinstance(cell, Bar):
        return BAR_SIZE
    if isinstance(cell, Number):
        return len(cell.text)
    marks = sum(3 for span in spans(cell) if span.class_index is not None)
    return marks + sum(typeset_size(span.text) for span in spans(cell))


def _packed(sizes: Sequence[float], width: float) -> list[list[int]]:
    parts, used = [[0]], sizes[0]
    for place, size in enumerate(sizes[1:], start=1):
        if used + size > width and len(parts[-1]) > 1:
            parts.append([0])
            used = sizes[0]
        parts[-1].append(place)
        used += size
    return parts


def _column_size(header: str | Expression, cells: Sequence[Cell]) -> float:
    widest = min(max(map(cell_size, cells), default=0), WIDEST_TEXT)
    if is_blank(header, cells):
        widest = BLANK_SIZE
    if numbers := [cell for cell in cells if isinstance(cell, Number)]:
        # Their signs and points line up, so the widest of each part counts.
        widest = max(widest, sum(map(max, zip(*map(_part_sizes, numbers), strict=True))))
    unbroken = header.split() if isinstance(header, str) else [header]
    return max([widest, *(typeset_size(one) * BOLD for one in unbroken)]) + COLUMN_GAP


def _part_sizes(number: Number) -> tuple[float, float, int]:
    whole, _, places = number.text.partition(".")
    lead = (typeset_size(number.working) if number.working else 0) + (2.6 if number.sign else 0)
    return lead, typeset_size(whole) + 0.6, len(places)


def _first_that_fits(choice: Choice, width: int, pen: Pen) -> Sequence[Block]:
    for layout in choice.layouts[:-1]:
        blocks = layout()
        if all(FittedTable(block, pen).fits(width) for block in blocks if isinstance(block, Table)):
            return blocks
    return choice.layouts[-1]()
