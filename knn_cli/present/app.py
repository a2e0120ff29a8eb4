"""The Textual app: it turns keys and the mouse into changes of the show, and paints the result."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input

from knn_cli.core.dataset import Point
from knn_cli.errors import InputError, as_flag
from knn_cli.present.frame import Screenful, frame, projected, room_for_page
from knn_cli.present.pages import Pager
from knn_cli.present.show import Show
from knn_cli.present.what_if import WhatIf
from knn_cli.reading.query.typed_values import written_point
from knn_cli.render.characters import visible
from knn_cli.words import listed, mention


class Board(Widget):
    """The whole screen, as ready-made lines."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.frame = Screenful([])
        self.dark = True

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

    def __init__(
        self, what_if: WhatIf, read_query: Callable[[str], Point], ascii: bool = False
    ) -> None:
        super().__init__()
        self.read_query, self.window = read_query, (80, 24)
        self.show = Show(what_if, Pager(*room_for_page(*self.window), ascii))
        self.board, self.entry = Board(), Input(compact=True)
        # The screen as it was when the button went down, and the place that Q has yet to reach.
        self.grabbed: Screenful | None = None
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
        width, height = room_for_page(*self.window)
        pager = self.show.pager._replace(width=width, height=height)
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
        if self._ask(lambda what_if: what_if.with_query(self.read_query(event.value))):
            self.action_edit(False)

    def action_move(self, across: int, up: int) -> None:
        plane, cell = self.show.page.slide.plane, self.board.frame.cell
        if plane and cell:
            self._ask(lambda what_if: what_if.with_query_moved(plane, (across, up), cell))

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
        found = self.grabbed and self.pointer and self.grabbed.spot_at(*self.pointer)
        plane, self.pointer = self.show.page.slide.plane, None
        if plane and found:
            self._ask(lambda asked: asked.with_query(asked.placed(asked.query, plane, *found)))
