"""Serves the rules, and the starter bots and the game to download."""

import time
from functools import lru_cache
from typing import Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from judger.bots.pack import zipped
from judger.bots.snapshot import read_snapshot
from judger.games.game import ResolvedGame
from judger.kits.languages import LANGUAGES
from judger.kits.page import protocol_page
from judger.kits.starters import starter_files, starter_languages
from judger.server.contest import config, folder
from judger.server.ladder.models import Rules
from judger.server.markdown import as_html
from judger.server.pages import download
from judger.server.permissions import for_visitors
from judger.web.page import read_files

_languages: dict[object, list[str]] = {}


@for_visitors
def rules(request: HttpRequest) -> HttpResponse:
    current = Rules.current()
    context = {"rules": current, "starters": starters(current.game)}
    return render(request, "rules.html", context | rules_context(current.game))


def rules_context(game: ResolvedGame) -> dict[str, Any]:
    """Return the HTML of the organiser's words and the game's rules as `pages`, and of its `protocol`."""
    pages = [page for page in (folder().about, game.rules_page) if page and page.is_file()]
    return {
        "pages": [as_html(read_files(page), page.parent) for page in pages],
        "protocol": (protocol := protocol_page(game)) and as_html(protocol),
    }


@for_visitors
def starter(request: HttpRequest, language: str) -> FileResponse:
    game = Rules.current().game
    if language not in starters(game):
        raise Http404
    files = starter_files(game, language)
    if language == "python" and not game.is_built_in:  # so that it runs on a machine without the game
        files = game.lent_files() | files
    return download("mybot.zip", zipped({f"mybot/{name}": content for name, content in files.items()}))


@for_visitors
def game(request: HttpRequest) -> FileResponse:
    shared = Rules.current().game
    if shared.is_built_in or not config().share_game:
        raise Http404
    return download(f"{shared.name}.zip", _zipped_folder(shared.name, shared.folder))


def starters(game: ResolvedGame) -> dict[str, str]:
    """Give the title of each language that has a starter, unless the bots' sandbox lacks its tools."""
    runtime = folder().bots_runtime
    # Looking for every tool is slow. A game's folder never changes, and a new tool shows within a minute.
    key = game.name, game.folder, repr(runtime), time.monotonic() // 60
    if (languages := _languages.get(key)) is None:
        _languages.clear()
        languages = _languages[key] = starter_languages(game, runtime)
    return {name: LANGUAGES[name].title if name in LANGUAGES else name for name in languages}


@lru_cache(maxsize=1)
def _zipped_folder(name: str, frozen: str) -> bytes:
    return zipped({f"{name}/{file}": content for file, content in read_snapshot(frozen).items()})
