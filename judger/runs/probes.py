"""Finds bots that play the same moves, which is a hint that one was copied from the other.

Entrants seldom meet the same seed and rival in a tournament, so each plays the same few games here.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

from judger.bots.snapshot import Snapshot
from judger.match.log import LOG_SUFFIX
from judger.match.play import play_match
from judger.match.settings import Settings
from judger.match.spec import MatchSpec, derive_seed
from judger.sandbox.workspace import workspace
from judger_logic.matchlog import read_log
from judger_logic.referee import Verdict

PROBES = 6
_LEAST_ALIKE = 3  # games, as a bot that watches the clock does not repeat them all
_LEAST_VARIETY = 6  # steps from one move to the next. A bot that repeats one move, or two in turn, has fewer
_SMALL_RING = 3  # so many can be copies even if they are most of the field


class Course(NamedTuple):
    """What a bot sent in one game."""

    digest: bytes
    steps: frozenset[bytes]  # a few of its different pairs of a move and the next, as hashes


Courses = Sequence[Course | None]  # one for each probe, or None where the bot failed


def probe(
    settings: Settings, bot: Snapshot, rival: Snapshot | None, seats: int, run_seed: int, number: int
) -> Course | None:
    """Play one of the games, in a worker. With no `rival`, the bot takes every seat."""
    seat, maps = number % seats, settings.maps
    bots = tuple(bot if one == seat else rival or bot for one in range(seats))
    with workspace().folder() as folder:
        log, seed = str(Path(folder, f"probe{LOG_SUFFIX}")), derive_seed(run_seed, f"probe {number}")
        map = maps[number % len(maps)] if maps else None
        result = play_match(MatchSpec(settings, bots, seed, log, map=map))
        if result["players"][seat]["verdict"] != Verdict.OK:
            return None
        sent = (one["text"] for one in read_log(log) if one.get("type") == "message" and one["seat"] == seat)
        moves = [_hash(ascii(text).encode()) for text in sent if not settings.game.is_introduction(text)]
    steps = sorted({first + second for first, second in pairwise([b"", *moves])})
    return Course(_hash(b"".join(moves)), frozenset(steps[:_LEAST_VARIETY]))


def _hash(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:12]


def alike(bots: Mapping[str, Courses], samples: Sequence[Courses]) -> Iterator[tuple[str, str, int]]:
    """Yield each two bots that play alike, and in how many games.

    A game counts only if it leaves a choice: no sample plays it that way, and most other bots do not.
    """
    shared: dict[tuple[str, str], list[Course]] = defaultdict(list)
    for number in range(PROBES):
        given = [course for courses in samples if (course := courses[number])]
        players: dict[Course, list[str]] = defaultdict(list)
        for name, courses in bots.items():
            if course := courses[number]:
                players[course].append(name)
        field = len(given) + sum(map(len, players.values()))
        for course, names in players.items():
            others = field - len(names)
            if course not in given and others and len(names) <= max(others, _SMALL_RING):
                for pair in combinations(names, 2):
                    shared[pair].append(course)
    for (first, second), games in shared.items():
        steps = {step for game in games for step in game.steps}
        if len(games) >= _LEAST_ALIKE and len(steps) >= _LEAST_VARIETY:
            yield first, second, len(games)
