"""What can be asked of a log as a whole: which game it is of, and whether it verifies."""

import os
import re

from judger.bots.files import Files
from judger.bots.snapshot import content_hash, read_snapshot
from judger.errors import CallerError, parameter
from judger.games import ResolvedGame, game_of_log, logged_kind
from judger.match.settings import Settings
from judger.replay.verify import Finding, verify
from judger.sandbox.consent import for_own_bots
from judger_logic.matchlog import Record, read_log


def game_for(header: Record, named: ResolvedGame | None = None) -> ResolvedGame | None:
    """Choose a log's game: the one that the caller `named`, if it fits, or else the one that is at hand."""
    if named is None:
        return game_of_log(header)
    was_built_in = header["game_hash"] is None
    if named.kind != logged_kind(header) or (was_built_in and named.name != header["game"]):
        raise CallerError(f"This log is of {header['game']}, and not of {named.name}. Name that game.")
    return named


def missing_game(header: Record) -> CallerError:
    kind = logged_kind(header)
    return CallerError(
        f"This match was played by the {kind} {header['game']}, of which this machine has no copy. "
        f"Say where it is with {parameter(kind)}."
    )


def verify_log(
    log: str | os.PathLike[str],
    game: ResolvedGame | None = None,
    sandbox: str = "auto",
    python: str | None = None,
) -> Finding:
    """Check that a log's game repeats it. `sandbox` and `python` are for an outside logic."""
    header = next(read_log(log))
    if header["seed"] is None:
        return Finding("unverifiable", "This log is unverifiable: it holds only one seat's side of a match.")
    if (game := game_for(header, game)) is None:
        raise missing_game(header)
    if game.is_built_in and header["game_version"] != game.version:
        versions = f"version {header['game_version']} of the rules, and this judger has {game.version}"
        return Finding("unverifiable", f"This match is unverifiable: it was played by {versions}.")
    if not _has_same_rules(game, header):
        raise CallerError(
            f"{game.name} is not the {game.kind} that played this match: its files differ. Name that one."
        )
    sandbox = for_own_bots(sandbox)  # the user has named this game, now or before
    return verify(Settings(game._replace(is_under_test=True), header["options"], sandbox, python=python), log)


def _has_same_rules(game: ResolvedGame, header: Record) -> bool:
    if header["game_version"] == game.version or header["game_hash"] in (None, game.hash):
        return True  # None: a game that was once installed among the built-in ones
    files = read_snapshot(game.folder)
    if header["version"] == 1:  # its hash leaves out every dotfile
        files = {name: data for name, data in files.items() if "/." not in f"/{name}"}
    forms = (files, _with_line_ends(files, b"\n"), _with_line_ends(files, b"\r\n"))
    return header["game_hash"] in map(content_hash, forms)


def _with_line_ends(files: Files, end: bytes) -> Files:
    """Return the files as Git checks them out on a system whose lines end that way."""
    return {name: data if b"\0" in data else re.sub(rb"\r?\n", end, data) for name, data in files.items()}
