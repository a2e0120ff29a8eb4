"""A figure as lines of characters: its panels with their axes, the legend and the notes."""

import math
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment

from knn_cli.frozen import frozen
from knn_cli.lesson.blocks import Span, joined, quiet, strong
from knn_cli.lesson.figure import Curve, Figure, Panel, Spot, Window
from knn_cli.render.labels import ticks
from knn_cli.render.legend import Legend, packed
from knn_cli.render.terminal.pen import Line, Pen, style, width_of
from knn_cli.render.terminal.sketch import Canvas, draw_curve, hatch, sketch

NARROWEST_PANEL = 50
WIDEST_PANEL = 110
GAP = 2
LEGEND_GAP = "   "
# The heading above a canvas, and its axis, ticks and name below.
FRAME_LINES = 4
FEWEST_ROWS = 7
SMALL_ROWS = 9


class Area(NamedTuple):
    """Where a canvas lies among the lines of its figure."""

    left: int
    top: int
    canvas: Canvas


@frozen
class Drawing:
    lines: list[Line]
    areas: list[Area]

    def spot_at(self, column: int, row: int) -> tuple[Spot, Spot] | None:
        """What a click on this character points to, and the size of a character there."""
        for left, top, canvas in self.areas:
            if 0 <= column - left < canvas.columns and 0 <= row - top < canvas.rows:
                window = canvas.window
                spot = window.spot_at((column - left + 0.5, row - top + 0.5), canvas.size)
                return spot, (window.width / canvas.columns, window.height / canvas.rows)
        return None


