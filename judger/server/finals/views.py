"""Serves the pages of finals. Until they are published, only organisers see anything of them."""

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django.views.static import serve

from judger.bots.pack import zipped
from judger.runs.marks import MARKS
from judger.server.accounts.models import Team, User
from judger.server.contest import config
from judger.server.finals.forms import FinalsForm
from judger.server.finals.marks import marks_by_person
from judger.server.finals.models import Finals
from judger.server.pages import csv_download, download, own_policy, posted, saving
from judger.server.permissions import for_organisers, for_users, for_visitors, may_see_secrets, user_of
from judger.server.status import Status
from judger.server.submissions.models import active_versions, versions_at

FinalsState = Finals.State
_CHANGES = {
    "stop": (FinalsState.PLAYING, FinalsState.STOPPED),
    "resume": (FinalsState.STOPPED, FinalsState.PLAYING),
    "retry": (FinalsState.DONE, FinalsState.PLAYING),
    "publish": (FinalsState.DONE, FinalsState.PUBLISHED),
    "hide": (FinalsState.PUBLISHED, FinalsState.DONE),
}


def _visible(user: User | None, pk: int) -> Finals:
    states = (
        [FinalsState.PUBLISHED, FinalsState.DONE] if user and user.is_organiser else [FinalsState.PUBLISHED]
    )
    return get_object_or_404(Finals, pk=pk, state__in=states)


@for_visitors
def published(request: HttpRequest) -> HttpResponse:
    if latest := Finals.objects.filter(state=FinalsState.PUBLISHED).last():
        return redirect("finals-standings", latest.pk)
    return render(request, "finals/standings.html")


@for_visitors
def standings(request: HttpRequest, pk: int) -> HttpResponse:
    finals = _visible(user_of(request), pk)
    others = Finals.objects.filter(state=FinalsState.PUBLISHED).exclude(pk=pk).order_by("pk")
    disqualified = set(Team.objects.filter(is_disqualified=True).values_list("pk", flat=True))
    context = {"finals": finals, "others": others, "disqualified": disqualified}
    return render(request, "finals/standings.html", context)


@for_visitors
def site(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    """Serve the run's public site, as the library wrote it."""
    if len(name.encode()) > 255:  # no file's name is
        raise Http404
    return own_policy(serve(request, name, str(_visible(user_of(request), pk).run / "site")))


@for_users
def feedback(request: HttpRequest, user: User, pk: int, team: int) -> FileResponse:
    finals = _visible(user, pk)
    name = next((row["feedback"] for row in finals.standings if row["team"] == team), None)
    if not (name and may_see_secrets(user, team)):
        raise Http404
    files = {f"feedback/{file.name}": file.read_bytes() for file in (finals.feedback / name).iterdir()}
    return download("feedback.zip", zipped(files))


@for_organisers
def marks(request: HttpRequest, pk: int) -> FileResponse:
    return csv_download(MARKS, marks_by_person(_visible(user_of(request), pk)))


@for_organisers
def manage(request: HttpRequest) -> HttpResponse:
    form = FinalsForm(posted(request))
    if form.is_valid():
        with saving(form):
            form.start()
        if not form.errors:
            return redirect("manage-finals")
    deadline = config().deadline
    late = active_versions().exclude(pk__in=versions_at(deadline)).select_related("team") if deadline else []
    context = {"form": form, "late": late, "all": Finals.objects.order_by("-pk"), "status": Status.read()}
    return render(request, "finals/manage.html", context)


@for_organisers
@require_POST
def change(request: HttpRequest, pk: int) -> HttpResponse:
    if step := _CHANGES.get(request.POST.get("change", "")):
        Finals.objects.filter(pk=pk, state=step[0]).update(state=step[1])
    return redirect("manage-finals")
