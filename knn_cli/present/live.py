"""The live slides: each event from the browser changes the show, and the reply is fresh HTML."""

import json
import math
import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Lock

from knn_cli.columns import Value
from knn_cli.errors import InputError, as_flag, quote
from knn_cli.lesson.figure import Figure, Link, Panel, Spot
from knn_cli.lesson.plane import Plane, drawable
from knn_cli.present.deck import PAGER, button, document, opening_of, picture_size
from knn_cli.present.pages import Page
from knn_cli.present.storyboard import CURVES, PLAYGROUND, REGIONS, RESET, Hint, Show, pointed_at
from knn_cli.present.what_if import CATALOGUES, SETTINGS, WhatIf, round_step
from knn_cli.reading.cells.numbers import in_full, read_number
from knn_cli.reading.query.typed import written_point
from knn_cli.render.characters import visible
from knn_cli.render.html import text_as_html
from knn_cli.render.picture.saving import panels_as_svg

LONGEST_EVENT = 100_000
LARGEST_K = 100
CONTROL_LINES = 2
# In a picture's points: how near the pointer must be to a row, and how finely it places things.
REACH, GRAIN = 7, 2.5
# What pressing on the picture does.
MOVE_Q, MOVE_ROW = Hint("q", "move Q"), Hint("v", "move a row")
REMOVE, ADD = Hint("x", "remove"), Hint("a", "add")
TOOLS = {tool.keys: tool for tool in (MOVE_Q, MOVE_ROW, REMOVE, ADD)}
WAYS = {"i": (0, 1), "j": (-1, 0), "k": (0, -1), "l": (1, 0)}
BODY = """<section class="current" id="slide"></section>
<div id="controls"></div><p id="message" role="alert"></p>
<p id="gone" role="alert" hidden>knn has stopped, so these slides can't change.
Run it again, and use the new address.</p>"""


class UnknownEventError(Exception):
    """The page's own script never sends this."""


class Canvas:
    """The playground's picture. A position is in points, from the top left of its axes' `room`."""

    def __init__(self, plane: Plane, page: Page, picture: Figure) -> None:
        self.plane, self.panel = plane, picture.panels[0]
        self.room = picture_size(page._replace(height=page.height - CONTROL_LINES), picture)
        self.size = width, height = self.panel.fitted(*self.room)
        self.window = self.panel.seen(width / height)
        self.corner = (self.room[0] - width) / 2, (self.room[1] - height) / 2
        self.grain = self.window.width * GRAIN / width, self.window.height * GRAIN / height

    def position(self, spot: Spot) -> Spot:
        x, y = self.window.position(spot, self.size)
        return x + self.corner[0], y + self.corner[1]

    def spot_at(self, position: Spot) -> Spot:
        """The nearest one that is inside the axes."""
        x, y = (max(0, min(position[at] - self.corner[at], self.size[at])) for at in (0, 1))
        return self.window.spot_at((x, y), self.size)

    def row_at(self, position: Spot) -> int | None:
        rows = [*filter(self.plane.can_draw, self.plane.sample)]
        marks = self.plane.marks(rows, named=False)
        gaps = (math.dist(position, self.position(mark.spot)) for mark in marks)
        gap, row = min(zip(gaps, rows, strict=True))
        return row if gap <= REACH else None


