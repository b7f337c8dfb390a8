"""Serves the wheel, the commands of the Start page, and the page on which a laptop is signed in."""

import re
from typing import Any

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import slugify

from judger.games.families import needed_library
from judger.server.accounts.models import Token, User
from judger.server.accounts.views import MAX_TOKENS
from judger.server.client import sign_in_code
from judger.server.contest import Refused, config, link
from judger.server.ladder.models import Rules
from judger.server.laptop.terms import game_source
from judger.server.laptop.wheel import wheel_bytes, wheel_name
from judger.server.pages import download, posted, saving
from judger.server.permissions import for_users


def wheel(request: HttpRequest, name: str) -> FileResponse:
    """Give the wheel to whoever knows its name. pip cannot sign in, and only the Start page tells it."""
    if name != wheel_name():
        raise Refused("The server has another judger now. Copy the command from its Start page again.", 404)
    return download(name, wheel_bytes())


def commands(request: HttpRequest) -> dict[str, Any]:
    """Return the context of laptop/start.html."""
    game = Rules.current().game
    # A library's game plays only with the very version of the library that the server has.
    pinned = f' "{one.package}=={one.version}"' if (one := needed_library(game.folder)) else ""
    extra = f"[{one.extra}]" if one else ""
    address = link(request, reverse("wheel", args=[wheel_name()]))
    folder = slugify(config().title)[:30].strip("-_") or "contest"
    words = {
        "install": f'pip install "judger{extra} @ {address}"{pinned}',
        "start": f'judger start "{link(request, reverse("leaderboard"))}" {folder}',
        "is_windows": "Windows" in request.headers.get("User-Agent", ""),
        "game_source": game_source(game),
    }
    return {"laptop": words}


class _CodeForm(forms.Form):
    code = forms.CharField(
        label="The code in your terminal",
        max_length=20,
        widget=forms.TextInput({"autofocus": True, "autocomplete": "off", "inputmode": "numeric"}),
    )


@for_users
def sign_in(request: HttpRequest, user: User, key: str) -> HttpResponse:
    """Accept a token that a laptop has made. `key` is its hash and its ending, so the token stays there.

    The code must be typed, so that a click on a stranger's link signs nobody in.
    """
    if not re.fullmatch("[0-9a-f]{68}", key):
        raise Refused("This link is cut short. Copy all of it from your terminal.", 404)
    form = _CodeForm(posted(request))
    if form.is_valid():
        if re.sub(r"\D", "", form.cleaned_data["code"]) != sign_in_code(key):
            form.add_error("code", "That is not the code that came with this link.")
        elif user.tokens.count() >= MAX_TOKENS:
            form.add_error(None, f"You have {MAX_TOKENS} tokens. Revoke one on your Account page first.")
        else:
            with saving(form):
                token, _ = Token.objects.get_or_create(
                    digest=key[:64], defaults={"user": user, "ending": key[64:]}
                )
                if token.user != user:
                    form.add_error(None, "Someone else has used this link. Give the command again.")
        if not form.errors:
            messages.success(request, "Your laptop is signed in. Go back to its terminal.")
            return redirect("account")
    return render(request, "laptop/sign_in.html", {"form": form})
