"""Turns a log into the steps that the terminal and HTML viewers show."""

import json
import os
from dataclasses import dataclass, field
from typing import Any

from judger.text import one_line
from judger_logic.games import View, game_names, load_view
from judger_logic.matchlog import LogError, Record, read_log

SETUP = -1  # the round of whatever comes before the first one
MAX_REFUSALS_PER_ROUND = 100  # a bot in a loop sends many thousands; the rest are only counted
ANNOTATION = "@judger "  # starts a line of stderr that holds a mark or a note from the SDK
# What a view raises on a frame that its game never wrote.
UNSHOWABLE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


@dataclass(slots=True)
class Step:
    """One thing that happened: a round began, a seat spoke or failed, a timer ended."""

    round: int
    time: float
    caption: str
    frame: str | None  # the position afterwards; None until the game shows one
    seat: int | None = None
    message: str | None = None
    refusal: str | None = None
    repeats: int = 1  # more for a refusal that stands for those after it
    sent: list[tuple[int, str]] = field(default_factory=list)  # kept for outside logics only


@dataclass(slots=True)
class SeatRound:
    """One seat's own output and time in one round."""

    prints: str = ""
    annotations: list[dict[str, Any]] = field(default_factory=list)  # the bot's word: check before use
    used: float = 0.0
    limit: float | None = None


@dataclass
class Timeline:
    header: Record
    view: View | None  # None for an outside logic, or a game that is not installed
    names: list[str]
    steps: list[Step]
    seat_rounds: dict[tuple[int, int], SeatRound] = field(default_factory=dict)  # by (round, seat)
    result: Record | None = None  # None if the log was cut off or the judger failed
    fault: str | None = None


def load_timeline(path: str | os.PathLike[str]) -> Timeline:
    records = read_log(path)
    header = next(records)
    built_in = header["logic"] is None and header["game"] in game_names()
    timeline = Timeline(
        header,
        view=load_view(header["game"]) if built_in else None,
        names=[player["name"] for player in header["players"]],
        steps=[Step(SETUP, 0.0, "The match begins", None)],
    )
    builder = _Builder(timeline)
    for record in records:
        builder.add(record)
    try:
        _caption_messages(timeline)
    except UNSHOWABLE:
        raise LogError(f"{path} is damaged: it holds positions that its game cannot show.") from None
    return timeline


class _Builder:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._round = SETUP
        self._refusals = 0
        self._step_has_frame = False

    def add(self, record: Record) -> None:
        timeline = self._timeline
        match record["type"]:
            case "round":
                self._round, self._refusals = record["number"], 0
                self._open(record, f"Round {self._round} begins")
            case "message":
                self._open(record, "").message = record["text"]
            case "failed":
                self._open(record, f"{record['verdict']}: " + record["detail"].partition("\n")[0])
            case "joined":
                timeline.names.append(record["name"])
                self._open(record, "joins")
            case "timer":
                self._open(record, f"The {record['name']} timer ends")
            case "refusal":
                self._refuse(record["reason"])
            case "frame":
                if self._step_has_frame:
                    self._open(record, "The position changes")
                timeline.steps[-1].frame = record["text"]
                self._step_has_frame = True
            case "send" if timeline.view is None:
                timeline.steps[-1].sent.append((record["seat"], record["text"]))
            case "clock":
                seat_round = self._seat_round(record)
                seat_round.used += record["used"]
                seat_round.limit = record["limit"]
            case "stderr":
                _add_stderr(self._seat_round(record), record["text"])
            case "fault":
                timeline.fault = record["detail"]
            case "result":
                timeline.result = record["result"]

    def _open(self, record: Record, caption: str) -> Step:
        steps = self._timeline.steps
        steps.append(Step(self._round, record["t"], caption, steps[-1].frame, record.get("seat")))
        self._step_has_frame = False
        return steps[-1]

    def _refuse(self, reason: str) -> None:
        steps = self._timeline.steps
        step = steps[-1]
        step.refusal = reason
        if len(steps) > 1 and steps[-2].refusal is not None and steps[-2].seat == step.seat:
            same = (steps[-2].message, steps[-2].refusal) == (step.message, reason)
            if same or self._refusals >= MAX_REFUSALS_PER_ROUND:
                steps.pop()
                steps[-1].repeats += 1
                return
        self._refusals += 1

    def _seat_round(self, record: Record) -> SeatRound:
        return self._timeline.seat_rounds.setdefault((self._round, record["seat"]), SeatRound())


def _add_stderr(seat_round: SeatRound, text: str) -> None:
    prints = []
    for line in text.splitlines(keepends=True):
        before, marker, rest = line.partition(ANNOTATION)
        try:
            annotation = json.loads(rest) if marker else None
        except (ValueError, RecursionError):
            annotation = None
        if isinstance(annotation, dict):
            seat_round.annotations.append(annotation)
            prints.append(before)
        else:
            prints.append(line)
    seat_round.prints += "".join(prints)


def _caption_messages(timeline: Timeline) -> None:
    frame_text: str | None = None
    after: Any = None
    for step in timeline.steps:
        before = after
        if timeline.view and step.frame is not None and step.frame is not frame_text:
            frame_text, after = step.frame, json.loads(step.frame)
        if step.message is None or step.seat is None:
            continue
        # A log can be cut off between a message and what came of it.
        is_cut = timeline.result is None and step is timeline.steps[-1]
        if timeline.view and step.refusal is None and not is_cut:
            step.caption = timeline.view.describe(before, step.seat, step.message, after)
        else:
            step.caption = one_line(step.message)
