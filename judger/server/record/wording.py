"""Puts a request into words. It reads only what is listed here, so no password, code or link gets in."""

from django.db.models import Model
from django.http import HttpRequest

from judger.server.accounts.models import Division, Team, User
from judger.server.submissions.models import Submission
from judger.text import one_line

# By the name of the address: the act, and the kind of row that the address numbers.
_ACTS: dict[str, tuple[str, type[Model] | None]] = {
    "account": ("Chose their own team", None),
    "admin:accounts_team_change": ("Edited a team", Team),
    "admin:accounts_user_change": ("Edited a person", User),
    "again": ("Had games played again", None),
    "again-one": ("Had a game played again", None),
    "announce": ("Made an announcement", None),
    "api:log": ("Downloaded a game's log", None),
    "api:submit": ("Uploaded a bot", None),
    "change-event": ("Ran an event", None),
    "change-password": ("Changed their password", None),
    "clear-faults": ("Cleared the faults", None),
    "disqualify": ("Disqualified or reinstated a team", Team),
    "division": ("Edited a division", Division),
    "divisions": ("Made a division", None),
    "download": ("Read source", Submission),
    "download-sources": ("Downloaded every entrant's source", None),
    "edit-event": ("Edited an event", None),
    "event-marks": ("Downloaded marks", None),
    "gradebook": ("Sent a gradebook to fill in", None),
    "log": ("Downloaded a game's log", None),
    "new-event": ("Made an event", None),
    "new-token": ("Made a token", None),
    "oidc-connect": ("Began to connect a provider's sign-in", None),
    "order-sources": ("Had an event's source packed", None),
    "remove-announcement": ("Removed an announcement", None),
    "remove-division": ("Removed a division", Division),
    "reset-password": ("Made a password link", User),
    "retry-upload": ("Had an upload tried again", Submission),
    "roster": ("Sent a roster", None),
    "settings": ("Saved the settings", None),
    "sign-out": ("Signed out", None),
    "submissions": ("Uploaded a bot", None),
}
_FIELDS = ("change", "rounds", "reinstate", "name", "team", "is_open", "since", "until")


def describe(request: HttpRequest) -> str:
    """Say what a request does, and to what. An address that is not listed goes by its name."""
    match = request.resolver_match
    assert match
    words, model = _ACTS.get(match.view_name, (match.view_name.replace("-", " ").capitalize(), None))
    number = str(match.kwargs.get("pk", match.kwargs.get("object_id", "")))
    is_row = number.isdecimal() and len(number) < 19
    row = model._default_manager.filter(pk=number).first() if model and is_row else None
    event = match.kwargs.get("key") if match.view_name == "edit-event" else match.kwargs.get("slug")
    target = row or event or number
    return one_line(f"{words}: {target}" if target else words, 300)


def choices(request: HttpRequest) -> list[str]:
    """List the choices of a form that say what its act was."""
    given = {name: ", ".join(request.POST.getlist(name)) for name in _FIELDS if name in request.POST}
    return [one_line(f"{name}: {value}" if value else name, 300) for name, value in given.items()]
