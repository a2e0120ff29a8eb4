"""A figure as lines of characters: each panel on a canvas, its axes, the legend and the notes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, product
from typing import NamedTuple

from rich.cells import cell_len

from knn_cli.lesson.blocks import Span, joined, quiet, strong
from knn_cli.lesson.figure import Curve, Figure, Mark, Panel, Role, Spot, Stroke, Window, between
from knn_cli.render import palette
from knn_cli.render.borders import Survey
from knn_cli.render.labels import Labeller, Legend, Patch, Surface, ticks
from knn_cli.render.terminal.pen import Line, Pen, abreast, flowed, flush_right, plain, styled

# A cell holds 2 by 4 dots, and is twice as high as it is wide, so the dots are evenly spaced.
DOT_BITS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
BRAILLE = 0x2800
# What falls on the edge between two cells must always go the same way, whatever the rounding.
HAIR = 1e-9

# A column and a row of the canvas.
Place = tuple[int, int]

# From light to dark, for the bands of a regression.
SHADES = ".,:-=+*%#"

PROBES = 5
FEW_RINGS = 12

LABEL_LOOKS = {None: "none", Role.ROW: "dim", Role.RINGED: "bold", Role.QUERY: "bold"}
# A stroke's pattern of dots, its letter in ASCII, and the sign for a point on it in each alphabet.
STROKE_DOTS = {
    Stroke.SOLID: ("-", "*", "●o"),
    Stroke.DASHED: ("---  ", "-", "◊x"),
    Stroke.DOTTED: ("-   ", ".", "·."),
}

NARROWEST_PANEL = 50
WIDEST_PANEL = 110
GAP = 2
# The heading above a canvas, and its axis, ticks and name below.
FRAME_LINES = 4

FEWEST_ROWS = 7
SMALL_ROWS = 9
SIZE_IN_A_DOCUMENT = 66, 26


class Canvas:
    """A grid of characters that shows a window. Lines are drawn in Braille dots."""

    def __init__(self, window: Window, columns: int, rows: int, pen: Pen) -> None:
        self.window, self.columns, self.rows, self.pen = window, columns, rows, pen
        self.size = columns, rows
        self.cell_size = window.width / columns, window.height / rows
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

    def trace(self, spots: Sequence[Spot], look: str, pattern: str = "-", letter: str = "") -> None:
        """A line through the spots, with a dot for each dash in `pattern`."""
        self.join([self.position(spot) for spot in spots], look, pattern, letter)

    def join(self, path: Sequence[Spot], look: str, pattern: str = "-", letter: str = "") -> None:
        """The same, through positions. In ASCII each cell gets `letter`, or one for the slope."""
        edges, walked = Window(0, self.columns, 0, self.rows), 0.0
        for start, end in pairwise(path):
            across, up = end[0] - start[0], start[1] - end[1]
            length = math.hypot(across * 2, up * 4)
            slope = "-/|\\"[round(math.atan2(up * 2, across) / math.pi * 4) % 4]
            # A line may run a million cells off the canvas.
            inside = edges.part_inside(start, end) or (0, 0)
            for step in range(*(math.ceil(walked + share * length) for share in inside)):
                if pattern[step % len(pattern)] == "-":
                    x, y = between(start, end, (step - walked) / length)
                    self._dot(x + HAIR, y + HAIR, look, letter or slope)
            walked = (walked + length) % len(pattern)

    def curve(self, curve: Curve) -> None:
        pattern, letter, points = STROKE_DOTS[curve.stroke]
        look = palette.STROKES[curve.stroke]
        self.trace(curve.spots, look, pattern, letter)
        if curve.points and 2 * len(curve.spots) <= self.columns:
            for spot in filter(self.window.holds, curve.spots):
                self.write(self.place(spot), points[self.pen.ascii], look)

    def _dot(self, x: float, y: float, look: str, letter: str) -> None:
        place = math.floor(x), math.floor(y)
        self.dots[place] = self.dots.get(place, 0) | DOT_BITS[int(x * 2) % 2][int(y * 4) % 4]
        self.write(place, letter if self.pen.ascii else chr(BRAILLE + self.dots[place]), look)

    def lines(self) -> Iterator[Line]:
        for row in self.cells:
            runs = groupby(row, key=lambda cell: cell[1])
            yield [styled("".join(text for text, _ in run), look) for look, run in runs]


class Drawing(NamedTuple):
    """Lines, and the canvas among them, if there is one, with the place of its top left corner."""

    lines: list[Line]
    canvas: Canvas | None = None
    left: int = 0
    top: int = 0

    def spot_at(self, column: int, row: int) -> Spot | None:
        """What a click on this character points to."""
        canvas, across, down = self.canvas, column - self.left, row - self.top
        if canvas and 0 <= across < canvas.columns and 0 <= down < canvas.rows:
            return canvas.window.spot_at((across + 0.5, down + 0.5), canvas.size)
        return None

    def within(self, lines: list[Line], left: int, top: int) -> "Drawing":
        """The larger drawing that has this one at `left` and `top` among its `lines`."""
        return Drawing(lines, self.canvas, self.left + left, self.top + top)


def draw(figure: Figure, pen: Pen, width: int, height: int) -> list[Line]:
    """`height` is for one band of panels, with the legend and notes. Narrow panels are stacked."""
    legend, panels = Legend(figure), figure.panels
    below = _legend_lines(legend, pen, width) + pen.paragraph(quiet(" ".join(figure.notes)), width)
    most = 1 if panels[0].y_name is None else (width + GAP) // (NARROWEST_PANEL + GAP)
    count = max(min(len(panels), most), 1)
    # Long notes may run past the height, rather than squeeze the picture flat.
    rows = max(height - min(len(below), 3) - FRAME_LINES, FEWEST_ROWS)
    each = min((width + GAP) // count - GAP, WIDEST_PANEL)
    lines: list[Line] = []
    for start in range(0, len(panels), count):
        band = [_framed(panel, legend, pen, each, rows) for panel in panels[start:][:count]]
        columns = [drawing.lines + footnote for drawing, footnote in band]
        lines += [[], *abreast(columns, [each] * len(band), styled(" " * GAP))]
    return lines[1:] + below


def fill(figure: Figure, pen: Pen, width: int, height: int) -> Drawing:
    """The first panel in exactly this height. The notes, then the legend, give way if they must."""
    legend, panel = Legend(figure), figure.panels[0]
    key = _legend_lines(legend, pen, width)
    notes = pen.paragraph(quiet(" ".join(figure.notes)), width)
    room = height - len(pen.paragraph(panel.footnote, width))
    spare = room - FRAME_LINES - FEWEST_ROWS
    below = next((lines for lines in (key + notes, key) if len(lines) <= spare), [])
    drawing, footnote = _framed(panel, legend, pen, width, room - len(below), exact=True)
    # The picture keeps its size as the query moves, so a longer footnote displaces other lines.
    below = (footnote + below)[: height - room + len(below)]
    lines = [*drawing.lines, *below, *([] for _ in range(height))]
    return drawing._replace(lines=lines[:height])


def drawn_in_text(figure: Figure) -> list[str]:
    """For a document with no file beside it to hold the picture. Its writer sets the notes.

    It is in ASCII: Braille is not as wide as a letter in most fonts, and pdflatex has none.
    """
    return [*map(plain, draw(replace(figure, notes=()), Pen(ascii=True), *SIZE_IN_A_DOCUMENT))]


def _legend_lines(legend: Legend, pen: Pen, width: int) -> list[Line]:
    def swatch(zone: int) -> Line:
        character, look = _hatch(zone, legend)
        return [styled(character * 3, look)]

    entries: list[Line] = []
    for index, name in legend.classes:
        entries += pen.wrap(Span(name, class_index=index), max(width - 4, 4))
        if legend.has_regions:
            entries[-1] += [styled(" "), *swatch(index)]
    if legend.more_classes:
        entries.append(pen.line(legend.more_classes))
    if legend.shading:
        entries += [*pen.wrap(f"Predicted {legend.shading.name}:", width), swatch(0)]
        for band, (_, edge) in enumerate(legend.edges, start=1):
            entries.append([styled(f"{edge} "), *swatch(band)])
    for curve in legend.curves:
        sample = Canvas(Window(0, 5, -3, 2), 5, 1, pen)
        sample.curve(curve._replace(spots=[(0, 0), (5, 0)], points=False))
        sample.curve(curve._replace(spots=[(2.5, 0)]))
        first, *others = pen.wrap(curve.name, max(width - 6, 4))
        entries += [[*next(sample.lines()), styled(" "), *first], *others]
    return flowed(entries, width, " " if legend.shading else "   ")


def _hatch(zone: int, legend: Legend) -> tuple[str, str]:
    """The character that fills a zone, and its look."""
    if legend.shading:
        return SHADES[round(legend.depth(zone) * (len(SHADES) - 1))], f"dim {palette.ACCENT}"
    return palette.shape(zone).hatch, f"dim {palette.colour(zone)}"


def _framed(
    panel: Panel, legend: Legend, pen: Pen, width: int, rows: int, *, exact: bool = False
) -> tuple[Drawing, list[Line]]:
    """A panel with its axes around it, and its footnote.

    `rows` is the most that the canvas may have, or if `exact` the height of the whole.
    """
    names = [name for name in (strong(panel.title), quiet(panel.y_name or "")) if name.text]
    lines, x_name = pen.paragraph(joined(names, "  "), width), pen.wrap(quiet(panel.x_name), width)
    top, margin = len(lines), 0
    if exact:
        rows = max(rows - top - len(x_name) - 2, 1)
    if panel.y_name is None and not exact:
        rows = 3 if panel.small else 5
    elif panel.small:
        rows = min(rows, SMALL_ROWS)
    # The ticks depend on the canvas, whose width depends on the room that the ticks take.
    while True:
        across, down = panel.fitted(max(width - margin - 1, 8), 2 * rows)
        columns, height = math.ceil(across), math.ceil(down / 2)
        canvas = Canvas(panel.seen(columns / 2 / height), columns, height, pen)
        y_ticks = {} if panel.y_name is None else _y_ticks(panel, canvas)
        if (needed := max(map(cell_len, y_ticks.values()), default=0)) <= margin:
            break
        margin = needed
    footnote = pen.paragraph(_draw_panel(panel, canvas, legend), width)
    edges = " " if panel.y_name is None else "|+" if pen.ascii else "│┤"
    for row, line in enumerate(canvas.lines()):
        tick = y_ticks.get(row, "") + edges[row in y_ticks]
        lines.append([styled(" " * (margin + 1 - cell_len(tick)) + tick, "dim"), *line])
    lines += _x_axis(panel, canvas, margin, width) + flush_right(x_name, margin + 1 + columns)
    return Drawing(lines, canvas, margin + 1, top), footnote


def _y_ticks(panel: Panel, canvas: Canvas) -> dict[int, str]:
    left, _, bottom, top = canvas.window
    marked = ticks(bottom, top, max(canvas.rows // 2, 3), panel.y_words)
    rows = {canvas.place((left, y))[1]: canvas.pen.clean(label) for y, label in marked}
    if not all(mark.has_height for mark in panel.marks):
        rows.pop(0, None)  # The query is named on this line, and the tick is not its target.
    return rows


def _x_axis(panel: Panel, canvas: Canvas, margin: int, width: int) -> list[Line]:
    left, right, _, top = canvas.window
    corner, rule, notch = "+-+" if canvas.pen.ascii else "└─┬"
    longest = max((len(label) for _, label in ticks(left, right, 6)), default=1)
    most = max(canvas.columns // (longest + 3), 2)
    axis, labels = [rule] * canvas.columns, ""
    for x, text in ticks(left, right, most, panel.x_words, whole=panel.whole_x):
        column, label = max(canvas.place((x, top))[0], 0), canvas.pen.clean(text)
        start = margin + 1 + column - (cell_len(label) - 1) // 2
        if panel.x_words:
            start = min(max(start, 0), width - cell_len(label))
        if cell_len(labels) + bool(labels) <= start <= width - cell_len(label):
            axis[column] = notch
            labels += " " * (start - cell_len(labels)) + label
    indent = " " * margin + (" " if panel.y_name is None else corner)
    return [[styled(indent + "".join(axis), "dim")], [styled(labels, "dim")]]


def _draw_panel(panel: Panel, canvas: Canvas, legend: Legend) -> str:
    """Lines, marks and labels, and then the regions' hatching round them. Gives the footnote."""
    survey = _draw_borders(panel, canvas, legend)
    if survey:
        panel = replace(panel, links=())  # They could not be told from the borders.
    for line in panel.dotted(canvas.window):
        canvas.trace(line, "dim", "-  ", ":" if panel.walls or panel.regions else ".")
    canvas.trace(panel.inset_frame, "none")
    for link in panel.links:
        look, pattern = ("none", "-----  ") if link.dashed else (palette.ACCENT, "-")
        canvas.trace([link.start, link.end], look, pattern)

    placed, clean = _placed(panel, canvas), canvas.pen.clean
    surface = Surface(canvas.window, canvas.size, lambda text: cell_len(clean(text)), math.floor)
    labeller = Labeller(panel, [_to_label(*placing) for placing in placed], surface, survey)
    for label in labeller.labels:
        canvas.join(label.leader, palette.NOTICE)
    _draw_marks(placed, panel.curves, canvas)
    for text, patch, role, _ in labeller.labels:
        written = clean(text) if role is not None else f" {clean(text)} "
        canvas.write((int(patch.x), int(patch.y)), written, LABEL_LOOKS[role])
    if survey:
        _draw_hatching(survey, canvas, legend)
    return labeller.footnote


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


