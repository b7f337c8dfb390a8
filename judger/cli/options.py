"""The options that every command that plays matches shares."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import click

from judger.errors import CallerError
from judger.games import ResolvedGame, built_in_names
from judger.match.settings import MEMORY_MB, SEEDS, TIME_SCALES, choose_game, make_settings
from judger.match.spec import Settings
from judger.sandbox import CHOICES
from judger_logic import DEFAULT_GAME

SEED = click.IntRange(*SEEDS)
TIME_SCALE = click.FloatRange(*TIME_SCALES)
MEMORY = click.IntRange(*MEMORY_MB)

game_option = click.option(
    "--game",
    metavar="GAME",
    help=f"{', '.join(built_in_names())}, an installed game or a game's folder.  [default: {DEFAULT_GAME}]",
)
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
    "game": game_option,
    "logic": click.option("--logic", metavar="PATH", help="Play an outside logic instead."),
    "option": click.option(
        "--option", multiple=True, metavar="NAME=N", help="Set one of the game's options."
    ),
    "opening": click.option(
        "--opening/--no-opening",
        default=None,
        help="Start from a position drawn from the seed.  [default: on, except in match and play]",
    ),
    "sandbox": click.option(
        "--sandbox", type=click.Choice(CHOICES), help="What confines the bots.  [default: auto]"
    ),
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


def as_keywords(choices: Choices) -> dict[str, Any]:
    """As the API and `make_settings` take them."""
    keywords = choices._asdict()
    return {"options": dict(map(_parse_option, keywords.pop("option"))), **keywords}


def settings_from(
    choices: Choices, game: ResolvedGame | None = None, usual_opening: bool = False
) -> Settings:
    """`game`, if given, stands in for the one that the choices name."""
    named: dict[str, Any] = {"game": game, "logic": None} if game else {}
    return make_settings(**as_keywords(choices) | named, usual_opening=usual_opening)


def log_game_options(command: Callable[..., None]) -> Callable[..., None]:
    """For a command that reads a log, whose game may not be at hand."""
    game = click.option("--game", metavar="GAME", help="The log's game, if it has not been played here.")
    logic = click.option(
        "--logic", metavar="PATH", help="The log's outside logic, if it has not been played here."
    )
    return game(logic(command))


def named_game(game: str | None, logic: str | None) -> ResolvedGame | None:
    return choose_game(game, logic) if game or logic else None


def _parse_option(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), int(value)
    except ValueError:
        raise CallerError(f"--option {text} should be a name and a whole number, such as rounds=5.") from None
