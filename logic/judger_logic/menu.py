"""How a game offers its legal moves to a person, in `judger play` (docs/play.md).

The game's menu.py has one function, which knows only what the referee has sent to that seat:

    def menu(seat: int, heard: Sequence[str]) -> Menu
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Menu(NamedTuple):
    prompt: str  # such as "Choose a unit"
    choices: Sequence[Choice]


class Choice(NamedTuple):
    label: str
    then: str | Menu  # the message that it sends, or what is to be chosen next
    cell: int | Sequence[int] | None = None  # where on the board it is clicked; None makes it a button
