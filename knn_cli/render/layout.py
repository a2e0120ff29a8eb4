"""Fitting a lesson to a width: which layout of each choice to take, and how wide columns are.

Every format chooses its layouts by whether their tables would fit a terminal of that width.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from rich.cells import cell_len

from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Bar, Block, Cell, Number, Plain, Table, quiet, spans, strong
from knn_cli.maths.expression import Expression, lead_in
from knn_cli.render import palette
from knn_cli.render.breaking import packed, typeset_size
from knn_cli.render.characters import visible
from knn_cli.render.terminal.pen import Line, Pen, abreast, flush_right, indented, styled

# A table of up to this many rows is kept on one page.
SHORT_TABLE = 22
# In characters. Longer text wraps in its cell.
WIDEST_TEXT, BAR_SIZE, BLANK_SIZE, COLUMN_GAP = 30, 12, 8, 2.4
BOLD = 1.1
WIDEST_WHOLE = 84

# The rest are for a terminal, in its columns.
BAR_WIDTH = 16
NARROWEST_BAR = 3
NARROWEST_HEADER = 12
# The gap between two columns, with a rule down it and without.
RULED, TIGHT = 3, 2


class Column:
    def __init__(self, header: str | Expression, cells: Sequence[Cell]) -> None:
        self.header, self.cells = header, cells
        self.numbers = [cell for cell in cells if isinstance(cell, Number)]
        # To line up the points, each number is padded to the widest part on either side of them.
        parts = [number.text.partition(".") for number in self.numbers]
        self.wholes = [whole for whole, _, _ in parts]
        self.decimals = max((point + places for _, point, places in parts), key=len, default="")
        # A blank column is for the reader to fill in.
        self.is_blank = bool(header) and not any(cells)

    @property
    def size(self) -> float:
        """Its width in print, with the gap beside it and its header wrapped tightly."""
        widest = min(max(map(cell_size, self.cells), default=0), WIDEST_TEXT)
        # The numbers' signs and points line up, so the widest of each part counts.
        numbers = sum(map(max, zip(*map(_part_sizes, self.numbers), strict=True)))
        words = self.header.split() if isinstance(self.header, str) else [self.header]
        header = max((typeset_size(word) * BOLD for word in words), default=0)
        return max(BLANK_SIZE if self.is_blank else widest, numbers, header) + COLUMN_GAP


class FittedColumn:
    """A column in a terminal."""

    def __init__(self, column: Column, pen: Pen, *, mixed_units: bool) -> None:
        self.header, self.cells, self.pen = pen.maths(column.header), column.cells, pen
        rows = [row for row, cell in enumerate(self.cells) if isinstance(cell, Number)]
        texts = map(pen.number, column.numbers) if mixed_units else _aligned(column, pen)
        self.numbers = dict(zip(rows, texts, strict=True))
        self.header_words = re.split(r"(?<=[ _])|(?<=\w)(?=\()", self.header)

    def widths(self) -> tuple[int, int, int]:
        """With nothing wrapped, with only the header wrapped, and the least that can be read."""
        # A long column says the same few things again and again, so each is measured once.
        distinct = {cell for cell in self.cells if not isinstance(cell, Number | Bar)}
        full, least = self.pen.widths(distinct)
        if any(isinstance(cell, Bar) for cell in self.cells):
            full, least = max(full, BAR_WIDTH), max(least, NARROWEST_BAR)
        word = max(cell_len(word.rstrip()) for word in self.header_words)
        number = max(map(cell_len, self.numbers.values()), default=0)
        full, least = max(full, number), max(least, number, min(word, NARROWEST_HEADER))
        return max(full, cell_len(self.header)), max(full, word), least

    def heading(self, width: int) -> list[Line]:
        lines = [""]
        for word in self.header_words:
            if lines[-1] and cell_len((lines[-1] + word).rstrip()) > width:
                lines.append("")
            lines[-1] += word
        wrapped = [line for text in lines for line in self.pen.wrap(strong(text.rstrip()), width)]
        is_numeric = 2 * len(self.numbers) > len(self.cells)
        return flush_right(wrapped, width) if is_numeric else wrapped

    def lines(self, row: int, width: int) -> list[Line]:
        cell = self.cells[row]
        if isinstance(cell, Number):
            return flush_right([[styled(self.numbers[row])]], width)
        if isinstance(cell, Bar):
            length = max(round(cell.share * width), 1 if cell.share > 0.005 else 0)
            bar = ("#" if self.pen.ascii else "█") * length
            return [[styled(bar, palette.colour(cell.class_index))]]
        lines = self.pen.wrap(cell, width, is_list=True)
        return flush_right(lines, width) if self.numbers else lines


class FittedTable:
    """A table in a terminal. Its numbers are aligned on the point, and never cropped."""

    def __init__(self, table: Table, pen: Pen) -> None:
        self.table, self.pen = table, pen
        self.columns = [
            FittedColumn(column, pen, mixed_units=table.mixed_units) for column in columns_of(table)
        ]
        widths = [column.widths() for column in self.columns]
        self.full, self.unwrapped_cells, self.least = zip(*widths, strict=True)

    def fits(self, width: int) -> bool:
        """With no cell wrapped, though its headers may be."""
        # A long list of features is better without its rules than wrapped or cut in two.
        return _total(self.unwrapped_cells, TIGHT if self.table.mixed_units else RULED) <= width

    def lines(self, width: int) -> list[Line]:
        if _total(self.least, TIGHT) > width:
            return self._records(width)
        needed = self.unwrapped_cells if self.fits(width) else self.least
        gap = RULED if _total(needed, RULED) <= width else TIGHT
        if _total(self.full, gap) <= width:
            return self._ruled(self.full, gap)
        # Spare room goes first to the columns that need least of it.
        widths, wanted = [*self.least], self.unwrapped_cells
        for at in sorted(range(len(widths)), key=lambda at: wanted[at] - widths[at]):
            widths[at] += min(wanted[at] - widths[at], width - _total(widths, gap))
        return self._ruled(widths, gap)

    def _ruled(self, widths: Sequence[int], gap: int) -> list[Line]:
        down, across, cross = "|-+" if self.pen.ascii else "│─┼"
        if gap == TIGHT:
            down = cross = ""
        between = styled(down.center(gap), "dim")
        rule = [styled(cross.center(gap, across).join(across * width for width in widths), "dim")]
        sized = list(zip(self.columns, widths, strict=True))
        headings = [column.heading(width) for column, width in sized]
        height = max(map(len, headings))
        at_the_foot: list[list[Line]] = [[[]] * (height - len(lines)) + lines for lines in headings]
        lines = [*abreast(at_the_foot, widths, between), rule]
        for row in range(len(self.table.rows)):
            if row and row == self.table.rule_after:
                lines.append(rule)
            lines += abreast([column.lines(row, width) for column, width in sized], widths, between)
        return lines

    def _records(self, width: int) -> list[Line]:
        """For a table that can't fit: each row as a paragraph."""
        lines = []
        first_header, *headers = (column.header for column in self.columns)
        for first, *others in self.table.rows:
            lines += self.pen.wrap((strong(f"{first_header} "), *self._words(first)), width)
            for header, cell in zip(headers, others, strict=True):
                if not isinstance(cell, Bar):
                    named = (quiet(f"{header}: "), *self._words(cell))
                    lines += indented(self.pen.wrap(named, width - 2), 2)
        return lines

    def _words(self, cell: Cell) -> Sequence[str | blocks.Span]:
        if isinstance(cell, Number):
            return [self.pen.number(cell)]
        return [] if isinstance(cell, Bar) else spans(cell)


