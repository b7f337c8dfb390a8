"""The interface between a game and whatever runs it.

A referee is a state machine with no I/O and no clock: events go in, commands come out.
The same events at the same times must give the same commands, which is what `--verify` checks.
"""

from collections.abc import Container, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

from judger_logic.values import typed


class Verdict(StrEnum):
    """How a player came out of a match (docs/verdicts.md). Each equals its own name as a string."""

    OK = "OK"
    RE = "RE"  # runtime error
    TLE = "TLE"  # time limit exceeded
    MLE = "MLE"  # memory limit exceeded
    OLE = "OLE"  # output limit exceeded
    IA = "IA"  # illegal action


class Audience(StrEnum):
    """Who may learn what a bot's accepted message did. Whoever holds the whole log sees everything."""

    SENDER = "sender"
    PLAYERS = "players"  # every seat of the match
    PUBLIC = "public"  # and the visitors of a site

    def includes(self, seat: int | None) -> bool:
        """Whether it includes a seat other than the sender, or with None the public."""
        return self == Audience.PUBLIC or (self == Audience.PLAYERS and seat is not None)


class Player(NamedTuple):
    """Whoever has a seat. A referee knows a player only as `seat 0`, `seat 1` and so on.

    Pages put names on the seats, so a replay can be published under aliases.
    """

    name: str
    remote: bool = False  # joined over TCP, so perhaps a person

    @staticmethod
    def at(seat: int, remote: bool) -> "Player":
        """Make the player that a referee is told of."""
        return Player(f"seat {seat}", remote)


OptionValue = int | str  # of one of a game's options


class Map(NamedTuple):
    """A map, as the text of its file. Lines end with LF, and the name is the file's without its suffix."""

    name: str
    text: str


class BadMap(Exception):
    """A referee raises this for a map that it cannot play, with words that name the map and the mistake."""


@typed
class Start(NamedTuple):
    """The match begins, which is always the first event. Seats count from 0, in the order of `players`."""

    players: Sequence[Player]
    seed: int
    options: Mapping[str, OptionValue]  # every option that the game declares
    map: Map | None = None  # given if, and only if, the game declares `maps`
    bank: float = 0.0  # the seconds in each seat's bank


@typed
class Message(NamedTuple):
    """A seat answers a `Listen`. Invalid UTF-8 arrives as replacement characters."""

    seat: int
    text: str
    used: float = 0.0  # what its clock has charged, in the game's seconds and without the time to start up
    bank: float = 0.0  # the seconds that are left in its bank


@typed
class Failed(NamedTuple):
    """A seat fails, in place of a `Message`. A remote seat's disconnection comes at any time.

    A seat that only ran out of time is still there, with an empty bank, and may be listened to again.
    """

    seat: int
    verdict: Verdict  # RE, TLE, MLE or OLE


@typed
class Joined(NamedTuple):
    """A player takes a new seat in mid-game. Only games with an open lobby get this."""

    seat: int
    player: Player


@typed
class TimerEnded(NamedTuple):
    name: str


Event = Start | Message | Failed | Joined | TimerEnded


@typed
class Send(NamedTuple):
    """Send a seat a message, which nobody else may see.

    Text is framed by the seat (six digits on stdio, a line on TCP). Bytes go untouched.
    """

    seat: int
    body: str | bytes


@typed
class Listen(NamedTuple):
    """Ask for one message. Messages that came early are held until they are asked for.

    A clock runs only while its seat is listened to. What an answer takes beyond `seconds` is drawn from
    the seat's bank, and the seat is out of time when that is empty too.
    """

    seat: int
    max_bytes: int
    seconds: float | None = None  # a new clock, `math.inf` for no limit; None goes on with the last one
    optional: bool = False  # no answer is owed: the clock stands still, and a failure is held back


@typed
class Ignore(NamedTuple):
    """Take back a `Listen`. Only an answer draws on the bank, so the turn costs the seat none of it."""

    seat: int


@typed
class SetTimer(NamedTuple):
    """Start a timer, in place of any timer of the same name."""

    name: str
    seconds: float | None  # None only cancels


@typed
class SetBank(NamedTuple):
    """Put so many seconds in a seat's bank, in place of what it holds. Its next new clock can use them."""

    seat: int
    seconds: float


@typed
class Refuse(NamedTuple):
    """Note that the seat's last message was illegal. The seat itself is sent nothing."""

    seat: int
    code: str  # one of a few fixed words, such as "out of range", by which refusals are counted
    reason: str  # a sentence that the bot's author can act on


@typed
class Round(NamedTuple):
    """A round begins. Logs are flushed, prints are grouped and viewers step by these."""

    number: int


@typed
class Show(NamedTuple):
    """The whole position for viewers, as JSON text. Send one whenever it changes.

    Two games with the same frames count as the same game, so frames hold no times or names.

        Show(whole)                                   nothing is hidden, and everyone sees it
        Show(whole, seats={0: fog_0, 1: fog_1})       each seat sees its own, and the public nothing
        Show(whole, seats={0: whole}, public=backs)   seat 0 sees it all, and everyone else sees `backs`
    """

    frame: str
    seats: Mapping[int, str] | None = None  # a seat that is left out sees what the public does
    public: str | None = None

    def seen_by(self, seat: int | None) -> str | None:
        """Return what a seat may see, or with None the public.

        Once any view is named, `frame` is a secret.
        """
        if self.seats is None:
            return self.frame if self.public is None else self.public
        return self.public if seat is None else self.seats.get(seat, self.public)


@typed
class Finish(NamedTuple):
    """End the match. Those with the highest score win, unless every seat has it."""

    scores: Sequence[float]
    reason: str  # why it ended, such as "the miracle of camp 1 fell in round 40"
    verdicts: Mapping[int, tuple[str, str]] = {}  # seat: (verdict, detail), such as IA and its cause
    summary: Mapping[str, Any] = {}  # the game's own closing figures, as JSON values
    nicknames: Mapping[int, str] = {}  # by seat, of guests who are named within the game

    @property
    def winner(self) -> int | None:
        return winner_of(places_of(self.scores))


def places_of(scores: Sequence[float], unplaced: Container[int] = ()) -> list[int | None]:
    """Give each seat its place, from 1 for the highest score. Equal scores share a place, as in 1, 1, 3."""
    ranked = [score for seat, score in enumerate(scores) if seat not in unplaced]
    return [
        None if seat in unplaced else 1 + sum(1 for other in ranked if other > score)
        for seat, score in enumerate(scores)
    ]


def winner_of(places: Sequence[int | None]) -> int | None:
    """Return the seat that has first place to itself, if there is one."""
    return places.index(1) if places.count(1) == 1 else None


def winners_of(places: Sequence[int | None]) -> list[int]:
    """List the seats that won. A shared first place is a win, unless every seat shares it."""
    firsts = [seat for seat, place in enumerate(places) if place == 1]
    return [] if 1 < len(firsts) == len(places) else firsts


Command = Send | Listen | Ignore | SetTimer | SetBank | Refuse | Round | Show | Finish


class Referee(Protocol):
    def handle(self, event: Event, now: float) -> list[Command]:
        """Answer one event. `now` counts the game's seconds since the match began."""
