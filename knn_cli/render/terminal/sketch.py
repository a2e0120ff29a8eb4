"""One panel of a figure, drawn on the character canvas."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise, product

from rich.cells import cell_len
from rich.segment import Segment

from knn_cli.lesson.figure import Curve, Mark, Panel, Role, Spot, Stroke, Window, between
from knn_cli.render import palette
from knn_cli.render.borders import Survey
from knn_cli.render.labels import Labeller, Patch, Surface
from knn_cli.render.legend import Legend
from knn_cli.render.terminal.pen import Line, Pen, style

# A cell holds 2 by 4 dots, and is twice as high as it is wide, so the dots are evenly spaced.
DOT_BITS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
BRAILLE = 0x2800
# What falls on the edge between two cells must always go the same way, whatever the rounding.
HAIR = 1e-9
Place = tuple[int, int]


class Canvas:
    def __init__(self, window: Window, columns: int, rows: int, *, ascii: bool) -> None:
        self.window, self.columns, self.rows, self.ascii = window, columns, rows, ascii
        self.size = columns, rows
        self.cells = [[(" ", "none")] * columns for _ in range(rows)]
        self.dots: dict[Place, int] = {}

    def position(self, spot: Spot) -> Spot:
        """In cells from the top left, with the fraction kept."""
        return self.window.position(spot, self.size)

    def place(self, spot: Spot) -> Place:
        across, down = (math.floor(length + HAIR) for length in self.position(spot))
        return min(across, self.columns - 1), min(down, self.rows - 1)

    def write(self, place: Place, text: str, look: str) -> None:
        column, row = place
        size = cell_len(text)
        if size and 0 <= row < self.rows and 0 <= column <= self.columns - size:
            self.cells[row][column : column + size] = [(text, look)] + [("", look)] * (size - 1)

    def is_clear(self, place: Place) -> bool:
        """Whether this cell and those beside it are empty."""
        column, row = place
        return all(text == " " for text, _ in self.cells[row][max(column - 1, 0) : column + 2])

    def trace(self, spots: Sequence[Spot], look: str, pattern: str = "-", letter: str = "") -> None:
        """A line through the spots, with a dot for each dash in `pattern`."""
        self.join([self.position(spot) for spot in spots], look, pattern, letter)

    def join(self, path: Sequence[Spot], look: str, pattern: str = "-", letter: str = "") -> None:
        """The same, through positions. In ASCII each cell gets `letter`, or one for the slope."""
        edges, walked = Window(0, self.columns, 0, self.rows), 0.0
        for start, end in pairwise(path):
            length = math.hypot((end[0] - start[0]) * 2, (end[1] - start[1]) * 4)
            # A line may run a million cells off the canvas.
            first, last = edges.part_inside(start, end) or (0, 0)
            for step in range(
                math.ceil(walked + first * length), math.ceil(walked + last * length)
            ):
                if pattern[step % len(pattern)] == "-":
                    x, y = between(start, end, (step - walked) / length)
                    self._dot(x, y, look, letter or _slope_letter(start, end))
            walked = (walked + length) % len(pattern)

    def _dot(self, x: float, y: float, look: str, letter: str) -> None:
        x, y = x + HAIR, y + HAIR
        place = math.floor(x), math.floor(y)
        self.dots[place] = self.dots.get(place, 0) | DOT_BITS[int(x * 2) % 2][int(y * 4) % 4]
        self.write(place, letter if self.ascii else chr(BRAILLE + self.dots[place]), look)

    def lines(self) -> list[Line]:
        return [
            [
                Segment("".join(text for text, _ in run), style(look))
                for look, run in groupby(row, key=lambda cell: cell[1])
            ]
            for row in self.cells
        ]


def _slope_letter(start: Spot, end: Spot) -> str:
    angle = math.atan2((start[1] - end[1]) * 2, end[0] - start[0])
    return "-/|\\"[round(angle / math.pi * 4) % 4]


SHADES = ".,:-=+*%#"
PROBES = 5
# Any more could not be told from the borders.
MOST_LINKS_OVER_REGIONS = 4
LABEL_LOOKS = {None: "none", Role.ROW: "dim", Role.RINGED: "bold", Role.QUERY: "bold"}
# A stroke's pattern of dots, its letter in ASCII, and the sign for a point on it in each alphabet.
STROKE_DOTS = {
    Stroke.SOLID: ("-", "*", "●o"),
    Stroke.DASHED: ("---  ", "-", "◊x"),
    Stroke.DOTTED: ("-   ", ".", "·."),
}


def sketch(panel: Panel, canvas: Canvas, pen: Pen, legend: Legend) -> str:
    """Lines, marks and labels, and then the regions' hatching round them. Gives the footnote."""
    survey = _draw_borders(panel, canvas, legend)
    if survey and len(panel.links) > MOST_LINKS_OVER_REGIONS:
        panel = replace(panel, links=())
    for line in panel.dotted(canvas.window):
        canvas.trace(line, "dim", "-  ", ":" if panel.walls or panel.regions else ".")
    canvas.trace(panel.inset_frame, "none")
    for curve in reversed(panel.curves):
        draw_curve(curve, canvas)
    for link in panel.links:
        look, pattern = ("none", "-----  ") if link.dashed else (palette.ACCENT, "-")
        canvas.trace([link.start, link.end], look, pattern)

    placed = _placed(panel, canvas)
    surface = Surface(
        canvas.window, canvas.size, lambda text: cell_len(pen.clean(text)), math.floor
    )
    labeller = Labeller(panel, [_to_label(*one) for one in placed], surface, survey)
    for label in labeller.labels:
        canvas.join(label.leader, palette.NOTICE)
    _draw_marks(placed, canvas, pen)
    for text, patch, role, _ in labeller.labels:
        written = pen.clean(text) if role is not None else f" {pen.clean(text)} "
        canvas.write((int(patch.x), int(patch.y)), written, LABEL_LOOKS[role])
    if survey:
        _draw_hatching(survey, canvas, legend)
    return labeller.footnote


