"""Runs any referee as a logic process, on Saiblo's logic protocol (docs/protocols.md).

The protocol has one limit for all seats, and no timers. So the judger is given the longest limit that any
seat has left, and shorter ones and timers are kept here, in wall time.
"""

import json
import math
import os
import select
import struct
import time
from collections import deque
from collections.abc import Mapping
from typing import Any, TextIO

from judger_logic import referee as seam
from judger_logic.games import Game

MAX_FRAME = 16 << 20
MAX_HELD = 10_000  # early messages of one seat
_NO_LIMIT = 1_000_000  # seconds; JSON has no infinity
_FOR_JUDGER = -1
_VERDICTS = {0: "RE", 1: "TLE", 2: "OLE"}


class ProtocolError(Exception):
    """The judger sent something that the protocol or the game does not allow."""


class _JudgerLeft(Exception):
    pass


def serve(game: Game, source: int = 0, sink: int = 1) -> None:
    """Referee one match over two file descriptors. Returns when it is over or the judger has gone."""
    line = _Line(source, sink)
    try:
        first = line.read()
        start = _start_event(game, first)
        with open(first.get("replay") or os.devnull, "w", encoding="utf-8") as replay:
            match = _Match(game.referee(), line, replay, first["player_list"])
            finish = match.play(start)
        match.report(finish)
    except (_JudgerLeft, BrokenPipeError):
        return


def _start_event(game: Game, first: dict[str, Any]) -> seam.Start:
    kinds, config = first.get("player_list"), first.get("config") or {}
    if not (
        isinstance(kinds, list) and isinstance(config, dict) and isinstance(first.get("replay") or "", str)
    ):
        raise ProtocolError(
            "The first message needs a `player_list`, and may have a `config` and a `replay` path."
        )
    if len(kinds) not in game.seats:
        seats = f"{game.seats[0]} to {game.seats[-1]}" if len(game.seats) > 1 else game.seats[0]
        raise ProtocolError(f"{game.title} is for {seats} players, but `player_list` has {len(kinds)}.")
    options = {name: config.get(name, option.default) for name, option in game.options.items()}
    for name, value in options.items():
        allowed = game.options[name].allowed
        if not isinstance(value, int) or value not in allowed:
            raise ProtocolError(
                f"`{name}` in `config` must be a whole number, {allowed[0]} to {allowed[-1]}."
            )
    seed = config.get("random_seed", int.from_bytes(os.urandom(6), "big"))
    if not isinstance(seed, int):
        raise ProtocolError("`random_seed` in `config` must be a whole number.")
    players = [seam.Player(f"player{seat}", remote=kind == 2) for seat, kind in enumerate(kinds)]
    return seam.Start(players, seed, options)


class _Line:
    """Frames to and from the judger."""

    def __init__(self, source: int, sink: int) -> None:
        self._source, self._sink = source, sink
        self._unsent = bytearray()

    def write(self, target: int, body: bytes) -> None:
        self._unsent += struct.pack(">ii", len(body), target) + body

    def tell(self, **message: Any) -> None:
        self.write(_FOR_JUDGER, json.dumps(message).encode())

    def flush(self) -> None:
        while self._unsent:
            del self._unsent[: os.write(self._sink, self._unsent)]

    def wait(self, seconds: float) -> bool:
        """Whether a message began to arrive in time."""
        self.flush()
        return bool(select.select([self._source], [], [], min(max(0, seconds), _NO_LIMIT))[0])

    def read(self) -> dict[str, Any]:
        self.flush()
        length = int.from_bytes(self._take(4), "big")
        try:
            message = json.loads(self._take(length)) if length <= MAX_FRAME else None
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            raise ProtocolError("Expected four bytes of length and then a JSON object, as a judger sends.")
        return message

    def _take(self, count: int) -> bytearray:
        data = bytearray()
        while len(data) < count:
            if not (chunk := os.read(self._source, count - len(data))):
                raise _JudgerLeft
            data += chunk
        return data


