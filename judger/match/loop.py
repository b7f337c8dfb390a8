"""The match loop: carries a referee's commands to the seats, and what the seats do back as events.

It runs in one thread and never blocks on a seat. Each turn of the loop checks the clocks and timers,
waits for any pipe, and then hands the referee at most one message from each seat that it listens to.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from judger.match.clock import LONGEST_TURN, Clock
from judger.match.poller import Poller
from judger.match.seat import Failure, Seat
from judger.match.spec import PlayerResult
from judger.replay.log import LogWriter
from judger.sandbox.meter import own_wait
from judger_logic.referee import (
    Command,
    Event,
    Failed,
    Finish,
    Ignore,
    Joined,
    Listen,
    Message,
    Referee,
    Refuse,
    Round,
    Send,
    SetTimer,
    Show,
    Start,
    TimerEnded,
)

PATROL_SECONDS = 0.05


class _Place:
    """A seat, and what the match knows about it."""

    def __init__(self, number: int, seat: Seat) -> None:
        self.number = number
        self.seat = seat
        self.clock = Clock(seat.usage, seat.startup_seconds)
        self.listen: Listen | None = None
        self.unasked = False  # listened to since the seat was last asked for a message
        self.clock_runs = False
        self.spoke = False  # since the last patrol
        self.departed = False
        self.failure: Failure | None = None  # the first that the referee heard of
        self.refusals: Counter[str] = Counter()
        self.refused_on_clock = 0
        self.last_refusal = ""
        self.time_logged = 0.0
        self.timed_in_round = False

    def pause_clock(self) -> None:
        if self.clock_runs:
            self.clock_runs = False
            self.clock.pause()


class Match:
    def __init__(
        self, referee: Referee, seats: Sequence[Seat], log: LogWriter, poller: Poller, time_scale: float
    ) -> None:
        self._referee = referee
        self._places = [_Place(number, seat) for number, seat in enumerate(seats)]
        self._log = log
        self._poller = poller
        self._time_scale = time_scale
        self._timers: dict[str, float] = {}
        self._finish: Finish | None = None
        self._began = self._clocked = time.monotonic()
        self._next_patrol = self._began + PATROL_SECONDS
        self._own_wait = own_wait()
        self._obeyers: dict[type, Callable[[Any], None]] = {
            Send: self._send,
            Listen: self._listen,
            Ignore: self._ignore,
            SetTimer: self._set_timer,
            Refuse: self._refuse,
            Round: self._begin_round,
            Show: lambda show: log.frame(show.frame),
            Finish: self._end,
        }

    def play(
        self, seed: int, options: Mapping[str, int], each_turn: Callable[[], Iterable[Command]] = tuple
    ) -> Finish:
        """`each_turn` is for what shares the poller: a logic process, with late commands, or a lobby."""
        self._tell(Start([place.seat.player for place in self._places], seed, options))
        try:
            while self._finish is None:
                self._poller.poll(self._time_to_wait())
                self._advance_clocks()
                for place in self._places:
                    self._hear(place)
                self._obey(list(each_turn()))
                self._keep_time()
        finally:
            self._close_round(last=True)
        return self._finish

    def join(self, seat: Seat) -> None:
        """Seat a latecomer."""
        if self._finish is None:
            self._places.append(_Place(len(self._places), seat))
            self._stamp()
            self._log.record("joined", seat=len(self._places) - 1, **seat.player._asdict())
            self._tell(Joined(len(self._places) - 1, seat.player))

    def player_results(self, finish: Finish) -> list[PlayerResult]:
        results = []
        for place in self._places:
            ruling = finish.verdicts.get(place.number)
            verdict, detail = place.failure or ruling or ("OK", "")
            name, nickname = place.seat.player.name, finish.nicknames.get(place.number)
            results.append(
                PlayerResult(
                    name=f'{name} "{nickname}"' if nickname else name,
                    score=finish.scores[place.number],
                    verdict=verdict,
                    detail=detail,
                    logic_verdict=ruling[0] if ruling else None,
                    time=round(place.clock.total, 3),
                    longest_clock=round(place.clock.longest, 3),
                    memory_mb=place.seat.peak_memory_mb(),
                    refusals=dict(place.refusals.most_common()),
                )
            )
        return results

    def _time_to_wait(self) -> float:
        if any(place.unasked for place in self._places):
            return 0  # its answer may be held already
        now = time.monotonic()
        waits = [place.clock.left for place in self._places if place.clock_runs]
        waits += [end - now for end in self._timers.values()]
        return max(0.001, min([self._next_patrol - now, *waits]))

    def _advance_clocks(self) -> None:
        now = time.monotonic()
        elapsed, self._clocked = min(now - self._clocked, LONGEST_TURN), now
        for place in self._places:
            if place.clock_runs:
                place.clock.advance(elapsed)

    def _hear(self, place: _Place) -> None:
        place.unasked = False
        if self._finish or place.departed:
            return
        news = place.seat.receive(place.listen.max_bytes) if place.listen else None
        if isinstance(news, bytes):
            place.listen, place.spoke = None, True
            place.clock.end_startup()
            used = round(min(place.clock.used, place.clock.seconds), 4)
            self._stamp()
            self._tell(Message(place.number, self._log.message(place.number, news, used), used))
            if not place.listen:
                place.pause_clock()
        elif place.seat.departure:
            place.departed = True
            self._fail(place, place.seat.departure)
        elif news and place.listen and not place.listen.optional:
            self._fail(place, news)

    def _keep_time(self) -> None:
        now = time.monotonic()
        overdue = [place for place in self._places if place.clock_runs and place.clock.left <= 0]
        if overdue or now >= self._next_patrol:
            self._patrol()
            self._next_patrol = now + PATROL_SECONDS
        for place in overdue:
            if not self._finish and place.clock_runs and place.clock.left <= 0:
                self._fail(place, place.seat.cause_of_death or self._timeout(place))
        ended = [name for name, end in self._timers.items() if end <= now]
        for name in sorted(ended, key=self._timers.__getitem__):
            if not self._finish and self._timers.get(name, now + 1) <= now:
                del self._timers[name]
                self._stamp()
                self._log.record("timer", name=name)
                self._tell(TimerEnded(name))

    def _patrol(self) -> None:
        self._advance_clocks()
        before, self._own_wait = self._own_wait, own_wait()
        for place in self._places:
            place.seat.patrol()
        cpu = [place.clock.read() for place in self._places]
        all_cpu = sum(cpu)
        for place, own_cpu in zip(self._places, cpu, strict=True):
            place.clock.crowd_out(all_cpu - own_cpu)
            place.unasked = True  # the patrol may have found it dead
            if place.spoke and place.clock_runs:
                # Its answers lay waiting while we waited for a core.
                place.clock.excuse(self._own_wait - before)
            place.spoke = False
        self._clocked = time.monotonic()  # one bot can make a patrol slow, which must not cost another

    def _timeout(self, place: _Place) -> Failure:
        causes = [place.clock.overrun()]
        if unfinished := place.seat.unfinished():
            causes.append(unfinished)
        if place.refused_on_clock:
            causes.append(
                f"{place.refused_on_clock} of its actions were refused, the last as: {place.last_refusal}"
            )
        return Failure("TLE", "; ".join(causes))

    def _fail(self, place: _Place, failure: Failure) -> None:
        place.listen = None
        place.pause_clock()
        place.failure = place.failure or failure
        self._stamp()
        self._log.record("failed", seat=place.number, **failure._asdict())
        self._tell(Failed(place.number, failure.verdict))

    def _stamp(self) -> None:
        """The referee gets the very time that the log shows, so that a log can be verified."""
        self._log.now = round(time.monotonic() - self._began, 5)

    def _tell(self, event: Event) -> None:
        for command in self._referee.handle(event, self._log.now):
            self._obeyers[type(command)](command)

    def _obey(self, commands: list[Command]) -> None:
        if commands and not self._finish:
            self._stamp()
            for command in commands:
                self._obeyers[type(command)](command)

    def _send(self, send: Send) -> None:
        self._places[send.seat].seat.send(send.body)
        self._log.send(send.seat, send.body)

    def _listen(self, listen: Listen) -> None:
        place = self._places[listen.seat]
        place.listen, place.unasked = listen, True
        if listen.optional or listen.seconds is not None:
            place.pause_clock()
        if listen.seconds is not None:
            place.clock.restart(listen.seconds * self._time_scale)
            place.refused_on_clock = 0
        if not (listen.optional or place.clock_runs):
            self._advance_clocks()
            place.clock_runs = place.timed_in_round = True

    def _ignore(self, ignore: Ignore) -> None:
        self._places[ignore.seat].listen = None
        self._places[ignore.seat].pause_clock()

    def _set_timer(self, timer: SetTimer) -> None:
        if timer.seconds is None:
            self._timers.pop(timer.name, None)
        else:
            self._timers[timer.name] = time.monotonic() + timer.seconds * self._time_scale

    def _refuse(self, refuse: Refuse) -> None:
        place = self._places[refuse.seat]
        place.refusals[refuse.code] += 1
        place.refused_on_clock += 1
        place.last_refusal = refuse.reason
        self._log.record("refusal", **refuse._asdict())

    def _begin_round(self, round: Round) -> None:
        self._close_round(last=False)
        self._log.round(round.number)

    def _end(self, finish: Finish) -> None:
        self._finish = finish

    def _close_round(self, last: bool) -> None:
        for place in self._places:
            if last or not place.listen:
                place.pause_clock()
            if last:
                place.seat.halt()
            if (used := place.clock.total - place.time_logged) > 0 or place.timed_in_round:
                place.time_logged += used
                place.timed_in_round = False
                self._log.clock(place.number, max(0.0, used), place.clock.limit)
            if printed := place.seat.take_stderr(last):
                self._log.record("stderr", seat=place.number, text=printed)
