"""Serves the way to the OpenID Connect provider and back. Only a contest that has one imports Authlib."""

from django.contrib import messages
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from judger.server import limits
from judger.server.accounts import identities
from judger.server.accounts.models import User
from judger.server.contest import Refused, config
from judger.server.pages import next_page
from judger.server.permissions import for_users, user_of

_SECONDS_TO_SIGN_IN = 1800


@never_cache
def sign_in(request: HttpRequest) -> HttpResponse:
    """Go to the provider. A link leads here, since the pages' policy lets no form lead to another site."""
    _admit(request)
    if user_of(request):
        return redirect(next_page(request, "start"))
    address = _begin(request, None)
    request.session.clear_expired()
    request.session.set_expiry(_SECONDS_TO_SIGN_IN)
    return redirect(address)


@for_users
@require_POST
def connect(request: HttpRequest, user: User) -> HttpResponse:
    """Go to the provider from a form, by way of a page that moves on by itself."""
    _admit(request)
    response = render(request, "accounts/connect.html", {"address": (address := _begin(request, user.pk))})
    response["Refresh"] = f"0; url={address}"
    return response


@never_cache
def come_back(request: HttpRequest) -> HttpResponse:
    _admit(request)
    from judger.server.accounts import provider

    begun, user = request.session.get("oidc"), user_of(request)
    if not begun or begun["user"] != (user and user.pk):
        raise Refused("That sign-in is too old, or began in another browser. Sign in again.", 403)
    issuer, subject, claims = provider.who_returned(request)
    del request.session["oidc"]
    if user:
        identities.connect(user, issuer, subject)
        messages.success(request, f"You can now sign in with {config().oidc_name}.")
        return redirect("account")
    login(request, identities.account_for(issuer, subject, claims))
    request.session.set_expiry(None)
    return redirect(begun["next"])


def _admit(request: HttpRequest) -> None:
    if not config().oidc_issuer:
        raise Http404
    limits.PROVIDER_STEPS.spend(limits.address_of(request))


def _begin(request: HttpRequest, user: int | None) -> str:
    from judger.server.accounts import provider

    address = provider.address_to_sign_in(request)
    request.session["oidc"] = {"user": user, "next": next_page(request, "start")}
    return address
