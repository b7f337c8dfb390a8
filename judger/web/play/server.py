"""Serves a table to the browser of the person at it, and to nobody else.

GET  /SECRET/               the page
GET  /SECRET/news?seen=N    its state, as soon as that has a version other than N
POST /SECRET/move           {"version": N, "move": M}, where M is from that state's menu
"""

import hmac
import json
import secrets
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from typing import Any

from judger.errors import CallerError, parameter
from judger.sandbox.machine import IS_WINDOWS
from judger.web.page import read_files, render_shell
from judger.web.play.seat import HumanSeat

_HERE = Path(__file__).parent
_LONGEST_WAIT = 25  # seconds, after which the page asks again
_MAX_MOVE_BYTES = 1000


class PlayServer(ThreadingHTTPServer):
    """Serves one table over HTTP. It listens from the start, and answers after `start`."""

    allow_reuse_address = not IS_WINDOWS  # there it would let two servers share a port

    def __init__(self, table: HumanSeat, port: int = 0) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Request)
        except OSError as error:
            advice = f"Choose another {parameter('port')}."
            raise CallerError(f"Cannot listen on port {port}: {error.strerror}. {advice}") from None
        self.table = table
        self.secret = secrets.token_urlsafe(16)
        self.address = f"http://127.0.0.1:{self.server_port}/{self.secret}/"
        script, style = read_files(_HERE / "play.js"), read_files(_HERE / "play.css")
        self.page = render_shell(table.game, script, style, connections="'self'").encode()

    def server_bind(self) -> None:
        """Bind without looking up this machine's name, which can take seconds on a Mac."""
        TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Request(BaseHTTPRequestHandler):
    server: PlayServer
    timeout = 60

    def handle(self) -> None:
        with suppress(ConnectionError):  # as at a reload
            super().handle()

    def do_GET(self) -> None:
        name, _, seen = (self._name() or "").partition("?seen=")
        if name == "/":
            self._answer(HTTPStatus.OK, self.server.page, "text/html")
        elif name == "/news" and seen.isdecimal() and len(seen) < 10:
            self._answer(HTTPStatus.OK, self.server.table.news(int(seen), _LONGEST_WAIT), "application/json")
        else:
            self._refuse()

    def do_POST(self) -> None:
        if self._name() != "/move":
            return self._refuse()
        try:
            size = int(self.headers["Content-Length"])
            sent = json.loads(self.rfile.read(size if 0 < size <= _MAX_MOVE_BYTES else 0))
            is_taken = self.server.table.choose(sent["version"], sent["move"])
        except (ValueError, TypeError, KeyError, RecursionError):
            return self._answer(HTTPStatus.BAD_REQUEST, b"That is not a move.")
        return self._answer(HTTPStatus.OK, json.dumps(is_taken).encode(), "application/json")

    def _name(self) -> str | None:
        """Return the path after the secret, or None if the secret is wrong or another site is asking."""
        hosts = [f"{name}:{self.server.server_port}" for name in ("127.0.0.1", "localhost")]
        if self.headers["Host"] not in hosts or self.headers["Origin"] not in (
            None,
            f"http://{self.headers['Host']}",
        ):
            return None
        secret, slash, name = self.path[1:].partition("/")
        return slash + name if hmac.compare_digest(secret.encode(), self.server.secret.encode()) else None

    def _refuse(self) -> None:
        self._answer(HTTPStatus.FORBIDDEN, b"Open the whole address that `judger play` printed.")

    def _answer(self, status: HTTPStatus, body: bytes, kind: str = "text/plain") -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("Referrer-Policy", "same-origin")
        self.send_header("X-Frame-Options", "DENY")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, since requests hold the secret and would fill the terminal."""
