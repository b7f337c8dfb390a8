"""Answers the workshop's script, in JSON."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Annotated, Any

from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from pydantic import BaseModel, Field, ValidationError

from judger.server import limits, pages
from judger.server.accounts.models import Team, User
from judger.server.contest import Refused, received
from judger.server.ladder.models import Rules
from judger.server.permissions import PageFunction, for_users
from judger.server.submissions import versions
from judger.server.workshop import drafts
from judger.server.workshop.models import Draft, DraftFile, Practice
from judger.server.workshop.places import place_to_mend, places_in
from judger.server.workshop.practice import queue_practice, rivals_for

_RIVALS_SHOWN = 50
_Id = Annotated[int, Field(gt=0, lt=2**63)]
_Name = Annotated[str, Field(pattern=r"^[^\x00]{0,300}$")]
_Reply = dict[str, Any] | None


class _Request(BaseModel):
    """All that the script may send. Each action reads the fields that it needs."""

    name: _Name = ""
    new_name: _Name = ""
    text: str = ""
    base: str = ""
    stamp: Annotated[str, Field(pattern=r"^[0-9a-z]{1,30}:[0-9]{1,15}$")] = "0:0"
    stamps: dict[str, str] = {}
    rival: _Id | None = None
    map: str = ""
    again: _Id | None = None


def _own_draft(request: HttpRequest, user: User, language: str) -> Draft:
    """Return the team's draft. A tab names the one it shows, as someone else may since have signed in."""
    drafts_of_teams = Draft.objects.select_related("team").exclude(team=None)
    draft = get_object_or_404(drafts_of_teams, team=versions.team_for(user), language=language)
    if request.headers.get("X-Draft") not in (None, str(draft.pk)):
        raise Http404
    return draft


def _action(act: Callable[[HttpRequest, User, Team, Draft, _Request], _Reply]) -> PageFunction:
    @for_users
    @require_POST
    @wraps(act)
    def view(request: HttpRequest, user: User, language: str) -> HttpResponseBase:
        draft = _own_draft(request, user, language)
        assert draft.team
        try:
            limits.DRAFT_CHANGES.spend(user.key)
            body = request.body if request.content_type == "application/json" else "{}"
            reply = act(request, user, draft.team, draft, _Request.model_validate_json(body))
        except ValidationError:
            return JsonResponse({"detail": "The request is not one that the workshop sends."}, status=400)
        except RequestDataTooBig:
            return JsonResponse({"detail": drafts.FILE_TOO_LARGE}, status=413)
        except drafts.Outdated:
            detail = "Someone has just changed the draft. Look at it, and try again."
            return JsonResponse({"detail": detail}, status=409)
        except Refused as refused:
            return JsonResponse({"detail": str(refused)}, status=refused.status)
        return JsonResponse(reply or {})

    return view


@_action
def save(request: HttpRequest, user: User, team: Team, draft: Draft, sent: _Request) -> None:
    drafts.save(draft, user, sent.name, sent.text.encode(), sent.base, sent.stamp)


@_action
def keep(request: HttpRequest, user: User, team: Team, draft: Draft, sent: _Request) -> _Reply:
    return {"name": drafts.keep(draft, user, sent.name, sent.text.encode())}


@_action
def rename(request: HttpRequest, user: User, team: Team, draft: Draft, sent: _Request) -> None:
    drafts.rename(draft, user, sent.name, sent.new_name)


@_action
def delete(request: HttpRequest, user: User, team: Team, draft: Draft, sent: _Request) -> None:
    drafts.delete(draft, user, sent.name, sent.base)


@_action
def start_again(request: HttpRequest, user: User, team: Team, draft: Draft, sent: _Request) -> None:
    drafts.start_again(draft, user, Rules.current().game)


@_action
def play(request: HttpRequest, user: User, team: Team, draft: Draft, sent: _Request) -> _Reply:
    return {"id": queue_practice(team, user, draft, sent.rival, sent.map, sent.again).pk}


@_action
def submit(request: HttpRequest, user: User, team: Team, draft: Draft, sent: _Request) -> _Reply:
    upload = SimpleUploadedFile("draft.zip", drafts.archive_of(draft, sent.stamps))
    return {"id": versions.receive(user, team, upload, received(request), "From the workshop").pk}


@for_users
def download(request: HttpRequest, user: User, language: str) -> FileResponse:
    return pages.download("mybot.zip", drafts.archive_of(_own_draft(request, user, language)))


@for_users
@require_GET
def state(request: HttpRequest, user: User, language: str) -> JsonResponse:
    """Tell each file's stamp, with the text of those that `text` names, and how the latest games went."""
    draft = _own_draft(request, user, language)
    assert draft.team
    files = {file.name: file for file in draft.files.defer("content").order_by("name")}
    listed: dict[str, dict[str, object]] = {name: _about(file) for name, file in files.items()}
    if wanted := [name for name in request.GET.getlist("text") if name in files]:
        for file in draft.files.filter(name__in=wanted):  # with its stamp again, as it may have changed
            listed[file.name] = _about(file) | {"text": _text_of(file)}
    rivals = [
        {"id": one.pk, "name": one.team.name if one.team.is_house else f"Your v{one.number}"}
        for one in rivals_for(draft.team)[:_RIVALS_SHOWN]
    ]
    return JsonResponse(
        {
            "csrf": get_token(request),
            "files": listed,
            "rivals": rivals,
            "practice": _latest_practice(user, draft.team, draft, files),
            "version": _latest_version(user, draft.team, draft, files),
        }
    )


def _about(file: DraftFile) -> dict[str, object]:
    return {"stamp": file.stamp, "editor": file.editor}


def _text_of(file: DraftFile) -> str | None:
    """Return None for a starter's file that is not text."""
    with suppress(UnicodeError):
        return bytes(file.content).decode("utf-8-sig")
    return None


def _latest_practice(user: User, team: Team, draft: Draft, files: dict[str, DraftFile]) -> _Reply:
    own = team.practices.filter(sender=user, language=draft.language).defer("archive")
    if not (practice := own.order_by("pk").last()):
        return None
    has_replay = practice.state == Practice.State.ENDED and practice.log.exists()
    return _trouble(practice.problem, practice.output, draft, files) | {
        "id": practice.pk,
        "state": practice.state,
        "rival": practice.rival_id,
        "seed": str(practice.seed),
        "result": practice.result,
        "replay": has_replay and f"{reverse('practice', args=[practice.pk])}#seat={practice.seat}",
    }


def _latest_version(user: User, team: Team, draft: Draft, files: dict[str, DraftFile]) -> _Reply:
    if not (version := team.submissions.filter(sender=user).order_by("number").last()):
        return None
    return _trouble(version.problem, version.output, draft, files) | {
        "id": version.pk,
        "number": version.number,
        "state": version.state,
        "isActive": version.is_active,
        "page": reverse("submission", args=[version.pk]),
    }


def _trouble(problem: str, output: str, draft: Draft, files: dict[str, DraftFile]) -> dict[str, Any]:
    """Give a failure with the places that it names, for the script to make links of."""
    places = places_in(output, files)
    first = place_to_mend(output, places, {draft.entry, *(name for name in files if files[name].editor)})
    return {
        "problem": problem,
        "output": output,
        "places": [place._asdict() for place in places],
        "toMend": first and first._asdict(),
    }
