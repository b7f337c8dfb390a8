"""Declares Diamond's messages, for the referee and the kits."""

from dataclasses import dataclass
from typing import NamedTuple

from judger_logic.diamond.wire import BOT_SECONDS
from judger_logic.messages import Messages, Turn, first_empty


class Pawn(NamedTuple):
    """A pawn on the board."""

    camp: int
    value: int  # from 1 to 6


@dataclass
class State:
    """It is your turn to place a pawn."""

    camp: int  # yours: 0 for blue and 1 for red
    round: int  # how many pawns have been placed
    pawn: int  # the value of the pawn in your hand
    board: list[Pawn | None]  # the 13 cells, in rows of 3, 4, 3, 2 and 1 from the top


@dataclass
class Place:
    """Places the pawn in your hand."""

    cell: int  # the index of a free cell of the board


MESSAGES = Messages(State, Place, [Turn(State, BOT_SECONDS, starter=Place(first_empty("board")))])