def draw(figure: Figure, pen: Pen, width: int, height: int) -> Drawing:
    """`height` is for one band of panels, with the legend and notes. Narrow panels are stacked."""
    legend = Legend(figure)
    below = _legend_lines(legend, pen, width) + _note_lines(figure, pen, width)
    abreast = max(min(len(figure.panels), (width + GAP) // (NARROWEST_PANEL + GAP)), 1)
    if figure.panels[0].y_name is None:
        abreast = 1
    # Long notes may run past the height, rather than squeeze the picture flat.
    rows = max(height - min(len(below), 3) - FRAME_LINES, FEWEST_ROWS)
    each = min((width + GAP) // abreast - GAP, WIDEST_PANEL)
    lines: list[Line] = []
    areas = []
    for start in range(0, len(figure.panels), abreast):
        if start:
            lines.append([])
        band = [_Framed(one, legend, pen, (each, rows)) for one in figure.panels[start:][:abreast]]
        for position, one in enumerate(band):
            areas.append(one.area(position * (each + GAP), len(lines)))
        for pieces in zip_longest(*(one.lines() + one.footnote for one in band), fillvalue=None):
            lines.append(
                [part for piece in pieces for part in _padded(piece or [], each + GAP)][:-1]
            )
    return Drawing(lines + below, areas)


def fill(figure: Figure, pen: Pen, width: int, height: int) -> Drawing:
    """The first panel in exactly this size. The notes, then the legend, give way if they must."""
    legend = Legend(figure)
    key = _legend_lines(legend, pen, width)
    choices = key + _note_lines(figure, pen, width), key
    below = next((one for one in choices if height - len(one) >= FRAME_LINES + FEWEST_ROWS), [])
    framed = _Framed(figure.panels[0], legend, pen, (width, height - len(below)), exact=True)
    # The picture keeps its size as the query moves, so a footnote takes the place of other lines.
    below = [*framed.footnote, *below][: len(below)]
    return Drawing([*framed.lines(), *below][:height], [framed.area(0, 0)])


def _padded(line: Line, width: int) -> Line:
    return [*line, Segment(" " * (width - width_of(line)))]


def _note_lines(figure: Figure, pen: Pen, width: int) -> list[Line]:
    return pen.wrap(quiet(" ".join(figure.notes)), width) if figure.notes else []


def _legend_lines(legend: Legend, pen: Pen, width: int) -> list[Line]:
    entries: list[Line] = []
    for index, name in legend.classes:
        entries += pen.wrap(Span(name, class_index=index), max(width - 4, 4))
        if legend.has_regions:
            entries[-1] = [*entries[-1], Segment(" "), _swatch(index, legend)]
    if legend.more_classes:
        entries.append(pen.line(legend.more_classes))
    if legend.shading:
        entries += pen.wrap(f"Predicted {legend.shading.name}:", width)
        entries.append([_swatch(0, legend)])
        for band, (_, edge) in enumerate(legend.edges, start=1):
            entries.append([Segment(f"{edge} "), _swatch(band, legend)])
    for curve in legend.curves:
        first, *others = pen.wrap(curve.name, max(width - 6, 4))
        entries += [[*_sample(curve, pen), Segment(" "), *first], *others]
    gap = " " if legend.shading else LEGEND_GAP
    return [
        [part for entry in line for part in (Segment(gap), *entry)][1:]
        for line in packed(entries, lambda entry: width_of(entry) + len(gap), width + len(gap))
    ]


def _swatch(zone: int, legend: Legend) -> Segment:
    character, look = hatch(zone, legend)
    return Segment(character * 3, style(look))


def _sample(curve: Curve, pen: Pen) -> Line:
    canvas = Canvas(Window(0, 5, -3, 2), 5, 1, ascii=pen.ascii)
    draw_curve(curve._replace(spots=[(0, 0), (5, 0)], points=False), canvas)
    draw_curve(curve._replace(spots=[(2.5, 0)]), canvas)
    return canvas.lines()[0]


class _Framed:
    """A panel's canvas, with its axes around it.

    `size` is the width and the most rows that the canvas may have, or if `exact` the whole size.
    """

    def __init__(
        self, panel: Panel, legend: Legend, pen: Pen, size: tuple[int, int], *, exact: bool = False
    ) -> None:
        self.panel, self.pen, (self.width, rows) = panel, pen, size
        names = [name for name in (strong(panel.title), quiet(panel.y_name or "")) if name.text]
        self.heading = pen.wrap(joined(names, "  "), self.width) if names else []
        self.x_name = pen.wrap(quiet(panel.x_name), self.width)
        if exact:
            rows = max(rows - len(self.heading) - len(self.x_name) - 2, 1)
        self.margin = 0
        # The ticks depend on the canvas, whose width depends on the room that the ticks take.
        while True:
            room = max(self.width - self.margin - 1, 8), rows
            columns, lines = room if exact else _trimmed_size(panel, *room)
            self.canvas = Canvas(panel.seen(columns / 2 / lines), columns, lines, ascii=pen.ascii)
            self.y_ticks = self._y_ticks()
            if (needed := max(map(cell_len, self.y_ticks.values()), default=0)) <= self.margin:
                break
            self.margin = needed
        footnote = sketch(panel, self.canvas, pen, legend)
        self.footnote = pen.wrap(footnote, self.width) if footnote else []

    def area(self, left: int, top: int) -> Area:
        return Area(left + self.margin + 1, top + len(self.heading), self.canvas)

    def _y_ticks(self) -> dict[int, str]:
        canvas, window = self.canvas, self.canvas.window
        if self.panel.y_name is None:
            return {}
        marked = ticks(window.bottom, window.top, max(canvas.rows // 2, 3), self.panel.y_words)
        return {canvas.place((window.left, y))[1]: self.pen.clean(label) for y, label in marked}

    def lines(self) -> list[Line]:
        edges = " " if self.panel.y_name is None else "|+" if self.pen.ascii else "│┤"
        body = []
        for row, line in enumerate(self.canvas.lines()):
            tick = self.y_ticks.get(row, "")
            indent = " " * (self.margin - cell_len(tick))
            body.append([_dim(indent + tick + edges[row in self.y_ticks]), *line])
        edge = self.margin + 1 + self.canvas.columns
        named = [[Segment(" " * (edge - width_of(line))), *line] for line in self.x_name]
        return [*self.heading, *body, *self._x_axis(), *named]

    def _x_axis(self) -> list[Line]:
        panel, canvas, window = self.panel, self.canvas, self.canvas.window
        corner, rule, notch = "+-+" if self.pen.ascii else "└─┬"
        longest = max((len(label) for _, label in ticks(window.left, window.right, 6)), default=1)
        most = max(canvas.columns // (longest + 3), 2)
        axis, labels = [rule] * canvas.columns, ""
        for x, text in ticks(window.left, window.right, most, panel.x_words, whole=panel.whole_x):
            column, label = max(canvas.place((x, window.top))[0], 0), self.pen.clean(text)
            start = self.margin + 1 + column - (cell_len(label) - 1) // 2
            if panel.x_words:
                start = min(max(start, 0), self.width - cell_len(label))
            if cell_len(labels) + bool(labels) <= start <= self.width - cell_len(label):
                axis[column] = notch
                labels += " " * (start - cell_len(labels)) + label
        corner = " " if panel.y_name is None else corner
        return [[_dim(" " * self.margin + corner + "".join(axis))], [_dim(labels)]]


def _trimmed_size(panel: Panel, columns: int, rows: int) -> tuple[int, int]:
    """At most this size, without the empty space that one scale on both axes would leave."""
    if panel.y_name is None:
        return columns, 3 if panel.small else 5
    if panel.small:
        rows = min(rows, SMALL_ROWS)
    if panel.equal:
        aspect = panel.window.width / panel.window.height
        rows = max(min(rows, math.ceil(columns / 2 / aspect)), min(rows, FEWEST_ROWS))
        # The spare columns are room for labels.
        columns = min(columns, math.ceil(rows * 2 * aspect) + 16)
    return columns, rows


def _dim(text: str) -> Segment:
    return Segment(text, style("dim"))
