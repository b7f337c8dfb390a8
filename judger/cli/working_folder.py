"""Finds the working folder that `judger start` made, and gives commands its contest's game, rules and limits.

A folder may be a stranger's. So it counts only if `judger start` has written those very terms for this user,
of which it keeps a receipt among the user's own settings.
"""

import hashlib
import json
import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import click

from judger.bots.files import OUTPUT_MARKER
from judger.bots.snapshot import content_hash, read_snapshot
from judger.errors import CallerError
from judger.games import ResolvedGame, find_game, find_logic
from judger.replay.latest import newest_log
from judger.sandbox.machine import config_folder
from judger_logic.matchlog import read_log

BOT, CONTEST = "mybot", "contest"  # the student's part of a working folder, and the server's
TERMS_FILE = "judger-contest.json"
NOT_A_BOTS = {OUTPUT_MARKER: b"", ".gitignore": b"*\n"}  # these keep a folder out of uploads and of git
WITHOUT_THE_GAME = (
    "The organiser does not share this contest's game, so it is played only on the server.\n"
    "You can `judger submit` a bot, `judger fetch` its games, and `judger replay` or `judger debug` them.\n"
    "To try a bot without submitting it, use the workshop on the Start page."
)
_SECONDS_BETWEEN_LOOKS = 15 * 60
_MOST_BYTES = 32 << 20


class WorkingFolder(NamedTuple):
    path: Path
    terms: dict[str, Any]  # the server's, with its address and the hashes of what was written
    receipt: Path  # holds the stamp of the server's terms, as last seen

    @property
    def server(self) -> str:
        return str(self.terms["server"])

    def game(self) -> ResolvedGame:
        """Load the contest's game, which must be as the server sent it."""
        name, folder = self.terms["game"], self.path / CONTEST / "game"
        if self.terms["game_source"] == "nowhere":
            raise CallerError(WITHOUT_THE_GAME)
        if self.terms["game_source"] == "judger":
            return find_game(name)
        if hash_of(folder) != self.terms["game_hash"]:
            raise CallerError(
                f"{folder} is not as the server sent it. `judger start` gets it again. "
                f"If the change is yours, play it with --{self.terms['game_kind']} and that path."
            )
        find = find_logic if self.terms["game_kind"] == "logic" else find_game
        return find(folder)._replace(name=name)

    def note_stamp(self, stamp: str) -> None:
        with suppress(OSError):
            self.receipt.write_bytes(stamp.encode(errors="replace"))

    def say_if_changed(self) -> None:
        with suppress(OSError):
            if self.receipt.read_bytes() != self.terms["stamp"].encode(errors="replace"):
                click.echo(
                    "The contest's game or rules have changed. To update them, run `judger start`.",
                    err=True,
                )

    def look_for_changes(self) -> None:
        """Have another process ask the server now and then, so that no command waits for the network."""
        with suppress(OSError):
            if abs(time.time() - self.receipt.stat().st_mtime) > _SECONDS_BETWEEN_LOOKS:
                from subprocess import DEVNULL, Popen

                self.receipt.touch()
                command = [sys.executable, "-Pm", "judger.cli.look", str(self.path)]
                Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)


def hash_of(folder: Path) -> str:
    """Return a hash of the files that judger would take from a folder, but for the terms, which hold it."""
    files = read_snapshot(str(folder)) if folder.is_dir() else {}
    return content_hash({name: content for name, content in files.items() if name != TERMS_FILE})


def receipt_for(terms: bytes) -> Path:
    return config_folder() / "working-folders" / hashlib.sha256(terms).hexdigest()


def open_working_folder(path: Path) -> WorkingFolder | None:
    """Return the working folder at exactly this path, if it is one that counts."""
    if os.path.isfile(file := path / CONTEST / TERMS_FILE):
        with file.open("rb") as opened:
            content = opened.read(_MOST_BYTES)
        if (receipt := receipt_for(content)).is_file():
            return WorkingFolder(path, json.loads(content), receipt)
    return None


def find_working_folder() -> WorkingFolder | None:
    """Return the working folder in or below which we are. One that does not count is refused."""
    for path in (here := Path.cwd(), *here.parents):
        if os.path.isfile(file := path / CONTEST / TERMS_FILE):
            if folder := open_working_folder(path):
                return folder
            raise CallerError(
                f"{file} is not as `judger start` wrote it for you, so it is not used. "
                f"In {path}, run `judger start URL .` with the address of your contest."
            )
    return None


def with_contest(given: dict[str, Any], names: Mapping[str, object]) -> dict[str, Any]:
    """Add the contest's value for each of the options `names` that is not `given`.

    A command that names a game is about that one, and gets nothing.
    """
    if given.keys() & {"game", "logic"} or not (folder := find_working_folder()):
        return given
    folder.say_if_changed()  # first, since the change may be that the game is now shared
    click.get_current_context().call_on_close(folder.look_for_changes)  # after the games, whose clocks run
    terms, maps = folder.terms, folder.path / CONTEST / "maps"
    usual = terms["limits"] | {"seats": terms["seats"]}
    filled = {name: usual[name] for name in usual if name in names} | {"game": folder.game()} | given
    if "options" in names:
        filled["options"] = terms["options"] | given.get("options", {})
    if "maps" in names and maps.is_dir():
        by_name = {path.stem: path for path in maps.iterdir()}
        filled["maps"] = [by_name.get(one, one) for one in given.get("maps", [maps])]
    return filled


def with_game_of_log(given: dict[str, Any], log: str | Path | None) -> dict[str, Any]:
    """Add the contest's game for a log that was played by its rules. Any other finds its own as usual.

    With no `log`, it is about the newest.
    """
    if given.keys() & {"game", "logic"}:
        return given
    with suppress(CallerError):  # a log can be read without its game
        folder = find_working_folder()
        is_shared = folder and folder.terms["game_source"] == "server"
        if (
            folder
            and is_shared
            and next(read_log(log or newest_log()))["game_version"] == folder.terms["game_version"]
        ):
            return given | {"game": folder.game()}
    return given
