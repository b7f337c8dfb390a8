"""The match loop: carries a referee's commands to the seats, and what the seats do back as events.

It runs in one thread and never blocks on a seat. Each turn of the loop checks the clocks and timers,
waits for any pipe, and then hands the referee at most one message from each seat that it listens to.
"""

from collections.abc import Callable, Sequence
from typing import Any

from judger.match import allowance
from judger.match.log import LogWriter
from judger.match.logged import LoggedMatch, RoundSpan, start_event
from judger.match.running_game import RunningGame
from judger.match.seat import Failure, Seat
from judger.match.seat_state import SeatState
from judger.match.spec import MatchRecord
from judger.match.timekeeper import Timekeeper
from judger.pipes.poller import Poller
from judger_logic.bank import Bank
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
    Player,
    Refuse,
    Round,
    Send,
    SetBank,
    SetTimer,
    Show,
    Start,
    TimerEnded,
    Verdict,
    places_of,
    winner_of,
    winners_of,
)

LoopHook = Callable[[LogWriter], object]  # called on each turn of the loop; it may raise to end the match


class MatchLoop:
    """A match that is ready to play, on the terms in its log's header."""

    def __init__(
        self,
        game: RunningGame,
        seats: Sequence[Seat],
        log: LogWriter,
        poller: Poller,
        earlier: tuple[LoggedMatch, RoundSpan] | None = None,  # the match and the round to play on from
    ) -> None:
        self.log = log
        self._game, self._poller, self._earlier = game, poller, earlier
        self._time = Timekeeper(log.header["limits"]["time_scale"])
        self._states = [self._seat(number, seat) for number, seat in enumerate(seats)]
        self._finish: Finish | None = None
        self._head_start = 0.0  # seconds of a logged match that this one goes on from
        self._handlers: dict[type, Callable[[Any], None]] = {
            Send: self._send,
            Listen: self._listen,
            Ignore: self._ignore,
            SetTimer: lambda timer: self._time.set_timer(timer.name, timer.seconds),
            SetBank: self._set_bank,
            Refuse: self._refuse,
            Round: self._begin_round,
            Show: log.frame,
            Finish: self._end,
        }

    def play(self, supervise: LoopHook | None = None) -> MatchRecord:
        start = start_event(self.log.header)
        try:
            self._take_over(start, *self._earlier) if self._earlier else self._tell(start)
            finish = self._loop(supervise)
        finally:
            self._close_round(last=True)
            self._game.end(self.is_over)
        return self._conclude(finish)

    @property
    def game(self) -> RunningGame:
        return self._game

    @property
    def is_over(self) -> bool:
        return self._finish is not None

    def observe(self, kind: type, observer: Callable[[Any], None]) -> None:
        """Have each command of this kind shown to `observer`, once it is carried out."""
        carry_out = self._handlers[kind]

        def handler(command: Command) -> None:
            carry_out(command)
            observer(command)

        self._handlers[kind] = handler

    def join(self, seat: Seat) -> None:
        """Seat a latecomer."""
        if self._finish is None:
            number = len(self._states)
            self._states.append(self._seat(number, seat))
            self._stamp()
            self.log.record("joined", seat=number, **seat.player._asdict())
            self._tell(Joined(number, Player.at(number, seat.player.remote)))

    def _seat(self, number: int, seat: Seat) -> SeatState:
        return SeatState(number, seat, self._time.add(seat), self.log.header.get("bank", 0.0))

    def _loop(self, supervise: LoopHook | None) -> Finish:
        wait, clocks = 0.0, [state.clock for state in self._states]
        while self._finish is None:
            self._poller.poll(wait)
            self._time.advance()
            for state in self._states:
                self._hear(state)
            if supervise:
                supervise(self.log)
            if commands := self._game.late_commands(clocks):
                self._carry_out(commands)
            if (wait := self._time.time_to_wait()) <= 0:
                self._keep_time()
                wait = max(0.001, self._time.time_to_wait())
            for state in self._states:
                if state.unasked and state.seat.may_have_news():
                    wait = 0
        return self._finish

    def _conclude(self, finish: Finish) -> MatchRecord:
        dead = [state.number for state in self._states if state.early_death()]
        places, reason, header = places_of(finish.scores, unplaced=dead), finish.reason, self.log.header
        if winners_of(places) != winners_of(places_of(finish.scores)):
            reason += f", but {' and '.join(f'seat {seat}' for seat in dead)} died before answering at all"
        result = MatchRecord(
            game=header["game"],
            game_version=header["game_version"],
            seed=header["seed"],
            map=header.get("map"),
            sandbox=header["sandbox"],
            winner=winner_of(places),
            reason=reason,
            rounds=self.log.rounds,
            summary=dict(finish.summary),
            players=[state.result(finish, places[state.number]) for state in self._states],
            fingerprint=self.log.fingerprint(),
            log=self.log.path,
        )
        self.log.record("result", result={key: value for key, value in result.items() if key != "log"})
        return result

    def _take_over(self, start: Start, earlier: LoggedMatch, span: RoundSpan) -> None:
        """Take the game through the first rounds of a logged match, and log them as ours."""
        from judger.match.rerun import Rerun  # seldom needed

        rerun = Rerun(self._game, earlier.header)
        for item in [*rerun.start(start), *rerun.follow_to(earlier, span.start)]:
            if not isinstance(item, dict):
                self._handlers[type(item)](item)
                continue
            self._head_start = item["t"]
            self.log.now = item["t"]
            if item["type"] == "timer":
                self._time.set_timer(item["name"], None)
                self.log.record("timer", name=item["name"])
                continue
            state = self._states[item["seat"]]
            self._ignore(Ignore(state.number))
            if item["type"] == "message":
                state.has_spoken = True
                bank = state.bank.draw(item["used"]) if state.bank else 0.0
                self.log.message(state.number, sent_bytes(item), item["used"], bank)
            else:
                self._note_failure(state, Failure(item["verdict"], "in the match that this one goes on from"))
        for state in self._states:
            state.refusals.clear()

    def _hear(self, state: SeatState) -> None:
        state.unasked = False
        if self._finish or state.departed:
            return
        news = None
        if state.listen:
            floods = state.number in self.log.allowances.exceeded
            news = self._flood(state) if floods else state.seat.receive(state.listen.max_bytes)
        if isinstance(news, bytes):
            state.listen, state.has_spoken = None, True
            used = self._time.answered(state.clock)
            bank = state.bank.draw(used) if state.bank else 0.0
            self._stamp()
            self._tell(Message(state.number, self.log.message(state.number, news, used, bank), used, bank))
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
                self.log.record("timer", name=name)
                self._tell(TimerEnded(name))

    def _timeout(self, state: SeatState) -> Failure:
        causes = [state.clock.overrun()]
        if state.bank and state.bank.lent:
            causes.append(f"that counts the last {state.bank.lent * self._time.scale:g} s of its bank")
        if unfinished := state.seat.unfinished():
            causes.append(unfinished)
        return state.failure_from(Verdict.TLE, *causes)

    def _flood(self, state: SeatState) -> Failure:
        cause = f"sent so many messages that they filled {allowance.MEGABYTES} MB of the log"
        return state.failure_from(Verdict.OLE, cause)

    def _fail(self, state: SeatState, failure: Failure) -> None:
        state.listen = None
        self._time.pause(state.clock)
        self._stamp()
        self._note_failure(state, failure)
        self._tell(Failed(state.number, failure.verdict))

    def _note_failure(self, state: SeatState, failure: Failure) -> None:
        state.failure = state.failure or failure
        if state.bank and failure.verdict == Verdict.TLE:
            state.bank.left = 0.0
        self.log.record("failed", seat=state.number, **failure._asdict())

    def _stamp(self) -> None:
        """Set the log's time. The referee gets that very time, so that a log can be verified."""
        self.log.now = round((self._head_start + self._time.now()) * 1e5) / 1e5

    def _tell(self, event: Event) -> None:
        for command in self._game.handle(event, self.log.now):
            self._handlers[type(command)](command)

    def _carry_out(self, commands: list[Command]) -> None:
        if not self._finish:
            self._stamp()
            for command in commands:
                self._handlers[type(command)](command)

    def _send(self, send: Send) -> None:
        self._states[send.seat].seat.send(send.body)
        self.log.send(send.seat, send.body)

    def _listen(self, listen: Listen) -> None:
        state = self._states[listen.seat]
        state.listen, state.unasked = listen, True
        if (seconds := listen.seconds) is not None:
            self._time.reset(state.clock, state.bank.begin_turn(seconds) if state.bank else seconds)
            state.refused_on_clock = 0
        if listen.optional:
            self._time.pause(state.clock)
        elif self._time.run(state.clock):
            state.timed_in_round = True

    def _ignore(self, ignore: Ignore) -> None:
        self._states[ignore.seat].listen = None
        self._time.pause(self._states[ignore.seat].clock)

    def _set_bank(self, command: SetBank) -> None:
        state = self._states[command.seat]
        state.bank = state.bank or Bank(0.0)
        state.bank.left = command.seconds

    def _refuse(self, refuse: Refuse) -> None:
        state = self._states[refuse.seat]
        state.refusals[refuse.code] += 1
        state.refused_on_clock += 1
        state.last_refusal = refuse.reason
        self.log.refusal(*refuse)

    def _begin_round(self, round: Round) -> None:
        self._close_round(last=False)
        self.log.round(round.number)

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
                limit, bank, scale = state.clock.limit, state.bank, self._time.scale
                if bank:
                    limit -= bank.lent * scale
                self.log.clock(state.number, max(0.0, used), limit, bank.left * scale if bank else None)
            if printed := state.seat.take_stderr(last):
                self.log.record("stderr", seat=state.number, text=printed)