def hatch(zone: int, legend: Legend) -> tuple[str, str]:
    """The character that fills a zone, and its look."""
    if legend.shading:
        return SHADES[round(legend.depth(zone) * (len(SHADES) - 1))], f"dim {palette.ACCENT}"
    return palette.shape(zone).hatch, f"dim {palette.colour(zone)}"


def _draw_borders(panel: Panel, canvas: Canvas, legend: Legend) -> Survey | None:
    if panel.voronoi:
        for border in Survey(panel.voronoi, canvas.window, canvas.size, PROBES).borders:
            canvas.join(border, "dim", "- ", letter="`")
    if panel.regions is None:
        return None
    # Bands are too many to outline with dots.
    probes = 0 if legend.shading else PROBES
    survey = Survey(legend.zones(panel.regions), canvas.window, canvas.size, probes)
    for border in survey.borders if probes else ():
        canvas.join(border, "bold", letter="*")
    return survey


def _draw_hatching(survey: Survey, canvas: Canvas, legend: Legend) -> None:
    """Every other cell is left empty, and so is each one beside a mark, a label or a line."""
    for row in range(canvas.rows):
        for column in range(1 - row % 2, canvas.columns, 2):
            if canvas.is_clear((column, row)):
                canvas.write((column, row), *hatch(survey.zone[column, row], legend))


def draw_curve(curve: Curve, canvas: Canvas) -> None:
    pattern, letter, points = STROKE_DOTS[curve.stroke]
    look = palette.STROKES[curve.stroke]
    canvas.trace(curve.spots, look, pattern, letter)
    if curve.points and 2 * len(curve.spots) <= canvas.columns:
        for spot in filter(canvas.window.holds, curve.spots):
            canvas.write(canvas.place(spot), points[canvas.ascii], look)


def _placed(panel: Panel, canvas: Canvas) -> list[tuple[Mark, Place]]:
    """Each mark's cell. A named row steps aside if it would be hidden or would share a ring."""
    marks = [mark for mark in panel.marks if canvas.window.holds(mark.spot)]
    # On a number line, height means nothing, so a step up or down tells no lie.
    across, down = (0, 2) if panel.y_name is None else (2, 1)
    placed: list[tuple[Mark, Place]] = []
    for mark in sorted(marks, key=lambda mark: -mark.role):
        place = column, row = canvas.place(mark.spot)
        if mark.label and mark.role is not Role.QUERY:
            x, y = (length + HAIR for length in canvas.position(mark.spot))
            columns = range(max(column - across, 0), min(column + across + 1, canvas.columns))
            rows = range(max(row - down, 0), min(row + down + 1, canvas.rows))
            near = sorted(
                product(columns, rows),
                key=lambda at: math.hypot(at[0] + 0.5 - x, 2 * (at[1] + 0.5 - y)),
            )
            twins = [at for other, at in placed if _is_twin(mark, other)]
            free = (at for at in near if not any(_crowds(mark, at, *other) for other in placed))
            place = twins[0] if twins else next(free, place)
        placed.append((mark, place))
    return placed


def _is_twin(mark: Mark, other: Mark) -> bool:
    is_alike = other.role is Role.QUERY or other.class_index == mark.class_index
    return is_alike and other.spot == mark.spot


def _crowds(mark: Mark, at: Place, other: Mark, place: Place) -> bool:
    room = 1 + [mark.role, other.role].count(Role.RINGED)
    return at[1] == place[1] and abs(at[0] - place[0]) < room


def _to_label(mark: Mark, place: Place) -> tuple[Mark, Patch]:
    """The query's mark is a Q, so it needs a label only if it has another name."""
    patch = Patch(*place, 1, 1)
    if mark.role is Role.QUERY and mark.label == "Q":
        return mark._replace(label=""), patch
    return mark, patch.widened(1) if mark.role is Role.RINGED else patch


def _draw_marks(placed: list[tuple[Mark, Place]], canvas: Canvas, pen: Pen) -> None:
    def draw(role: Role) -> None:
        for mark, place in placed:
            if mark.role is role is Role.QUERY:
                canvas.write(place, "Q", "bold reverse")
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
