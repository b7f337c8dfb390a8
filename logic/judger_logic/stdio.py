"""Runs any referee as a logic process, on Saiblo's logic protocol (docs/protocols.md).

The protocol has one limit for all seats, and no timers. So the judger is given the longest limit that any
seat has left, and shorter ones and timers are kept here, in wall time.

Saiblo's public judgers abort on a frame for spectators, and abort or stay silent on a request for end states.
So both are sent only to our own judger, which sets JUDGER_TIME_SCALE for every program that it starts.
"""

import json
import math
import os
import time
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

from judger_logic.bank import Bank
from judger_logic.games import Game
from judger_logic.referee import (
    Command,
    Event,
    Failed,
    Finish,
    Ignore,
    Listen,
    Map,
    Message,
    Referee,
    Refuse,
    Round,
    Send,
    SetBank,
    SetTimer,
    Show,
    Start,
    TimerEnded,
    Verdict,
)
from judger_logic.stdio_wire import (
    NO_LIMIT,
    FailureReport,
    JudgerLeft,
    Line,
    ProtocolError,
    nested,
    parse_news,
    parse_start,
)

MAX_HELD = 10_000  # early messages of one seat


def serve(game: Game, source: int = 0, sink: int = 1, maps: Sequence[Map] = ()) -> None:
    """Referee one match over two file descriptors. Returns when it is over or the judger has gone."""
    line = Line(source, sink)
    try:
        first = line.read()
        start = parse_start(game, first, maps)
        with _create_replay(first.get("replay") or os.devnull) as replay:
            match = _Match(game.referee(), line, replay, first["player_list"], start.bank)
            finish = match.play(start)
        match.report(finish)
    except (JudgerLeft, BrokenPipeError):
        return


def _create_replay(path: str) -> TextIO:
    try:
        return open(path, "w", encoding="utf-8")
    except (OSError, ValueError) as error:
        raise ProtocolError(f"`replay` must be a path that can be written: {error}.") from None


class _Seat:
    def __init__(self, number: int, started: bool, bank: float) -> None:
        self.number = number
        self.bank = Bank(bank)
        self.listen: Listen | None = None
        self.held: deque[Message] = deque()  # a judger may pass on more than was asked for
        self.broken: Verdict | None = None if started else Verdict.RE  # for good, behind what is held
        self.timed_out = False
        self.verdict = Verdict.OK  # or the first failure that the referee heard of
        self.left = math.inf  # on its clock, by our own reckoning
        self.used = 0.0  # on that clock, by its last answer
        self.used_earlier = 0.0  # of that, before the judger last began a clock of its own
        self.began = 0  # the first state of that clock
        self.judger_knows = False  # the judger has a clock for it,
        self.is_shorter = False  # but a longer one than it is due

    @property
    def owes(self) -> bool:
        return self.listen is not None and not self.listen.optional

    @property
    def end_state(self) -> Verdict:
        """Its verdict, in which a failure counts even if the game ended before the referee heard of it."""
        return self.broken if self.broken and self.verdict == Verdict.OK else self.verdict

    def take_event(self) -> Event | None:
        if self.listen and self.held:
            if len(self.held[0].text) <= self.listen.max_bytes:
                self.listen = None
                message = self.held.popleft()
                self.used = max(self.used, round(self.used_earlier + message.used, 4))
                return message._replace(used=self.used, bank=self.bank.draw(self.used))
            self.held.clear()
            self.broken = Verdict.OLE
        late = self.timed_out or (self.is_shorter and self.left <= 0)
        if not (self.owes and (self.broken or late)):
            return None
        failed = Failed(self.number, self.broken or Verdict.TLE)
        self.listen, self.timed_out, self.judger_knows = None, False, False
        if failed.verdict == Verdict.TLE:
            self.bank.left = 0.0
        self.verdict = failed.verdict if self.verdict == Verdict.OK else self.verdict
        return failed


