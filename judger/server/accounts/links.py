"""Makes the links that work once. A new link ends all older ones for the same purpose."""

import secrets
from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from judger.server.accounts.models import User, new_code
from judger.server.contest import link

organiser_keys: set[str] = set()  # they end with the process, so an old terminal or log holds no way in


class _PasswordTokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return f"{super()._make_hash_value(user, timestamp)}{user.link_code}"


password_tokens = _PasswordTokens()


def organiser_path() -> str:
    organiser_keys.clear()
    organiser_keys.add(key := secrets.token_urlsafe(24))
    return reverse("first-organiser", args=[key])


def end_password_links(user: User) -> None:
    user.link_code = new_code()
    user.save(update_fields=["link_code"])


def password_link(request: HttpRequest, user: User) -> str:
    """Return a link that works for two weeks, or until the user has chosen a password or signed in."""
    end_password_links(user)
    who = urlsafe_base64_encode(str(user.pk).encode())
    return link(request, reverse("set-password", args=[who, password_tokens.make_token(user)]))