def _total(widths: Sequence[int], gap: int) -> int:
    return sum(widths) + gap * (len(widths) - 1)


def laid_out(content: Iterable[Block], width: int, pen: Pen) -> Iterator[Plain]:
    """The blocks, with each choice settled for this width and each spoiler shown."""
    for block in content:
        if isinstance(block, blocks.Choice):
            yield from laid_out(_first_that_fits(block, width, pen), width, pen)
        elif isinstance(block, blocks.Spoiler):
            yield from laid_out(block.blocks, width, pen)
        else:
            yield block


def _first_that_fits(choice: blocks.Choice, width: int, pen: Pen) -> Sequence[Block]:
    for layout in choice.layouts[:-1]:
        tried = layout()
        if all(FittedTable(block, pen).fits(width) for block in tried if isinstance(block, Table)):
            return tried
    return choice.layouts[-1]()


def on_paper(content: Iterable[Block], width: int) -> Iterator[Plain]:
    """Paper can't scroll, so a table that is far too wide for it comes in parts."""
    for block in laid_out(content, width, Pen()):
        yield from _in_parts(block, width * 1.2) if isinstance(block, Table) else [block]


def _in_parts(table: Table, width: float) -> list[Table]:
    """Each part starts with the first column, which names the rows."""
    first, *others = table.headers
    if not others or (first and first in others):
        return [table]  # If it is several lists abreast, the first column names only its own.
    if table.mixed_units and FittedTable(table, Pen()).fits(WIDEST_WHOLE):
        return [table]  # Each line runs from a feature to its term, and it nearly fits.
    sizes = [column.size for column in columns_of(table)]
    pack = partial(packed, range(1, len(sizes)), sizes.__getitem__)
    parts = pack(width - sizes[0])
    # Even parts read better than a full one and a stray column.
    while parts[1:] and width > 0 and len(evener := pack(width - sizes[0])) == len(parts):
        parts, width = evener, width - 4
    return [table.only([0, *part]) for part in parts]


def columns_of(table: Table) -> list[Column]:
    headers = enumerate(table.headers)
    return [Column(header, [row[place] for row in table.rows]) for place, header in headers]


def cell_size(cell: Cell) -> float:
    if isinstance(cell, str):
        return typeset_size(cell)
    if isinstance(cell, Bar):
        return BAR_SIZE
    if isinstance(cell, Number):
        return len(cell.text)
    marks = sum(3 for span in spans(cell) if span.class_index is not None)
    return marks + sum(typeset_size(span.text) for span in spans(cell))


def _part_sizes(number: Number) -> tuple[float, float, int]:
    whole, _, places = number.text.partition(".")
    lead = (typeset_size(number.working) if number.working else 0) + (2.6 if number.sign else 0)
    return lead, typeset_size(whole) + 0.6, len(places)


def _aligned(column: Column, pen: Pen) -> Iterator[str]:
    """Each number padded, so that the signs and the points line up once it is set flush right."""
    leads = [visible(lead_in(number, ascii=pen.ascii)) for number in column.numbers]
    whole_width = max(map(len, column.wholes), default=0) + any(leads)
    for lead, number in zip(leads, column.numbers, strict=True):
        whole, point, places = number.text.partition(".")
        yield lead + whole.rjust(whole_width) + (point + places).ljust(len(column.decimals))
