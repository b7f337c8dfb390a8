"""What holds for every request: its headers, and what is said when it fails."""

import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponseBase

from judger.server.contest import Refused
from judger.server.pages import refusal

_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def as_refusal(error: Exception) -> Refused | None:
    """A full disk or a lost database is no mistake in the code, and will pass."""
    if isinstance(error, OSError | OperationalError | InterfaceError):
        logging.getLogger(__name__).error("A request failed: %s", error)
        connection.close()
        return Refused("The server cannot reach its disk or its database just now. Try again soon.", 503)
    return error if isinstance(error, Refused) else None


class Guard:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self._respond(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        refused = as_refusal(error)
        return refusal(request, refused) if refused else None
