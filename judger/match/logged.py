"""A logged match, as far as another match or `judger debug` needs it to play on from one of its rounds."""

import os
from typing import NamedTuple

from judger.errors import CallerError, parameter
from judger_logic.matchlog import Record, read_log
from judger_logic.referee import Event, Failed, Joined, Map, Message, Player, Start, TimerEnded

SETUP = -1  # the round of whatever comes before the first one
EVENTS = ("message", "failed", "joined", "timer")  # the types of the records that a game is told


class NoRerun(CallerError):
    """The game cannot be brought to a moment of a log."""


class RoundSpan(NamedTuple):
    """The indices of a round's records, which begin with the game's reply to the event that opened it."""

    round: int
    start: int
    end: int


class LoggedMatch:
    """All of a log's records, and where each round lies among them."""

    def __init__(self, log: str | os.PathLike[str]) -> None:
        self.path = os.fspath(log)
        self.header, *self.records = read_log(log)
        starts, after_event = [(SETUP, 0)], 0
        for index, record in enumerate(self.records):
            if record["type"] == "round":
                starts.append((record["number"], after_event))
            elif record["type"] in EVENTS:
                after_event = index + 1
        ends = [start for _, start in starts[1:]] + [len(self.records)]
        self.spans = [RoundSpan(*start, end) for start, end in zip(starts, ends, strict=True)]

    def span_of(self, round: int) -> RoundSpan:
        numbers = [span.round for span in self.spans[1:]]
        if round not in numbers:
            has = f"rounds {numbers[0]} to {numbers[-1]}" if numbers else "no rounds"
            raise CallerError(f"{self.path} has {has}, and no round {round}. Change {parameter('round')}.")
        return self.spans[1 + numbers.index(round)]

    def of_seat(self, seat: int, kinds: tuple[str, ...], start: int, end: int) -> list[Record]:
        return [one for one in self.records[start:end] if one["type"] in kinds and one["seat"] == seat]


def start_event(header: Record) -> Start:
    players = [_player(player, seat, header) for seat, player in enumerate(header["players"])]
    return Start(players, header["seed"], header["options"], logged_map(header), header.get("bank", 0.0))


def logged_map(header: Record) -> Map | None:
    """Return the map of a whole log, if its game has maps."""
    return Map(header["map"], header["map_text"]) if "map_text" in header else None


def logged_event(record: Record, header: Record) -> Event:
    """Make the event for a record whose type is one of `EVENTS`."""
    match record["type"]:
        case "message":
            return Message(record["seat"], record["text"], record["used"], record.get("bank", 0.0))
        case "failed":
            return Failed(record["seat"], record["verdict"])
        case "joined":
            return Joined(record["seat"], _player(record, record["seat"], header))
    return TimerEnded(record["name"])


def _player(record: Record, seat: int, header: Record) -> Player:
    """Make a player as the referee knew it. The referees of older logs were told real names."""
    is_hidden = header.get("hides_names")
    return Player.at(seat, record["remote"]) if is_hidden else Player(record["name"], record["remote"])


def round_name(number: int) -> str:
    return "Before the first round" if number == SETUP else f"Round {number}"
