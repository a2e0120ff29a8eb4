"""The Textual app: it turns keys and clicks into changes of the show, and paints the result."""

import asyncio
import io
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input

from knn_cli.core.dataset import Point
from knn_cli.errors import InputError
from knn_cli.present.contrast import projected
from knn_cli.present.frame import MARGIN, TOP_LINES, frame, room_for_page
from knn_cli.present.pages import Pager
from knn_cli.present.show import Show
from knn_cli.present.what_if import WhatIf
from knn_cli.render.terminal.pen import Line, Pen
from knn_cli.render.terminal.screen import Terminal


class Board(Widget):
    """The whole screen, as ready-made lines."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self.dark = True

    def render_line(self, y: int) -> Strip:
        line = self.lines[y] if y < len(self.lines) else []
        strip = Strip(Segment(text, projected(look, dark=self.dark)) for text, look, _ in line)
        return strip.adjust_cell_length(self.size.width, projected(None, dark=self.dark))


class Projector(App[None]):
    CSS = "Board { height: 1fr; } Input { dock: bottom; display: none; height: 1; border: none; }"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = [
        ("right,space,pagedown,down,enter", "forward", ""),
        ("left,pageup,up,backspace", "previous", ""),
        ("home", "jump(0)", ""),
        ("end", "jump(-1)", ""),
        ("plus,equals_sign", "k(1)", ""),
        ("minus,underscore", "k(-1)", ""),
        ("s,S", "next('scale')", ""),
        ("m,M", "next('metric')", ""),
        ("w,W", "next('weights')", ""),
        Binding("e,E", "edit(True)", priority=True),
        ("escape", "edit(False)", ""),
        ("t,T", "contrast", ""),
        ("q,Q", "quit", ""),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self, what_if: WhatIf, read_query: Callable[[str], Point], pen: Pen) -> None:
        super().__init__()
        self.read_query, self.pen = read_query, pen
        self.show = Show(what_if, self._pager(80, 24))
        self.board, self.entry = Board(), Input(compact=True)

    def _pager(self, width: int, height: int) -> Pager:
        columns, rows = room_for_page(width, height)
        return Pager(Terminal.on(io.StringIO(), columns, ascii=self.pen.ascii), rows)

    def compose(self) -> ComposeResult:
        yield self.board
        yield self.entry

    def on_mount(self) -> None:
        # Left to their defaults, these would end the program with the terminal still raw.
        for name in ("SIGTERM", "SIGHUP", "SIGINT"):
            with suppress(AttributeError, NotImplementedError):  # Windows
                asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self.exit)

    def on_resize(self, event: events.Resize) -> None:
        self.window = event.size
        self._do(lambda: self.show.change(pager=self._pager(*event.size)))

    def _do(self, change: Callable[[], object]) -> bool:
        """Makes a change and repaints. A bad value gives a message, and the lesson stays open."""
        message = ""
        try:
            change()
        except InputError as error:
            message = " ".join(str(error).split())
        self.board.lines = frame(self.show, *self.window, message, editing=self.entry.display)
        self.board.refresh()
        return not message

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While the query is being typed, an e is only a letter."""
        return not (self.entry.display and (action, parameters) == ("edit", (True,)))

    def action_forward(self) -> None:
        self._do(self.show.forward)

    def action_previous(self) -> None:
        self._do(self.show.back)

    def action_jump(self, step: int) -> None:
        self._do(lambda: self.show.go_to(step))

    def action_k(self, change: int) -> None:
        self._do(lambda: self.show.change(self.show.what_if.with_k(change)))

    def action_next(self, setting: str) -> None:
        self._do(lambda: self.show.change(self.show.what_if.with_next(setting)))

    def action_contrast(self) -> None:
        self.board.dark = not self.board.dark
        self.board.refresh()

    def action_edit(self, editing: bool) -> None:
        cells = self.show.what_if.sheet.query_cells
        self.entry.value = self.pen.clean(", ".join(cell.text for cell in cells))
        self.entry.display = editing
        self._do(lambda: self.set_focus(self.entry if editing else None))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        what_if = self.show.what_if
        if self._do(lambda: self.show.change(what_if.with_query(self.read_query(event.value)))):
            self.action_edit(False)

    def on_click(self, event: events.Click) -> None:
        self._do(lambda: self.show.click(event.screen_x - MARGIN, event.screen_y - TOP_LINES))
