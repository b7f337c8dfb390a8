"""Decides whose account a sign-in through the OpenID Connect provider opens.

A name finds an account only once. From then on the issuer and the subject do, which a provider never reuses.
"""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from judger.server.accounts import teams
from judger.server.accounts.models import BARRED, Identity, User, name_key
from judger.server.contest import Refused, config

_CONNECT = "and then connect it on your Account page"


def account_for(issuer: str, subject: str, claims: Mapping[str, Any]) -> User:
    """Return the account of someone whom the provider vouches for, or refuse."""
    try:
        with transaction.atomic():
            user = User.objects.filter(identities__issuer=issuer, identities__subject=subject).first()
            if not user:
                names = _names(claims)
                user = _listed(issuer, names) or _signed_up(names[-1])
                user.identities.create(issuer=issuer, subject=subject)
            if not user.is_active:
                raise Refused(BARRED, 403)
            return user
    except IntegrityError:
        raise Refused("Another sign-in came at the same moment. Try again.", 409) from None


def connect(user: User, issuer: str, subject: str) -> None:
    """Let someone who has signed in use the provider from now on."""
    try:
        with transaction.atomic():
            Identity.objects.update_or_create(user=user, issuer=issuer, defaults={"subject": subject})
    except IntegrityError:
        raise Refused("That sign-in opens another account here already.", 409) from None


def _names(claims: Mapping[str, Any]) -> list[str]:
    """Return the user names that the provider's claim stands for: itself, and without the domain."""
    contest = config()
    provider, name = contest.oidc_name, claims.get(contest.oidc_claim)
    if not (isinstance(name, str) and name.isprintable() and name):
        raise Refused(f"The sign-in at {provider} gave no `{contest.oidc_claim}`. Tell the organiser.", 403)
    if contest.oidc_claim == "email" and claims.get("email_verified") not in (True, "true"):
        raise Refused(f"Your e-mail address is not verified at {provider}.", 403)
    if not contest.oidc_domain:
        return [name]
    short, _, domain = name.rpartition("@")
    if not (
        short and "@" not in short and domain.isascii() and domain.lower() == contest.oidc_domain.lower()
    ):
        raise Refused(f"This contest takes only accounts of {contest.oidc_domain}, unlike {name}.", 403)
    return [name, short]


def _listed(issuer: str, names: list[str]) -> User | None:
    """Return the roster's account of that name. Anyone may have signed up under one that is not listed."""
    found = User.objects.filter(key__in=map(name_key, names)).order_by("-is_from_roster", "pk")
    if not (user := found.first()):
        return None
    is_same_name = (names[0] + user.username).isascii() or user.username in names  # keys join ß and ss
    if user.is_from_roster and is_same_name and not (user.is_staff or user.identities.filter(issuer=issuer)):
        return user
    advice = f"If it is yours, sign in with its password, {_CONNECT}. Otherwise ask the organiser."
    raise Refused(f"There is an account named {user} already. {advice}", 403)


def _signed_up(name: str) -> User:
    if config().sign_up == "roster":
        raise Refused(f"{name} is not on this contest's roster. Ask the organiser.", 403)
    if config().sign_up == "code":
        raise Refused(f"{name} has no account yet. Sign up with the invitation code, {_CONNECT}.", 403)
    user = User(username=name)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise Refused(f"{name} cannot be a user name. {' '.join(error.messages)}", 403) from None
    user.team = teams.new_team(teams.anonymous_name())
    user.save()
    return user
