"""Serves the leaderboard, and the pages of teams and games."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page, require_POST

from judger.server.accounts.models import Division, Membership, Team, User
from judger.server.contest import Refused
from judger.server.ladder import failures, replays
from judger.server.ladder.games import (
    LATEST,
    PAGE,
    challenges_left,
    find_game,
    find_games,
    is_staff,
    latest_games,
    own_seats,
    queue_challenge,
    why_no_challenge,
)
from judger.server.ladder.maps import results_by_map
from judger.server.ladder.models import GameKind, GameSet, HeadToHead, Result, Rules
from judger.server.ladder.standings import LadderRow, Leaderboard, Rating, division_named
from judger.server.pages import own_policy
from judger.server.permissions import for_teams, for_users, for_visitors, may_see_secrets, team_of, user_of
from judger.server.prepared import Prepared
from judger.server.submissions.models import Submission, active_versions

_VERSIONS_SHOWN = 30
_FEWEST_SECRET_GAMES = 10  # on a map, for their mean to be shown

_DIVISIONS = Prepared(Division.objects.all)
_DIVISIONS_OF = Prepared(lambda team: Membership.objects.filter(team=team, left=None).values_list("division"))
_MEMBERS = Prepared(lambda team: User.objects.filter(team=team).values_list("username"))
_WORKING = Prepared(
    lambda team: (
        Submission.objects.filter(team=team, state=Submission.State.WORKS)
        .defer("output")
        .order_by("-number")[:_VERSIONS_SHOWN]
    )
)
_QUEUED = Prepared(
    lambda team: GameSet.objects.filter(challenger=team, state=GameSet.State.QUEUED).values_list("pk")
)


@for_visitors
@gzip_page
def leaderboard(request: HttpRequest) -> HttpResponse:
    rules, division = Rules.current(), division_named(request.GET.get("division"))
    context = {"table": _table_of(rules, division), "rules": rules, "division": division}
    return render(request, "ladder/leaderboard.html", context | {"divisions": _DIVISIONS.all()})


@for_visitors
@gzip_page
@conditional_page
def standings(request: HttpRequest) -> HttpResponse:
    """Give the table alone, which an open leaderboard asks for every few seconds."""
    return HttpResponse(_table_of(Rules.current(), division_named(request.GET.get("division"))))


def _table_of(rules: Rules, division: Division | None) -> str:
    rows = Leaderboard(rules).standings(division)
    return _table(rows, rules.ranks_by_score, division.name if division else "")


@lru_cache(maxsize=8)
def _table(standings: tuple[LadderRow, ...], by_score: bool, division: str) -> str:
    context = {"standings": standings, "by_score": by_score, "division": division}
    return render_to_string("ladder/standings.html", context | {"scale": _scale(standings, by_score)})


def _scale(ratings: Iterable[Rating | LadderRow], by_score: bool) -> tuple[float, float]:
    """Return the ends of a plot that holds every dot and bar, and in Elo zero too."""
    ends = [end for one in ratings for end in (one.rating, one.low, one.high) if end is not None]
    ends += [] if by_score and ends else [-50, 50]
    return min(ends), max(ends)


@for_visitors
def team(request: HttpRequest, pk: int) -> HttpResponse:
    if not (shown := Team.numbered(pk)):
        raise Http404
    rules, user = Rules.current(), user_of(request)
    board, own = Leaderboard(rules), shown if user and user.team_id == pk else team_of(user)
    rows = board.standings()
    standing = next((one for one in rows if one.team == pk), None)
    versions = [(one, board.rating(one.pk)) for one in _WORKING.all(pk)]
    divisions = _DIVISIONS.all()
    inside = {division for (division,) in _DIVISIONS_OF.values(pk)} if divisions else set()
    latest, challenges = latest_games(pk, with_challenges=own == shown)
    context = {
        "team": shown,
        "rules": rules,
        "by_score": rules.ranks_by_score,
        "standing": standing,
        "teams": len(rows),
        "divisions": [(division, division.pk in inside) for division in divisions],
        "has_bot": own and any(row.team == own.pk for row in rows),
        "versions": versions,
        "scale": _scale((rating for _, rating in versions), rules.ranks_by_score),
        "records": _records(shown, rules)[:LATEST],
        "games": latest,
        "challenge_games": challenges,
        "is_insider": (is_insider := may_see_secrets(user, pk)),
        "members": [name for (name,) in _MEMBERS.values(pk)] if is_insider else [],
        "queued": len(_QUEUED.values(pk)) if own == shown else 0,
        "challenges_left": challenges_left(own) if own and own != shown else None,
    }
    if standing and (active := _active_of(shown, versions)):
        context |= _how_it_plays(active, rules, standing, user)
    return render(request, "ladder/team.html", context)


def _active_of(team: Team, shown: list[tuple[Submission, Rating]]) -> Submission | None:
    active = next((one for one, _ in shown if one.is_active), None)
    return active or team.submissions.filter(is_active=True).first()


def _how_it_plays(version: Submission, rules: Rules, row: LadderRow, user: User | None) -> dict[str, Any]:
    """Return a version's failures and results by map, but nothing that tells how one secret seed went."""
    has_secrets = rules.seats == 1 and not is_staff(user)
    if has_secrets and row.is_provisional:  # its counts still grow, game by game
        return {}
    by_map = results_by_map(rules, version.pk)
    return {
        "by_map": [one for one in by_map if one.map and one.games >= _FEWEST_SECRET_GAMES * has_secrets],
        "rated_games": sum(one.games for one in by_map),
        "failures": may_see_secrets(user, version.team_id) and failures.report(rules, version.pk),
    }


