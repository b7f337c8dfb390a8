"""A logged match, as far as another match or `judger debug` needs it to play on from one of its rounds."""

import os
from typing import NamedTuple

from judger.errors import CallerError, parameter
from judger_logic.matchlog import Record, read_log
from judger_logic.referee import Event, Failed, Joined, Message, Player, Start, TimerEnded

SETUP = -1  # the round of whatever comes before the first one


class Span(NamedTuple):
    """A round's records, by index. They begin with the game's whole reply to the event that opened it."""

    round: int
    start: int
    end: int


class Past:
    def __init__(self, log: str | os.PathLike[str]) -> None:
        self.log = os.fspath(log)
        self.header, *self.records = read_log(log)
        starts, after_event = [(SETUP, 0)], 0
        for index, record in enumerate(self.records):
            if record["type"] == "round":
                starts.append((record["number"], after_event))
            elif logged_event(record):
                after_event = index + 1
        ends = [start for _, start in starts[1:]] + [len(self.records)]
        self.spans = [Span(*start, end) for start, end in zip(starts, ends, strict=True)]

    def span_of(self, round: int) -> Span:
        numbers = [span.round for span in self.spans[1:]]
        if round not in numbers:
            has = f"rounds {numbers[0]} to {numbers[-1]}" if numbers else "no rounds"
            raise CallerError(f"{self.log} has {has}, and no round {round}. Change {parameter('round')}.")
        return self.spans[1 + numbers.index(round)]

    def of_seat(self, seat: int, kinds: tuple[str, ...], start: int, end: int) -> list[Record]:
        return [one for one in self.records[start:end] if one["type"] in kinds and one["seat"] == seat]


def start_event(header: Record) -> Start:
    players = [Player(player["name"], player["remote"]) for player in header["players"]]
    return Start(players, header["seed"], header["options"])


def logged_event(record: Record) -> Event | None:
    match record["type"]:
        case "message":
            return Message(record["seat"], record["text"], record["used"])
        case "failed":
            return Failed(record["seat"], record["verdict"])
        case "joined":
            return Joined(record["seat"], Player(record["name"], record["remote"]))
        case "timer":
            return TimerEnded(record["name"])
    return None


def round_name(number: int) -> str:
    return "Before the first round" if number == SETUP else f"Round {number}"
