"""The options of the API's functions, and the checks that need no game. None always means "not given"."""

import difflib
import os
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, TypedDict

from judger.api.bots import Bots, plain_values
from judger.errors import CallerError, parameter
from judger.games import ResolvedGame
from judger.match.settings import MEMORY_MB, SEEDS, TIME_SCALES, PathLike
from judger.runs.plan import MAX_GAMES
from judger.runs.progress import Progress


class GameOptions(TypedDict, total=False):
    game: ResolvedGame | PathLike | None
    logic: PathLike | None
    options: Mapping[str, int] | None
    opening: bool | None
    sandbox: str | None
    time_scale: float | None
    memory: int | None
    python: PathLike | None


class MatchOptions(GameOptions, total=False):
    seed: int | None
    out: PathLike | None
    overwrite: bool | None
    from_log: PathLike | None
    round: int | None


class RunOptions(GameOptions, total=False):
    games: int | None
    seed: int | None
    out: PathLike | None
    jobs: int | None
    scheduler: str | None
    progress: Callable[[Progress], object] | None


class CompareOptions(RunOptions, total=False):
    max_games: int | None
    elo0: float | None
    elo1: float | None
    alpha: float | None
    beta: float | None


class TournamentOptions(RunOptions, total=False):
    format: str | None
    gauntlet: bool | None
    seats: int | None
    rounds: int | None
    tiebreaks: int | None
    seeding: PathLike | None
    handins: PathLike | None
    baselines: Bots | None
    add: Bots | None
    site: bool | None
    private: bool | None
    anonymise: bool | None


WHOLE_NUMBERS = {
    "games": (1, MAX_GAMES),
    "check_games": (1, MAX_GAMES),
    "max_games": (1, MAX_GAMES),
    "seed": SEEDS,
    "memory": MEMORY_MB,
    "jobs": (1, 100_000),
    "seats": (2, 8),
    "round": (0, 1_000_000_000),
    "rounds": (1, 10_000),
    "tiebreaks": (0, 10_000),
}
NUMBERS = {
    "time_scale": TIME_SCALES,
    "elo0": (-1000, 1000),
    "elo1": (-1000, 1000),
    "alpha": (1e-12, 0.499),
    "beta": (1e-12, 0.499),
}
_PATHS = ("out", "feedback", "handins", "seeding", "python", "from_log")
_OTHERS: list[tuple[str, str, Callable[[Any], object]]] = [
    (
        "opening overwrite gauntlet site private anonymise",
        "True or False",
        lambda value: value in (True, False),
    ),
    ("format scheduler", "text", lambda value: isinstance(value, str)),
    ("progress", "a function", callable),
]


def checked(options: Mapping[str, object], known: type) -> dict[str, Any]:
    """Those that were given, with numbers as Python's own."""
    for name in options.keys() - known.__annotations__.keys():
        close = difflib.get_close_matches(name.lower(), known.__annotations__, 1)
        hint = f"Did you mean `{close[0]}`?" if close else f"They are: {', '.join(known.__annotations__)}."
        raise TypeError(f"`{name}` is not an option. {hint}")
    return {name: _checked(name, value) for name, value in options.items() if value is not None}


def among(given: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: given[name] for name in names if name in given}


def game_options(given: Mapping[str, Any]) -> dict[str, Any]:
    return among(given, *GameOptions.__annotations__)


def _checked(name: str, value: Any) -> object:
    if ends := WHOLE_NUMBERS.get(name) or NUMBERS.get(name):
        is_whole = name in WHOLE_NUMBERS
        is_number = type(value) is not bool and isinstance(value, Integral if is_whole else Real)
        if not (is_number and ends[0] <= value <= ends[1]):
            raise CallerError(
                f"{parameter(name)} must be a {'whole ' * is_whole}number from {ends[0]} to {ends[1]}."
            )
        return int(value) if is_whole else float(value)
    if name in _PATHS:
        if not (isinstance(value, str | os.PathLike) and (path := os.fsdecode(value))) or "\0" in path:
            raise CallerError(f"{parameter(name)} must be a path, not {value!r}.")
        return os.path.expanduser(path)
    if name == "options" and isinstance(value, Mapping):
        return plain_values(value)
    for names, kind, fits in _OTHERS:
        if name in names.split() and not fits(value):
            raise CallerError(f"{parameter(name)} must be {kind}, not {value!r}.")
    return value
