"""Serves the pages of events. Anyone but an organiser sees only what is revealed."""

from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.gzip import gzip_page
from django.views.static import serve

from judger.bots.pack import zipped
from judger.server.accounts.models import User
from judger.server.events import stage
from judger.server.events.entrants import entries_of
from judger.server.events.models import Event
from judger.server.pages import download, own_policy
from judger.server.permissions import for_users, for_visitors, may_see_secrets, team_of, user_of

_LARGE = ("standings", "entrants", "baselines", "ladder", "members")


def find(slug: str, user: User | None, *deferred: str) -> Event:
    """Return the playing at an address. Rehearsals and replaced ones exist only for organisers."""
    key, _, number = slug.partition(".")
    events: QuerySet[Event] = Event.objects.current()
    if number:
        if not _is_organiser(user):
            raise Http404
        events = Event.objects.filter(pk=number).exclude(state=Event.State.DISCARDED)
    return get_object_or_404(events.defer(*deferred), key=key)


def _is_organiser(user: User | None) -> bool:
    return bool(user and user.is_organiser)


def _whole(slug: str, user: User | None) -> Event:
    """Return an event of which the user may see every result."""
    event = find(slug, user)
    if not (event.state == Event.State.REVEALED or (_is_organiser(user) and event.has_results)):
        raise Http404
    return event


def _about(event: Event) -> dict[str, Any]:
    """Return what any page may say of an event's terms."""
    terms, is_open = event.terms, event.is_public or not event.terms.secret
    return {
        "event": event,
        "terms": terms,
        "earlier": terms.after and Event.objects.current().defer(*_LARGE).filter(key=terms.after).first(),
        "options": terms.options if is_open else None,
        "maps": list(event.kept_maps.order_by("pk").values_list("name", flat=True)) if is_open else None,
    }


@for_visitors
def events(request: HttpRequest) -> HttpResponse:
    return render(
        request, "events/list.html", {"events": map(_about, Event.objects.current().defer(*_LARGE))}
    )


@for_visitors
@gzip_page
def event(request: HttpRequest, slug: str) -> HttpResponse:
    shown, is_all = find(slug, user := user_of(request)), _is_organiser(user) and "all" in request.GET
    context, is_shown = _about(shown), shown.state in Event.PUBLIC
    if is_all and shown.has_results:
        context |= stage.results(shown, shown.rounds) | {"is_private": shown.state != Event.State.REVEALED}
    elif is_shown:
        context |= stage.results(shown, shown.revealed)
    if shown.is_current and (team := team_of(user)):
        [context["entry"]] = entries_of(team, [shown])
    return render(request, "events/event.html", context | {"position": stage.position(shown, is_shown)})


@for_visitors
def position(request: HttpRequest, slug: str) -> HttpResponse:
    """Say how far an event is shown. Every open page asks every two seconds, so this reads one row."""
    shown = find(slug, user_of(request) if "." in slug else None, *_LARGE, "terms_json", "problem")
    return HttpResponse(stage.position(shown, shown.state in Event.PUBLIC), content_type="text/plain")


def screen_page(request: HttpRequest, shown: Event, is_presenter: bool = False) -> HttpResponse:
    is_shown = shown.state in Event.PUBLIC
    context = {"event": shown, "position": stage.position(shown, is_shown), "is_presenter": is_presenter}
    return render(request, "events/screen.html", context | (stage.on_a_screen(shown) if is_shown else {}))


@for_visitors
@gzip_page
def screen(request: HttpRequest, slug: str) -> HttpResponse:
    return screen_page(request, find(slug, user_of(request)))


@for_visitors
@xframe_options_sameorigin
def game(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    """Serve the game that the presenter shows, and no other."""
    shown = find(slug, user_of(request), *_LARGE)
    if shown.state not in Event.PUBLIC or name != shown.on_screen:
        raise Http404
    return HttpResponse(stage.game_page(shown), headers={"Content-Security-Policy": "frame-ancestors 'self'"})


@for_visitors
def maps(request: HttpRequest, slug: str) -> FileResponse:
    """Give the maps to practise on. Secret ones are never given, since a later event may use them too."""
    shown = find(slug, user_of(request), *_LARGE)
    if shown.terms.secret or not (files := shown.map_files()):
        raise Http404
    return download(f"{shown.key}-maps.zip", zipped(files))


@for_visitors
def site(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    """Serve the run's public site, as the library wrote it."""
    if len(name.encode()) > 255:  # no file's name is
        raise Http404
    return own_policy(serve(request, name, str(_whole(slug, user_of(request)).run / "site")))


@for_users
def feedback(request: HttpRequest, user: User, slug: str, team: int) -> FileResponse:
    shown = _whole(slug, user)
    name = next((row["feedback"] for row in shown.standings if row["team"] == team), None)
    if not (name and may_see_secrets(user, team)):
        raise Http404
    files = {f"feedback/{file.name}": file.read_bytes() for file in (shown.feedback / name).iterdir()}
    return download("feedback.zip", zipped(files))