class _Match:
    def __init__(self, referee: Referee, line: Line, replay: TextIO, kinds: list[int], bank: float) -> None:
        self._referee, self._line, self._replay = referee, line, replay
        self._seats = [_Seat(number, kind != 0, bank) for number, kind in enumerate(kinds)]
        self._time_scale = float(os.environ.get("JUDGER_TIME_SCALE", "1"))
        self._judger_is_ours = "JUDGER_TIME_SCALE" in os.environ
        self._began = self._clocked = time.monotonic()
        self._timers: dict[str, float] = {}  # seconds left
        self._outgoing: list[Send | Show] = []
        self._state = 0
        self._limits: Mapping[str, float] = {}

    def play(self, start: Start) -> Finish:
        event: Event = start
        while True:
            for command in self._referee.handle(event, self._now()):
                if isinstance(command, Finish):
                    self._record(**command._asdict())
                    return command
                self._carry_out(command)
            event = self._next_event()

    def report(self, finish: Finish) -> None:
        self._send_outgoing()
        verdicts = [finish.verdicts.get(seat.number, (seat.end_state,))[0] for seat in self._seats]
        if self._judger_is_ours:
            # It can tell more failures apart than it reports, and sees a crash after a last answer.
            for seat, theirs in enumerate(self._ask_end_states()[: len(verdicts)]):
                if verdicts[seat] in (Verdict.OK, Verdict.RE) and theirs != Verdict.OK:
                    verdicts[seat] = theirs
        self._line.tell(
            state=-1, end_info=json.dumps(dict(enumerate(finish.scores))), end_state=json.dumps(verdicts)
        )
        self._line.flush()

    def _now(self) -> float:
        return (time.monotonic() - self._began) / self._time_scale

    def _ask_end_states(self) -> list[str]:
        self._line.tell(action="request_end_state")
        while "end_state" not in (message := self._line.read()):
            pass
        return list(nested(message["end_state"], list))

    def _carry_out(self, command: Command) -> None:
        match command:
            case Send():
                self._outgoing.append(command)
            case Show(frame):
                if self._judger_is_ours and (public := command.seen_by(None)) is not None:
                    self._outgoing.append(Show(public))
                self._record(frame=frame)
            case Listen(number, _, seconds, optional):
                seat = self._seats[number]
                seat.listen = command
                seat.judger_knows &= seconds is None and not optional
                if seconds is not None:
                    seat.left = seat.bank.begin_turn(seconds)
                    seat.began, seat.timed_out = self._state + 1, False
                    seat.used = seat.used_earlier = 0.0
            case Ignore(number):
                self._seats[number].listen = None
            case SetTimer(name, None):
                self._timers.pop(name, None)
            case SetTimer(name, seconds) if seconds is not None:
                self._timers[name] = seconds
            case SetBank(number, amount):
                self._seats[number].bank.left = amount
            case Round(number):
                self._record(round=number)
            case Refuse():
                self._record(refusal=command._asdict())

    def _next_event(self) -> Event:
        while True:
            for seat in self._seats:
                if event := seat.take_event():
                    return event
            if self._timers and self._timers[name := min(self._timers, key=self._timers.__getitem__)] <= 0:
                del self._timers[name]
                return TimerEnded(name)
            # Listening first, as some judgers drop an answer that comes before its seat is listed.
            self._send_listen_list()
            self._send_outgoing()
            deadlines = [*self._timers.values(), *(s.left for s in self._seats if s.owes and s.is_shorter)]
            arrived = self._line.wait(min(deadlines, default=math.inf) * self._time_scale)
            self._pass_time()
            if arrived:
                self._hear(parse_news(self._line.read(), len(self._seats)))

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
        all_idle = not owing and limits.get("time") != NO_LIMIT
        if all_idle or any(seat.timed_out for seat in listed) or not all(seat.judger_knows for seat in owing):
            self._state += 1
            longest = max((seat.left for seat in owing), default=math.inf)
            limits["time"] = min(max(longest, 0.001), NO_LIMIT)
            for seat in self._seats:
                seat.judger_knows, seat.timed_out = seat in owing, False
                seat.used_earlier = seat.used
                seat.is_shorter = seat in owing and seat.left < longest
        if limits != self._limits:
            self._limits = limits
            self._line.tell(state=0, **limits)
        self._line.tell(state=self._state, listen=[seat.number for seat in listed], player=[], content=[])

    def _send_outgoing(self) -> None:
        for command in self._outgoing:
            if isinstance(command, Show):
                self._line.tell(watch=command.frame)
            elif isinstance(command.body, bytes):
                self._line.write(command.seat, command.body)
            else:
                body = command.body.encode(errors="replace")
                self._line.write(command.seat, b"%06d%s" % (len(body), body))
        self._outgoing.clear()

    def _hear(self, news: Message | FailureReport) -> None:
        seat = self._seats[news.seat]
        if isinstance(news, Message):
            if len(seat.held) >= MAX_HELD:
                seat.broken = seat.broken or Verdict.OLE
            if not seat.broken:
                seat.held.append(news)
        elif news.verdict != Verdict.TLE:
            seat.broken = seat.broken or news.verdict
        elif seat.listen and (news.state is None or news.state >= seat.began):  # else of a clock long stopped
            seat.timed_out = True

    def _record(self, **record: Any) -> None:
        self._replay.write(json.dumps(record, default=dict) + "\n")
