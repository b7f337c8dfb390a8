"""Serves the pages with waitress, which reads each request whole before a thread spends any time on it."""

import gc
import resource
import socket
import threading
import time
import warnings
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.utils import timezone
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import WSGITask
from waitress.utilities import RequestEntityTooLarge

from judger.server.contest import RECEIVED, config

_THREADS = 8
_CONNECTIONS = 2000
_FILES_FOR_A_CONNECTION = 3  # its socket, and a buffer each way
_ROOM_FOR_A_FORM = 64 << 10
_TIME_TO_QUEUE = timedelta(seconds=1)  # from a request's last byte until it is among its channel's


class _Parser(HTTPRequestParser):
    """Notes when a request's last byte arrived, and words the refusal of one that is too large."""

    def received(self, data: bytes) -> int:
        self.last_byte_at = timezone.now()
        taken = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            self.error.body = (
                f"The upload is larger than this contest's limit of {config().upload_mb} MB. "
                "Go back, and choose a smaller file."
            )
        return taken


class _Task(WSGITask):
    def get_environment(self) -> dict[str, Any]:
        return super().get_environment() | {RECEIVED: self.request.last_byte_at}  # type: ignore[attr-defined]


class _Channel(HTTPChannel):
    parser_class = _Parser
    task_class = _Task


class WebServer:
    def __init__(self, listener: socket.socket) -> None:
        behind_proxy: dict[str, Any] = {
            "url_scheme": (settings.ADDRESS or "").partition(":")[0],
            "url_prefix": settings.FORCE_SCRIPT_NAME or "",
            "trusted_proxy": "*",  # which is why docs/server.md has only the proxy reach the port
            "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
        }
        warnings.filterwarnings("ignore", "No directory at")
        server: Any = create_server(
            get_wsgi_application(),
            sockets=[listener],
            ident="judger",
            threads=_THREADS,
            connection_limit=_allow_connections(),
            channel_timeout=30,
            cleanup_interval=5,
            recv_bytes=1 << 16,
            max_request_header_size=1 << 16,
            asyncore_use_poll=True,
            **(behind_proxy if settings.ADDRESS else {}),
        )
        server.channel_class, self._server = _Channel, server
        self.apply_limits()
        self.thread = threading.Thread(target=self._server.run, daemon=True)
        self.thread.start()

    def apply_limits(self) -> None:
        """Limit a request's size. One that announces more is refused before any of its body is read."""
        self._server.adj.max_request_body_size = (config().upload_mb << 20) + _ROOM_FOR_A_FORM

    def answered_until(self) -> datetime:
        """Return a moment such that every form or upload that arrived before it has been dealt with."""
        now, channels = timezone.now(), list(self._server.active_channels.values())
        waiting = [one for channel in channels for one in channel.requests[:] if not one.error]
        return min([now - _TIME_TO_QUEUE, *(one.last_byte_at for one in waiting if one.command == "POST")])

    def stop(self) -> None:
        """Take no more connections, and answer the requests that have arrived, for a few seconds."""
        self._server.accepting = False
        give_up = time.monotonic() + 5
        while time.monotonic() < give_up and any(
            channel.requests or channel.total_outbufs_len
            for channel in list(self._server.active_channels.values())
        ):
            time.sleep(0.02)
        self._server.task_dispatcher.shutdown()
        gc.collect()  # closes the ended threads' connections to the database


def _allow_connections() -> int:
    """Raise the limit on open files, and return how many connections it allows."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _CONNECTIONS * _FILES_FOR_A_CONNECTION
    files = max(soft, wanted if hard == resource.RLIM_INFINITY else min(wanted, hard))
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return min(files, wanted) // _FILES_FOR_A_CONNECTION
