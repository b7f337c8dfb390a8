"""Serves the pages for signing up and in, and for one's own account."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse, reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from judger.server import limits
from judger.server.accounts import teams
from judger.server.accounts.forms import AccountForm, SignInForm, SignUpForm, TeamForm
from judger.server.accounts.links import organiser_keys, password_tokens
from judger.server.accounts.models import BARRED, Team, Token, User, name_key
from judger.server.contest import Refused, config, link
from judger.server.pages import form_page, posted, saving
from judger.server.permissions import for_teams, for_users

MAX_TOKENS = 10
_USED_LINK = "This link has been used, has been replaced by a newer one, or is too old."


def sign_up(request: HttpRequest) -> HttpResponse:
    if config().sign_up == "roster":
        raise Refused("This contest has no open sign-up. Ask the organiser for your link.", 403)
    code = request.GET.get("team") if config().team_size > 1 else None
    form = SignUpForm(posted(request), initial={"team_code": code})
    if form.is_bound:
        limits.SIGN_UPS_FROM_AN_ADDRESS.spend(limits.address_of(request))
    if form.is_valid():
        user = form.save(commit=False)  # hashing is slow, so it comes before the transaction
        with saving(form):
            user.save()
            form.place(user)
        if not form.errors:
            login(request, user)
            return redirect("start")
    return form_page(request, "Sign up", form)


def first_organiser(request: HttpRequest, key: str) -> HttpResponse:
    if key not in organiser_keys:
        raise Refused(f"{_USED_LINK} `judger serve --new-organiser` prints another.", 404)
    form = AccountForm(posted(request), instance=User(is_organiser=True))
    if form.is_valid():
        user = form.save(commit=False)
        with saving(form):
            user.save()
            try:
                organiser_keys.remove(key)
            except KeyError:  # someone else used it while the password was hashed
                raise Refused(_USED_LINK, 404) from None
        if not form.errors:
            login(request, user)
            return redirect("organiser")
    return form_page(request, "Create the organiser's account", form, "Create it")


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        note = "If you have lost your password, ask the organiser for a link."
        return super().get_context_data(**context) | {"heading": "Sign in", "note": note}

    def post(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        user, address = name_key(request.POST.get("username", "")[:200]), limits.address_of(request)
        guesses = {
            limits.GUESSES_AT_A_USER: (user, address),
            limits.GUESSES_FROM_AN_ADDRESS: (address,),
            limits.GUESSES_AT_A_USER_FROM_ANYWHERE: (user,),
        }
        for limit, who in guesses.items():
            limit.spend(*who)
        response = super().post(request, *args, **options)
        if response.status_code == 302:  # only wrong passwords count
            for limit, who in guesses.items():
                limit.refund(*who)
        return response


class SetPassword(PasswordResetConfirmView):
    template_name = "form.html"
    token_generator = password_tokens
    post_reset_login = True
    success_url = reverse_lazy("start")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        if not self.validlink:
            raise Refused(f"{_USED_LINK} Sign in, or ask the organiser for another.", 404)
        heading, note = "Choose your password", f"Your user name is {self.user}."
        return super().get_context_data(**context) | {"heading": heading, "note": note}

    def form_valid(self, form: Any) -> HttpResponse:
        if not form.user.is_active:
            raise Refused(BARRED, 403)
        form.user.end_other_ways_in()
        return super().form_valid(form)


@for_users
def change_password(request: HttpRequest, user: User) -> HttpResponse:
    form = PasswordChangeForm(user, posted(request))
    if form.is_bound:
        limits.GUESSES_AT_A_USER.spend(user.key)
    if form.is_valid():
        limits.GUESSES_AT_A_USER.refund(user.key)
        form.save(commit=False).save(update_fields=["password"])
        update_session_auth_hash(request, user)
        revoked = " Your tokens are revoked, so make new ones." if user.tokens.exists() else ""
        revoked += f" Connect {config().oidc_name} again." * user.identities.exists()
        user.end_other_ways_in()
        messages.success(request, f"Your password is changed.{revoked}")
        return redirect("account")
    return form_page(request, "Change your password", form)


@for_users
def account(request: HttpRequest, user: User) -> HttpResponse:
    form, had_team = TeamForm(posted(request)), bool(user.team_id)
    if form.is_valid():
        with saving(form):
            form.place(user)
        if not form.errors:
            return redirect("account" if had_team else "start")
        user.refresh_from_db()
    team = user.team
    context = {
        "form": form,
        "cannot_leave": team and teams.has_taken_part(team) and teams.CANNOT_LEAVE,
        "team": team,
        "is_connected": lambda: user.identities.filter(issuer=config().oidc_issuer).exists(),
        "invitation": team and link(request, f"{reverse('sign-up')}?team={team.join_code}"),
    }
    return render(request, "accounts/account.html", context)


@for_teams
@require_POST
def renew_team_code(request: HttpRequest, user: User, team: Team) -> HttpResponse:
    team.renew_code()
    messages.success(request, "Your team has a new code, and the old one no longer works.")
    return redirect("account")


@for_users
@require_POST
@never_cache
def new_token(request: HttpRequest, user: User) -> HttpResponse:
    if user.tokens.count() >= MAX_TOKENS:
        raise Refused(f"You have {MAX_TOKENS} tokens. Revoke one first.")
    return render(
        request,
        "accounts/token.html",
        {"token": Token.issue(user), "server": link(request, reverse("leaderboard"))},
    )


@for_users
@require_POST
def revoke_token(request: HttpRequest, user: User, token: int) -> HttpResponse:
    get_object_or_404(Token, pk=token, user=user).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")
