"""One panel of a figure, drawn on the character canvas."""

import math

from rich.cells import cell_len

from knn_cli.lesson.figure import Link, Mark, Panel, Role, Shading, Window
from knn_cli.render import palette
from knn_cli.render.canvas import Canvas
from knn_cli.render.labels import Box, Space
from knn_cli.render.pen import Pen

SHADES = " .:+#"
LONGEST_LABEL = 16


def sketch(panel: Panel, canvas: Canvas, pen: Pen, shading: Shading | None) -> None:
    """From back to front: regions, lines, marks, labels."""
    _shade(panel, canvas, shading)
    if panel.y_name is None:
        for x, _ in panel.boundary:
            canvas.trace([(x, canvas.window.top), (x, canvas.window.bottom)], "dim", "- ", ":")
    else:
        canvas.trace(panel.boundary, "dim", "-  ", ".")
    for link in panel.links:
        look, pattern = ("none", "-----  ") if link.dashed else (palette.ACCENT, "-")
        canvas.trace([link.start, link.end], look, pattern)
    marks = sorted((m for m in panel.marks if canvas.window.holds(m.spot)), key=lambda m: m.role)
    _draw_marks(marks, canvas, pen)
    _Labeller(marks, canvas, pen).label(panel)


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
    def draw(mark: Mark) -> None:
        if mark.role is Role.QUERY:
            canvas.write(canvas.place(mark.spot), mark.label[:1], "bold reverse")
        else:
            look = "none" if mark.class_index is None else palette.colour(mark.class_index)
            canvas.write(canvas.place(mark.spot), pen.symbol(mark.class_index), look)

    for mark in marks:
        draw(mark)
        if mark.role is Role.RINGED:
            column, row = canvas.place(mark.spot)
            canvas.write((column - 1, row), "(", "bold")
            canvas.write((column + 1, row), ")", "bold")
    # A ring may have covered a neighbour, or a row that has a label pointing to it.
    for mark in marks:
        if mark.role is not Role.ROW or mark.label:
            draw(mark)


class _Labeller:
    def __init__(self, marks: list[Mark], canvas: Canvas, pen: Pen) -> None:
        self.canvas, self.pen, self.marks = canvas, pen, marks
        self.minor = {canvas.place(mark.spot) for mark in marks}
        named = [self._box(mark) for mark in marks if mark.label or mark.role is not Role.ROW]
        self.space = Space(Box(0, 0, canvas.columns, canvas.rows), named, self._cost)

    def _box(self, mark: Mark) -> Box:
        column, row = self.canvas.place(mark.spot)
        return Box(column - 1, row, 3, 1) if mark.role is Role.RINGED else Box(column, row, 1, 1)

    def _cost(self, box: Box) -> float:
        """Better to cover nothing, then a line, and last of all a row."""
        places = [(int(box.x) + step, int(box.y)) for step in range(-1, int(box.width) + 1)]
        return sum(5 * (place in self.minor) + (place in self.canvas.dots) for place in places)

    def label(self, panel: Panel) -> None:
        # A distance that finds no room on its line goes beside the neighbour's name.
        spare = {
            link.end: link.label
            for link in panel.links
            if link.label and (panel.y_name is None or not self._label_link(link))
        }
        together: dict[tuple[int, int], list[Mark]] = {}
        for mark in reversed(self.marks):
            if mark.label and not (mark.role is Role.QUERY and len(mark.label) == 1):
                together.setdefault(self.canvas.place(mark.spot), []).append(mark)
        for marks in together.values():
            names = ",".join(_short(mark.label) for mark in reversed(marks))
            texts = [f"{names}: {spare[marks[0].spot]}"] if marks[0].spot in spare else []
            look = "dim" if marks[0].role is Role.ROW else "bold"
            any(self._label_beside(self._box(marks[0]), text, look) for text in [*texts, names])

    def _label_beside(self, box: Box, text: str, look: str) -> bool:
        text = self.pen.clean(text)
        return self._put(box.around(cell_len(text), 1, gap=1), text, look)

    def _label_link(self, link: Link) -> bool:
        text = self.pen.clean(link.label)
        (x1, y1), (x2, y2) = self.canvas.position(link.start), self.canvas.position(link.end)
        if abs(x2 - x1) < len(text) + 5 and abs(y2 - y1) < 3.5:
            return False
        middles = [(x1 + (x2 - x1) * t, y1 + (y2 - y1) * t) for t in (0.55, 0.7, 0.4, 0.85)]
        places = [Box(round(x - len(text) / 2), math.floor(y), len(text), 1) for x, y in middles]
        return any(self._put([place], text, "none") for place in places)

    def _put(self, places: list[Box], text: str, look: str) -> bool:
        if box := self.space.claim(places, margin=1):
            self.canvas.write((int(box.x), int(box.y)), text, look)
        return box is not None


def _short(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 2]}.."


def shaped_canvas(panel: Panel, columns: int, rows: int, pen: Pen) -> Canvas:
    """A canvas of at most this size, with one scale on both axes if the panel asks for that."""
    window = panel.window
    if panel.y_name is None:
        return Canvas(Window(window.left, window.right, -1, 1), columns, 5, ascii=pen.ascii)
    if panel.equal:
        aspect = window.width / window.height
        rows = max(min(rows, math.ceil(columns / 2 / aspect)), min(rows, 7))
        # The spare columns are room for labels.
        columns = min(columns, math.ceil(rows * 2 * aspect) + 16)
        window = window.shaped(columns / 2 / rows)
    return Canvas(window, columns, rows, ascii=pen.ascii)