def _placed(panel: Panel, canvas: Canvas) -> list[tuple[Mark, Place]]:
    """Each mark's cell. A named row steps aside if it would be hidden or would share a ring.

    So does each of a few neighbours, since a hidden one would make the vote look different.
    """
    # On a number line, height means nothing, so a step up or down tells no lie.
    across, down = (0, 2) if panel.y_name is None else (2, 1)
    are_few = sum(mark.role is Role.RINGED for mark in panel.marks) <= FEW_RINGS
    placed: list[tuple[Mark, Place]] = []
    for mark in sorted(panel.marks_in(canvas.window), key=lambda mark: -mark.role):
        place = column, row = canvas.place(mark.spot)
        if (mark.label or (are_few and mark.role is Role.RINGED)) and mark.role is not Role.QUERY:
            x, y = (length + HAIR for length in canvas.position(mark.spot))
            columns = range(max(column - across, 0), min(column + across + 1, canvas.columns))
            rows = range(max(row - down, 0), min(row + down + 1, canvas.rows))
            near = [*product(columns, rows)]
            near.sort(key=lambda at: math.hypot(at[0] + 0.5 - x, 2 * (at[1] + 0.5 - y)))
            twins = [at for other, at in placed if _is_twin(mark, other)]
            free = (at for at in near if _has_room(mark, at, placed))
            place = twins[0] if twins else next(free, place)
        placed.append((mark, place))
    return placed


