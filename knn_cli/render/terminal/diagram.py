"""A figure as lines of characters: its panels with their axes, the legend and the notes."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment

from knn_cli.lesson.blocks import Span, Text, joined, quiet, strong
from knn_cli.lesson.figure import Figure, Panel, Spot
from knn_cli.render import palette
from knn_cli.render.terminal.canvas import Canvas
from knn_cli.render.terminal.pen import Line, Pen, style, width_of
from knn_cli.render.terminal.sketch import SHADES, shaped_canvas, sketch
from knn_cli.render.terminal.ticks import ticks

NARROWEST_PANEL = 24
WIDEST_PANEL = 110
GAP = 2
# The heading above a canvas, and its axis, ticks and name below.
FRAME_LINES = 4
FEWEST_ROWS = 7


class Area(NamedTuple):
    """Where a canvas lies among the lines of its figure."""

    left: int
    top: int
    canvas: Canvas


@dataclass(frozen=True)
class Drawing:
    lines: list[Line]
    areas: list[Area]

    def spot_at(self, column: int, row: int) -> tuple[Spot, Spot] | None:
        """What a click on this character points to, and the size of a character there."""
        for left, top, canvas in self.areas:
            if 0 <= column - left < canvas.columns and 0 <= row - top < canvas.rows:
                xs, ys = canvas.window.grid(canvas.columns, canvas.rows)
                size = canvas.window.width / canvas.columns, canvas.window.height / canvas.rows
                return (xs[column - left], ys[row - top]), size
        return None


def draw(figure: Figure, pen: Pen, width: int, height: int) -> Drawing:
    """`height` is for one band of panels, with the legend and notes."""
    below = pen.wrap(_legend(figure), width) if figure.classes or figure.shading else []
    below += pen.wrap(quiet(" ".join(figure.notes)), width) if figure.notes else []
    rows = max(height - len(below) - FRAME_LINES, FEWEST_ROWS)
    first = figure.panels[0]
    narrowest = NARROWEST_PANEL if first.regions else NARROWEST_PANEL + 8
    abreast = max(min(len(figure.panels), (width + GAP) // (narrowest + GAP)), 1)
    abreast = 1 if first.y_name is None else abreast
    each = min((width + GAP) // abreast - GAP, WIDEST_PANEL)
    lines: list[Line] = []
    areas = []
    for start in range(0, len(figure.panels), abreast):
        framed = [_Framed(one, figure, pen, each, rows) for one in figure.panels[start:][:abreast]]
        for position, one in enumerate(framed):
            left = position * (each + GAP) + one.margin + 1
            areas.append(Area(left, len(lines) + len(one.heading), one.canvas))
        for pieces in zip_longest(*(one.lines() for one in framed), fillvalue=None):
            lines.append(
                [part for piece in pieces for part in _padded(piece or [], each + GAP)][:-1]
            )
    return Drawing(lines + below, areas)


def _padded(line: Line, width: int) -> Line:
    return [*line, Segment(" " * (width - width_of(line)))]


def _legend(figure: Figure) -> Text:
    if shading := figure.shading:
        low, high = f"{shading.lowest:.6g}", f"{shading.highest:.6g}"
        scale = "".join(shade * 3 for shade in SHADES)
        return f"Predicted {shading.name}: {low} [{scale}] {high}"
    entries: list[Text] = []
    for index, label in enumerate(figure.classes[: palette.MOST_IN_LEGEND]):
        hatch = f" {palette.shape(index).hatch * 3}" if figure.panels[0].regions else ""
        entries.append(Span(label + hatch, class_index=index))
    if more := len(figure.classes) - len(entries):
        entries.append(f"and {more:,} more")
    return joined(entries, "   ")


class _Framed:
    """A panel's canvas, with its axes around it."""

    def __init__(self, panel: Panel, figure: Figure, pen: Pen, width: int, rows: int) -> None:
        self.panel, self.pen, self.width = panel, pen, width
        self.margin = 0
        # The ticks depend on the canvas, whose width depends on the room that the ticks take.
        while True:
            self.canvas = shaped_canvas(panel, max(width - self.margin - 1, 8), rows, pen)
            self.y_ticks = self._y_ticks()
            if (needed := max(map(len, self.y_ticks.values()), default=0)) <= self.margin:
                break
            self.margin = needed
        sketch(panel, self.canvas, pen, figure.shading)
        names = [*[strong(panel.title)] * bool(panel.title), quiet(panel.y_name or "")]
        self.heading = pen.wrap(joined(names, "  "), width) if panel.title or panel.y_name else []

    def _y_ticks(self) -> dict[int, str]:
        canvas = self.canvas
        if self.panel.y_name is None:
            return {}
        marked = ticks(canvas.window.bottom, canvas.window.top, max(canvas.rows // 2, 3))
        return {canvas.place((0, y))[1]: label for y, label in marked}

    def lines(self) -> list[Line]:
        edges = " " if self.panel.y_name is None else "|+" if self.pen.ascii else "│┤"
        body = [
            [_dim(self.y_ticks.get(row, "").rjust(self.margin) + edges[row in self.y_ticks]), *line]
            for row, line in enumerate(self.canvas.lines())
        ]
        name = self.pen.wrap(quiet(self.panel.x_name), self.width)
        edge = self.margin + 1 + self.canvas.columns
        named = [[Segment(" " * (edge - width_of(line))), *line] for line in name]
        return [*self.heading, *body, *self._x_axis(), *named]

    def _x_axis(self) -> list[Line]:
        canvas, window = self.canvas, self.canvas.window
        corner, rule, notch = "+-+" if self.pen.ascii else "└─┬"
        longest = max((len(label) for _, label in ticks(window.left, window.right, 6)), default=1)
        most = max(canvas.columns // (longest + 3), 2)
        axis, labels = [rule] * canvas.columns, ""
        for x, label in ticks(window.left, window.right, most, whole=self.panel.whole_x):
            column = max(canvas.place((x, 0))[0], 0)
            start = self.margin + 1 + column - (len(label) - 1) // 2
            if cell_len(labels) + bool(labels) <= start <= self.width - len(label):
                axis[column], labels = notch, labels.ljust(start) + label
        corner = " " if self.panel.y_name is None else corner
        return [[_dim(" " * self.margin + corner + "".join(axis))], [_dim(labels)]]


def _dim(text: str) -> Segment:
    return Segment(text, style("dim"))
