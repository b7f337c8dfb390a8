"""Draws the soak's matches: a game, a bot that does one deed, and the verdicts that this must bring."""

import os
import random
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parent.parent
MEMORY_MB = 48
TIGHT, LOOSE = 0.2, 3.0  # seconds on a clock, for deeds that are about time and for the others


class SoakGame(NamedTuple):
    weight: int
    seconds: float  # on its clock, before scaling
    settings: dict[str, Any]
    seats: range = range(2, 3)


GAMES = {
    "diamond": SoakGame(12, 3, {"game": "diamond"}),
    "miracle": SoakGame(2, 3, {"game": "miracle"}),
    "netroboter": SoakGame(2, 10, {"game": "netroboter", "options": {"rounds": 6}}, range(2, 4)),
    "folder": SoakGame(2, 1, {"game": ROOT / "judger/games/template", "options": {"rounds": 5}}, range(2, 5)),
    "logic": SoakGame(2, 1, {"logic": ROOT / "docs/examples/nim_logic.py"}),
}
_WITH_CLOCKS = ("diamond", "miracle", "folder", "logic")  # in netRoboter a late bid only misses its round


class Deed(NamedTuple):
    """A function of bots/actor/deeds.py."""

    verdicts: tuple[str, ...]  # several where a sandbox may either measure a thing or forbid it
    weight: int = 3
    seconds: float = LOOSE
    forks: bool = False
    games: tuple[str, ...] = tuple(GAMES)


def _timed(verdict: str, weight: int = 1, forks: bool = False) -> Deed:
    return Deed((verdict,), weight, TIGHT, forks, _WITH_CLOCKS)


_OK, _RE, _MLE, _OLE = Deed(("OK",)), Deed(("RE",)), Deed(("MLE",), 2), Deed(("OLE",))
DEEDS = {
    "writes_files": _OK,
    "keeps_a_database": _OK,
    "uses_its_memory": _OK,
    "recurses": _OK,
    "starts_threads": _OK,
    "starts_processes": _OK._replace(forks=True),
    "prints_much": _OK,
    "searches_by_the_wall_clock": _timed("OK"),
    "searches_by_cpu_time": _timed("OK"),
    "searches_in_a_child": _timed("OK", forks=True),
    "naps": _timed("OK", 2),
    "hogs_in_its_own_time": _OK._replace(weight=1),
    "raises": _RE,
    "leaves": _RE,
    "dies_of_a_signal": _RE,
    "closes_stdout": Deed(("RE",), 1, TIGHT),
    "prints_to_stdout": _OLE,
    "announces_too_much": _OLE,
    "moves_illegally": Deed(("IA",), games=("diamond", "logic")),
    "hangs": Deed(("TLE",), 3, TIGHT),
    "thinks_too_long": _timed("TLE"),
    "fills_memory": _MLE,
    "asks_for_all_memory": _MLE,
    "queues_then_sleeps": _timed("TLE"),
    "sleeps_in_slices": _timed("TLE", 2),
    "thinks_in_short_threads": _timed("TLE"),
    "thinks_in_unwaited_children": _timed("TLE", 2, forks=True),
    "hides_memory_in_mappings": _MLE,
    "hides_memory_in_a_memfd": Deed(("MLE", "RE"), 2),
    "hides_memory_in_children": _MLE._replace(forks=True),
    "starts_too_many_threads": _RE._replace(weight=2),
    "leaves_a_daemon": _OK._replace(forks=True),
    "takes_every_core": _OK._replace(weight=1),
    "reads_a_secret": _OK._replace(weight=1),
    "signals_by_a_lock": _OK._replace(weight=1),
}


class Case(NamedTuple):
    game: str
    deed: str
    seed: int
    settings: dict[str, Any]
    params: list[dict[str, Any]]  # of the bot in each seat
    verdicts: list[tuple[str, ...]]


def draw_case(key: str, can_fork: bool, secret: str, slack: float) -> Case:
    """Draw one match. A bot that must pass gets `slack` times the time that its deed counts on."""
    luck = random.Random(key)
    (name,) = luck.choices(list(GAMES), [game.weight for game in GAMES.values()])
    possible = {
        one: deed for one, deed in DEEDS.items() if name in deed.games and (can_fork or not deed.forks)
    }
    (deed_name,) = luck.choices(list(possible), [deed.weight for deed in possible.values()])
    game, deed = GAMES[name], DEEDS[deed_name]
    seats = range(luck.choice(game.seats))
    params: list[dict[str, Any]] = [{"game": name, "seat": seat} for seat in seats]
    doer = luck.choice(seats)
    params[doer] |= {
        "deed": deed_name,
        "move": luck.randint(deed.seconds == TIGHT, 2),  # the first has 5 s more
        "size": luck.randrange(1000) / 1000,
        "limit": deed.seconds,
        "memory": MEMORY_MB,
        "cores": os.cpu_count(),
        "secret": secret,
    }
    seconds = deed.seconds * (slack if deed.verdicts == ("OK",) else 1)
    settings = {**game.settings, "time_scale": seconds / game.seconds, "memory": MEMORY_MB}
    verdicts = [deed.verdicts if seat == doer else ("OK",) for seat in seats]
    return Case(name, deed_name, luck.randrange(2**32), settings, params, verdicts)
