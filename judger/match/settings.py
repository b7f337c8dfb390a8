"""Checks what a caller asks for, whether on the command line or in Python, and makes `Settings` of it."""

import os
from collections.abc import Mapping

from judger.errors import CallerError, parameter
from judger.games import ResolvedGame, find_game, find_logic
from judger.match.spec import SEED_BITS, Settings, random_seed
from judger.sandbox import CHOICES

TIME_SCALES = (0.001, 1000)
MEMORY_MB = (16, 1 << 20)
SEEDS = (0, 2**SEED_BITS - 1)

PathLike = str | os.PathLike[str]


def make_settings(
    game: ResolvedGame | PathLike | None = None,
    *,
    logic: PathLike | None = None,
    options: Mapping[str, int] | None = None,
    opening: bool | None = None,
    sandbox: str | None = None,
    time_scale: float | None = None,
    memory: int | None = None,
    python: PathLike | None = None,
    usual_opening: bool = False,
) -> Settings:
    """None means not given. `usual_opening` is the default of `opening`, for a game that has openings."""
    game = choose_game(game, logic)
    if sandbox not in (None, *CHOICES):
        raise CallerError(f"{parameter('sandbox')} must be one of {', '.join(CHOICES)}, not {sandbox!r}.")
    _check_number("time_scale", time_scale, (int, float), *TIME_SCALES)
    _check_number("memory", memory, (int,), *MEMORY_MB)
    usual = Settings(game)
    return Settings(
        game,
        _checked_options(game, {} if options is None else options, opening, usual_opening),
        sandbox=sandbox or usual.sandbox,
        time_scale=float(time_scale or usual.time_scale),
        memory_mb=memory or usual.memory_mb,
        python=python_path(python),
    )


def choose_game(game: ResolvedGame | PathLike | None, logic: PathLike | None = None) -> ResolvedGame:
    if game is not None and logic is not None:
        raise CallerError(f"{parameter('game')} and {parameter('logic')} each name the game. Give only one.")
    if isinstance(game, ResolvedGame):
        return game
    if not isinstance(logic or game, str | os.PathLike | None):
        raise CallerError(f"{parameter('logic' if logic else 'game')} must be a name or a path.")
    return find_game(game) if logic is None else find_logic(logic)


def choose_seed(seed: int | None) -> int:
    _check_number("seed", seed, (int,), *SEEDS)
    return random_seed() if seed is None else seed


def python_path(python: PathLike | None) -> str | None:
    """A bare name is left for the sandbox to find, and a link is not followed out of its venv."""
    if not python:
        return None
    return os.path.abspath(python) if os.sep in os.fspath(python) else os.fspath(python)


def _check_number(name: str, value: float | None, kinds: tuple[type, ...], least: float, most: float) -> None:
    if value is not None and (
        type(value) is bool or not isinstance(value, kinds) or not least <= value <= most
    ):
        kind = "number" if float in kinds else "whole number"
        raise CallerError(f"{parameter(name)} must be a {kind} from {least} to {most}.")


def _checked_options(
    game: ResolvedGame, given: Mapping[str, int], opening: bool | None, usual_opening: bool
) -> dict[str, int]:
    if not isinstance(given, Mapping) or not all(
        isinstance(name, str) and isinstance(value, int) for name, value in given.items()
    ):
        raise CallerError("A game's options are whole numbers by name, such as {'rounds': 5}.")
    options = {name: int(value) for name, value in given.items()}
    if opening or game.has_openings:
        options["opening"] = int(options.get("opening", usual_opening) if opening is None else bool(opening))
    if game.options is None:
        return options
    for name, value in options.items():
        if name not in game.options:
            known = "; ".join(f"{other} ({option.help})" for other, option in game.options.items()) or "none"
            raise CallerError(f"{game.name} has no option `{name}`. Its options: {known}.")
        if value not in (allowed := game.options[name].allowed):
            steps = f", in steps of {allowed.step}" * (allowed.step != 1)
            raise CallerError(
                f"The option `{name}` of {game.name} goes from {allowed[0]} to {allowed[-1]}{steps}."
            )
    return options
