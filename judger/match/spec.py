"""What goes into a match and what comes out. All of it is plain data."""

import hashlib
import os
from collections.abc import Callable
from typing import Any, NamedTuple, TypedDict

from judger.bots.snapshot import Snapshot
from judger.match.settings import SEED_BITS, Settings
from judger_logic.matchlog import Record
from judger_logic.referee import Map


class StartFrom(NamedTuple):
    """The start of a round in a logged match. `replay.play_on` gives the settings and seed to go with it."""

    log: str
    round: int


class MatchSpec(NamedTuple):
    settings: Settings
    bots: tuple[Snapshot, ...]
    seed: int
    log: str  # a path that must not exist yet
    start: StartFrom | None = None
    # Given `LogWriter.kept` once the match has ended, so that it need not read the log. Not for a huge log.
    on_records: Callable[[list[Record]], None] | None = None
    map: Map | None = None  # None leaves it to the seed, among those of the settings
    flushes_rounds: bool = True  # write each round out at once, so that a killed match's log has it

    def map_to_play(self) -> Map | None:
        maps = self.settings.maps
        return self.map or (maps[derive_seed(self.seed, "map") % len(maps)] if maps else None)


class PlayerRecord(TypedDict):
    name: str
    score: float
    place: int | None  # from 1, shared by equal scores; None, behind all, if it died before its first answer
    verdict: str
    detail: str  # one line that names the cause; after a crash, more lines hold the end of stderr
    logic_verdict: str | None  # the game's own verdict, if it gave one
    time: float  # seconds charged, over all its clocks
    longest_clock: float
    memory_mb: float | None  # its peak, where that can be measured
    refusals: dict[str, int]
    unread_params: list[str]  # those that it was given, and that its SDK says it never asked for


class MatchRecord(TypedDict):
    game: str
    game_version: str
    seed: int
    map: str | None  # its name
    sandbox: str
    winner: int | None  # the seat that has place 1 to itself
    reason: str
    rounds: int  # how many began
    summary: dict[str, Any]
    players: list[PlayerRecord]
    fingerprint: str  # equal for games with the same opening and the same moves
    log: str


def random_seed() -> int:
    return int.from_bytes(os.urandom(8)) >> (64 - SEED_BITS)


def choose_seed(seed: int | None) -> int:
    return random_seed() if seed is None else seed


def derive_seed(seed: int, purpose: str) -> int:
    """Derive a seed from which `seed` cannot be worked out."""
    return int.from_bytes(hashlib.sha256(f"{seed}:{purpose}".encode()).digest()[:8]) >> (64 - SEED_BITS)
