"""Tables for a terminal, with numbers aligned on the point and never cropped."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest

from rich.cells import cell_len
from rich.segment import Segment

from knn_cli.lesson.blocks import Bar, Cell, Number, Span, Table, quiet, spans, strong
from knn_cli.maths.text import lead_in
from knn_cli.render import palette
from knn_cli.render.characters import visible
from knn_cli.render.terminal.pen import NUMBER, Line, Pen, indented, plain, style, width_of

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


def aligned(numbers: Sequence[Number], pen: Pen) -> list[str]:
    """Strings of one width, with the working to the right and the points under each other."""
    parts = [(visible(lead_in(one, ascii=pen.ascii)), *one.text.partition(".")) for one in numbers]
    before = max(cell_len(part[0]) for part in parts)
    whole = max(len(part[1]) for part in parts)
    rest = max(len(part[2] + part[3]) for part in parts)
    gap = " " if before else ""
    return [
        f"{' ' * (before - cell_len(a))}{a}{gap}{b:>{whole}}{point + c:<{rest}}"
        for a, b, point, c in parts
    ]


class FittedColumn:
    """Its `widths` run from everything on one line down to the least that can be read."""

    def __init__(self, header: str, cells: Sequence[Cell], pen: Pen) -> None:
        self.header, self.cells, self.pen = header, cells, pen
        numbers = {row: cell for row, cell in enumerate(cells) if isinstance(cell, Number)}
        self.numbers = (
            dict(zip(numbers, aligned([*numbers.values()], pen), strict=True)) if numbers else {}
        )
        self.header_words = re.split(r"(?<=[ _])|(?<=\w)(?=\()", self.header)

    @cached_property
    def widths(self) -> tuple[int, int, int]:
        lines = [self.pen.line(cell) for cell in self.cells if not isinstance(cell, Number | Bar)]
        text = max(map(width_of, lines), default=0)
        texts = [plain(line) for line in lines]
        item = min(
            max((cell_len(one) + 1 for t in texts for one in t.split(", ")), default=0),
            NARROWEST_TEXT,
        )
        # A number is never split, and nor is a word of any ordinary length.
        words = [one for text in texts for one in text.split()]
        whole = (
            cell_len(one) for one in words if len(one) <= LONGEST_WORD or NUMBER.fullmatch(one)
        )
        narrowest = max([min(text, item), *whole])
        number = max(map(cell_len, self.numbers.values()), default=0)
        bar = any(isinstance(cell, Bar) for cell in self.cells)
        word = max(cell_len(word.rstrip()) for word in self.header_words)
        full = max(text, number, BAR_WIDTH if bar else 0)
        least = max(narrowest, number, NARROWEST_BAR if bar else 0, min(word, NARROWEST_TEXT))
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
            return _to_the_right([[Segment(self.numbers[row])]], width)
        if isinstance(cell, Bar):
            length = max(round(cell.share * width), 1 if cell.share > 0.005 else 0)
            bar = ("#" if self.pen.ascii else "█") * length
            return [[Segment(bar, style(palette.colour(cell.class_index)))]]
        lines = self.pen.wrap(cell, width, is_list=True)
        return _to_the_right(lines, width) if self.numbers else lines


class FittedTable:
    def __init__(self, table: Table, pen: Pen) -> None:
        self.table, self.pen = table, pen
        self.columns = [
            FittedColumn(pen.maths(header), [row[position] for row in table.rows], pen)
            for position, header in enumerate(table.headers)
        ]

    def fits(self, width: int) -> bool:
        """With no cell wrapped, though its headers may be."""
        return self._widths(width, RULED, level=1) is not None

    def lines(self, width: int) -> list[Line]:
        for gap, level in ((RULED, 1), (RULED, 2), (TIGHT, 2)):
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


def _abreast(cells: Sequence[list[Line]], widths: list[int], between: Segment) -> Iterator[Line]:
    for parts in zip_longest(*cells, fillvalue=()):
        line: Line = []
        for part, width in zip(parts, widths, strict=True):
            line += [between, *part, Segment(" " * (width - width_of(part)))]
        yield line[1:]


def _to_the_right(lines: list[Line], width: int) -> list[Line]:
    return [[Segment(" " * (width - width_of(line))), *line] for line in lines]
