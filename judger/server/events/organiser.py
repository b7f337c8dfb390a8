"""Serves the pages on which organisers schedule, rehearse, present and mark events."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from judger.errors import CallerError
from judger.runs.marks import MARKS
from judger.server.contest import Refused, config, folder
from judger.server.events import entrants, reveal, schedule
from judger.server.events.forms import EventForm
from judger.server.events.marks import marks_by_person
from judger.server.events.models import Event
from judger.server.events.views import find, screen_page
from judger.server.pages import csv_download, posted
from judger.server.permissions import for_organisers, user_of
from judger.server.status import Status

EventState = Event.State
_STEPS: dict[str, tuple[EventState, dict[str, object]]] = {
    "stop": (EventState.PLAYING, {"state": EventState.STOPPED}),
    "resume": (EventState.STOPPED, {"state": EventState.PLAYING}),
    "retry": (EventState.HIDDEN, {"state": EventState.PLAYING}),
    "hurry": (EventState.WAITING, {"skips_untried": True}),
}


@for_organisers
def manage(request: HttpRequest) -> HttpResponse:
    others = Event.objects.exclude(pk__in=Event.objects.current()).exclude(state=EventState.DISCARDED)
    cards = [*map(_card, Event.objects.current()), *({"event": event} for event in others.order_by("-pk"))]
    return render(request, "events/manage.html", {"cards": cards, "status": Status.read()})


def _card(event: Event) -> dict[str, Any]:
    """Say what an organiser should know of an event. None of it is a result, as a projector may be on."""
    wanted = config().events.get(event.key)
    card: dict[str, Any] = {"event": event, "is_in_file": bool(wanted)}
    if not event.has_begun:
        is_due = event.state == EventState.WAITING
        waits = event.problem if is_due else entrants.why_not_yet(event)
        return card | {"waits": waits, "entrants": len(entrants.lineup(event, None).entrants)}
    same = {"name": event.terms.name, "at": event.terms.at}
    card["is_changed"] = wanted and (
        wanted.model_copy(update=same) != event.terms or (wanted.at or config().deadline) != event.at
    )
    card["is_orphan"] = event.source and not event.source.is_current
    return card | {"overtaken": entrants.overtaken(event), "entrants": len(event.entrants)}


@for_organisers
def edit(request: HttpRequest, key: str = "") -> HttpResponse:
    if key and key not in config().events:
        raise Http404
    form = EventForm(posted(request), key)
    if form.is_valid() and form.save():
        messages.success(request, "The event is saved.")
        return redirect("manage-events")
    event = schedule.current(key)
    return render(request, "events/edit.html", {"form": form, "event": event})


class _Rounds(forms.Form):
    rounds = forms.IntegerField(min_value=0)


@for_organisers
@require_POST
def change(request: HttpRequest, slug: str) -> HttpResponse:
    event, wanted = find(slug, user_of(request)), request.POST.get("change", "")
    if wanted in _STEPS:
        Event.objects.filter(pk=event.pk, state=_STEPS[wanted][0]).update(**_STEPS[wanted][1])
    elif wanted == "reveal":
        form = _Rounds(request.POST)
        if "rounds" in request.POST and not form.is_valid():
            raise Refused("The number of rounds to reveal should be a whole number.")
        reveal.reveal(event, form.cleaned_data["rounds"] if form.is_valid() else event.rounds)
    elif wanted == "hide":
        reveal.reveal(event, None)
    elif wanted == "watch":
        reveal.show_game(event, request.POST.get("card", ""))
    elif wanted == "rehearse":
        schedule.rehearse(event)
    elif wanted == "again":
        schedule.play_again(event)
    elif wanted == "remove":
        _remove(event)
    return HttpResponse(status=204) if "quietly" in request.POST else redirect("manage-events")


def _remove(event: Event) -> None:
    if event.is_rehearsal:
        event.change(state=EventState.DISCARDED)
    elif event.has_begun:
        raise Refused("An event that has begun is kept. You can stop it, or hide it.", 409)
    elif later := [key for key, terms in config().events.items() if terms.after == event.key]:
        raise Refused(f"The event {later[0]} comes after it. Change that first.", 409)
    else:
        try:
            folder().change_config({"events": {event.key: None}})
        except CallerError as error:
            raise Refused(str(error)) from None
        schedule.follow()


@for_organisers
def present(request: HttpRequest, slug: str) -> HttpResponse:
    return screen_page(request, find(slug, user_of(request)), is_presenter=True)


@for_organisers
def marks(request: HttpRequest, slug: str) -> FileResponse:
    if not (event := find(slug, user_of(request))).has_results:
        raise Http404
    return csv_download(MARKS, marks_by_person(event))
