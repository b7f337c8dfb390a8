"""Decides who may ask for a page. Every view has one of these decorators."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from judger.server.accounts.models import Team, User
from judger.server.contest import Refused, config

PageFunction = Callable[..., HttpResponseBase]


def user_of(request: HttpRequest) -> User | None:
    return request.user if isinstance(request.user, User) else None


def team_of(user: User | None) -> Team | None:
    return user.team if user else None


def may_see_secrets(user: User | None, team: int) -> bool:
    """Tell whether the user may see a team's source, prints, tracebacks and members."""
    return user is not None and (user.is_staff or user.team_id == team)


def for_visitors(view: PageFunction) -> PageFunction:
    """Let anyone in, or only users if the contest is not public."""

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not (config().public or user_of(request)):
            return redirect_to_login(request.get_full_path())
        return view(request, **arguments)

    return checked


def for_users(view: PageFunction) -> PageFunction:
    """Let users in, and give the view the user."""

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not (user := user_of(request)):
            is_a_page = request.method == "GET"
            return redirect_to_login(request.get_full_path() if is_a_page else reverse("leaderboard"))
        return view(request, user, **arguments)

    return checked


def for_teams(view: PageFunction) -> PageFunction:
    """Let members of teams in, and give the view the user and their team."""

    @for_users
    @wraps(view)
    def checked(request: HttpRequest, user: User, **arguments: Any) -> HttpResponseBase:
        return view(request, user, user.team, **arguments) if user.team else redirect("account")

    return checked


def for_staff(view: PageFunction) -> PageFunction:
    """Let organisers and assistants in. The view must touch no rule, mark, role or hidden event."""
    return _only_for(view, lambda user: user.is_staff, "the organisers and their assistants")


def for_organisers(view: PageFunction) -> PageFunction:
    """Let only organisers in."""
    return _only_for(view, lambda user: user.is_organiser, "the organisers")


def _only_for(view: PageFunction, has_role: Callable[[User], bool], who: str) -> PageFunction:
    @for_users
    @wraps(view)
    def checked(request: HttpRequest, user: User, **arguments: Any) -> HttpResponseBase:
        if not has_role(user):
            raise Refused(f"This page is for {who}.", 403)
        return view(request, **arguments)

    return checked
