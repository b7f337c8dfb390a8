"""Writes a season as a static site, from what visitors see of it."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.db import DEFAULT_DB_ALIAS
from django.http import HttpRequest
from django.template.loader import render_to_string

from judger.errors import CallerError, parameter, writing_to
from judger.runs.folder import SITE
from judger.server import database
from judger.server.accounts.models import Division
from judger.server.contest import config, folder
from judger.server.durable import write_safely
from judger.server.events import stage
from judger.server.events.models import Event
from judger.server.ladder.models import Rules
from judger.server.ladder.standings import Leaderboard
from judger.server.pages import stylesheet
from judger.web.site_folder import own_pages
from judger.web.site_games import GAMES

_LIST = ".judger-archive"  # of the files that are ours. Others, such as CNAME, are the organiser's

_Content = bytes | Path  # a file's bytes, or a file to copy


def write_archive(out: Path, even_if_private: bool = False) -> list[str]:
    """Write the site, or bring it up to date. Return the names of the events that it leaves out."""
    if not (config().public or even_if_private):
        raise CallerError(
            "Only this contest's users may see it, and an archive shows the teams' names and games to "
            f"anyone. If you mean that, give {parameter('even_if_private')}."
        )
    if (out := out.resolve()).is_relative_to(folder().path):
        raise CallerError(f"{out} is inside the contest's folder, which is private. Name another.")
    database.check_is_own()
    if database.is_outdated(DEFAULT_DB_ALIAS) or not Rules.objects.exists():
        raise CallerError(f"This judger has not served {folder().path} yet. Serve it once first.")
    events = list(Event.objects.current())
    shown = [event for event in events if event.state == Event.State.REVEALED]
    files = dict(_files(shown))
    with writing_to(out, "folder"):
        _replace(out, files)
    return [event.name for event in events if event not in shown]


def _files(events: list[Event]) -> Iterator[tuple[str, _Content]]:
    """Yield the site's files. The front page comes last, when all that it leads to is there."""
    own_style = Path(str(finders.find("judger/events.css"))).read_bytes()
    yield "style.css", stylesheet(HttpRequest()).content + own_style
    cards = []
    for event in events:
        site, place = event.run / SITE, f"events/{event.key}"
        if not (site / "index.html").is_file():
            raise CallerError(f"The site of {event} is missing. Write it with: judger report {event.run}")
        for file in (*site.glob(f"{GAMES}/[!.]*.js"), *own_pages(site)):
            yield f"{place}/{SITE}/{file.relative_to(site)}", file
        cards.append(card := stage.results(event, event.rounds) | {"event": event})
        yield f"{place}/index.html", _page("event", card | {"root": "../../"})
    board = Leaderboard(rules := Rules.current())
    tables = [(division, board.standings(division)) for division in (None, *Division.objects.all())]
    yield "index.html", _page("index", {"cards": cards, "tables": tables, "by_score": rules.ranks_by_score})


def _page(name: str, context: dict[str, Any]) -> bytes:
    """Render a page with no request, and so with nothing that depends on who is looking."""
    return render_to_string(f"afterwards/archive_{name}.html", context | {"title": config().title}).encode()


def _replace(out: Path, files: dict[str, _Content]) -> None:
    """Put these files in the place of the last archive's, and touch no others."""
    earlier = _listed(out)
    for name in sorted(earlier | files.keys()):
        path = out / name
        if Path(os.path.realpath(path)) != path or not path.is_relative_to(out):
            raise CallerError(f"{path} leads out of the archive. Remove it, or name a new folder.")
        if name not in earlier and path.exists():
            raise CallerError(f"{path} is not the archive's own. Move it away, or name a new folder.")
    _list(out, earlier | files.keys())  # first, so that it can go on after an interruption
    for name in earlier - files.keys():
        (out / name).unlink(missing_ok=True)
        with suppress(OSError):  # other files are there
            os.removedirs((out / name).parent)
    for name, content in files.items():
        (path := out / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copyfile(content, path)
        else:
            path.write_bytes(content)
    _list(out, set(files))


def _listed(out: Path) -> set[str]:
    if not any(out.glob("[!.]*")) and not (out / _LIST).exists():
        return set()
    with suppress(FileNotFoundError, ValueError, TypeError):
        return set(map(str, json.loads((out / _LIST).read_bytes())))
    raise CallerError(f"{out} holds other files and no archive. Name a new or empty folder.")


def _list(out: Path, names: set[str]) -> None:
    write_safely(out / _LIST, [json.dumps(sorted(names)).encode()])
