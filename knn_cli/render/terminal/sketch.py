"""One panel of a figure, drawn on the character canvas."""

import math

from rich.cells import cell_len

from knn_cli.lesson.figure import Link, Mark, Panel, Role, Shading, Window
from knn_cli.render import palette
from knn_cli.render.labels import Box, Space, captions
from knn_cli.render.terminal.canvas import Canvas, Place
from knn_cli.render.terminal.pen import Pen

SHADES = " .:+#"
SMALL_ROWS = 11


def sketch(panel: Panel, canvas: Canvas, pen: Pen, shading: Shading | None) -> None:
    """From back to front: regions, lines, marks, labels."""
    _shade(panel, canvas, shading)
    if panel.y_name is None:
        for x, _ in panel.boundary:
            canvas.trace([(x, canvas.window.top), (x, canvas.window.bottom)], "dim", "- ", ":")
    else:
        canvas.trace(panel.boundary, "dim", "-  ", "+" if panel.regions else ".")
    lines = {}
    for link in panel.links:
        look, pattern = ("none", "-----  ") if link.dashed else (palette.ACCENT, "-")
        lines[link] = canvas.trace([link.start, link.end], look, pattern)
    marks = sorted((m for m in panel.marks if canvas.window.holds(m.spot)), key=lambda m: m.role)
    _draw_marks(marks, canvas, pen)
    _Labeller(marks, lines, canvas, pen, sideways=panel.y_name is not None).label()


def shade_of(value: float, shading: Shading) -> str:
    share = (value - shading.lowest) / (shading.highest - shading.lowest or 1)
    return SHADES[max(0, min(int(share * len(SHADES)), len(SHADES) - 1))]


def _shade(panel: Panel, canvas: Canvas, shading: Shading | None) -> None:
    if panel.regions is None:
        return
    for row, values in enumerate(panel.regions(*canvas.window.grid(canvas.columns, canvas.rows))):
        for column, value in enumerate(values):
            if shading:
                canvas.write((column, row), shade_of(value, shading), f"dim {palette.ACCENT}")
            else:
                box = int(value)
                canvas.write((column, row), palette.shape(box).hatch, f"dim {palette.colour(box)}")


def _draw_marks(marks: list[Mark], canvas: Canvas, pen: Pen) -> None:
    def draw(role: Role) -> None:
        for mark in marks:
            if mark.role is role is Role.QUERY:
                canvas.write(canvas.place(mark.spot), mark.label[:1], "bold reverse")
            elif mark.role is role:
                look = "none" if mark.class_index is None else palette.colour(mark.class_index)
                canvas.write(canvas.place(mark.spot), pen.symbol(mark.class_index), look)

    draw(Role.ROW)
    for row, first, last in _rings(marks, canvas):
        for column, sign in enumerate(f"({' ' * (last - first + 1)})", start=first - 1):
            canvas.write((column, row), sign, "bold")
    draw(Role.RINGED)
    draw(Role.QUERY)


def _rings(marks: list[Mark], canvas: Canvas) -> list[tuple[int, int, int]]:
    """Each ring's row, first column and last column. Neighbours that touch share a ring."""
    ringed = {canvas.place(mark.spot) for mark in marks if mark.role is Role.RINGED}
    for x, y in (canvas.place(mark.spot) for mark in marks if mark.role is Role.QUERY):
        ringed |= {(x, y)} if ringed & {(x - 1, y), (x + 1, y)} else set()
    rings: list[tuple[int, int, int]] = []
    for row, column in sorted(place[::-1] for place in ringed):
        touches = rings and rings[-1][0] == row and column - rings[-1][2] <= 2
        rings.append((row, rings.pop()[1] if touches else column, column))
    return rings


