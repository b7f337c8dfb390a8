"""Turns a log into the steps that the terminal and HTML viewers show."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from judger.errors import CallerError
from judger.games import ResolvedGame, game_of_log
from judger.games.view import GuardedView
from judger.match.logged import SETUP
from judger.text import one_line
from judger_logic.matchlog import Record, logged_show, read_log
from judger_logic.referee import Audience, Show

MAX_REFUSALS_PER_ROUND = 100  # a bot in a loop sends many thousands; the rest are only counted
MAX_PRINTS = 20 << 20  # characters in a match; eight bots can log about 17 million
NEW_POSITION = "The position changes"
ANNOTATION = "@judger "  # starts a line of stderr that holds a mark or a note from the SDK
_MAX_COORDINATE = 10**9


@dataclass(slots=True)
class Step:
    """A step is one thing that happened: a round began, a seat spoke or failed, or a timer ended."""

    round: int
    time: float
    caption: str
    frame: str | None  # the position afterwards; None until the game shows one
    seat: int | None = None
    message: str | None = None
    refusal: str | None = None
    repeats: int = 1  # how many refused messages this step stands for
    sent: list[tuple[int, str]] = field(default_factory=list)  # kept only for a game with no view
    kind: str = "start"  # the type of the record that it began with
    line: int = 1  # that record's line in the log
    show: Show | None = None  # the position that it brought, with its views
    audience: Audience = Audience.SENDER  # who may read a message's caption
    is_described: bool = False  # the game's view made the caption, from whole frames
    verdict: str | None = None  # set if the seat failed

    @property
    def is_move(self) -> bool:
        """Whether this is a message that the game did not refuse. No replay leaves out a move."""
        return self.kind == "message" and self.refusal is None


class Mark(NamedTuple):
    """A mark is what a bot asks the viewer to draw on a cell."""

    cell: int | list[int]
    label: str
    color: str


@dataclass(slots=True)
class SeatRound:
    """Holds one seat's own output and time in one round."""

    prints: str = ""
    annotations: list[dict[str, Any]] = field(default_factory=list)  # as the bot wrote them, unchecked
    used: float = 0.0
    limit: float | None = None
    bank: float | None = None  # the seconds left in it afterwards, in a game that has banks

    @property
    def notes(self) -> list[str]:
        return [one["note"] for one in self.annotations if isinstance(one.get("note"), str)]

    @property
    def marks(self) -> list[Mark]:
        return [
            Mark(one["mark"], _text_or_empty(one.get("label")), _text_or_empty(one.get("color")))
            for one in self.annotations
            if is_cell(one.get("mark"))
        ]


@dataclass
class Timeline:
    """Holds a whole match as steps. `views.seen_by` gives what one seat, or the public, may see."""

    header: Record
    game: ResolvedGame | None  # None if this machine does not have it
    view: GuardedView | None
    names: list[str]
    steps: list[Step]
    seat_rounds: dict[tuple[int, int], SeatRound] = field(default_factory=dict)  # by (round, seat)
    result: Record | None = None  # None if the log was cut off, or the game or the judger failed
    fault: str | None = None
    fault_by: str = "judger"  # or "game"

    @property
    def title(self) -> str:
        return self.game.title if self.game else str(self.header["title"])

    @cached_property
    def has_board(self) -> bool:
        return self.game is not None and self.game.has_board

    def check_seat(self, seat: int) -> None:
        if seat not in range(len(self.names)):
            raise CallerError(f"This match has no seat {seat}. Its last is {len(self.names) - 1}.")

    @cached_property
    def seats_by_round(self) -> dict[int, list[int]]:
        """List, by round, the seats that have a `SeatRound`. Ask only once the whole log is read."""
        seats = defaultdict(list)
        for number, seat in sorted(self.seat_rounds):
            seats[number].append(seat)
        return dict(seats)

    @property
    def has_seat_views(self) -> bool:
        """Whether any position is not the same for everyone."""
        return any(step.show and step.show[1:] != (None, None) for step in self.steps)


def load_timeline(path: str | os.PathLike[str], game: ResolvedGame | None = None) -> Timeline:
    """Read a log. `game` defaults to a built-in game, or to a copy that this user has played with."""
    return timeline_of(read_log(path), game)


def timeline_of(records: Iterator[Record], game: ResolvedGame | None = None) -> Timeline:
    header = next(records)
    builder = TimelineBuilder(header, game or game_of_log(header))
    for record in records:
        builder.add(record)
    return builder.timeline()


def describe_step(view: GuardedView, step: Step, before: str | None, after: str | None) -> str:
    """Put a move or a new position into words, using only these frames."""
    if step.kind == "frame":
        return view.describe_change(before, after) or NEW_POSITION
    assert step.seat is not None and step.message is not None
    return view.describe(before, step.seat, step.message, after)


