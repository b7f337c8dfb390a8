"""Serves what only a team does about its place on the ladder: choosing divisions and comparing versions."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from judger.server.accounts.divisions import set_membership
from judger.server.accounts.models import Division, Team, User
from judger.server.contest import Refused
from judger.server.ladder.comparisons import comparisons_left, most_games, queue_comparison, seats_for
from judger.server.ladder.models import Rules
from judger.server.permissions import for_teams, for_users, may_see_secrets
from judger.server.submissions.models import Submission

_COMPARISONS_SHOWN = 50


@for_teams
@require_POST
@transaction.atomic
def choose_division(request: HttpRequest, user: User, team: Team, pk: int) -> HttpResponse:
    if not (division := get_object_or_404(Division, pk=pk)).is_open:
        raise Refused(f"Only an organiser can change who is in {division}.", 403)
    set_membership(team, division, is_in := "leave" not in request.POST)
    done = "joined" if is_in else "left"
    messages.success(
        request, f"Your team has {done} {division}. That changes no event whose moment has passed."
    )
    return redirect("team", team.pk)


@for_users
def comparisons(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    team = get_object_or_404(Team.objects.of_people(), pk=pk)
    if not may_see_secrets(user, pk):
        raise Refused("Only a team sees the comparisons of its own versions.", 403)
    asked = team.comparisons.select_related("new", "old").defer("new__output", "old__output")
    working = team.submissions.filter(state=Submission.State.WORKS).order_by("-number")
    context = {
        "team": team,
        "comparisons": asked.order_by("-created")[:_COMPARISONS_SHOWN],
        "versions": list(working.values("number", "note", "is_active")),
        "left": comparisons_left(team),
        "most_games": most_games(),
        "is_possible": seats_for(Rules.current()),
    }
    return render(request, "ladder/comparisons.html", context)


class _TwoVersions(forms.Form):
    new = forms.IntegerField(min_value=1, max_value=2**31 - 1)
    old = forms.IntegerField(min_value=1, max_value=2**31 - 1)


@for_teams
@require_POST
def compare(request: HttpRequest, user: User, team: Team) -> HttpResponse:
    try:
        if not (form := _TwoVersions(request.POST)).is_valid():
            raise Refused("Choose two versions by their numbers.")
        queue_comparison(team, **form.cleaned_data)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("comparisons", team.pk)


@for_teams
@require_POST
def stop_comparison(request: HttpRequest, user: User, team: Team) -> HttpResponse:
    team.comparisons.filter(ended=None).update(ended=timezone.now())
    return redirect("comparisons", team.pk)
