"""Sets the headers of every response, and says why a request has failed."""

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
    """Return what to tell the visitor, or None for a bug. A full disk or a lost database is no bug."""
    if isinstance(error, OSError | OperationalError | InterfaceError):
        logging.getLogger(__name__).error("A request failed: %s", error)
        connection.close()
        return Refused("The server cannot reach its disk or its database just now. Try again soon.", 503)
    return error if isinstance(error, Refused) else None


class Guard:
    """This middleware sets the headers that all pages need, and turns failures into pages."""

    def __init__(self, respond: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self._respond(request)
        if response.status_code == 405:  # Django's own page is blank
            allowed = response.get("Allow", "")
            response = refusal(request, Refused("This address cannot be opened in that way.", 405))
            response["Allow"] = allowed
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        refused = as_refusal(error)
        return refusal(request, refused) if refused else None
