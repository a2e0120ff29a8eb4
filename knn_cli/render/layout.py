"""Fitting a lesson to a width: which layout of each choice to take, and how wide columns are.

Every format chooses its layouts by whether their tables would fit a terminal of that width.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import zip_longest
from typing import NamedTuple

import knn_cli.render.terminal  # noqa: F401  It has to load Rich first, and says why.

# isort: split
from rich.cells import cell_len
from rich.segment import Segment

from knn_cli.lesson.blocks import (
    Bar,
    Block,
    Cell,
    Choice,
    Number,
    Plain,
    Span,
    Spoiler,
    Table,
    quiet,
    spans,
    strong,
)
from knn_cli.maths.expression import Expression, lead_in
from knn_cli.render import palette
from knn_cli.render.breaking import packed, typeset_size
from knn_cli.render.characters import visible
from knn_cli.render.terminal.pen import NUMBER, Line, Pen, indented, plain, style, width_of

# A table of up to this many rows is kept on one page.
SHORT_TABLE = 22
# In characters. Longer text wraps in its cell.
WIDEST_TEXT, BAR_SIZE, BLANK_SIZE, COLUMN_GAP = 30, 12, 8, 2.4
BOLD = 1.1
WIDEST_WHOLE = 84

# The rest are for a terminal, in its columns.
BAR_WIDTH = 16
NARROWEST_BAR = 3
NARROWEST_TEXT = 12
LONGEST_WORD = 16
RULED, TIGHT = 3, 2
# What parts two columns, the rule under the header, and where they cross. By gap, then by `ascii`.
LINES = {
    (RULED, False): (" │ ", "─", "─┼─"),
    (RULED, True): (" | ", "-", "-+-"),
    (TIGHT, False): ("  ", "─", "──"),
    (TIGHT, True): ("  ", "-", "--"),
}


class Column(NamedTuple):
    header: str | Expression
    cells: Sequence[Cell]

    @property
    def numbers(self) -> list[Number]:
        return [cell for cell in self.cells if isinstance(cell, Number)]

    @property
    def is_blank(self) -> bool:
        """Whether it is a column for the reader to fill in."""
        return bool(self.header) and not any(self.cells)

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
        align = _flush_right if mixed_units else _aligned
        self.numbers = dict(zip(rows, align(column.numbers, pen), strict=True)) if rows else {}
        self.number_width = cell_len(self.numbers[rows[0]]) if rows else 0
        self.header_words = re.split(r"(?<=[ _])|(?<=\w)(?=\()", self.header)

    @cached_property
    def widths(self) -> tuple[int, int, int]:
        """With nothing wrapped, with only the header wrapped, and the least that can be read."""
        # A long column says the same few things again and again, so each is measured once.
        distinct = {cell for cell in self.cells if not isinstance(cell, Number | Bar)}
        lines = [*map(self.pen.line, distinct)]
        text = max(map(width_of, lines), default=0)
        texts = [plain(line) for line in lines]
        items = (cell_len(item) + 1 for text in texts for item in text.split(", "))
        item = min(max(items, default=0), NARROWEST_TEXT)
        # A number is never split, and nor is a word of any ordinary length.
        words = [word for text in texts for word in text.split()]
        whole = (
            cell_len(word) for word in words if len(word) <= LONGEST_WORD or NUMBER.fullmatch(word)
        )
        narrowest = max([min(text, item), *whole])
        bar = any(isinstance(cell, Bar) for cell in self.cells)
        word = max(cell_len(word.rstrip()) for word in self.header_words)
        full = max(text, self.number_width, BAR_WIDTH if bar else 0)
        header = min(word, NARROWEST_TEXT)
        least = max(narrowest, self.number_width, NARROWEST_BAR if bar else 0, header)
        return max(full, cell_len(self.header)), max(full, word), least

    def heading(self, width: int) -> list[Line]:
        lines = [""]
        for word in self.header_words:
            if lines[-1] and cell_len((lines[-1] + word).rstrip()) > width:
                lines.append("")
            lines[-1] += word
        wrapped = [line for text in lines for line in self.pen.wrap(strong(text.rstrip()), width)]
        is_numeric = 2 * len(self.numbers) > len(self.cells)
        return _to_the_right(wrapped, width) if is_numeric else wrapped

    def lines(self, row: int, width: int) -> list[Line]:
        cell = self.cells[row]
        if isinstance(cell, Number):
            return [[Segment(" " * (width - self.number_width) + self.numbers[row])]]
        if isinstance(cell, Bar):
            length = max(round(cell.share * width), 1 if cell.share > 0.005 else 0)
            bar = ("#" if self.pen.ascii else "█") * length
            return [[Segment(bar, style(palette.colour(cell.class_index)))]]
        lines = self.pen.wrap(cell, width, is_list=True)
        return _to_the_right(lines, width) if self.numbers else lines


class FittedTable:
    """A table in a terminal. Its numbers are aligned on the point, and never cropped."""

    def __init__(self, table: Table, pen: Pen) -> None:
        self.table, self.pen = table, pen
        # A long list of features is better without its rules than wrapped or cut in two.
        self.gaps = (RULED, TIGHT) if table.mixed_units else (RULED,)
        self.columns = [
            FittedColumn(column, pen, mixed_units=table.mixed_units) for column in columns_of(table)
        ]

    def fits(self, width: int) -> bool:
        """With no cell wrapped, though its headers may be."""
        return self._widths(width, self.gaps[-1], level=1) is not None

    def lines(self, width: int) -> list[Line]:
        for gap, level in (*((gap, 1) for gap in self.gaps), (RULED, 2), (TIGHT, 2)):
            if widths := self._widths(width, gap, level):
                return self._ruled(widths, gap)
        return self._records(width)

    def _widths(self, width: int, gap: int, level: int) -> list[int] | None:
        """Start from each column's narrower widths, and hand back what room there is."""
        room = width - gap * (len(self.columns) - 1)
        widths = [column.widths[level] for column in self.columns]
        if sum(widths) > room:
            return None
        for wider in reversed(range(level)):
            wants = [
                column.widths[wider] - w for column, w in zip(self.columns, widths, strict=True)
            ]
            if wider == 0 and sum(widths) + sum(wants) > room:
                break
            for position in sorted(range(len(widths)), key=wants.__getitem__):
                widths[position] += min(wants[position], room - sum(widths))
        return widths

    def _ruled(self, widths: list[int], gap: int) -> list[Line]:
        down, across, cross = LINES[gap, self.pen.ascii]
        between = Segment(down, style("dim"))
        rule = [Segment(cross.join(across * width for width in widths), style("dim"))]
        sized = list(zip(self.columns, widths, strict=True))
        headings = [column.heading(width) for column, width in sized]
        height = max(map(len, headings))
        at_the_foot: list[list[Line]] = [[[]] * (height - len(lines)) + lines for lines in headings]
        lines = [*_abreast(at_the_foot, widths, between), rule]
        for row in range(len(self.table.rows)):
            if row and row == self.table.rule_after:
                lines.append(rule)
            cells = [column.lines(row, width) for column, width in sized]
            lines += _abreast(cells, widths, between)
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

    def _words(self, cell: Cell) -> Sequence[str | Span]:
        if isinstance(cell, Number):
            return [f"{lead_in(cell, ascii=self.pen.ascii)} {cell.text}".strip()]
        return [] if isinstance(cell, Bar) else spans(cell)