class _Seat:
    def __init__(self, number: int, started: bool) -> None:
        self.number = number
        self.listen: seam.Listen | None = None
        self.held: deque[seam.Message] = deque()  # a judger may pass on more than was asked for
        self.broken: str | None = None if started else "RE"  # for good, behind what is held
        self.timed_out = False
        self.verdict = "OK"  # the first failure that the referee heard of
        self.left = math.inf  # on its clock, by our own reckoning
        self.began = 0  # the first state of that clock
        self.judger_knows = False  # the judger has a clock for it,
        self.is_shorter = False  # but a longer one than it is due

    @property
    def owes(self) -> bool:
        return self.listen is not None and not self.listen.optional

    def take_event(self) -> seam.Event | None:
        if self.listen and self.held:
            if len(self.held[0].text) <= self.listen.max_bytes:
                self.listen = None
                return self.held.popleft()
            self.held.clear()
            self.broken = "OLE"
        late = self.timed_out or (self.is_shorter and self.left <= 0)
        if not (self.owes and (self.broken or late)):
            return None
        failed = seam.Failed(self.number, self.broken or "TLE")
        self.listen, self.timed_out, self.judger_knows = None, False, False
        self.verdict = failed.verdict if self.verdict == "OK" else self.verdict
        return failed


class _Match:
    def __init__(self, referee: seam.Referee, line: _Line, replay: TextIO, kinds: list[int]) -> None:
        self._referee, self._line, self._replay = referee, line, replay
        self._seats = [_Seat(number, kind != 0) for number, kind in enumerate(kinds)]
        self._time_scale = float(os.environ.get("JUDGER_TIME_SCALE", "1"))  # only our own judger sets it
        self._began = self._clocked = time.monotonic()
        self._timers: dict[str, float] = {}  # seconds left
        self._outgoing: list[seam.Send | seam.Show] = []
        self._state = 0
        self._limits: Mapping[str, float] = {}

    def play(self, start: seam.Start) -> seam.Finish:
        event: seam.Event = start
        while True:
            for command in self._referee.handle(event, time.monotonic() - self._began):
                if isinstance(command, seam.Finish):
                    self._record(**command._asdict())
                    return command
                self._obey(command)
            event = self._next_event()

    def report(self, finish: seam.Finish) -> None:
        """The judger can tell more failures apart than it reports, so ask it first."""
        self._send_outgoing()
        self._line.tell(action="request_end_state")
        while "end_state" not in (message := self._line.read()):
            pass
        ours = [finish.verdicts.get(seat.number, (seat.verdict,))[0] for seat in self._seats]
        theirs = _nested(message["end_state"], list) + ["OK"] * len(ours)
        verdicts = [
            their if our == "RE" and their != "OK" else our for our, their in zip(ours, theirs, strict=False)
        ]
        self._line.tell(
            state=-1, end_info=json.dumps(dict(enumerate(finish.scores))), end_state=json.dumps(verdicts)
        )
        self._line.flush()

    def _obey(self, command: seam.Command) -> None:
        match command:
            case seam.Send():
                self._outgoing.append(command)
            case seam.Show(frame):
                self._outgoing.append(command)
                self._record(frame=frame)
            case seam.Listen(number, _, seconds, optional):
                seat = self._seats[number]
                seat.listen = command
                seat.judger_knows &= seconds is None and not optional
                if seconds is not None:
                    seat.left, seat.began, seat.timed_out = seconds, self._state + 1, False
            case seam.Ignore(number):
                self._seats[number].listen = None
            case seam.SetTimer(name, None):
                self._timers.pop(name, None)
            case seam.SetTimer(name, seconds) if seconds is not None:
                self._timers[name] = seconds
            case seam.Round(number):
                self._record(round=number)
            case seam.Refuse():
                self._record(refusal=command._asdict())

    def _next_event(self) -> seam.Event:
        while True:
            for seat in self._seats:
                if event := seat.take_event():
                    return event
            if self._timers and self._timers[name := min(self._timers, key=self._timers.__getitem__)] <= 0:
                del self._timers[name]
                return seam.TimerEnded(name)
            # Listening first, as some judgers drop an answer that comes before its seat is listed.
            self._send_listen_list()
            self._send_outgoing()
            deadlines = [*self._timers.values(), *(s.left for s in self._seats if s.owes and s.is_shorter)]
            arrived = self._line.wait(min(deadlines, default=math.inf) * self._time_scale)
            self._pass_time()
            if arrived:
                self._hear(self._line.read())

    def _pass_time(self) -> None:
        before, self._clocked = self._clocked, time.monotonic()
        elapsed = (self._clocked - before) / self._time_scale
        self._timers = {name: left - elapsed for name, left in self._timers.items()}
        for seat in self._seats:
            if seat.owes:
                seat.left -= elapsed

    def _send_listen_list(self) -> None:
        listed = [seat for seat in self._seats if seat.listen and not seat.broken]
        owing = [seat for seat in listed if seat.owes]
        limits = {**self._limits, "length": max((s.listen.max_bytes for s in listed if s.listen), default=1)}
        all_idle = not owing and limits.get("time") != _NO_LIMIT
        if all_idle or any(seat.timed_out for seat in listed) or not all(seat.judger_knows for seat in owing):
            self._state += 1
            longest = max((seat.left for seat in owing), default=math.inf)
            limits["time"] = min(max(longest, 0.001), _NO_LIMIT)
            for seat in self._seats:
                seat.judger_knows, seat.timed_out = seat in owing, False
                seat.is_shorter = seat in owing and seat.left < longest
        if limits != self._limits:
            self._limits = limits
            self._line.tell(state=0, **limits)
        self._line.tell(state=self._state, listen=[seat.number for seat in listed], player=[], content=[])

    def _send_outgoing(self) -> None:
        for command in self._outgoing:
            if isinstance(command, seam.Show):
                self._line.tell(watch=command.frame)
            elif isinstance(command.body, bytes):
                self._line.write(command.seat, command.body)
            else:
                body = command.body.encode(errors="replace")
                self._line.write(command.seat, b"%06d%s" % (len(body), body))
        self._outgoing.clear()

    def _hear(self, message: dict[str, Any]) -> None:
        if message.get("player") == _FOR_JUDGER:
            report = _nested(message.get("content"), dict)
            seat, verdict = self._seat(report), _VERDICTS.get(report.get("error"), "RE")
            if verdict != "TLE":
                seat.broken = seat.broken or verdict
            elif (
                seat.listen and report.get("state", seat.began) >= seat.began
            ):  # else of a clock long stopped
                seat.timed_out = True
            return
        seat, text = self._seat(message), message.get("content")
        if not isinstance(text, str):
            raise ProtocolError("A seat's message needs its text in `content`.")
        if len(seat.held) >= MAX_HELD:
            seat.broken = seat.broken or "OLE"
        if not seat.broken:
            seat.held.append(seam.Message(seat.number, text))

    def _seat(self, message: dict[str, Any]) -> _Seat:
        number = message.get("player")
        if not isinstance(number, int) or number not in range(len(self._seats)):
            raise ProtocolError(
                f"`player` must name one of the {len(self._seats)} seats, not {number!r:.20}."
            )
        return self._seats[number]

    def _record(self, **record: Any) -> None:
        self._replay.write(json.dumps(record, default=dict) + "\n")


def _nested(text: Any, kind: type) -> Any:
    """The protocol carries some JSON inside strings."""
    try:
        value = json.loads(text) if isinstance(text, str) else text
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, kind):
        raise ProtocolError(f"Expected a JSON {kind.__name__} in a string, not {text!r:.60}.")
    return value