class _Labeller:
    def __init__(
        self,
        marks: list[Mark],
        lines: dict[Link, set[Place]],
        canvas: Canvas,
        pen: Pen,
        *,
        sideways: bool,
    ) -> None:
        """On a number line, a label off to one side would seem to belong to the next mark."""
        self.sideways = sideways
        self.canvas, self.pen, self.marks, self.lines = canvas, pen, marks, lines
        self.on_links = set[Place]().union(*lines.values())
        self.minor = {canvas.place(mark.spot) for mark in marks}
        named = [self._box(mark) for mark in marks if mark.label or mark.role is not Role.ROW]
        roomy = (box._replace(x=box.x - 1, width=box.width + 2) for box in named)
        self.space = Space(Box(0, 0, canvas.columns, canvas.rows), roomy, self._cost)

    def _box(self, mark: Mark) -> Box:
        column, row = self.canvas.place(mark.spot)
        return Box(column - 1, row, 3, 1) if mark.role is Role.RINGED else Box(column, row, 1, 1)

    def _cost(self, box: Box) -> float:
        """Better to cover nothing, then a line, and last of all a row."""
        places = [(int(box.x) + step, int(box.y)) for step in range(-1, int(box.width) + 1)]
        return sum(5 * (place in self.minor) + (place in self.on_links) for place in places)

    def label(self) -> None:
        told = {link.end for link in self.lines if link.label and self._label_link(link)}
        together: dict[Place, list[Mark]] = {}
        for mark in sorted(self.marks, key=lambda mark: -mark.role):
            if mark.label and mark.role is not Role.QUERY:
                together.setdefault(self.canvas.place(mark.spot), []).append(mark)
        for marks in together.values():
            look = "dim" if marks[0].role is Role.ROW else "bold"
            texts = captions(marks, with_notes=marks[0].spot not in told)
            any(self._label_beside(self._box(marks[0]), text, look) for text in texts)

    def _label_beside(self, box: Box, text: str, look: str) -> bool:
        text = self.pen.clean(text)
        return self._put(box.around(cell_len(text), 1, gap=1, sideways=self.sideways), text, look)

    def _label_link(self, link: Link) -> bool:
        """On its line, but only where no other line runs near enough to claim it."""
        text = f" {self.pen.clean(link.label)} "
        (x1, y1), (x2, y2) = self.canvas.position(link.start), self.canvas.position(link.end)
        if abs(x2 - x1) < len(text) + 5 and abs(y2 - y1) < 3.5:
            return False
        others = (cells for one, cells in self.lines.items() if one != link and one.label)
        rivals = [Box(*cell, 1, 1) for cells in others for cell in cells]
        middles = [(x1 + (x2 - x1) * t, y1 + (y2 - y1) * t) for t in (0.55, 0.7, 0.4, 0.85)]
        places = [Box(round(x - len(text) / 2), math.floor(y), len(text), 1) for x, y in middles]
        clear = (place for place in places if not any(map(place.overlaps, rivals)))
        return any(self._put([place], text, "none") for place in clear)

    def _put(self, places: list[Box], text: str, look: str) -> bool:
        if box := self.space.claim(places, margin=1):
            self.canvas.write((int(box.x), int(box.y)), text, look)
        return box is not None


def shaped_canvas(panel: Panel, columns: int, rows: int, pen: Pen) -> Canvas:
    """A canvas of at most this size, with one scale on both axes if the panel asks for that."""
    window = panel.window
    if panel.y_name is None:
        return Canvas(
            Window(window.left, window.right, -1, 1),
            columns,
            3 if panel.small else 5,
            ascii=pen.ascii,
        )
    rows = min(rows, SMALL_ROWS) if panel.small else rows
    if panel.equal:
        aspect = window.width / window.height
        rows = max(min(rows, math.ceil(columns / 2 / aspect)), min(rows, 7))
        # The spare columns are room for labels.
        columns = min(columns, math.ceil(rows * 2 * aspect) + 16)
        window = window.shaped(columns / 2 / rows)
    return Canvas(window, columns, rows, ascii=pen.ascii)
