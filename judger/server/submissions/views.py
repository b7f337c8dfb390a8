from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from judger.server.accounts.models import Team, User
from judger.server.contest import Refused, received
from judger.server.permissions import for_teams, for_users, may_see_secrets
from judger.server.submissions import versions
from judger.server.submissions.models import Submission


def own_version(user: User, pk: int) -> Submission:
    """Or any, for an organiser. To others it does not exist."""
    version = get_object_or_404(Submission.objects.select_related("team", "sender"), pk=pk)
    if not may_see_secrets(user, version.team_id):
        raise Http404
    return version


@for_teams
def submissions(request: HttpRequest, user: User, team: Team) -> HttpResponse:
    if request.method == "POST":
        if not (files := request.FILES.getlist("file")):
            raise Refused("Choose a file to upload.")
        version = versions.receive(user, files[0], received(request), request.POST.get("note", ""))
        return redirect("submission", version.pk)
    listed = team.submissions.defer("output").order_by("-number")
    return render(request, "submissions/list.html", {"team": team, "versions": listed})


@for_users
def submission(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    return render(request, "submissions/one.html", {"version": own_version(user, pk)})


@for_users
def download(request: HttpRequest, user: User, pk: int) -> FileResponse:
    if not (version := own_version(user, pk)).upload:
        raise Http404
    return FileResponse(version.file.open("rb"), as_attachment=True, content_type="application/octet-stream")


@for_teams
@require_POST
def activate(request: HttpRequest, user: User, team: Team, pk: int) -> HttpResponse:
    version = get_object_or_404(team.submissions, pk=pk)
    versions.choose(version, received(request))
    messages.success(request, f"v{version.number} is your active version.")
    return redirect("submissions")