class Live:
    """`held` is the picture as it was when the button went down, so that its axes stay still.

    `row` is the one that is pointed at or dragged, and a new row gets the `target`.
    """

    def __init__(self, what_if: WhatIf) -> None:
        self.show = Show(what_if, PAGER)
        self.document = document(BODY, "", [], is_live=True)
        self.tool = MOVE_Q
        self.held: Canvas | None = None
        self.row: int | None = None
        self.target: Value | None = what_if.sheet.working.neighbours[0].row.target

    def reply(self, event: object) -> dict[str, str]:
        """The HTML of each part of the page, by its id. A refusal stays up until a change."""
        before, row = vars(self.show).copy(), self.row
        try:
            match event:
                case ["ping"]:
                    return {}
                case ["point", [float(x), float(y)]]:
                    self.row = canvas.row_at((x, y)) if (canvas := self.canvas) else None
                    if self.row == row:
                        return {}
                case ["press" | "drag" as action, [float(x), float(y)]]:
                    self._press((x, y)) if action == "press" else self._drag((x, y))
                case [str(control), str(value)]:
                    self.held = self.row = None
                    self._use(control, value)
                case _:
                    raise UnknownEventError
            return self._parts() | ({} if event == ["look", ""] else {"message": ""})
        except InputError as error:
            vars(self.show).update(before)
            self.row = None
            return self._parts() | {"message": text_as_html(error.spelt(as_flag))}

    def _use(self, control: str, value: str) -> None:
        show, what_if = self.show, self.show.what_if
        match control:
            case "key":
                self._key(value)
            case "look":
                show.ask(what_if)
            case "k" if value.isdecimal() and len(value) < 10:
                show.ask(what_if.with_k(int(value)))
            case "query" if not what_if.sheet.distances_are_given:
                show.ask(what_if.with_query(what_if.read_query(value)))
            case _ if control in CATALOGUES:
                show.ask(what_if.with_choice(control, value))
            case "across" | "up" if value in self._features and self.plane:
                old, new = self.plane.axes, int(value)
                # To choose the other axis's feature is to swap the two.
                axes = (new, old[-1]) if control == "across" else (old[0], new)
                show.ask(what_if.with_axes(old[::-1] if axes == (new, new) != old else axes))
            case "class" if value in self._classes:
                self.tool, self.target = ADD, what_if.sheet.dataset.classes[int(value)]
            case "number" if isinstance(self.target, Fraction):
                if (number := read_number(value.strip())) is None:
                    raise InputError(f"A new row needs a number, and {quote(value)} is not one.")
                self.tool, self.target = ADD, number
            case _:
                raise UnknownEventError

    def _key(self, key: str) -> None:
        if key in TOOLS:
            self.tool = TOOLS[key]
        elif key in WAYS:
            if canvas := self.canvas:
                stride = 2 * canvas.grain[0], 2 * canvas.grain[1]
                self.show.ask(self.show.what_if.with_query_moved(canvas.plane, WAYS[key], stride))
        elif not self.show.press(key):
            raise UnknownEventError
        if key == RESET.keys:
            self.tool = MOVE_Q

    @property
    def plane(self) -> Plane | None:
        return self.show.storyboard.views.plane

    @property
    def canvas(self) -> Canvas | None:
        page = self.show.page
        if not (self.plane and page.picture and self.show.chapter == PLAYGROUND):
            return None
        return Canvas(self.plane, page, page.picture)

    def _press(self, position: Spot) -> None:
        self.held = canvas = self.canvas
        if canvas is None:
            return
        self.row = None if self.tool is MOVE_Q else canvas.row_at(position)
        if self.tool is not MOVE_Q:
            # Left to be chosen afresh, the best features to draw might change with the rows.
            self.show.change(self.show.what_if.with_axes(canvas.plane.axes))
        if self.tool is ADD:
            self.row = len(self.show.what_if.sheet.dataset)
        if self.tool in (MOVE_Q, ADD):
            self._drag(position)
        elif self.row is None:
            raise InputError("There is no row there. Click on one of the points.")
        elif self.tool is REMOVE:
            self.show.change(self.show.what_if.without_row(self.row))
            self.row = None

    def _drag(self, position: Spot) -> None:
        if self.held is None:
            return
        what_if, plane = self.show.what_if, self.held.plane
        spot, grain = self.held.spot_at(position), self.held.grain
        if self.tool is MOVE_Q:
            query = what_if.placed(what_if.query, plane, spot, grain)
            self.show.ask(what_if.with_query(query), is_dragging=True)
        elif self.row is not None:
            # A new row has the query's values for any features that aren't drawn.
            dataset, point, target = what_if.sheet.dataset, what_if.query, self.target
            if self.row < len(dataset):
                point, target = dataset.point(self.row), dataset.row(self.row).target
            if plane.shows_target:
                target = round(Fraction(spot[1]) / round_step(grain[1])) * round_step(grain[1])
            point = what_if.placed(point, plane, spot, grain)
            self.show.change(what_if.with_row(self.row, point, target))

    # The parts of the page

    def _parts(self) -> dict[str, str]:
        show, page = self.show, self.show.page
        if self.row is not None:
            blocks = pointed_at(show.what_if.sheet, self.row)
            pages = PAGER.pages(replace(page.slide, blocks=blocks, chart=None))
            page = pages[0]._replace(pieces=[piece for part in pages for piece in part.pieces])
        slide = opening_of(page, show.chapter_index + 1, show.what_if.sheet.asked)
        if (canvas := self.canvas) and page.picture:
            picture = replace(page.picture, panels=[self._panel(canvas)])
            svg = panels_as_svg(picture, canvas.room)[0]
            slide += f'<div class="picture" data-tool="{self.tool.keys}">{svg}</div>'
        elif page.picture:
            svg = panels_as_svg(page.picture, picture_size(page, page.picture))[0]
            slide += f'<div class="picture">{svg}</div>'
        look = "playground" if show.chapter == PLAYGROUND else "lesson"
        return {
            "slide": f"{slide}</div>",
            "controls": f'<div class="{look}">{"".join(self._controls())}</div>',
            "method": text_as_html(show.storyboard.method),
            "counter": show.position,
        }

    def _panel(self, canvas: Canvas) -> Panel:
        """With a line from the query to the row that is pointed at."""
        panel, (*marks, query) = canvas.panel, canvas.panel.marks
        if self.held:
            panel = replace(panel, window=self.held.panel.window, equal=self.held.panel.equal)
        if self.row is None:
            return panel
        (row,) = canvas.plane.marks([self.row], named=True)
        if not any(mark.label == row.label and mark.spot == row.spot for mark in marks):
            marks.append(row)
        start = (query.spot[0], row.spot[1]) if canvas.plane.shows_target else query.spot
        links = [*panel.links, Link(start, row.spot, dashed=False)]
        return replace(panel, marks=[*marks, query], links=links)

    @property
    def _features(self) -> dict[str, str]:
        dataset, query = self.show.what_if.sheet.dataset, self.show.what_if.query
        return {str(at): dataset.features[at].name for at in drawable(dataset, query)}

    @property
    def _classes(self) -> dict[str, str]:
        return {str(at): name for at, name in enumerate(self.show.what_if.sheet.dataset.classes)}

    def _controls(self) -> Iterator[str]:
        what_if, offered = self.show.what_if, self.show.storyboard.hints(PLAYGROUND)
        dataset, k = what_if.sheet.dataset, what_if.method.k
        slider = f'type="range" min="1" max="{max(min(len(dataset), LARGEST_K), k)}"'
        yield f"<div><output>k = {k:,}</output>"
        yield _input("k", "", str(k), f'{slider} aria-label="k"')
        if not what_if.sheet.distances_are_given:
            typed = written_point(dataset.features, what_if.query)
            yield _input("query", "<kbd>e</kbd> Q =", typed)
        if self.plane:
            yield from (button(tool, tool is self.tool) for tool in TOOLS.values())
            if isinstance(self.target, str):
                yield _select("class", "", self._classes, str(dataset.classes.index(self.target)))
            elif self.target is not None and not self.plane.shows_target:
                yield _input("number", _safe(what_if.sheet.target_header[0]), in_full(self.target))
        yield "</div><div>"
        for key, setting in SETTINGS.items():
            if others := what_if.others(setting):
                chosen = getattr(what_if.method, setting).name
                names = {chosen, *(getattr(method, setting).name for method in others)}
                choices = {name: name for name in (*CATALOGUES[setting], chosen) if name in names}
                yield _select(setting, f"<kbd>{key}</kbd> {setting}", choices, chosen)
        if self.plane and len(features := self._features) > 1:
            for name, axis in zip(("across", "up"), self.plane.axes, strict=False):
                yield _select(name, name, features, str(axis))
        layers = {REGIONS: what_if.regions, CURVES: what_if.curves, RESET: None}
        yield from (button(hint, is_on) for hint, is_on in layers.items() if hint in offered)
        yield "</div>"