def _is_twin(mark: Mark, other: Mark) -> bool:
    if other.role is Role.QUERY:
        return mark.role is Role.RINGED and other.spot == mark.spot
    return (other.spot, other.class_index, other.role) == (mark.spot, mark.class_index, mark.role)


def _has_room(mark: Mark, at: Place, placed: list[tuple[Mark, Place]]) -> bool:
    """A ring takes one more column on each side."""
    return all(
        row != at[1] or abs(column - at[0]) > [mark.role, other.role].count(Role.RINGED)
        for other, (column, row) in placed
    )


def _to_label(mark: Mark, place: Place) -> tuple[Mark, Patch]:
    """The query's mark is a Q, so it needs a label only if it has another name."""
    patch = Patch(*place, 1, 1)
    if mark.role is Role.QUERY and mark.label == "Q":
        return mark._replace(label=mark.note, note=""), patch
    return mark, patch.widened(1) if mark.role is Role.RINGED else patch


def _draw_marks(placed: list[tuple[Mark, Place]], curves: Sequence[Curve], canvas: Canvas) -> None:
    """From the bottom up: the crowd, the curves, the named rows, the neighbours and the query."""

    def draw(role: Role, *, only_named: bool = False) -> None:
        for mark, place in placed:
            if mark.role is role is Role.QUERY:
                canvas.write(place, "Q", "bold reverse")
            elif mark.role is role and (mark.label or not only_named):
                look = "none" if mark.class_index is None else palette.colour(mark.class_index)
                canvas.write(place, canvas.pen.symbol(mark.class_index), look)

    draw(Role.ROW)
    for curve in reversed(curves):
        canvas.curve(curve)
    draw(Role.ROW, only_named=True)
    ringed = {place for mark, place in placed if mark.role is Role.RINGED}
    # A query that would cover half of a ring joins it, or the ring would seem to run on.
    for column, row in (place for mark, place in placed if mark.role is Role.QUERY):
        if ringed & {(column - 1, row), (column + 1, row)}:
            ringed.add((column, row))
    opening, closing = ({(column + side, row) for column, row in ringed} for side in (-1, 1))
    # Neighbours that are too many to step aside share a ring where they touch.
    for places, sign in ((opening, "("), (closing, ")"), (opening & closing, " ")):
        for place in places:
            canvas.write(place, sign, "bold")
    draw(Role.RINGED)
    draw(Role.QUERY)


def _draw_hatching(survey: Survey, canvas: Canvas, legend: Legend) -> None:
    """It is sparse, and keeps clear of each mark, label and line, so that they stand out."""
    for row, cells in enumerate(canvas.cells):
        for column in range(1 + row % 2 * 2, canvas.columns, 4):
            if all(text == " " for text, _ in cells[column - 1 : column + 2]):
                canvas.write((column, row), *_hatch(survey.zone[column, row], legend))
