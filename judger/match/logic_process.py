"""Runs an outside logic as a game whose commands come late.

The protocol keeps a seat listened to until the logic says otherwise. Passing on all that such a seat does
would race with the logic's reply: a slow logic would use up the bot's time, and a bot that left after its
last answer would be reported as a crash. So after an answer, nothing more of that seat counts until the logic
lists it again, or shows that it is waiting by taking the next message's length (see logic_input.py).

A logic that reads ahead takes that length even while it thinks. So a bot whose last answer has had no reply
is timed out only when the logic has used up its own time.
"""

import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from judger.errors import GameFault, writing_to
from judger.match import logic_wire as wire
from judger.match.clock import LONGEST_TURN, STARTUP_SECONDS, SeatClock
from judger.match.launch import job_for, running
from judger.match.log import LogWriter, logic_replay_path
from judger.match.logic_input import LogicInput
from judger.match.running_game import RunningGame
from judger.match.seat import Seat
from judger.match.settings import Settings
from judger.pipes.capture import Capture
from judger.pipes.channel import Inbox
from judger.pipes.poller import Poller
from judger.sandbox import choose_sandbox
from judger.sandbox.base import Process
from judger.sandbox.disks import open_plain_file
from judger.sandbox.endings import describe_exit
from judger_logic.referee import (
    Command,
    Event,
    Failed,
    Finish,
    Ignore,
    Listen,
    Message,
    Round,
    Send,
    Start,
    Verdict,
)
from judger_logic.stdio_frames import ERRORS, FROM_LOGIC, JUDGER, MAX_FRAME

MEMORY_MB = 2048
DISK_MB = 1024
SILENCE_SECONDS = 10.0  # that a logic may take while no bot owes an answer
_LAST_CHANCE_SECONDS = 1.0  # more, in which to show that it was waiting for a bot that has answered
_CHECK_SECONDS = 0.005
_MESSAGE_DELAY = 0.02  # seconds for a logic to reply in, before it is offered a seat's next message
_TIMEOUT_DELAY = 1.0  # the same, before it is offered a seat's timeout
_CRASH_SECONDS = 0.1  # in which a crash after a last answer still reaches the end states
_MAX_FAILURES_IN_A_ROW = 20_000
_LAST_SLEEP_SECONDS = 1.0  # that a logic may sleep after the end, while it closes its replay
_REPLAY = "judger-replay.json"


