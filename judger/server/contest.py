"""Gives the folder and settings of the contest that this process serves, and the way to refuse a request."""

from datetime import datetime

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from judger.server.config import Config
from judger.server.folder import ContestFolder

RECEIVED = "judger.received"  # in a WSGI environment: when the request's last byte arrived
NOTES = "judger.notes"  # there too: details for the record


class Refused(Exception):
    """A request is refused. The message is shown to whoever asked, on a page or as JSON."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def folder() -> ContestFolder:
    return settings.CONTEST


def config() -> Config:
    return folder().config


def received(request: HttpRequest) -> datetime:
    """Return when the request's last byte arrived, so that a busy server never makes an upload late."""
    return request.META.get(RECEIVED) or timezone.now()


def link(request: HttpRequest, path: str) -> str:
    """Return the whole address of a path that `reverse` gave."""
    return settings.ORIGIN + path if settings.ORIGIN else request.build_absolute_uri(path)


def note(request: HttpRequest, details: str) -> None:
    """Add details to the record's entry for this request. They must hold no secret."""
    request.META.setdefault(NOTES, []).append(details)