@for_visitors
def rivals(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Team.objects.listed(), pk=pk)
    return render(request, "ladder/rivals.html", {"team": shown, "records": _records(shown, Rules.current())})


def _records(team: Team, rules: Rules) -> QuerySet[HeadToHead]:
    records = HeadToHead.objects.filter(rules=rules, team=team, games__gt=0)
    return records.select_related("rival").order_by("-games", "rival_id")


class _Filter(forms.Form):
    team = forms.ModelChoiceField(Team.objects.listed(), required=False, empty_label="Any team")
    rival = forms.ModelChoiceField(Team.objects.listed(), required=False, empty_label="Any rival")
    result = forms.ChoiceField(choices=[("", "Any result"), *Result.choices], required=False)
    kind = forms.ChoiceField(choices=GameKind.choices, required=False)
    version = forms.IntegerField(required=False, min_value=1, max_value=2**31 - 1)
    secret = forms.BooleanField(required=False)
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62)


@for_visitors
@gzip_page
def games(request: HttpRequest) -> HttpResponse:
    form = _Filter(request.GET)
    if not form.is_valid() or (form.cleaned_data["secret"] and not is_staff(user_of(request))):
        raise Refused("There is no such list of games.", 404)
    wanted: dict[str, Any] = {name: getattr(value, "pk", value) for name, value in form.cleaned_data.items()}
    found = find_games(**wanted, count=PAGE + 1)
    context = {
        "wanted": wanted,
        "rules": Rules.current(),
        "team": form.cleaned_data["team"],
        "teams": list(Team.objects.listed().values_list("pk", "name")),
        "results": Result.choices,
        "kinds": GameKind.choices,
        "is_staff": is_staff(user_of(request)),
        "games": found[:PAGE],
        "older": found[-2].pk if len(found) > PAGE else None,
    }
    return render(request, "ladder/games.html", context)


@for_visitors
@gzip_page
def game(request: HttpRequest, pk: int) -> HttpResponseBase:
    match, user = find_game(user_of(request), pk), user_of(request)
    query = f"?team={user.team_id}" if user and own_seats(user, match) else ""
    return own_policy(HttpResponse(replays.viewer_page(request, user, match, reverse("games") + query)))


@for_users
def log(request: HttpRequest, user: User, pk: int) -> FileResponse:
    seat = re.fullmatch("[0-9]{1,3}", request.GET.get("seat", ""))
    return replays.log_download(user, find_game(user, pk), int(seat[0]) if seat else None)


@for_teams
@require_POST
def challenge(request: HttpRequest, user: User, team: Team, pk: int) -> HttpResponse:
    if not active_versions().filter(team=team).exists():
        messages.info(request, why_no_challenge(team))
        return redirect("submissions")
    queue_challenge(team, rival := get_object_or_404(Team.objects.listed(), pk=pk))
    messages.success(request, f"You have challenged {rival}. The games will appear below, and are not rated.")
    return redirect("team", team.pk)
