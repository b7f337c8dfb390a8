"""Serves the pages on which a team uploads, and sees its versions."""

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from judger.server.accounts.models import Team, User
from judger.server.contest import Refused, received
from judger.server.ladder.models import Fault
from judger.server.permissions import for_teams, for_users, may_see_secrets
from judger.server.prepared import Prepared
from judger.server.submissions import versions
from judger.server.submissions.models import Submission

_VERSIONS = Prepared(lambda team: Submission.objects.filter(team=team).defer("output").order_by("-number"))


def own_version(user: User, pk: int) -> Submission:
    """Return a version of the user's team, or any for the staff. To others it does not exist."""
    version = get_object_or_404(Submission.objects.select_related("team", "sender"), pk=pk)
    if not may_see_secrets(user, version.team_id):
        raise Http404
    return version


@for_users
def submissions(request: HttpRequest, user: User) -> HttpResponse:
    user.team = Team.numbered(user.team_id)  # sooner than Django would find it
    if not (team := versions.team_for(user, only_try="try" in request.GET)):
        return redirect("account")
    if request.method == "POST":
        if not (files := request.FILES.getlist("file")):
            raise Refused("Choose a file to upload.")
        version = versions.receive(user, team, files[0], received(request), request.POST.get("note", ""))
        return redirect("submission", version.pk)
    return render(request, "submissions/list.html", {"team": team, "versions": _VERSIONS.all(team.pk)})


@for_users
def submission(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    version = own_version(user, pk)
    context = {"version": version, "is_out": not (version.team.competes or version.team.is_for_trials)}
    active = version.team.submissions.filter(is_active=True).first()
    return render(request, "submissions/one.html", context | {"active": active})


@for_users
def download(request: HttpRequest, user: User, pk: int) -> FileResponse:
    if not (version := own_version(user, pk)).upload:
        raise Http404
    if version.is_removed:
        raise Refused("This upload never played, and its file was removed to make room.", 410)
    if not version.file.exists():
        Fault.note(f"The upload of {version} is missing. Restore {version.file} from a backup.")
        raise Refused("The server has lost this file. The organiser has been told.", 503)
    return FileResponse(version.file.open("rb"), as_attachment=True, content_type="application/octet-stream")


@for_teams
@require_POST
def activate(request: HttpRequest, user: User, team: Team, pk: int) -> HttpResponse:
    version = get_object_or_404(team.submissions, pk=pk)
    versions.choose(version, received(request))
    messages.success(request, f"v{version.number} is your active version.")
    return redirect("submissions")
