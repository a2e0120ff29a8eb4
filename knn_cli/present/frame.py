"""What surrounds a page: its title above, and the settings, position and keys below."""

from rich.cells import cell_len
from rich.segment import Segment

from knn_cli.lesson.blocks import notice
from knn_cli.lesson.choices import in_words
from knn_cli.lesson.sheet import point_text
from knn_cli.present.show import Show
from knn_cli.render.terminal.pen import Line, indented, style
from knn_cli.words import listed

MARGIN = 1
TOP_LINES, BOTTOM_LINES = 2, 2
FEWEST_LINES = 4
KEYS = (
    "←→ move  +- k  s scale  m metric  w weights  e edit Q  t theme  q quit",
    "←→  +- k  s m w  e Q  t theme  q quit",
)


def room_for_page(width: int, height: int) -> tuple[int, int]:
    return max(width - 2 * MARGIN, 20), max(height - TOP_LINES - BOTTOM_LINES, FEWEST_LINES)


def frame(show: Show, width: int, height: int, message: str, *, editing: bool) -> list[Line]:
    pen, sheet = show.pager.terminal.pen, show.what_if.sheet
    title = f"{show.step_index + 1}  {show.step.title}"
    query = f"Q = {point_text(sheet.query_cells)}"
    top = [_bar(pen.clean(title), pen.clean(query), width), []]
    page = indented((one.line for one in show.page), MARGIN)

    position = f"Step {show.step_index + 1}/{len(show.steps)}"
    position += f", page {show.page_index + 1}/{len(show.pages)}" * (len(show.pages) > 1)
    method = show.what_if.method
    settings = pen.clean(f"k = {method.k:,}, {in_words(method)}".replace(" distance", ""))
    keys = next((keys for keys in KEYS if len(keys) < width), KEYS[-1])
    bottom = [
        _bar(position, settings, width),
        [Segment(f" {keys.replace('←→', '<>') if pen.ascii else keys}")],
    ]
    if editing and not message:
        message = f"Type {listed(sheet.dataset.feature_names)}, then Enter. Esc cancels."
    if message:
        bottom = [
            *indented(pen.wrap(notice(message), room_for_page(width, height)[0]), MARGIN),
            bottom[1],
        ]
    above = [*top, *page, *[[]] * height][: max(height - len(bottom), 0)]
    return above + bottom


def _bar(left: str, right: str, width: int) -> Line:
    """The right-hand text is left out if there is no room for the whole of it."""
    room = width - cell_len(left) - cell_len(right) - 2 * MARGIN
    text = f" {left}{' ' * room}{right} " if room >= 2 else f" {left}{' ' * width}"
    return [Segment(text, style("bold reverse"))]
