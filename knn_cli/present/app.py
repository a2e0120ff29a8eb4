"""The slides in a terminal: a page as a screen of lines, and the Textual app that shows it."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import ClassVar

from rich.cells import cell_len
from rich.color import Color, blend_rgb
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input

from knn_cli.errors import InputError, as_flag
from knn_cli.lesson.blocks import notice
from knn_cli.present.pages import GUTTER, Pager
from knn_cli.present.storyboard import Hint, Show
from knn_cli.present.what_if import WhatIf
from knn_cli.reading.query.typed import written_point
from knn_cli.render.characters import visible
from knn_cli.render.terminal.diagram import Drawing, fill
from knn_cli.render.terminal.pen import Line, Pen, abreast, indented, styled, to_height, width_of
from knn_cli.render.terminal.screen import lines_of
from knn_cli.words import listed, mention

MARGIN = 1
BOTTOM_LINES = 2
FEWEST_LINES, FEWEST_COLUMNS = 4, 20
# A window of this height can spare a blank line under the title.
ROOMY = 28
TALLEST_CHART = 20
QUIT = Hint("q", "quit")
BLACK, WHITE = Color.parse("#000000"), Color.parse("#ffffff")
TOWARD_INK, TOWARD_PAPER = 0.3, 0.25


def room_for_page(width: int, height: int) -> tuple[int, int]:
    lines = height - _top_lines(height) - BOTTOM_LINES
    return max(width - 2 * MARGIN, FEWEST_COLUMNS), max(lines, FEWEST_LINES)


def _top_lines(height: int) -> int:
    return 2 if height >= ROOMY else 1


def frame(show: Show, width: int, height: int, message: str = "") -> Drawing:
    """The title, the page, the settings and the keys. A `message` replaces the settings."""
    pen = Pen(show.pager.ascii)
    title = f"{show.chapter_index + 1}  {show.page.slide.title}"
    heading = _bar(pen.clean(title), pen.clean(show.what_if.sheet.asked), width)
    above, body = to_height([heading], _top_lines(height)), _body(show, pen)
    status = [_bar(show.position, pen.clean(show.storyboard.method), width)]
    if message:
        status = indented(pen.wrap(notice(message), show.pager.width), MARGIN)
    below = [*status, _keys(show.storyboard.hints(show.chapter), pen, width)]
    lines = to_height(above + indented(body.lines, MARGIN), max(height - len(below), 0))
    return body.within(lines + below, MARGIN, len(above))


def _body(show: Show, pen: Pen) -> Drawing:
    page, pager = show.page, show.pager
    text = lines_of(page.pieces)
    if page.slide.chart and page.pieces:
        room = min(page.height - len(text) - 1, TALLEST_CHART)
        text = to_height(text, page.height - room)
        text += fill(page.slide.chart, pen, page.width, max(room, 1)).lines
    if page.picture is None:
        return Drawing(text)
    if page.width == pager.width:
        picture = fill(page.picture, pen, pager.width, pager.height - page.height)
        lines = to_height(text, max(page.height, len(text))) + picture.lines
        return picture.within(lines, 0, page.height)
    left = page.width + GUTTER
    picture = fill(page.picture, pen, pager.width - left, pager.height)
    return picture.within([*abreast([text, picture.lines], [left, 0], Segment(""))], left, 0)


def _keys(offered: list[Hint], pen: Pen, width: int) -> Line:
    """As many as fit, and always the way out."""

    def written(hint: Hint) -> Line:
        keys = hint.keys.replace("←→", "<>") if pen.ascii else hint.keys
        return [Segment(" "), styled(keys, "bold"), Segment(f" {hint.does} ")]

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
    return [styled(f" {left}{gap}{right} ", "bold reverse")]


@cache
def projected(look: Style | None, *, dark: bool) -> Style:
    """Text is never dim, and colours are pushed away from the background.

    A dim colour is a region's hatching, which must stay behind the rows.
    """
    ink, paper = (WHITE, BLACK) if dark else (BLACK, WHITE)
    look = look or Style()
    if look.color:
        toward, share = (paper, TOWARD_PAPER) if look.dim else (ink, TOWARD_INK)
        blend = blend_rgb(look.color.get_truecolor(), toward.get_truecolor(), share)
        ink = Color.from_triplet(blend)
    return Style(color=ink, bgcolor=paper, bold=look.bold, reverse=look.reverse)


class Board(Widget):
    """The whole screen, as ready-made lines."""

    ALLOW_SELECT = False
    frame = Drawing([])
    dark = True

    def render_line(self, y: int) -> Strip:
        line = self.frame.lines[y] if y < len(self.frame.lines) else []
        strip = Strip(Segment(text, projected(look, dark=self.dark)) for text, look, _ in line)
        return strip.adjust_cell_length(self.size.width, projected(None, dark=self.dark))


class Projector(App[None]):
    CSS = "Board { height: 1fr; } Input { dock: bottom; display: none; height: 1; border: none; }"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = [
        ("right,space,pagedown,down,enter", "press('→')", ""),
        ("left,pageup,up,backspace", "press('←')", ""),
        ("plus,equals_sign", "press('+')", ""),
        ("minus,underscore", "press('-')", ""),
        *((key, f"press('{key.lower()}')", "") for key in ("home", "end", *"0smwrcSMWRC")),
        ("i,I,shift+up", "move(0, 1)", ""),
        ("j,J,shift+left", "move(-1, 0)", ""),
        ("k,K,shift+down", "move(0, -1)", ""),
        ("l,L,shift+right", "move(1, 0)", ""),
        Binding("e,E", "edit(True)", priority=True),
        ("escape", "edit(False)", ""),
        ("t,T", "contrast", ""),
        ("q,Q", "quit", ""),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self, what_if: WhatIf, ascii: bool = False) -> None:
        super().__init__()
        self.window = 80, 24
        self.show = Show(what_if, Pager(*room_for_page(*self.window), ascii))
        self.board, self.entry = Board(), Input(compact=True)
        # The screen as it was when the button went down, and the place that Q has yet to reach.
        self.grabbed: Drawing | None = None
        self.pointer: tuple[int, int] | None = None

    def compose(self) -> ComposeResult:
        yield self.board
        yield self.entry

    def on_mount(self) -> None:
        # Left to their defaults, these would end the program with the terminal still raw.
        for name in ("SIGTERM", "SIGHUP", "SIGINT"):
            with suppress(AttributeError, NotImplementedError):  # Windows
                asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self.exit)
        if self.show.storyboard.views.plane:
            # NumPy loads while the class looks at the first slide, so that no key waits for it.
            load = partial(import_module, "numpy")
            self.call_after_refresh(self.run_worker, load, thread=True)

    def on_resize(self, event: events.Resize) -> None:
        self.window = event.size.width, event.size.height
        pager = Pager(*room_for_page(*self.window), self.show.pager.ascii)
        self._do(lambda: self.show.change(pager=pager))

    def _do(self, change: Callable[[], object]) -> bool:
        """Makes a change and repaints. A refused one gives a message, and changes nothing."""
        before, prompt = vars(self.show).copy(), ""
        try:
            change()
            if self.entry.display:
                names = listed([*map(mention, self.show.what_if.sheet.dataset.feature_names)])
                prompt = f"Type a value for {names}. Then press Enter, or Esc to cancel."
            self.board.frame, is_done = frame(self.show, *self.window, prompt), True
        except InputError as error:
            vars(self.show).update(before)
            message = " ".join(error.spelt(as_flag).split())
            self.board.frame, is_done = frame(self.show, *self.window, message), False
        self.board.refresh()
        return is_done

    def _ask(self, change: Callable[[WhatIf], WhatIf]) -> bool:
        show = self.show
        return self._do(lambda: show.ask(change(show.what_if), is_dragging=bool(self.grabbed)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While the query is being typed, an e is only a letter."""
        return not (self.entry.display and (action, parameters) == ("edit", (True,)))

    def action_press(self, key: str) -> None:
        self._do(lambda: self.show.press(key))

    def action_contrast(self) -> None:
        self.board.dark = not self.board.dark
        self.board.refresh()

    def action_edit(self, editing: bool) -> None:
        def edit() -> None:
            sheet = self.show.what_if.sheet
            if editing and sheet.distances_are_given:
                raise InputError("The table gives the distances, so there are no values to edit.")
            self.entry.value = visible(written_point(sheet.dataset.features, sheet.working.query))
            self.entry.display = editing
            self.set_focus(self.entry if editing else None)

        self._do(edit)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self._ask(lambda what_if: what_if.with_query(what_if.read_query(event.value))):
            self.action_edit(False)

    def action_move(self, across: int, up: int) -> None:
        plane, canvas = self.show.page.slide.plane, self.board.frame.canvas
        if plane and canvas:
            self._ask(lambda asked: asked.with_query_moved(plane, (across, up), canvas.cell_size))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == 1 and self.board.frame.spot_at(event.screen_x, event.screen_y):
            self.grabbed, self.pointer = self.board.frame, (event.screen_x, event.screen_y)
            self._follow_pointer()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        """Moves come faster than they can be drawn, so Q goes only to the latest."""
        if self.grabbed and event.button:
            self.pointer = event.screen_x, event.screen_y
            self.set_timer(0.001, self._follow_pointer)

    def on_mouse_up(self) -> None:
        if self.grabbed:
            self._follow_pointer()
            self.grabbed = None
            if not self.show.storyboard.views.holds_query:
                self._ask(lambda what_if: what_if)

    def _follow_pointer(self) -> None:
        spot = self.grabbed and self.pointer and self.grabbed.spot_at(*self.pointer)
        plane, self.pointer = self.show.page.slide.plane, None
        if plane and spot and self.grabbed and self.grabbed.canvas:
            cell = self.grabbed.canvas.cell_size
            self._ask(lambda asked: asked.with_query(asked.placed(asked.query, plane, spot, cell)))
