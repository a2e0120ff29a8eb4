"""One panel of a figure, drawn on the character canvas."""

import math
from itertools import product
from typing import NamedTuple

from rich.cells import cell_len

from knn_cli.lesson.figure import Curve, Mark, Panel, Role, Stroke
from knn_cli.render import palette
from knn_cli.render.borders import Survey
from knn_cli.render.labels import Labeller, Paper, Patch
from knn_cli.render.legend import Legend
from knn_cli.render.terminal.canvas import Canvas, Place
from knn_cli.render.terminal.pen import Pen

SHADES = ".,:-=+*%#"
PROBES = 5
LABEL_LOOKS = {None: "none", Role.ROW: "dim", Role.RINGED: "bold"}


class Dots(NamedTuple):
    """A stroke's pattern, its letter in ASCII, and the sign for a point on it in each alphabet."""

    pattern: str
    letter: str
    points: str


STROKE_DOTS = {
    Stroke.SOLID: Dots("-", "*", "●o"),
    Stroke.DASHED: Dots("---  ", "-", "◊x"),
    Stroke.DOTTED: Dots("-   ", ".", "·."),
}


def sketch(panel: Panel, canvas: Canvas, pen: Pen, legend: Legend) -> list[str]:
    """From back to front: regions, lines, marks, labels. Gives the captions that found no room."""
    _draw_regions(panel, canvas, legend)
    for line in panel.dotted(canvas.window):
        canvas.trace(line, "dim", "-  ", ":" if panel.walls else "+" if panel.regions else ".")
    canvas.trace(panel.inset_frame, "none")
    for curve in reversed(panel.curves):
        draw_curve(curve, canvas)
    for link in panel.links:
        look, pattern = ("none", "-----  ") if link.dashed else (palette.ACCENT, "-")
        canvas.trace([link.start, link.end], look, pattern)

    placed = _placed(panel, canvas)
    paper = Paper(canvas.window, canvas.size, lambda text: cell_len(pen.clean(text)), math.floor)
    labeller = Labeller(panel, [_to_label(*one) for one in placed], paper)
    for label in labeller.labels:
        canvas.join(label.leader, palette.NOTICE)
    _draw_marks(placed, canvas, pen)
    for text, patch, role, _ in labeller.labels:
        written = pen.clean(text) if role is not None else f" {pen.clean(text)} "
        canvas.write((int(patch.x), int(patch.y)), written, LABEL_LOOKS[role])
    return labeller.left_over


def hatch(zone: int, legend: Legend) -> tuple[str, str]:
    """The character that fills a zone, and its look."""
    if legend.shading:
        return SHADES[round(legend.depth(zone) * (len(SHADES) - 1))], f"dim {palette.ACCENT}"
    return palette.shape(zone).hatch, f"dim {palette.colour(zone)}"


def _draw_regions(panel: Panel, canvas: Canvas, legend: Legend) -> None:
    if panel.regions is None:
        return
    survey = Survey(legend.zones(panel.regions), canvas.window, canvas.size, PROBES)
    for column, row in product(range(canvas.columns), range(canvas.rows)):
        # Bands may be narrower than a cell, so for them one corner must do.
        zone = survey.zone[column, row] if legend.shading else survey.zone_filling(column, row)
        # Every other cell is left empty, so that marks and lines stand out.
        if (column + row) % 2 and zone is not None:
            canvas.write((column, row), *hatch(zone, legend))
    # ASCII has too few kinds of line to tell the cells from the regions.
    if panel.voronoi and not canvas.ascii:
        for border in Survey(panel.voronoi, canvas.window, canvas.size, PROBES).borders():
            canvas.join(border, "dim", "- ")
    for border in () if legend.shading else survey.borders():
        canvas.join(border, "bold", letter="*")


def draw_curve(curve: Curve, canvas: Canvas) -> None:
    pattern, letter, points = STROKE_DOTS[curve.stroke]
    look = palette.STROKES[curve.stroke]
    canvas.trace(curve.spots, look, pattern, letter)
    if curve.points and 2 * len(curve.spots) <= canvas.columns:
        for spot in filter(canvas.window.holds, curve.spots):
            canvas.write(canvas.place(spot), points[canvas.ascii], look)


def _placed(panel: Panel, canvas: Canvas) -> list[tuple[Mark, Place]]:
    """Each mark's cell. A named neighbour steps aside, if it must, to have a ring of its own."""
    marks = [mark for mark in panel.marks if canvas.window.holds(mark.spot)]
    # On a number line, height means nothing, so a step up or down tells no lie.
    across, down = (0, 2) if panel.y_name is None else (2, 1)
    placed: list[tuple[Mark, Place]] = []
    for mark in sorted(marks, key=lambda mark: -mark.role):
        place = column, row = canvas.place(mark.spot)
        if mark.role is Role.RINGED and mark.label:
            x, y = canvas.position(mark.spot)
            columns = range(max(column - across, 0), min(column + across + 1, canvas.columns))
            rows = range(max(row - down, 0), min(row + down + 1, canvas.rows))
            near = sorted(
                product(columns, rows),
                key=lambda at: math.hypot(at[0] + 0.5 - x, 2 * (at[1] + 0.5 - y)),
            )
            twins = [at for other, at in placed if _is_twin(mark, other)]
            free = (at for at in near if not any(_crowds(at, *other) for other in placed))
            place = twins[0] if twins else next(free, place)
        placed.append((mark, place))
    return placed


def _is_twin(mark: Mark, other: Mark) -> bool:
    is_alike = other.role is Role.QUERY or other.class_index == mark.class_index
    return is_alike and other.spot == mark.spot


def _crowds(ring: Place, other: Mark, place: Place) -> bool:
    return ring[1] == place[1] and abs(ring[0] - place[0]) < (3 if other.role is Role.RINGED else 2)


def _to_label(mark: Mark, place: Place) -> tuple[Mark, Patch]:
    """The query's mark is its initial, so it needs no label."""
    patch = Patch(*place, 1, 1)
    if mark.role is Role.QUERY:
        return mark._replace(label=""), patch
    return mark, patch.widened(1) if mark.role is Role.RINGED else patch


def _draw_marks(placed: list[tuple[Mark, Place]], canvas: Canvas, pen: Pen) -> None:
    def draw(role: Role) -> None:
        for mark, place in placed:
            if mark.role is role is Role.QUERY:
                initial = pen.clean(mark.label)[:1]
                canvas.write(place, initial if cell_len(initial) == 1 else "Q", "bold reverse")
            elif mark.role is role:
                look = "none" if mark.class_index is None else palette.colour(mark.class_index)
                canvas.write(place, pen.symbol(mark.class_index), look)

    draw(Role.ROW)
    ringed = {place for mark, place in placed if mark.role is Role.RINGED}
    opening, closing = ({(column + side, row) for column, row in ringed} for side in (-1, 1))
    # Unnamed neighbours, which are too many to step aside, share a ring where they touch.
    for places, sign in ((opening, "("), (closing, ")"), (opening & closing, " ")):
        for place in places:
            canvas.write(place, sign, "bold")
    draw(Role.RINGED)
    draw(Role.QUERY)
