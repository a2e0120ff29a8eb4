"""Serves the live slides to this computer's browser: one page, and a reply to each event."""

import json
import secrets
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Lock

from knn_cli.present.live import Live, UnknownEventError

LONGEST_EVENT = 100_000


class Server(ThreadingTCPServer):
    """A browser keeps idle connections open, so each has a thread. They take turns with `live`."""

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