def laid_out(blocks: Iterable[Block], width: int, pen: Pen) -> Iterator[Plain]:
    """The blocks, with each choice settled for this width and each spoiler shown."""
    for block in blocks:
        if isinstance(block, Choice):
            yield from laid_out(_first_that_fits(block, width, pen), width, pen)
        elif isinstance(block, Spoiler):
            yield from laid_out(block.blocks, width, pen)
        else:
            yield block


def _first_that_fits(choice: Choice, width: int, pen: Pen) -> Sequence[Block]:
    for layout in choice.layouts[:-1]:
        blocks = layout()
        if all(FittedTable(block, pen).fits(width) for block in blocks if isinstance(block, Table)):
            return blocks
    return choice.layouts[-1]()


def on_paper(blocks: Iterable[Block], width: int) -> Iterator[Plain]:
    """Paper can't scroll, so a table that is far too wide for it comes in parts."""
    for block in laid_out(blocks, width, Pen()):
        if isinstance(block, Table) and not _is_one_sum(block):
            yield from _in_parts(block, width * 1.2)
        else:
            yield block


def _is_one_sum(table: Table) -> bool:
    """Each line of it runs from a feature to its term, so it is kept whole if it nearly fits."""
    return table.mixed_units and FittedTable(table, Pen()).fits(WIDEST_WHOLE)


def _in_parts(table: Table, width: float) -> Iterator[Table]:
    """Each part starts with the first column, which names the rows."""
    first, *others = table.headers
    if not others or (first and first in others):
        yield table  # If it is several lists abreast, the first column names only its own.
        return
    sizes = [column.size for column in columns_of(table)]
    pack = partial(packed, range(1, len(sizes)), sizes.__getitem__)
    parts = pack(width - sizes[0])
    # Even parts read better than a full one and a stray column.
    while parts[1:] and width > 0 and len(evener := pack(width - sizes[0])) == len(parts):
        parts, width = evener, width - 4
    yield from (table.only([0, *part]) for part in parts)


def columns_of(table: Table) -> list[Column]:
    return [
        Column(header, [row[place] for row in table.rows])
        for place, header in enumerate(table.headers)
    ]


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


def _aligned(numbers: Sequence[Number], pen: Pen) -> list[str]:
    """Strings of one width, with the working to the right and the points under each other."""
    leads = [visible(lead_in(number, ascii=pen.ascii)) for number in numbers]
    parts = [number.text.partition(".") for number in numbers]
    lead_width = max(map(cell_len, leads))
    whole_width = max(len(whole) for whole, _, _ in parts) + bool(lead_width)
    places_width = max(len(point + places) for _, point, places in parts)
    return [
        f"{' ' * (lead_width - cell_len(lead))}{lead}"
        f"{whole:>{whole_width}}{point + places:<{places_width}}"
        for lead, (whole, point, places) in zip(leads, parts, strict=True)
    ]


def _flush_right(numbers: Sequence[Number], pen: Pen) -> list[str]:
    texts = [_aligned([number], pen)[0] for number in numbers]
    width = max(map(cell_len, texts))
    return [" " * (width - cell_len(text)) + text for text in texts]


def _to_the_right(lines: list[Line], width: int) -> list[Line]:
    return [[Segment(" " * (width - width_of(line))), *line] for line in lines]


def _abreast(cells: Sequence[list[Line]], widths: list[int], between: Segment) -> Iterator[Line]:
    for parts in zip_longest(*cells, fillvalue=()):
        line: Line = []
        for part, width in zip(parts, widths, strict=True):
            line += [between, *part, Segment(" " * (width - width_of(part)))]
        yield line[1:]
