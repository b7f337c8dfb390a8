"""Serves the rules, and the starter bots and the game to download."""

import re
from functools import lru_cache

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt

from judger.bots.pack import zipped
from judger.bots.snapshot import read_snapshot
from judger.bots.starter import starter_files, starters
from judger.server.contest import config, folder
from judger.server.ladder.models import Rules
from judger.server.pages import download
from judger.server.permissions import for_visitors
from judger.web.page import read_files


@for_visitors
def rules(request: HttpRequest) -> HttpResponse:
    current = Rules.current()
    pages = [page for page in (folder().about, current.game.rules_page) if page and page.is_file()]
    context = {
        "rules": current,
        "starters": starters(current.game.samples),
        "pages": [_html(read_files(page)) for page in pages],
    }
    return render(request, "rules.html", context)


@for_visitors
def starter(request: HttpRequest, language: str) -> FileResponse:
    game = Rules.current().game
    if language not in starters(game.samples):
        raise Http404
    files = starter_files(game.samples, lent := game.lent_files(), language)
    if language == "python" and not game.is_built_in:  # so that it runs on a machine without the game
        files = lent | files
    return download("mybot.zip", zipped({f"mybot/{name}": content for name, content in files.items()}))


@for_visitors
def game(request: HttpRequest) -> FileResponse:
    shared = Rules.current().game
    if shared.is_built_in or not config().share_game:
        raise Http404
    return download(f"{shared.name}.zip", _zipped_folder(shared.name, shared.folder))


@lru_cache(maxsize=1)
def _zipped_folder(name: str, frozen: str) -> bytes:
    return zipped({f"{name}/{file}": content for file, content in read_snapshot(frozen).items()})


@lru_cache(maxsize=4)
def _html(markdown: str) -> str:
    """Render Markdown. HTML in it stays text, and a link to a file beside it keeps only its words."""
    html = MarkdownIt("js-default").render(markdown)
    return mark_safe(re.sub(r'<a href="(?!https?:|mailto:|/)[^>]*>', "<a>", html))
