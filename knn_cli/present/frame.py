"""A page as lines for a terminal, with its title above and the settings and keys below."""

from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.color import Color, blend_rgb
from rich.segment import Segment
from rich.style import Style

from knn_cli.lesson.blocks import notice
from knn_cli.lesson.figure import Spot
from knn_cli.present.pages import GUTTER
from knn_cli.present.show import Show
from knn_cli.present.storyboard import Hint, hints, method_line
from knn_cli.render.terminal.diagram import Drawing, fill
from knn_cli.render.terminal.pen import Line, Pen, indented, style, width_of
from knn_cli.render.terminal.screen import lines_of

BLACK, WHITE = Color.parse("#000000"), Color.parse("#ffffff")
TOWARD_INK, TOWARD_PAPER = 0.3, 0.25


@cache
def projected(look: Style | None, *, dark: bool) -> Style:
    """Text is never dim, and colours are pushed away from the background.

    A dim colour is a region's hatching, which must stay behind the rows.
    """
    ink, paper = (WHITE, BLACK) if dark else (BLACK, WHITE)
    look = look or Style()
    if look.color:
        toward, share = (paper, TOWARD_PAPER) if look.dim else (ink, TOWARD_INK)
        ink = Color.from_triplet(
            blend_rgb(look.color.get_truecolor(), toward.get_truecolor(), share)
        )
    return Style(color=ink, bgcolor=paper, bold=look.bold, reverse=look.reverse)


MARGIN = 1
BOTTOM_LINES = 2
FEWEST_LINES, FEWEST_COLUMNS = 4, 20
# A window of this height can spare a blank line under the title.
ROOMY = 28
TALLEST_CHART = 20
QUIT = Hint("q", "quit")


class Screenful(NamedTuple):
    """The whole screen, and the picture on it with the place of its top left corner."""

    lines: list[Line]
    drawing: Drawing | None = None
    corner: tuple[int, int] = (0, 0)

    def spot_at(self, column: int, row: int) -> tuple[Spot, Spot] | None:
        left, top = self.corner
        return self.drawing.spot_at(column - left, row - top) if self.drawing else None

    @property
    def cell(self) -> Spot | None:
        """The size of one character of the picture."""
        area = self.drawing and self.drawing.areas[0]
        found = self.drawing and area and self.drawing.spot_at(area.left, area.top)
        return found[1] if found else None


def room_for_page(width: int, height: int) -> tuple[int, int]:
    lines = height - _top_lines(height) - BOTTOM_LINES
    return max(width - 2 * MARGIN, FEWEST_COLUMNS), max(lines, FEWEST_LINES)


def _top_lines(height: int) -> int:
    return 2 if height >= ROOMY else 1


def frame(show: Show, width: int, height: int, message: str = "") -> Screenful:
    """A `message` takes the place of the settings."""
    pen, top = Pen(show.pager.ascii), _top_lines(height)
    title = f"{show.chapter_index + 1}  {show.page.slide.title}"
    heading = _bar(pen.clean(title), pen.clean(show.what_if.sheet.asked), width)
    body, drawing, (left, down) = _body(show, pen)

    status = [_bar(show.position, pen.clean(method_line(show.what_if)), width)]
    if message:
        status = indented(pen.wrap(notice(message), show.pager.width), MARGIN)
    bottom = [*status, _keys(hints(show.storyboard, show.chapter), pen, width)]

    lines = [heading, *([] for _ in range(top - 1)), *indented(body, MARGIN)]
    lines += [[] for _ in range(height)]
    kept = lines[: max(height - len(bottom), 0)]
    return Screenful(kept + bottom, drawing, (MARGIN + left, top + down))


def _body(show: Show, pen: Pen) -> Screenful:
    page, pager = show.page, show.pager
    text = lines_of(page.pieces)
    if page.slide.chart and page.pieces:
        room = min(page.height - len(text) - 1, TALLEST_CHART)
        gap: list[Line] = [[] for _ in range(page.height - len(text) - room)]
        text += gap + fill(page.slide.chart, pen, page.width, max(room, 1)).lines
    if page.picture is None:
        return Screenful(text)
    if page.width == pager.width:
        drawing = fill(page.picture, pen, pager.width, pager.height - page.height)
        text += [[] for _ in range(page.height - len(text))]
        return Screenful(text + drawing.lines, drawing, (0, page.height))
    left = page.width + GUTTER
    drawing = fill(page.picture, pen, pager.width - left, pager.height)
    lines = [
        [*(words or []), Segment(" " * (left - width_of(words or []))), *(picture or [])]
        for words, picture in zip_longest(text, drawing.lines)
    ]
    return Screenful(lines, drawing, (left, 0))


def _keys(offered: list[Hint], pen: Pen, width: int) -> Line:
    """As many as fit, and always the way out."""

    def written(hint: Hint) -> Line:
        keys = hint.keys.replace("←→", "<>") if pen.ascii else hint.keys
        return [Segment(" "), Segment(keys, style("bold")), Segment(f" {hint.does} ")]

    line: Line = []
    for hint in offered:
        if width_of([*line, *written(hint), *written(QUIT)]) > width + 1:
            break
        line += written(hint)
    return line + written(QUIT)


def _bar(left: str, right: str, width: int) -> Line:
    """The right-hand text loses its last clauses if there is no room for the whole of it."""
    room = width - cell_len(left) - 2 * MARGIN - GUTTER
    while cell_len(right) > room and right:
        start = right.removesuffix(", ...").rpartition(", ")[0]
        right = f"{start}, ..." if start else ""
    gap = " " * (room + GUTTER - cell_len(right))
    return [Segment(f" {left}{gap}{right} ", style("bold reverse"))]