class LogicProcess(RunningGame):
    replies_at_once = False
    verified_records = essential_records = ("send",)  # its frames may hold anything, such as times

    def __init__(
        self, name: str, process: Process, poller: Poller, seats: Sequence[Seat], log: LogWriter | None
    ) -> None:
        self._stderr = Capture(poller, [process.stderr])
        self._log = log
        self._name = name
        self._process = process
        self._poller = poller
        self._seats = seats
        self._inbox = Inbox(poller, process.stdout, FROM_LOGIC.size + MAX_FRAME)
        self._input = LogicInput(poller, process)
        self._clock = SeatClock(process.meter.usage, STARTUP_SECONDS)
        self._clocked = self._checked = self._last_event_at = time.monotonic()
        self._seconds, self._max_bytes = 3.0, 2048
        self._state = self._failures_in_a_row = 0
        self._verdicts: list[str] = []
        self._has_banks = False
        self._clock_states: dict[int, int] = {}  # the state in which each seat's clock began
        self._owing: set[int] = set()  # listened to, on the clock
        # Seats that have answered since they were listed, and how long each has slept in silence.
        # That time is the seat's own only if the logic turns out to be waiting for it.
        self._answered: dict[int, float] = {}
        self._awaiting_reply: set[int] = set()  # sent nothing since their last answer
        self._end_states_due: float | None = None

    def handle(self, event: Event, now: float) -> list[Command]:
        match event:
            case Start(players, seed, options, map, bank):
                self._has_banks = bool(bank)
                self._verdicts = [Verdict.OK] * len(players)
                self._write(
                    player_list=[2 if player.remote else 1 for player in players],
                    player_num=len(players),
                    config={**options, "random_seed": seed},
                    replay=os.path.join(self._process.job.folder, _REPLAY),
                    **({"map": map._asdict()} if map else {}),
                )
            case Message(seat, text, used, bank):
                left = {"bank": int(bank * 1000)} if self._has_banks else {}
                self._write(player=seat, content=text, time=int(used * 1000), **left)
                self._awaiting_reply.add(seat)
                self._owing.discard(seat)
                self._answered[seat] = 0.0
                self._failures_in_a_row = 0
            case Failed(seat, verdict):
                self._report(seat, verdict)
        if not isinstance(event, Start):
            self._clock.end_startup()
        self._restart_clock()
        return []

    def late_commands(self, clocks: Sequence[SeatClock]) -> list[Command]:
        commands = self._commands(clocks, None)
        if Round in map(type, commands):
            self._log_prints(last=False)
        return commands

    def wait(self, speaker: int | None) -> list[Command]:
        self._poller.poll(0.01)
        return self._commands((), speaker)

    def end(self, is_finished: bool) -> None:
        if is_finished and self._log and os.path.isfile(self._log.path):  # and not, say, /dev/null
            self._let_it_finish()
            self._keep_replay(logic_replay_path(self._log.path))
        self._log_prints(last=True)

    def copy(self) -> None:
        return None

    def _commands(self, clocks: Sequence[SeatClock], next_seat: int | None) -> list[Command]:
        """Collect its new commands. A rerun has no seats or clocks, and says who is heard next."""
        elapsed, now = self._time_passed(), time.monotonic()
        if not self._owing:
            self._clock.advance(elapsed)
            for seat in self._answered if clocks else ():
                if not self._seats[seat].has_message():
                    asleep = 1 if self._seats[seat].cause_of_death else clocks[seat].asleep
                    self._answered[seat] += elapsed * asleep  # its clock sees CPU time by itself
        commands = self._read()
        if now - self._checked >= _CHECK_SECONDS and not _finishes(commands):
            # First, so that whatever it wrote before it took the header is read before we act on that.
            reads_on = self._input.header_was_taken()
            commands += self._check()
            if not _finishes(commands) and self._checked - self._last_event_at >= _MESSAGE_DELAY:
                seats = self._with_news(clocks) if clocks else self._answered.keys() & {next_seat}
                if reads_on:
                    commands += [self._listen_again(seat, clocks) for seat in seats]
                elif seats:  # only for a seat with news, so that most logics never see a header alone
                    self._input.send_header_ahead(self._max_bytes)
        if self._end_states_due and now >= self._end_states_due:
            self._send_end_states()
        if self._answered or self._end_states_due or self._inbox.ended:
            self._poller.wake_within(_CHECK_SECONDS)
        return commands

    def _log_prints(self, last: bool) -> None:
        if self._log and (printed := self._stderr.take(last)):
            self._log.record("logic_stderr", text=printed)

    def _let_it_finish(self) -> None:
        """Give the logic time to close its own replay, and then stop it."""
        self._restart_clock()
        while self._process.exit_status() is None and not self._process.check_limits():
            self._clock.advance(self._time_passed())
            self._clock.read()
            if self._clock.left <= 0 or self._clock.used - self._clock.cpu > _LAST_SLEEP_SECONDS:
                break
            self._inbox.take(len(self._inbox.data))
            self._poller.poll(_CHECK_SECONDS)
        self._process.kill()
        self._stderr.drain()

    def _keep_replay(self, destination: str) -> None:
        try:
            replay = open_plain_file(os.path.join(self._process.job.folder, _REPLAY))
        except OSError:
            return
        with replay, writing_to(destination), open(destination, "wb") as copy:
            shutil.copyfileobj(replay, copy)

    def _check(self) -> list[Command]:
        status, breach = self._process.exit_status(), self._process.check_limits()
        self._checked = time.monotonic()
        self._clock.read()
        # Only now is it safe to say that the logic has nothing more to tell us.
        self._inbox.drain()
        commands = self._read()
        if _finishes(commands):
            return commands
        if breach or status is not None:
            self._fault(breach.detail if breach else f"{describe_exit(status or 0)} before the game was over")
        if not self._owing and self._clock.left <= (-_LAST_CHANCE_SECONDS if self._answered else 0):
            self._fault(
                f"hangs: for {SILENCE_SECONDS:g} s it has neither listened to a bot nor ended the game"
            )
        return commands

    def _restart_clock(self) -> None:
        self._clock.pause()
        self._clock.restart(SILENCE_SECONDS)
        self._clocked = self._last_event_at = time.monotonic()

    def _time_passed(self) -> float:
        before, self._clocked = self._clocked, time.monotonic()
        return min(self._clocked - before, LONGEST_TURN)

    def _with_news(self, clocks: Sequence[SeatClock]) -> list[int]:
        """List the seats that have answered, and now have another message in time or have run out of it."""
        left = {seat: clocks[seat].left - silence for seat, silence in sorted(self._answered.items())}
        speaking = [seat for seat in left if left[seat] > 0 and self._seats[seat].has_message()]
        if speaking or self._owing:  # the logic is taken to wait for a seat that owes its answer
            return speaking
        if self._checked - self._last_event_at < _TIMEOUT_DELAY:
            return []
        # A bot that waits for input may have ended its turn, so one that is still busy is the first to blame.
        suspects = [seat for seat in left if not self._seats[seat].may_be_waiting()] or list(left)
        if self._clock.left <= 0:
            return suspects
        return [seat for seat in suspects if left[seat] <= 0 and seat not in self._awaiting_reply]

    def _listen_again(self, seat: int, clocks: Sequence[SeatClock]) -> Command:
        silence = self._answered.pop(seat)
        if clocks:
            clocks[seat].advance(silence)
        self._owing.add(seat)
        return Listen(seat, self._max_bytes)

    def _report(self, seat: int, verdict: Verdict) -> None:
        self._owing.discard(seat)
        self._answered.pop(seat, None)
        if self._verdicts[seat] == Verdict.OK:
            self._verdicts[seat] = verdict
        if self.is_ending:
            return
        self._failures_in_a_row += 1
        if self._failures_in_a_row > _MAX_FAILURES_IN_A_ROW:
            self._fault("listens for ever to bots that have failed")
        code, name = ERRORS.get(verdict, ERRORS[Verdict.RE])
        report = {"player": seat, "state": self._state, "error": code, "error_log": name}
        self._write(player=JUDGER, content=json.dumps(report))

    def _send_end_states(self) -> None:
        for number, seat in enumerate(self._seats):
            if self._verdicts[number] == Verdict.OK and (crash := seat.crash()):
                self._verdicts[number] = crash.verdict
                seat.departure = crash  # so that the match logs it
            seat.halt()
        self._end_states_due = None
        self._write(end_state=json.dumps(self._verdicts))

    def _read(self) -> list[Command]:
        commands: list[Command] = []
        try:
            while not _finishes(commands) and (length := wire.frame_length(self._inbox.data)):
                for order in wire.parse_frame(self._inbox.take(length), len(self._verdicts)):
                    commands += self._follow(order)
        except wire.Garbage as garbage:
            self._fault(str(garbage))
        return commands

    def _follow(self, order: wire.Order) -> list[Command]:
        match order:
            case wire.NewLimits(seconds, max_bytes):
                self._seconds, self._max_bytes = seconds or self._seconds, max_bytes or self._max_bytes
                return []
            case wire.NewState(number, listen, sends):
                begins: list[Command] = [Round(number)] if number > self._state else []
                self._state = max(self._state, number)
                return [*begins, *sends, *self._listen_only_to(set(listen))]
            case wire.EndStateRequest():
                self.is_ending = True
                self._end_states_due = time.monotonic() + _CRASH_SECONDS
                return self._listen_only_to(set())
            case Send(seat) if seat in self._answered:
                self._answered[seat] = 0.0  # it may have been waiting for this
                self._awaiting_reply.discard(seat)
                return [order]
            case _:
                return [order]

    def _listen_only_to(self, seats: set[int]) -> list[Command]:
        commands: list[Command] = [Ignore(seat) for seat in sorted(self._owing - seats)]
        for seat in sorted(seats):
            is_new = self._clock_states.get(seat) != self._state
            self._clock_states[seat] = self._state
            commands.append(Listen(seat, self._max_bytes, self._seconds if is_new else None))
        self._owing, self._answered = seats, {}
        return commands

    def _write(self, **message: Any) -> None:
        try:
            self._input.write(**message)
        except wire.Garbage as garbage:
            self._fault(str(garbage))

    def _fault(self, cause: str) -> NoReturn:
        self._stderr.drain()
        last = self._stderr.last_lines().replace(f"{self._process.job.folder}/", "")
        raise GameFault(f"The logic {self._name} {cause}. No bot is to blame.\n{last}".rstrip())


@contextmanager
def start_logic(
    settings: Settings, seed: int, poller: Poller, seats: Sequence[Seat], log: LogWriter | None
) -> Iterator[LogicProcess]:
    (program,) = settings.game.programs
    job = job_for(program, settings, seed)
    job = job._replace(env={**job.env, "JUDGER_PRELUDE": "lines"})  # how it uses the seed is up to it
    job = job._replace(memory_mb=max(MEMORY_MB, settings.memory_mb), scratch_mb=DISK_MB, writable=True)
    with running(job, choose_sandbox(settings.sandbox), poller) as process:
        yield LogicProcess(settings.game.name, process, poller, seats, log)


def _finishes(commands: list[Command]) -> bool:
    return bool(commands) and isinstance(commands[-1], Finish)
