"""The match loop: carries a referee's commands to the seats, and what the seats do back as events.

It runs in one thread and never blocks on a seat. Each turn of the loop checks the clocks and timers,
waits for any pipe, and then hands the referee at most one message from each seat that it listens to.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from judger.match import allowance
from judger.match.clock import Clock
from judger.match.log import LogWriter
from judger.match.rerun import History
from judger.match.seat import Failure, Seat
from judger.match.spec import PlayerResult
from judger.match.timekeeper import Timekeeper
from judger.pipes.poller import Poller
from judger_logic.matchlog import sent_bytes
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
    Verdict,
    places_of,
)


class _SeatState:
    """A seat, and what the match knows about it."""

    def __init__(self, number: int, seat: Seat, clock: Clock) -> None:
        self.number = number
        self.seat = seat
        self.clock = clock
        self.listen: Listen | None = None
        self.unasked = False  # listened to since the seat was last asked for a message
        self.has_spoken = False
        self.departed = False
        self.failure: Failure | None = None  # the first that the referee heard of
        self.refusals: Counter[str] = Counter()
        self.refused_on_clock = 0
        self.last_refusal = ""
        self.time_logged = 0.0
        self.timed_in_round = False

    def early_death(self) -> Failure | None:
        """Why it died before its first answer, if it did. Ask once the seat is halted."""
        if self.has_spoken:
            return None
        death = self.seat.early_death or self.failure
        return death if death and death.verdict in (Verdict.RE, Verdict.MLE) else None

    def failure_from(self, verdict: Verdict, *causes: str) -> Failure:
        if self.refused_on_clock:
            causes += (
                f"{self.refused_on_clock} of its actions were refused, the last as: {self.last_refusal}",
            )
        return Failure(verdict, "; ".join(causes))


class Match:
    def __init__(
        self, referee: Referee, seats: Sequence[Seat], log: LogWriter, poller: Poller, time_scale: float
    ) -> None:
        self._referee = referee
        self._time = Timekeeper(time_scale)
        self._states = [_SeatState(number, seat, self._time.add(seat)) for number, seat in enumerate(seats)]
        self._log = log
        self._poller = poller
        self._finish: Finish | None = None
        self._head_start = 0.0  # seconds of a logged match that this one goes on from
        self._handlers: dict[type, Callable[[Any], None]] = {
            Send: self._send,
            Listen: self._listen,
            Ignore: self._ignore,
            SetTimer: lambda timer: self._time.set_timer(timer.name, timer.seconds),
            Refuse: self._refuse,
            Round: self._begin_round,
            Show: log.frame,
            Finish: self._end,
        }

    def play(
        self,
        seed: int,
        options: Mapping[str, int],
        each_turn: Callable[[], Iterable[Command]] = tuple,
        rerun: Callable[[Start], History] | None = None,
    ) -> Finish:
        """`each_turn` is for what shares the poller: a logic process, with late commands, or a lobby.

        `rerun` starts the referee in our place, and takes it through the first rounds of a logged match.
        """
        start = Start([state.seat.player for state in self._states], seed, options)
        try:
            self._take_over(rerun(start)) if rerun else self._tell(start)
            wait = 0.0
            while self._finish is None:
                self._poller.poll(wait)
                self._time.advance()
                for state in self._states:
                    self._hear(state)
                if commands := list(each_turn()):
                    self._carry_out(commands)
                if (wait := self._time.time_to_wait()) <= 0:
                    self._keep_time()
                    wait = max(0.001, self._time.time_to_wait())
                for state in self._states:
                    if state.unasked and state.seat.may_have_news():
                        wait = 0
        finally:
            self._close_round(last=True)
        return self._finish

    @property
    def is_over(self) -> bool:
        return self._finish is not None

    @property
    def clocks(self) -> list[Clock]:
        return [state.clock for state in self._states]

    def join(self, seat: Seat) -> None:
        """Seat a latecomer."""
        if self._finish is None:
            self._states.append(_SeatState(len(self._states), seat, self._time.add(seat)))
            self._stamp()
            self._log.record("joined", seat=len(self._states) - 1, **seat.player._asdict())
            self._tell(Joined(len(self._states) - 1, seat.player))

    def player_results(self, finish: Finish) -> list[PlayerResult]:
        deaths = {state.number: death for state in self._states if (death := state.early_death())}
        results, places = [], places_of(finish.scores, unplaced=deaths)
        for state in self._states:
            ruling = finish.verdicts.get(state.number)
            verdict, detail = state.failure or deaths.get(state.number) or ruling or (Verdict.OK, "")
            name, nickname = state.seat.player.name, finish.nicknames.get(state.number)
            results.append(
                PlayerResult(
                    name=f'{name} "{nickname}"' if nickname else name,
                    score=finish.scores[state.number] + 0,  # a number, even if it was a bool
                    place=places[state.number],
                    verdict=verdict,
                    detail=detail,
                    logic_verdict=ruling[0] if ruling else None,
                    time=round(state.clock.total, 3),
                    longest_clock=round(state.clock.longest, 3),
                    memory_mb=state.seat.peak_memory_mb(),
                    refusals=dict(state.refusals.most_common()),
                    unread_params=state.seat.unread_params(),
                )
            )
        return results

    def _take_over(self, history: History) -> None:
        for item in history:
            if not isinstance(item, dict):
                self._handlers[type(item)](item)
                continue
            self._head_start = item["t"]
            self._log.now = item["t"]
            if item["type"] == "timer":
                self._time.set_timer(item["name"], None)
                self._log.record("timer", name=item["name"])
                continue
            state = self._states[item["seat"]]
            self._ignore(Ignore(state.number))
            if item["type"] == "message":
                state.has_spoken = True
                self._log.message(state.number, sent_bytes(item), item["used"])
            else:
                self._note_failure(state, Failure(item["verdict"], "in the match that this one goes on from"))
        for state in self._states:
            state.refusals.clear()

    def _hear(self, state: _SeatState) -> None:
        state.unasked = False
        if self._finish or state.departed:
            return
        news = None
        if state.listen:
            floods = state.number in self._log.allowances.exceeded
            news = self._flood(state) if floods else state.seat.receive(state.listen.max_bytes)
        if isinstance(news, bytes):
            state.listen, state.has_spoken = None, True
            used = self._time.answered(state.clock)
            self._stamp()
            self._tell(Message(state.number, self._log.message(state.number, news, used), used))
            if not state.listen:
                self._time.pause(state.clock)
        elif state.seat.departure:
            state.departed = True
            self._fail(state, state.seat.departure)
        elif news and state.listen and not state.listen.optional:
            self._fail(state, news)

    def _keep_time(self) -> None:
        if self._time.check():
            for state in self._states:
                state.unasked = True  # the check may have found it dead
                if not self._finish and self._time.ran_out(state.clock):
                    self._fail(state, state.seat.cause_of_death or self._timeout(state))
        for name in self._time.ended_timers():
            if not self._finish:
                self._stamp()
                self._log.record("timer", name=name)
                self._tell(TimerEnded(name))

    def _timeout(self, state: _SeatState) -> Failure:
        causes = [state.clock.overrun()]
        if unfinished := state.seat.unfinished():
            causes.append(unfinished)
        return state.failure_from(Verdict.TLE, *causes)

    def _flood(self, state: _SeatState) -> Failure:
        cause = f"sent so many messages that they filled {allowance.MEGABYTES} MB of the log"
        return state.failure_from(Verdict.OLE, cause)

    def _fail(self, state: _SeatState, failure: Failure) -> None:
        state.listen = None
        self._time.pause(state.clock)
        self._stamp()
        self._note_failure(state, failure)
        self._tell(Failed(state.number, failure.verdict))

    def _note_failure(self, state: _SeatState, failure: Failure) -> None:
        state.failure = state.failure or failure
        self._log.record("failed", seat=state.number, **failure._asdict())

    def _stamp(self) -> None:
        """The referee gets the very time that the log shows, so that a log can be verified."""
        self._log.now = round((self._head_start + self._time.now()) * 1e5) / 1e5

    def _tell(self, event: Event) -> None:
        for command in self._referee.handle(event, self._log.now):
            self._handlers[type(command)](command)

    def _carry_out(self, commands: list[Command]) -> None:
        if not self._finish:
            self._stamp()
            for command in commands:
                self._handlers[type(command)](command)

    def _send(self, send: Send) -> None:
        self._states[send.seat].seat.send(send.body)
        self._log.send(send.seat, send.body)

    def _listen(self, listen: Listen) -> None:
        state = self._states[listen.seat]
        state.listen, state.unasked = listen, True
        if listen.seconds is not None:
            self._time.reset(state.clock, listen.seconds)
            state.refused_on_clock = 0
        if listen.optional:
            self._time.pause(state.clock)
        elif self._time.run(state.clock):
            state.timed_in_round = True

    def _ignore(self, ignore: Ignore) -> None:
        self._states[ignore.seat].listen = None
        self._time.pause(self._states[ignore.seat].clock)

    def _refuse(self, refuse: Refuse) -> None:
        state = self._states[refuse.seat]
        state.refusals[refuse.code] += 1
        state.refused_on_clock += 1
        state.last_refusal = refuse.reason
        self._log.refusal(*refuse)

    def _begin_round(self, round: Round) -> None:
        self._close_round(last=False)
        self._log.round(round.number)

    def _end(self, finish: Finish) -> None:
        self._finish = finish

    def _close_round(self, last: bool) -> None:
        for state in self._states:
            if last or not state.listen:
                self._time.pause(state.clock)
            if last:
                state.seat.halt()
            if (used := state.clock.total - state.time_logged) > 0 or state.timed_in_round:
                state.time_logged += used
                state.timed_in_round = False
                self._log.clock(state.number, max(0.0, used), state.clock.limit)
            if printed := state.seat.take_stderr(last):
                self._log.record("stderr", seat=state.number, text=printed)
