"""Declares netRoboter's messages, for the referee and the kits."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Literal, NamedTuple

from judger_logic.messages import Messages, Quoted, Turn
from judger_logic.netroboter.timing import FOR_BOTS


class Colour(StrEnum):
    """The colour of a robot."""

    RED = "r"
    GREEN = "v"
    BLUE = "b"
    YELLOW = "j"


class Direction(IntEnum):
    """The way that a robot slides. Up adds to y, and right adds to x."""

    UP = 0
    DOWN = 1
    LEFT = 2
    RIGHT = 3


class Offer(NamedTuple):
    """A player's bid."""

    name: Quoted
    moves: int
    seconds: float  # since the first bid


class Score(NamedTuple):
    """A player's points."""

    name: Quoted
    points: int


@dataclass(kw_only=True)
class Board:
    """The board. With a new target it starts the bidding, and with the same one it returns the robots."""

    verb: Literal["PPR"] = "PPR"
    things: list[str]
    """Each ends in two digits for x and two for y, from 1 at the bottom left. V0909 is a wall on the right
    of that cell, and H0909 a wall above it. Rr0408 is a robot and its colour. Pjh1310 is a token with its
    colour and shape, and Cjc1507 is the target. Any robot may reach the spiral, which is ss."""


@dataclass(kw_only=True)
class Bids:
    """The bids so far, in the order of play."""

    verb: Literal["SC_PRO"] = "SC_PRO"
    offers: list[Offer]


@dataclass(kw_only=True)
class Called:
    """A bidder must now show its moves. You know your own name only after you have sent a Rename."""

    verb: Literal["SC_JOU"] = "SC_JOU"
    name: Quoted


@dataclass(kw_only=True)
class Slid:
    """A robot has moved."""

    verb: Literal["SC_DEP"] = "SC_DEP"
    slide: str  # its colour, its direction, and two digits each for the x and y where it stopped


@dataclass(kw_only=True)
class Scores:
    """Someone has scored."""

    verb: Literal["SC_SCO"] = "SC_SCO"
    scores: list[Score]


@dataclass(kw_only=True)
class Renamed:
    """A player has a new name."""

    verb: Literal["SC_NICK"] = "SC_NICK"
    before: Quoted
    after: Quoted


@dataclass(kw_only=True)
class Said:
    """A player chats."""

    verb: Literal["SC_CHAT"] = "SC_CHAT"
    name: Quoted
    phrase: Quoted


@dataclass(kw_only=True)
class Rejected:
    """Your message was malformed or out of place, and changed nothing."""

    verb: Literal["SC_ERR"] = "SC_ERR"


@dataclass(kw_only=True)
class Bid:
    """Offers to reach the target, or lowers your bid."""

    verb: Literal["CS_PRO"] = "CS_PRO"
    moves: int  # from 1 to 999


@dataclass(kw_only=True)
class Pass:
    """Passes in the bidding, or gives up your turn."""

    verb: Literal["CS_ABD"] = "CS_ABD"


@dataclass(kw_only=True)
class Select:
    """Picks the robot to slide, in your turn."""

    verb: Literal["CS_SEL"] = "CS_SEL"
    colour: Colour


@dataclass(kw_only=True)
class Slide:
    """Slides the robot that you picked."""

    verb: Literal["CS_DIR"] = "CS_DIR"
    direction: Direction


@dataclass(kw_only=True)
class Restart:
    """Returns the robots, and starts the count of your moves again."""

    verb: Literal["CS_RAZ"] = "CS_RAZ"


@dataclass(kw_only=True)
class Rename:
    """Takes a name. Choose one that nobody else would, so that you know when you are called."""

    verb: Literal["CS_NICK"] = "CS_NICK"
    name: Quoted  # up to 32 letters, digits and spaces


@dataclass(kw_only=True)
class Chat:
    """Says something to everyone."""

    verb: Literal["CS_CHAT"] = "CS_CHAT"
    phrase: Quoted  # up to 200 letters, digits and spaces


MESSAGES = Messages(
    Board | Bids | Called | Slid | Scores | Renamed | Said | Rejected,
    Bid | Pass | Select | Slide | Restart | Rename | Chat,
    [Turn(Board, FOR_BOTS.bidding, starter=Pass(), per="things"), Turn(Called, FOR_BOTS.turn)],
    words=True,
    examples=[
        Bids(offers=[Offer("ada", 7, 2.56), Offer("bob", 9, 0.0)]),
        Called(name="ada"),
        Slid(slide="v01506"),
        Scores(scores=[Score("ada", 1), Score("bob", 0)]),
        Renamed(before="player 0", after="ada"),
        Said(name="ada", phrase="good luck"),
        Bid(moves=7),
        Rename(name="ada"),
        Chat(phrase="good luck"),
    ],
)
