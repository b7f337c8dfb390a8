"""Lets organisers order and download an event's source. The ladder process packs it, as bots must play."""

from pathlib import Path
from typing import NamedTuple

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from judger.server.durable import write_safely
from judger.server.events.models import Event
from judger.server.events.views import find
from judger.server.permissions import for_organisers, user_of


class SourceFiles(NamedTuple):
    """These lie in the event's run folder, so they share its budget and its backups."""

    order: Path  # is there until the work is done
    hints: Path  # or why the work failed
    zip: Path

    @staticmethod
    def of(event: Event) -> "SourceFiles":
        return SourceFiles(*(event.run / f"sources.{suffix}" for suffix in ("ordered", "txt", "zip")))


def _played(request: HttpRequest, slug: str) -> Event:
    if not (event := find(slug, user_of(request))).has_results:
        raise Http404
    return event


@for_organisers
def sources(request: HttpRequest, slug: str) -> HttpResponse:
    files = SourceFiles.of(event := _played(request, slug))
    context = {"event": event, "is_ordered": files.order.exists(), "is_ready": files.zip.exists()}
    hints = files.hints.read_text("utf-8") if files.hints.exists() else ""
    return render(request, "afterwards/sources.html", context | {"hints": hints})


@for_organisers
@require_POST
def order(request: HttpRequest, slug: str) -> HttpResponse:
    write_safely(SourceFiles.of(_played(request, slug)).order, [])
    return redirect("event-sources", slug)


@for_organisers
def download(request: HttpRequest, slug: str) -> FileResponse:
    if not (file := SourceFiles.of(event := _played(request, slug)).zip).exists():
        raise Http404
    return FileResponse(file.open("rb"), as_attachment=True, filename=f"{event.key}-sources.zip")
