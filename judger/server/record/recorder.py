"""Records every request by which the staff change or download something, whichever view answers it."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.signals import user_logged_in
from django.db import Error, connection, transaction
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponseBase

from judger.server.accounts.models import User
from judger.server.api import Bearer
from judger.server.contest import NOTES, Refused
from judger.server.middleware import as_refusal
from judger.server.pages import refusal
from judger.server.permissions import user_of
from judger.server.record import settings_changes, wording
from judger.server.record.models import Act

_READS = ("GET", "HEAD", "OPTIONS")
_NO_ACTS = ("draft-save", "draft-keep", "read-announcements")  # one's own typing and reading
_ACT = "judger.act"


class Recorder:
    """This middleware writes an act down before it is done, so that none is done unrecorded."""

    def __init__(self, respond: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        try:
            if request.method in _READS:
                return self._read(request)
            if not ((user := user_of(request)) and user.is_organiser):
                return self._change(request)
            with settings_changes.editing:
                settings_changes.record_edits()
                return self._change(request, may_change_settings=True)
        except (Error, OSError) as error:
            return _unrecorded(request, error)

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponseBase | None:
        assert request.resolver_match
        is_an_act = request.method not in _READS and request.resolver_match.view_name not in _NO_ACTS
        try:
            if is_an_act and (user := _staff_member(request)):
                what, details = wording.describe(request), "\n".join(wording.choices(request))
                request.META[_ACT] = _record(user, what, details=details, outcome="unfinished")
        except (Error, OSError) as error:
            return _unrecorded(request, error)
        return None

    def _read(self, request: HttpRequest) -> HttpResponseBase:
        response = self._respond(request)
        if _is_download(response) and (user := _staff_member(request)):
            _record(user, wording.describe(request))
        return response

    def _change(self, request: HttpRequest, may_change_settings: bool = False) -> HttpResponseBase:
        writes = []

        def watch(execute: Callable[..., Any], sql: str, *more: Any) -> Any:
            writes.append(_ACT in request.META and sql.startswith(("INSERT", "UPDATE", "DELETE")))
            return execute(sql, *more)

        with connection.execute_wrapper(watch):
            response = self._respond(request)
        if act := request.META.get(_ACT):
            with transaction.atomic():
                changes = settings_changes.new_changes() if may_change_settings else []
                act.details = "\n".join([act.details, *request.META.get(NOTES, []), *changes]).strip()
                act.outcome = _outcome(response, bool(changes) or any(writes))
                act.save()
        return response


def _unrecorded(request: HttpRequest, error: Exception) -> HttpResponseBase:
    """Explain a failure of the disk or the database. Django hands `Guard` only those of views."""
    if not (refused := as_refusal(error)):
        raise error
    return refusal(request, refused)


def _outcome(response: HttpResponseBase, has_changed: bool) -> str:
    if response.status_code >= 400:
        return "failed" if response.status_code >= 500 else "refused"
    is_a_page = response.status_code == 200 and not _is_download(response)  # a preview, or a form's mistakes
    return "changed nothing" if is_a_page and not has_changed else ""


def _is_download(response: HttpResponseBase) -> bool:
    return response.get("Content-Disposition", "").startswith("attachment")


@receiver(user_logged_in)
def _record_sign_in(user: User, **_: Any) -> None:
    if user.is_staff:
        _record(user, "Signed in")


def _staff_member(request: HttpRequest) -> User | None:
    is_api = request.resolver_match is not None and request.resolver_match.namespace == "api"
    try:
        user = Bearer()(request) if is_api else user_of(request)
    except Refused:  # a barred user's token, which the API refuses too
        return None
    return user if user and user.is_staff else None


def _record(user: User, what: str, **more: str) -> Act:
    return Act.objects.create(who=user.username, role=user.role, what=what, **more)
