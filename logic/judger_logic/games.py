"""Finds built-in games by name.

A game is a subpackage of `judger_logic` that holds:

    referee.py   `GAME`, a `Game`
    view.py      `draw` and `describe`, as in `View`
    board.js     its board for the HTML viewer
"""

import os
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple, Protocol, cast

from judger_logic.referee import Referee

_ROOT = os.path.dirname(__file__)


class Option(NamedTuple):
    """A whole-number setting. One named `opening` is switched on by `compare` and `tournament`."""

    default: int
    allowed: range
    help: str


class Game(NamedTuple):
    title: str
    referee: Callable[[], Referee]
    seats: range  # how many may play
    options: Mapping[str, Option] = {}
    open_lobby: bool = False  # over TCP there is no handshake, and players join at any time


Span = tuple[str, str]  # text, and its style in rich's notation, such as "bold blue"; "" is plain


class View(Protocol):
    """A game in words and in a terminal. Frames are those of `Show`, already parsed."""

    def draw(self, frame: Any) -> list[list[Span]]:
        """Lines of at most 80 columns that still read well without their styles."""

    def describe(self, before: Any | None, seat: int, message: str, after: Any | None) -> str:
        """What an accepted message did, such as "Archer 7 moves to (1,2)"."""


def game_names() -> list[str]:
    return sorted(name for name in os.listdir(_ROOT) if os.path.isfile(game_file(name, "referee.py")))


def game_file(name: str, filename: str) -> str:
    return os.path.join(_ROOT, name, filename)


def load_game(name: str) -> Game:
    return cast(Game, import_module(f"judger_logic.{name}.referee").GAME)


def load_view(name: str) -> View:
    return cast(View, import_module(f"judger_logic.{name}.view"))
