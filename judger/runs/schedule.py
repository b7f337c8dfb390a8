"""Bots, sets and games as a run knows them, and the seeds that they are played from."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from judger.bots.params import Params
from judger.bots.snapshot import Snapshot
from judger.match.log import LOG_SUFFIX
from judger.match.spec import derive_seed
from judger.runs.rules import seatings

LOGS = "logs"
BOTS = "bots"


class Entrant(NamedTuple):
    """A bot in a run. It is known by its content and parameters, so it keeps its games when renamed."""

    id: int
    name: str
    hash: str  # of its files; empty if they could not be read
    params: Params
    duplicate: int  # counts bots with the same content and parameters, from 0
    is_baseline: bool = False
    original: str | None = None  # the exact name of its hand-in

    @property
    def identity(self) -> str:
        return self.snapshot(Path()).identity

    @property
    def key(self) -> str:
        return f"{self.identity}.{self.duplicate}"

    def snapshot(self, run_folder: Path) -> Snapshot:
        return Snapshot(self.name, self.hash, f"{run_folder}/{BOTS}/{self.hash}", self.params)


Table = tuple[Entrant, ...]


class ScheduledSet(NamedTuple):
    """A table's games, one in each rotation of the seats."""

    id: int
    table: Table
    number: int  # among its table's sets, from 0
    seed: int  # `rules.game_seed` makes each game's of it
    round: int | None  # of a Swiss tournament or a knockout, from 1
    rotations: tuple[int, ...]  # those that count: all of them, except for the last of an odd number of games
    map: str | None = None  # the name of the one that all its games play

    def fixtures(self) -> list["Fixture"]:
        return [Fixture(self, rotation) for rotation in self.rotations]


class Fixture(NamedTuple):
    """One scheduled game."""

    set: ScheduledSet
    rotation: int

    @property
    def id(self) -> str:
        table = self.set.table
        return f"{table_name(table)}-{self.set.number * len(table) + self.rotation + 1}"

    @property
    def seats(self) -> Table:
        return seatings(self.set.table, self.set.seed)[self.rotation]

    @property
    def log(self) -> str:
        """The path of the game's log, relative to the run's folder."""
        return f"{LOGS}/{self.id}{LOG_SUFFIX}"


def table_of(bots: Iterable[Entrant]) -> Table:
    """Seat bots in the order of their keys, so that the order in which they are named changes no game."""
    return tuple(sorted(bots, key=lambda bot: bot.key))


def table_name(table: Table) -> str:
    return "v".join(str(bot.id) for bot in table)


def own_seed(run_seed: int, table: Table, number: int) -> int:
    """Return the seed of a set that shares its deals with no other."""
    return derive_seed(run_seed, f"pair {number} of {' and '.join(bot.key for bot in table)}")


def baseline_seed(run_seed: int, baselines: Sequence[Entrant], number: int) -> int:
    """Return the seed of every entrant's set `number` against the last of `baselines`, and against no other.

    The baseline's key will not do, since that changes when an entrant hands in a copy of it.
    """
    *earlier, identity = (bot.identity for bot in baselines)
    return derive_seed(run_seed, f"set {number} against {identity}.{earlier.count(identity)}")
