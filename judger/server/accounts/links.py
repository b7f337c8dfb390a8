"""Links that work once."""

import secrets

from django.contrib.auth.tokens import default_token_generator
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from judger.server.accounts.models import User
from judger.server.contest import link

organiser_keys: set[str] = set()  # they end with the process, so an old terminal or log holds no way in


def organiser_path() -> str:
    organiser_keys.add(key := secrets.token_urlsafe(24))
    return reverse("first-organiser", args=[key])


def password_link(request: HttpRequest, user: User) -> str:
    """It works for two weeks, or until the user has chosen a password or signed in."""
    who = urlsafe_base64_encode(str(user.pk).encode())
    return link(request, reverse("set-password", args=[who, default_token_generator.make_token(user)]))
