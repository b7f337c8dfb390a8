"""A socket that carries lines of UTF-8, and never blocks."""

import json
import socket
from typing import Any

from judger.pipes.channel import Inbox, Outbox
from judger.pipes.poller import Poller


class LineTooLong(Exception):
    pass


class LineSocket:
    def __init__(self, poller: Poller, connection: socket.socket, capacity: int) -> None:
        # Each line is awaited at the other end, and a peer that vanishes must be noticed some day.
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        self.socket = connection
        self.inbox = Inbox(poller, connection.fileno(), capacity)
        self.outbox = Outbox(poller, connection.fileno())
        self._poller = poller

    @property
    def is_closed(self) -> bool:
        return self.socket.fileno() < 0

    def read(self, max_bytes: int) -> bytes | None:
        """Return the next whole line, without its LF or CRLF."""
        end = self.inbox.data.find(b"\n")
        line = self.inbox.take(end + 1)[:-1] if end >= 0 else self.inbox.data
        if len(line) - line.endswith(b"\r") > max_bytes:
            raise LineTooLong
        return bytes(line.removesuffix(b"\r")) if end >= 0 else None

    def write(self, line: bytes) -> None:
        if not self.is_closed:
            self.outbox.write(line + b"\n")

    def close(self) -> None:
        if not self.is_closed:
            self._poller.forget(self.socket.fileno())
            self.socket.close()
            self.inbox.data.clear()
            self.outbox.unsent.clear()


def encode_json(**fields: Any) -> bytes:
    return json.dumps(fields, separators=(",", ":")).encode()


def decode_json(line: bytes | str) -> dict[str, Any]:
    """Parse a JSON object. Anything else gives an empty one."""
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def format_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
