"""Gives what a working folder holds: the ladder's terms, the rules, a shared game and a starter."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from judger.bots.cache import digest
from judger.bots.files import Files
from judger.bots.pack import zipped
from judger.bots.snapshot import content_hash, read_snapshot
from judger.games import ResolvedGame
from judger.games.families import needed_library
from judger.kits.page import protocol_page
from judger.kits.starters import starter_files, starter_languages
from judger.sandbox.disks import windows_name
from judger.server.contest import Refused, config, folder
from judger.server.ladder.models import Rules
from judger.server.laptop.wheel import exact_version
from judger.server.markdown import pictures_in
from judger.web.page import read_files


def game_source(game: ResolvedGame) -> str:
    """Say where a laptop gets the game: from `judger`, from the `server`, or `nowhere`."""
    if game.is_built_in:
        return "judger"
    return "server" if config().share_game or needed_library(game.folder) else "nowhere"


def current_terms() -> dict[str, Any]:
    """Return the terms of the ladder's games. Their `stamp` changes whenever a working folder would."""
    rules = Rules.current()
    terms = {
        "judger": exact_version(),
        "game": rules.game.name,
        "game_kind": rules.game.kind,
        "game_version": rules.game.version,
        "game_source": game_source(rules.game),
        "seats": rules.seats,
        "options": rules.options,
        "limits": rules.all_limits,
    }
    stamp = digest(
        json.dumps(terms, sort_keys=True), rules.key, rules.game.hash or "", content_hash(_about())
    )
    languages = starter_languages(rules.game, folder().bots_runtime)
    return terms | {"title": config().title, "languages": languages, "stamp": stamp}


def contest_zip() -> bytes:
    return _contest_zip(current_terms()["stamp"])


@lru_cache(maxsize=1)
def _contest_zip(stamp: str) -> bytes:
    game, files = (rules := Rules.current()).game, _about()
    if game.rules_page:
        files |= _with_pictures("rules.md", game.rules_page)
    if protocol := protocol_page(game):
        files["protocol.md"] = protocol.encode()
    if game_source(game) == "server":
        files |= {f"game/{name}": content for name, content in read_snapshot(game.folder).items()}
    if game_source(game) != "nowhere":  # a map may hold what the game hides from its players
        files |= {f"maps/{windows_name(f'{one.name}.txt')}": one.text.encode() for one in rules.maps}
    return zipped(files)


def starter_zip(language: str) -> bytes:
    game = Rules.current().game
    if language not in starter_languages(game, folder().bots_runtime):
        raise Refused("This contest has no starter in that language.", 404)
    files = starter_files(game, language)
    if language == "python" and game_source(game) == "nowhere":  # so that `judger debug` can run it
        files = game.lent_files() | files
    return zipped(files)


def _about() -> Files:
    return _with_pictures("about.md", folder().about) if folder().about.is_file() else {}


def _with_pictures(name: str, page: Path) -> Files:
    pictures = pictures_in(read_files(page), page.parent)
    files = {"/".join(map(windows_name, path.split("/"))): content for path, content in pictures.items()}
    return files | {name: page.read_bytes()}