def _safe(text: str) -> str:
    return escape(visible(text))


def _input(name: str, label: str, value: str, kind: str = 'spellcheck="false"') -> str:
    return f'<label>{label} <input name="{name}" {kind} value="{_safe(value)}"></label>'


def _select(name: str, label: str, choices: Mapping[str, str], chosen: str) -> str:
    options = "".join(
        f'<option value="{value}"{" selected" if value == chosen else ""}>{_safe(text)}</option>'
        for value, text in choices.items()
    )
    return f'<label>{label} <select name="{name}" aria-label="{name}">{options}</select></label>'


class Server(ThreadingTCPServer):
    """Serves this computer's browser: one page, and a reply to each event.

    A browser keeps idle connections open, so each has a thread. They take turns with `live`.
    """

    daemon_threads = True

    def __init__(self, live: Live) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.live, self.turn = live, Lock()
        self.host, self.path = f"127.0.0.1:{self.server_address[1]}", f"/{secrets.token_urlsafe()}"
        self.address = f"http://{self.host}{self.path}"


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    # A reply's body would otherwise wait 40 ms behind its headers.
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # A tab was closed.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is for remarks to the teacher."""

    def do_GET(self) -> None:
        if self._is_ours():
            self._send(HTTPStatus.OK, self.server.live.document, "text/html")

    def do_POST(self) -> None:
        if self._is_ours():
            self._send(*self._reply())

    def _reply(self) -> tuple[HTTPStatus, str]:
        try:
            length = int(self.headers.get("Content-Length", ""))
            if not 0 <= length <= LONGEST_EVENT:
                raise ValueError(length)
            event = json.loads(self.rfile.read(length), parse_int=float)
        except (ValueError, RecursionError):
            return HTTPStatus.BAD_REQUEST, f"An event is JSON, of up to {LONGEST_EVENT:,} bytes."
        try:
            with self.server.turn:
                return HTTPStatus.OK, json.dumps(self.server.live.reply(event))
        except UnknownEventError:
            return HTTPStatus.BAD_REQUEST, "The slides have no such event."

    def _is_ours(self) -> bool:
        """Another site can point its own name at this computer, but then Host gives it away."""
        if self.headers.get("Host") != self.server.host:
            self._send(HTTPStatus.FORBIDDEN, "Use the address that knn printed.")
        elif not secrets.compare_digest(self.path.encode(), self.server.path.encode()):
            self._send(HTTPStatus.NOT_FOUND, "Use the whole address that knn printed.")
        else:
            return True
        return False

    def _send(self, status: HTTPStatus, text: str, kind: str = "text/plain") -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        if status is not HTTPStatus.OK:
            self.send_header("Connection", "close")  # Some of the request may be unread.
        self.end_headers()
        self.wfile.write(body)
