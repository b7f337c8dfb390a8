"""Checks the settings that name something outside contest.toml: the game, the house bots and the sandbox.

Each check raises a `JudgerError`. None needs the database, so a start can be refused before anything is made.
"""

import os
from contextlib import AbstractContextManager, chdir, nullcontext
from pathlib import Path
from typing import NamedTuple

from judger.bots.cache import cache_folder
from judger.bots.snapshot import SAMPLE_PREFIX, Snapshot, find_source, take_snapshot
from judger.bots.toolchains import bots_runtime
from judger.errors import CallerError, JudgerFault
from judger.games import ResolvedGame
from judger.kits.declared import declared_by
from judger.match.settings import choose_game, make_settings
from judger.sandbox import choose_sandbox
from judger.sandbox.base import Sandbox
from judger.sandbox.runtime import Runtime, host_runtime
from judger.server.config import Config
from judger.server.folder import ContestFolder
from judger.text import one_line
from judger_logic.referee import Map


class HouseBot(NamedTuple):
    """An entry of `house_bots`."""

    snapshot: Snapshot
    is_named: bool  # as NAME=BOT, and not only after its file

    @property
    def name(self) -> str:
        return one_line(self.snapshot.name, 40)


def load_game(contest: ContestFolder, config: Config) -> ResolvedGame:
    if not (config.game or config.logic):
        raise CallerError("No game is named. Set `game` or `logic`.")
    with _paths_from(contest):
        game = choose_game(config.game or None, config.logic or None)
    declared_by(game)  # the rules page and the starters need its messages
    return game


def load_maps(contest: ContestFolder, words: list[str] | None, game: ResolvedGame) -> tuple[Map, ...]:
    """Read the maps that `words` name, or else all the game's own. Paths start from the contest's folder."""
    own = {path.stem for path in game.map_files}
    given = [word if word in own else contest.path / os.path.expanduser(word) for word in words or ()]
    maps = make_settings(game, maps=given or None).maps
    if binary := next((one.name for one in maps if "\0" in one.text), None):  # PostgreSQL cannot store it
        raise CallerError(f"The map {binary} is not text. Save it as UTF-8.")
    return maps


def load_house_bots(contest: ContestFolder, config: Config, game: ResolvedGame) -> list[HouseBot]:
    samples, bots = game.samples, []
    words = [SAMPLE_PREFIX + name for name in samples] if config.house_bots is None else config.house_bots
    for word in words:
        with _paths_from(contest):
            source = find_source(word, samples)
        if word.startswith(SAMPLE_PREFIX):
            source = source._replace(name=word)
        bots.append(HouseBot(take_snapshot(source), word.startswith(f"{source.name}=")))
    return bots


def check_sandbox(contest: ContestFolder, config: Config, scheduler: str | None) -> Runtime | None:
    """Check that the sandbox and Python work, and that no secret lies among the programs lent to bots.

    Return what bots may use. With a cluster that is None, as the workers' own cannot be seen from here.
    """
    python = contest.python(config)
    runtime = host_runtime(None) if scheduler else bots_runtime(_sandbox(config.sandbox), python)
    secret = {contest.path: "Move it", cache_folder("builds"): "Set JUDGER_CACHE to a folder"}
    for folder, advice in secret.items():
        for lent in map(Path, runtime.shown):
            if folder.is_relative_to(lent):
                raise CallerError(
                    f"Bots could read {folder}, as they are lent {lent}. {advice} outside that."
                )
    return None if scheduler else runtime


def _sandbox(name: str) -> Sandbox:
    try:
        return choose_sandbox(name)
    except JudgerFault as error:  # its last line offers no sandbox at all, which a server refuses
        causes = str(error).splitlines()[:-1]
        raise JudgerFault(*causes, "Run `judger doctor` to see the choices.") from None


def _paths_from(contest: ContestFolder) -> AbstractContextManager[None]:
    """Make relative paths start from the contest's folder. One that is not made yet has none."""
    return chdir(contest.path) if os.path.isdir(contest.path) else nullcontext()
