"""The options that every command that plays matches shares."""

import functools
import math
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from judger.bots.snapshot import find_source, take_snapshot
from judger.errors import CallerError
from judger.match.spec import SEED_BITS, Settings
from judger.sandbox import CHOICES
from judger_logic import DEFAULT_GAME
from judger_logic.games import game_names, load_game

GAME = click.Choice(game_names())
SEED = click.IntRange(0, 2**SEED_BITS - 1)
TIME_SCALE = click.FloatRange(0.001, 1000)
MEMORY = click.IntRange(16, 1 << 20)

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON document and nothing else."
)


class Choices(NamedTuple):
    """Settings as the user gave them. None means not given."""

    game: str | None = None
    logic: str | None = None
    option: Sequence[str] = ()
    opening: bool | None = None
    sandbox: str | None = None
    time_scale: float | None = None
    memory: int | None = None
    python: str | None = None


_OPTIONS = {
    "game": click.option("--game", type=GAME, help=f"The game to play.  [default: {DEFAULT_GAME}]"),
    "logic": click.option("--logic", metavar="PATH", help="Play an outside game logic instead."),
    "option": click.option(
        "--option", multiple=True, metavar="NAME=N", help="Set one of the game's options."
    ),
    "opening": click.option(
        "--opening/--no-opening",
        default=None,
        help="Start from a position drawn from the seed.  [default: only in compare and tournament]",
    ),
    "sandbox": click.option("--sandbox", type=click.Choice(CHOICES), help="[default: auto]"),
    "time_scale": click.option(
        "--time-scale", type=TIME_SCALE, metavar="X", help="Multiply every time limit.  [default: 1]"
    ),
    "memory": click.option("--memory", type=MEMORY, metavar="MB", help="Each bot's memory.  [default: 1024]"),
    "python": click.option("--python", metavar="PATH", help="The interpreter for Python bots."),
}


def settings_options(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add the named options, or all of them, and pass them on as one argument, `choices`."""
    chosen = names or tuple(_OPTIONS)

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def with_choices(**arguments: Any) -> None:
            choices = Choices(**{name: arguments.pop(name) for name in chosen})
            command(choices=choices, **arguments)

        decorated: Callable[..., None] = with_choices
        for name in reversed(chosen):
            decorated = _OPTIONS[name](decorated)
        return decorated

    return decorate


def make_settings(choices: Choices, openings: bool = False, into: Path | None = None) -> Settings:
    """`openings` is the default for a game that has them. A logic's snapshot goes under `into`."""
    if choices.game and choices.logic:
        raise CallerError("--game and --logic each name the game. Give only one.")
    if choices.time_scale and math.isnan(choices.time_scale):
        raise CallerError("--time-scale must be a number, such as 0.5.")
    logic = take_snapshot(find_source(choices.logic, DEFAULT_GAME), into=into) if choices.logic else None
    game = logic.name if logic else choices.game or DEFAULT_GAME
    options = dict(map(_parse_option, choices.option))
    if choices.opening or (logic is None and "opening" in load_game(game).options):
        default = options.get("opening", openings)
        options["opening"] = int(default if choices.opening is None else choices.opening)
    if logic is None:
        _check_options(game, options)
    usual = Settings(game)
    return Settings(
        game,
        logic,
        options,
        sandbox=choices.sandbox or usual.sandbox,
        time_scale=choices.time_scale or usual.time_scale,
        memory_mb=choices.memory or usual.memory_mb,
        python=python_path(choices),
    )


def python_path(choices: Choices) -> str | None:
    """A bare name is left for the sandbox to find, and a link is not followed out of its venv."""
    python = choices.python
    return os.path.abspath(python) if python and os.sep in python else python


def _parse_option(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), int(value)
    except ValueError:
        raise CallerError(f"--option {text} should be a name and a whole number, such as rounds=5.") from None


def _check_options(game: str, options: Mapping[str, int]) -> None:
    declared = load_game(game).options
    for name, value in options.items():
        if name not in declared:
            known = "; ".join(f"{other} ({option.help})" for other, option in declared.items()) or "none"
            raise CallerError(f"{game} has no option `{name}`. Its options: {known}.")
        if value not in (allowed := declared[name].allowed):
            raise CallerError(f"The option `{name}` of {game} goes from {allowed[0]} to {allowed[-1]}.")
