"""Serves the Start page, the workshop's page, and the replays of practice games."""

from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.gzip import gzip_page

from judger.replay.timeline import load_timeline
from judger.server import limits, rules_page
from judger.server.accounts.forms import TeamForm
from judger.server.accounts.models import User
from judger.server.contest import Refused, config
from judger.server.ladder.models import Rules
from judger.server.laptop.views import commands
from judger.server.permissions import for_users, may_see_secrets
from judger.server.submissions.versions import team_for
from judger.server.workshop import drafts
from judger.server.workshop.models import Practice
from judger.server.workshop.practice import why_no_practice
from judger.web.page import read_files, render_shell
from judger.web.payload import pack_for

_TEMPLATES = Path(__file__).parent.parent / "templates" / "workshop"
_WITHOUT_A_STARTER = {"python": "Python"}


@for_users
def start(request: HttpRequest, user: User) -> HttpResponse:
    rules, team = Rules.current(), team_for(user)
    starters = rules_page.starters(rules.game)
    context = {
        "rules": rules,
        "team": team,
        "form": TeamForm(),
        "starters": starters,
        "languages": starters or _WITHOUT_A_STARTER,
        "begun": team and set(team.drafts.exclude(editor=None).values_list("language", flat=True)),
        "has_played": team and team.practices.exists(),
        "active": team and team.submissions.filter(is_active=True).first(),
    }
    return render(request, "workshop/start.html", context | commands(request))


@for_users
def latest_draft(request: HttpRequest, user: User) -> HttpResponse:
    """Lead to the draft that the team edited last, or else to the choice of a language."""
    if team := team_for(user):
        drafts.bring_along(user, team)
        if draft := team.drafts.exclude(editor=None).order_by("edited").last() or team.drafts.last():
            return redirect("draft", draft.language)
    return redirect("start")


@for_users
def workshop(request: HttpRequest, user: User, language: str) -> HttpResponse:
    if not (team := team_for(user)):
        return redirect("start")
    drafts.bring_along(user, team)
    rules = Rules.current()
    begun = {name: name for name in team.drafts.values_list("language", flat=True)}
    offered = rules_page.starters(rules.game) or _WITHOUT_A_STARTER
    languages = offered | begun | offered  # a draft outlasts its starter
    if language not in languages:
        raise Http404
    context = rules_page.rules_context(rules.game) | {
        "rules": rules,
        "team": team,
        "draft": drafts.open_draft(team, language, rules.game),
        "languages": languages,
        "why_no_practice": (reason := why_no_practice(team)),
        "is_closed": bool(reason) or (config().is_over(timezone.now()) and not team.is_for_trials),
        "title": languages[language],
        "maps": rules.map_names,
    }
    return render(request, "workshop/workshop.html", context)


@for_users
@gzip_page
@xframe_options_sameorigin
def replay(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    """Show a practice game, in the workshop's frame. Of a house bot it shows what a rival would see."""
    practice = get_object_or_404(Practice.objects.defer("archive"), pk=pk)
    if not may_see_secrets(user, practice.team_id):
        raise Http404
    if not practice.log.exists():
        raise Refused("This game has no replay. Only the latest practice games keep theirs.", 404)
    limits.REPLAYS.spend(user.key)
    is_all_ours = not practice.rival or practice.rival.team_id == practice.team_id
    seats = range(practice.rules.seats) if is_all_ours else [practice.seat]
    timeline = load_timeline(practice.log, practice.rules.game)
    script, style = (read_files(_TEMPLATES / name) for name in ("replay.js", "replay.css"))
    page = render_shell(timeline.game, script, style, match=pack_for(timeline, seats))
    return HttpResponse(page, headers={"Content-Security-Policy": "frame-ancestors 'self'"})
