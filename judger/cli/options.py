"""Makes a command's flags from the declarations of its options."""

import functools
import sys
from collections.abc import Callable, Mapping
from typing import Any

import click

from judger.cli.working_folder import with_contest, with_game_of_log
from judger.games import ResolvedGame
from judger.match.settings import GameOptions, choose_game
from judger.option_kinds import (
    Function,
    GameValues,
    Number,
    OptionKind,
    Switch,
    WholeNumber,
    checked,
    declared,
)
from judger.pipes.console import is_terminal
from judger.sandbox import consent
from judger.sandbox.machine import IS_LINUX

CommandFunction = Callable[..., None]
Given = dict[str, Any]  # the options that a user gave, checked, by their names in Python

_QUESTION = (
    "This machine has no sandbox, so a bot could do all that you can, such as read or delete your files.\n"
    "Hand-ins never run here without --sandbox none. Your answer to this question is remembered.\n"
    "May your own bots run without a sandbox?"
)

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON document and nothing else."
)


def flags(
    options: type, *names: str, without: tuple[str, ...] = ()
) -> Callable[[CommandFunction], CommandFunction]:
    """Add a flag for each of the named `options`, or for all, and pass on what is given as `given`."""
    kinds = {
        name: kind
        for name, kind in declared(options).items()
        if (name in names or not names) and name not in without and not isinstance(kind, Function)
    }

    def decorate(command: CommandFunction) -> CommandFunction:
        @functools.wraps(command)
        def with_given(**arguments: Any) -> None:
            words = {name: _parsed(kind, arguments.pop(name)) for name, kind in kinds.items()}
            given = arguments.pop("given", {}) | checked(words, options)
            if "game" in kinds and options is not GameOptions:  # those alone are `judger serve`'s
                given = _in_working_folder(given, kinds, arguments)
            command(given=given, **arguments)

        decorated: CommandFunction = with_given
        for name, kind in reversed(kinds.items()):
            decorated = _flag(name, kind)(decorated)
        return decorated

    return decorate


def _in_working_folder(given: Given, kinds: Mapping[str, OptionKind], arguments: Mapping[str, Any]) -> Given:
    """Fill in the contest's terms, unless the command has its own from a log, a run or a TOML file."""
    if "log" in arguments or "from_log" in given:
        return with_game_of_log(given, given.get("from_log") or arguments["log"])
    bots = arguments.get("bots")
    is_resumed = bots == () and "out" in given and "handins" not in given
    goes_on = "options" not in kinds or "add" in given or is_resumed
    return given if goes_on or (bots and bots[0].lower().endswith(".toml")) else with_contest(given, kinds)


def game_named(game: str | None) -> ResolvedGame:
    """Find the game of a `game_option`, which in a working folder defaults to the contest's."""
    return choose_game(game or with_contest({}, {}).get("game"))


def ask_about_own_bots(given: Mapping[str, Any]) -> None:
    """Ask once whether the user's own bots may run with no sandbox, if none works and a person is there.

    On a laptop, refuse at once if these bots may not.
    """
    if given.get("sandbox", "auto") != "auto" or "scheduler" in given:
        return
    are_own, is_person = "handins" not in given, is_terminal(sys.stdin) and is_terminal(sys.stderr)
    if are_own and is_person and consent.remembered() is None and not consent.can_confine():
        consent.remember(click.confirm(_QUESTION, err=True))
    if not IS_LINUX:
        consent.require(are_own)


def _flag(name: str, kind: OptionKind) -> Callable[[CommandFunction], CommandFunction]:
    help = kind.help + ("" if kind.default_words is None else f"  [default: {kind.default_words}]")
    if isinstance(kind, Switch):
        return click.option(kind.flag, name, is_flag=True, default=None, help=help)
    parser = int if isinstance(kind, WholeNumber) else float if isinstance(kind, Number) else str
    return click.option(
        kind.flag, name, type=parser, multiple=kind.is_repeated, metavar=kind.metavar, help=help
    )


def _parsed(kind: OptionKind, words: Any) -> Any:
    if words == ():
        return None
    return dict(map(kind.parsed, words)) if isinstance(kind, GameValues) else words


game_option = _flag("game", declared(GameOptions)["game"])  # for a command that needs only the game