class TimelineBuilder:
    """Builds a timeline from the records of `read_log`, also while the match is still being played."""

    def __init__(self, header: Record, game: ResolvedGame | None) -> None:
        names = [player["name"] for player in header["players"]]
        first = Step(SETUP, 0.0, "The match begins", None)
        self._timeline = Timeline(header, game, game.view() if game else None, names, [first])
        self._round = SETUP
        self._refusal_count = 0  # in this round
        self._last_message: dict[int, Step] = {}  # by seat
        self._last_refused: dict[int, Step] = {}  # by seat, in this round
        self._line = 1
        self._captioned_steps = 0
        self._stderr: defaultdict[tuple[int, int], list[str]] = defaultdict(list)  # not yet in `seat_rounds`
        self._room_for_prints = MAX_PRINTS
        self._spells_frames = not (self._timeline.view or self._timeline.has_board)

    def timeline(self, is_live: bool = False) -> Timeline:
        """Bring the one timeline up to date, and return it. `is_live` says that the log is not cut off."""
        timeline = self._timeline
        if "seat" not in timeline.header:  # one side of a log brings its captions
            self._add_captions(is_cut=not (is_live or timeline.result))
        for key, texts in self._stderr.items():
            _add_stderr(timeline.seat_rounds[key], "".join(texts))
        self._stderr.clear()
        return timeline

    def add(self, record: Record) -> None:
        timeline = self._timeline
        self._line += 1
        match record["type"]:
            case "round":
                self._round, self._refusal_count, self._last_refused = record["number"], 0, {}
                self._open(record, f"Round {self._round} begins")
            case "message":
                step = self._last_message[record["seat"]] = self._open(record, str(record.get("caption", "")))
                step.message = record["text"]
            case "failed":
                cause = record["detail"].partition("\n")[0]
                self._open(record, record["verdict"] + f": {cause}" * bool(cause)).verdict = record["verdict"]
            case "joined":
                timeline.names.append(record["name"])
                self._open(record, "joins")
            case "timer":
                self._open(record, f"The {record['name']} timer ends")
            case "refusal":
                self._refuse(record["seat"], record["reason"])
            case "frame":
                if self._spells_frames:
                    self._open(record, record["text"])
                elif timeline.steps[-1].show:
                    self._open(record, str(record.get("caption", NEW_POSITION)))
                timeline.steps[-1].frame, timeline.steps[-1].show = record["text"], logged_show(record)
            case "logic_stderr":
                self._open(record, f"The logic prints: {self._prints(record).rstrip()}")
            case "send" if timeline.view is None:
                timeline.steps[-1].sent.append((record["seat"], record["text"]))
            case "clock":
                seat_round = self._seat_round(record)
                seat_round.used += record["used"]
                seat_round.limit, seat_round.bank = record["limit"], record.get("bank")
            case "stderr":
                self._seat_round(record)
                self._stderr[self._round, record["seat"]].append(self._prints(record))
            case "fault":
                timeline.fault, timeline.fault_by = record["detail"], record["by"]
            case "result":
                timeline.result = record["result"]

    def _open(self, record: Record, caption: str) -> Step:
        steps = self._timeline.steps
        step = Step(self._round, record["t"], caption, steps[-1].frame, record.get("seat"))
        step.kind, step.line = record["type"], self._line
        steps.append(step)
        return step

    def _refuse(self, seat: int, reason: str) -> None:
        """Mark the seat's last message as refused. A repeat, or one of a flood, is only counted."""
        step = self._last_message.pop(seat, None)
        if step is None:
            return
        # Where moves are simultaneous, it may have been captioned as a move before it was judged.
        step.refusal, step.audience, step.is_described = reason, Audience.SENDER, False
        step.caption = one_line(step.message) if step.message else step.caption
        steps, earlier = self._timeline.steps, self._last_refused.get(seat)
        if earlier and step is steps[-1] and not step.show:
            is_repeat = earlier is steps[-2] and (earlier.message, earlier.refusal) == (step.message, reason)
            if is_repeat or self._refusal_count >= MAX_REFUSALS_PER_ROUND:
                steps.pop()
                earlier.repeats += 1
                return
        self._last_refused[seat] = step
        self._refusal_count += 1

    def _add_captions(self, is_cut: bool) -> None:
        game, view, steps = self._timeline.game, self._timeline.view, self._timeline.steps
        start = max(self._captioned_steps - 1, 0)  # the last one may have grown since
        for index, step in enumerate(steps[start:], start):
            if view and step.kind == "frame":
                step.caption = describe_step(view, step, steps[index - 1].frame, step.frame)
                step.is_described = True
            if step.message is None or step.seat is None:
                continue
            # A log can be cut off between a message and what came of it.
            is_accepted = step.refusal is None and not (is_cut and step is steps[-1])
            step.is_described = bool(view and is_accepted)
            if view and is_accepted:
                step.caption = describe_step(view, step, steps[index - 1].frame, step.frame)
            else:
                step.caption = one_line(step.message)
            step.audience = game.audience_of(step.message) if game and is_accepted else Audience.SENDER
        self._captioned_steps = len(steps)

    def _prints(self, record: Record) -> str:
        text: str = record["text"][: self._room_for_prints]
        self._room_for_prints -= len(text)
        return text + "[all later prints are only in the log]\n" * bool(text and not self._room_for_prints)

    def _seat_round(self, record: Record) -> SeatRound:
        return self._timeline.seat_rounds.setdefault((self._round, record["seat"]), SeatRound())


def is_cell(cell: object) -> bool:
    """Say whether this could name a cell: a whole number, or a list of up to four."""
    parts = cell if isinstance(cell, list) else [cell]
    return 0 < len(parts) <= 4 and all(type(part) is int and abs(part) < _MAX_COORDINATE for part in parts)


def _text_or_empty(value: object) -> str:
    return value if isinstance(value, str) else ""


def _add_stderr(seat_round: SeatRound, text: str) -> None:
    prints = []
    for line in text.splitlines(keepends=True):
        before, marker, rest = line.partition(ANNOTATION)
        try:
            annotation = json.loads(rest) if marker else None
        except (ValueError, RecursionError):
            annotation = None
        if isinstance(annotation, dict):
            seat_round.annotations += [annotation] * annotation.keys().isdisjoint(("param", "unread_params"))
            prints.append(before)
        else:
            prints.append(line)
    seat_round.prints += "".join(prints)
