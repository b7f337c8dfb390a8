"""Finds the game that a user names, or that a log was played by."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from judger.bots.cache import cached, find_cached
from judger.bots.files import Files, write_files
from judger.bots.snapshot import Snapshot, Source, content_hash, find_source, read_snapshot, read_source
from judger.errors import CallerError, parameter
from judger.games.code import load_declaration
from judger.games.families import FamilyMember, family_names, member_files, member_named, needed_library
from judger.games.game import HASH, OutsideLogic, ResolvedGame
from judger.games.watch import BUILT_IN
from judger_logic import DEFAULT_GAME
from judger_logic.games import MAX_SEATS, game_names

ENTRY_POINTS = "judger.games"
DECLARATION = "game.toml"  # of an outside logic
# Each kind has a cache of its own, since only what was named as a game may run outside the sandbox.
_GAMES, _LOGICS = "games", "logics"


def find_game(game: str | os.PathLike[str] | None = None) -> ResolvedGame:
    """Find a built-in or installed game by its name, `FAMILY:NAME`, or a folder, perhaps after `NAME=`."""
    text = DEFAULT_GAME if game is None else os.fspath(game)
    if member := member_named(text):
        return _find_member(member)
    if not (isinstance(game, os.PathLike) and _is_game(text)) and text.lower() in game_names():
        return _describe(text.lower(), BUILT_IN / text.lower(), None)
    name, equals, path = text.partition("=")
    if not (name and equals) or os.path.lexists(text):
        name, path = "", text
    if os.path.basename(path) in ("referee.py", DECLARATION):
        path = os.path.dirname(path) or "."
    if path and _is_game(path):
        folder = Path(path).resolve()
        return _freeze(name or folder.name, folder)
    return _find_installed(text)


def find_logic(logic: str | os.PathLike[str]) -> ResolvedGame:
    """Find an outside logic, which is named as a bot is."""
    source = find_source(os.fspath(logic))
    if source.params:
        raise CallerError(f"A logic takes no parameters, as {source.name} has. Give it options instead.")
    return describe_logic(_keep(_LOGICS, source.name, read_source(source)))


def game_of_log(header: Mapping[str, Any]) -> ResolvedGame | None:
    return game_at_hand(header["game"], header["game_hash"], logged_kind(header))


def game_at_hand(name: str, key: str | None, kind: str) -> ResolvedGame | None:
    """Find a built-in game, or the cached copy of one that this user has named before.

    It never follows a path, so `name` and `key` may come from a stranger's log or run.
    """
    if key is None:
        return _describe(name, BUILT_IN / name, None) if name in game_names() else None
    if not re.fullmatch(HASH, key):
        return None
    if kind == "logic":
        folder = find_cached(_LOGICS, key)
        return describe_logic(Snapshot(name, key, str(folder))) if folder else None
    if folder := find_cached(_GAMES, key):
        return _describe(name, folder, key)
    if (member := member_named(name)) and not member.parameters:  # which is our own code, and the library's
        with suppress(CallerError):
            return game if (game := _find_member(member)).hash == key else None
    return None


def logged_kind(header: Mapping[str, Any]) -> str:
    """Return the `ResolvedGame.kind` of a log's game, which need not be at hand."""
    return "logic" if header["logic"] else "game"


def describe_logic(copy: Snapshot) -> ResolvedGame:
    """Describe the outside logic whose frozen copy this is."""
    game: ResolvedGame = OutsideLogic(
        copy.name, copy.name, "1", range(1, MAX_SEATS + 1), None, copy.folder, copy.hash
    )
    if (declaration := Path(copy.folder, DECLARATION)).is_file():
        from judger.games.logic_file import declare_logic

        game = declare_logic(game, declaration)
    return _with_hash_in_version(game)


def _is_game(folder: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, name)) for name in ("referee.py", DECLARATION))


def _freeze(name: str, folder: Path) -> ResolvedGame:
    name = name.encode(errors="backslashreplace").decode()  # a folder's name need not be Unicode
    files = read_snapshot(str(folder))
    # Either kind may happen to have a file of the other's name.
    if DECLARATION in files and not re.search(rb"(?m)^GAME\b", files.get("referee.py", b"")):
        return describe_logic(_keep(_LOGICS, name, read_source(Source(name, folder))))
    copy = _keep(_GAMES, name, files)
    return _describe(name, Path(copy.folder), copy.hash)


def _find_member(member: FamilyMember) -> ResolvedGame:
    copy = _keep(_GAMES, member.name, member_files(member))
    return _describe(member.name, Path(copy.folder), copy.hash)


def _keep(kind: str, name: str, files: Files) -> Snapshot:
    key = content_hash(files)
    return Snapshot(name, key, str(cached(kind, key, lambda draft: write_files(files, draft))))


def _describe(name: str, folder: Path, key: str | None) -> ResolvedGame:
    game = ResolvedGame.of(load_declaration(name, str(folder)), name, str(folder), key)
    return _with_hash_in_version(game) if key else game


def _with_hash_in_version(game: ResolvedGame) -> ResolvedGame:
    """Add a hash of the rules to the version, so that it changes even if their author kept the number."""
    files = {
        name: content for name, content in read_snapshot(game.folder).items() if game.is_rules_file(name)
    }
    for name in game.optional_modules:
        imported = re.compile(rb"(?m)^\s*(from|import)\b(?! judger_).*\b%s\b" % name.encode())
        if not any(imported.search(files[other]) for other in files if other.endswith(".py")):
            files.pop(f"{name}.py", None)
    library = needed_library(game.folder)
    origin = f"{library.package}-{library.version}-{library.game}-" if library else ""
    return game._replace(version=f"{origin}{game.version}+{content_hash(files)[:12]}")


def _find_installed(name: str) -> ResolvedGame:
    from importlib.metadata import entry_points
    from importlib.util import find_spec

    installed = {entry.name.lower(): entry for entry in entry_points(group=ENTRY_POINTS)}
    if entry := installed.get(name.lower()):
        try:
            spec = find_spec(entry.module)
        except ImportError:
            spec = None
        places = spec and (spec.submodule_search_locations or [os.path.dirname(spec.origin or "")])
        if folder := next(filter(_is_game, places or ()), None):
            return _freeze(entry.name, Path(folder).resolve())
        raise CallerError(f"The installed game {name} is broken: {entry.module} holds no referee.py.")
    if os.path.exists(name):
        raise CallerError(
            f"{name} is not a game's folder, which holds a referee.py or a {DECLARATION}. "
            f"For an outside logic without one, use {parameter('logic')}."
        )
    known = ", ".join([*sorted({*game_names(), *installed}), *(f"{one}:NAME" for one in family_names())])
    raise CallerError(f"There is no game {name}. For {parameter('game')}, name a folder, or one of {known}.")
