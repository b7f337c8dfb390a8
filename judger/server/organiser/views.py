"""Serves the organiser's overview, settings and people, and the buttons that only organisers have."""

import shutil

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from judger.errors import CallerError
from judger.runs.wording import plural
from judger.server.accounts.links import password_link
from judger.server.accounts.models import Team, User
from judger.server.config_text import BadConfig
from judger.server.contest import Refused, folder
from judger.server.ladder.games import play_again
from judger.server.ladder.models import Fault, GameSet, Listing, Match
from judger.server.organiser.forms import AgainForm, SettingsForm
from judger.server.pages import posted
from judger.server.permissions import for_organisers, for_staff, user_of
from judger.server.prepared import Prepared
from judger.server.status import Status
from judger.server.submissions.models import Submission, untried_versions
from judger.server.submissions.versions import try_again
from judger.text import one_line

_UNTRIED = Prepared(lambda: untried_versions().values_list("pk"))
_HELD = Prepared(
    lambda: (
        Submission.objects.filter(state=Submission.State.HELD, team__is_disqualified=False)
        .defer("output")
        .order_by("-pk")[:20]
    )
)
_EMPTY_TEAMS = Prepared(lambda: Team.objects.of_people().filter(members=None).order_by("key"))
_FAULTS = Prepared(lambda: Fault.objects.order_by("-latest")[:20])


@for_staff
def overview(request: HttpRequest) -> HttpResponse:
    uploads, held = Submission.objects.select_related("team").defer("output"), _HELD.all()
    prefetch_related_objects(held, "team")
    context = {
        "status": Status.read(),
        "waiting_uploads": len(_UNTRIED.values()),
        "held": held,
        "waiting_sets": GameSet.objects.filter(state__in=[GameSet.State.QUEUED, GameSet.State.AGAIN]).count(),
        "free_bytes": shutil.disk_usage(folder().path).free,
        "faults": _FAULTS.all(),
        "versions": uploads.order_by("-pk")[:15],
    }
    return render(request, "organiser/overview.html", context)


@for_organisers
@require_POST
def clear_faults(request: HttpRequest) -> HttpResponse:
    Fault.objects.all().delete()
    return redirect("organiser")


@for_organisers
def settings(request: HttpRequest) -> HttpResponse:
    form = SettingsForm(posted(request))
    if form.is_valid():
        try:
            folder().change_config(form.changes())
            messages.success(request, "The settings are saved.")
            return redirect("settings")
        except BadConfig as error:
            for key, problem in error.problems.items():
                is_shown = key in form.fields
                form.add_error(
                    key if is_shown else None, f"{problem.capitalize()}." if is_shown else str(error)
                )
        except CallerError as error:
            form.add_error(None, str(error))
    return render(request, "organiser/settings.html", {"form": form})


@for_staff
def people(request: HttpRequest) -> HttpResponse:
    words = one_line(request.GET.get("q", "").strip())
    users = User.objects.filter(
        Q(username__icontains=words) | Q(team__name__icontains=words) if words else Q()
    )
    page = Paginator(users.select_related("team").order_by("key"), 100).get_page(request.GET.get("page"))
    empty = [team for team in _EMPTY_TEAMS.all() if words.casefold() in team.name.casefold()]
    return render(request, "organiser/people.html", {"page": page, "words": words, "empty_teams": empty})


@for_staff
@require_POST
@never_cache
def reset_password(request: HttpRequest, pk: int) -> HttpResponse:
    if not (person := get_object_or_404(User, pk=pk)).is_active:
        raise Refused(f"{person} is barred, so a link would not let them in. Lift that under Edit first.")
    if not ((user := user_of(request)) and user.is_organiser):
        if person.is_staff:
            raise Refused("Only an organiser can make a link for an organiser or an assistant.", 403)
        User.objects.filter(pk=pk).update(had_assistants_link=True)
    return render(request, "organiser/link.html", {"person": person, "link": password_link(request, person)})


@for_staff
def team_versions(request: HttpRequest, pk: int) -> HttpResponse:
    team = get_object_or_404(Team, pk=pk)
    listed = team.submissions.defer("output").order_by("-number")
    return render(request, "organiser/versions.html", {"team": team, "versions": listed})


@for_staff
@require_POST
def retry_upload(request: HttpRequest, pk: int) -> HttpResponse:
    try_again(Submission.objects.filter(pk=pk))
    return redirect("submission", pk)


@for_organisers
@require_POST
def disqualify(request: HttpRequest, pk: int) -> HttpResponse:
    team, is_out = get_object_or_404(Team.objects.listed(), pk=pk), "reinstate" not in request.POST
    Team.objects.filter(pk=pk).update(is_disqualified=is_out)
    state = "back in the contest" if team.competes else "reinstated, but it has no members"
    messages.success(request, f"{team} is {'disqualified' if is_out else state}.")
    return redirect("team", pk)


@for_organisers
def again(request: HttpRequest) -> HttpResponse:
    form = AgainForm(posted(request))
    if not form.is_valid():
        return render(request, "organiser/again.html", {"form": form})
    matches = Match.objects.filter(finished__gte=form.cleaned_data["since"])
    if until := form.cleaned_data["until"]:
        matches = matches.filter(finished__lt=until)
    if team := form.cleaned_data["team"]:
        matches = matches.filter(pk__in=Listing.objects.filter(team=team).values("match"))
    return _queued(request, play_again(matches))


@for_organisers
@require_POST
def again_one(request: HttpRequest, pk: int) -> HttpResponse:
    return _queued(request, play_again(Match.objects.filter(pk=get_object_or_404(Match, pk=pk).pk)))


def _queued(request: HttpRequest, sets: int) -> HttpResponse:
    messages.success(
        request, f"{plural(sets, 'set')} of games will be taken out of the ratings and played again."
    )
    return redirect("organiser")
