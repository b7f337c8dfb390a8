"""What the referee and the bots say to each other.

judger turns these classes into a starter in six languages, and their comments into the protocol's page.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from judger_logic.messages import Messages, Turn, any_of

SECONDS = 1  # for each move; sdk.py has it too


class Move(StrEnum):
    """Where you step. North is up."""

    NORTH = "north"
    SOUTH = "south"
    WEST = "west"
    EAST = "east"
    WAIT = "wait"


class Cell(NamedTuple):
    """A place in the garden, counted from the top left."""

    x: int
    y: int


@dataclass
class State:
    """What your lantern shows at the start of a round."""

    seat: int  # yours, from 0
    round: int  # from 1
    rounds: int  # the number of the last round
    sight: int  # how many steps your light reaches
    rows: list[str]  # from north to south: # is a hedge, . grass, ? dark, and a digit so many fireflies
    players: list[Cell | None]  # by seat, where you can see them
    scores: list[int]  # by seat
    moves: list[Move]  # those that are legal now


MESSAGES = Messages(to_bot=State, from_bot=Move, turns=[Turn(State, SECONDS, starter=any_of("moves"))])
