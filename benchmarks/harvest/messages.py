"""What the referee and the bots say to each other."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from judger_logic.messages import Messages, Turn

SECONDS = 0.5  # for each turn, besides the bank


class Way(StrEnum):
    """Where a ship sails. North is up, and the sea wraps around."""

    NORTH = "n"
    SOUTH = "s"
    WEST = "w"
    EAST = "e"


class Ship(NamedTuple):
    id: int
    seat: int
    x: int
    y: int
    cargo: int


class Port(NamedTuple):
    x: int
    y: int


@dataclass
class State:
    """What your team sees at the start of a turn. Seats 0 and 2 play against seats 1 and 3."""

    seat: int  # yours
    turn: int  # from 1
    ore: list[str]  # from north to south: a digit is so much ore, and ? is fog
    ships: list[Ship]
    ports: list[Port]  # by seat
    gold: list[int]  # by seat


class Order(NamedTuple):
    ship: int
    way: Way


@dataclass
class Orders:
    """A ship with no order stays, and mines."""

    moves: list[Order]
    build: bool  # a new ship, in your port


MESSAGES = Messages(State, Orders, [Turn(State, SECONDS, starter=Orders([], True))])
