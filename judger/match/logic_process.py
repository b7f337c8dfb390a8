"""Makes a logic process look like a Referee whose commands come late, through `commands`.

The protocol keeps a seat listened to until the logic says otherwise. Passing on all that such a seat does
would race with the logic's reply: a bot that left after its last answer would be reported as a crash.
So after one message a seat waits, with its clock stopped, until the logic has replied or is plainly
waiting for more. A logic that polls looks like one that is slow, so it is taken to be waiting only once
it has used all its time.
"""

import json
import os
import shutil
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import FileIO
from typing import Any, NoReturn

from judger.errors import GameFault, writing_to
from judger.match import logic_wire as wire
from judger.match.clock import LONGEST_TURN, STARTUP_SECONDS, Clock
from judger.match.launch import job_for, running
from judger.match.seat import Seat
from judger.match.spec import Settings
from judger.pipes.capture import Capture
from judger.pipes.channel import Inbox, Outbox
from judger.pipes.poller import Poller
from judger.sandbox import choose_sandbox
from judger.sandbox.base import Process
from judger.sandbox.batch import describe_exit
from judger_logic.referee import (
    Command,
    Event,
    Failed,
    Finish,
    Ignore,
    Listen,
    Message,
    Round,
    Start,
    Verdict,
)

MEMORY_MB = 2048
DISK_MB = 1024
SILENCE_SECONDS = 10.0  # that a logic may take while no bot owes an answer
_CHECK_SECONDS = 0.005
_NAP_SECONDS = 1.0  # a logic that naps for longer may be polling for its input
_MAX_FAILURES_IN_A_ROW = 20_000
_GRACE_SECONDS = 1.0  # after the end, to close its replay; ten times that while it keeps working
_REPLAY = "judger-replay.json"
_ERRORS = {Verdict.TLE: (1, "timeOutError"), Verdict.OLE: (2, "outputLimitError")}


class LogicProcess:
    def __init__(self, name: str, process: Process, poller: Poller, seats: Sequence[Seat]) -> None:
        self.stderr = Capture(poller, [process.stderr])
        self._name = name
        self._process = process
        self._poller = poller
        self._seats = seats
        self._inbox = Inbox(poller, process.stdout, wire.HEADER.size + wire.MAX_FRAME)
        self._outbox = Outbox(poller, process.stdin)
        self._clock = Clock(process.meter.usage, STARTUP_SECONDS)
        self._clocked = self._checked = self._told = time.monotonic()
        self._seconds, self._max_bytes = 3.0, 2048
        self._state = self._failures_in_a_row = 0
        self._presumed_waiting = False
        self._verdicts: list[str] = []
        self._clock_states: dict[int, int] = {}  # the state in which each seat's clock began
        self._owing: set[int] = set()  # listened to, on the clock
        self._overheard: set[int] = set()  # have answered, and may say more, off the clock
        self._waiting: set[int] = set()  # have answered; the logic has yet to react

    def handle(self, event: Event, now: float) -> list[Command]:
        match event:
            case Start(players, seed, options):
                self._verdicts = [Verdict.OK] * len(players)
                self._write(
                    player_list=[2 if player.remote else 1 for player in players],
                    player_num=len(players),
                    config={**options, "random_seed": seed},
                    replay=os.path.join(self._process.job.folder, _REPLAY),
                )
            case Message(seat, text, used):
                self._write(player=seat, content=text, time=int(used * 1000))
                self._unlist(seat)
                self._waiting.add(seat)
                self._failures_in_a_row = 0
            case Failed(seat, verdict):
                self._failures_in_a_row += 1
                if self._failures_in_a_row > _MAX_FAILURES_IN_A_ROW:
                    self._fault("listens for ever to bots that have failed")
                code, name = _ERRORS.get(verdict, (0, "runError"))
                report = {"player": seat, "state": self._state, "error": code, "error_log": name}
                self._write(player=-1, content=json.dumps(report))
                self._unlist(seat)
                if self._verdicts[seat] == Verdict.OK:
                    self._verdicts[seat] = verdict
        if not isinstance(event, Start):
            self._clock.end_startup()
        self._clock.pause()
        # If it was only hanging, it must not wake to find a bot blamed.
        must_hurry, self._presumed_waiting = self._presumed_waiting and isinstance(event, Failed), False
        self._clock.restart(_NAP_SECONDS if must_hurry else SILENCE_SECONDS)
        self._clocked = self._told = time.monotonic()
        return []

    def commands(self) -> list[Command]:
        """Call on every turn of the loop."""
        commands = self._read()
        now = time.monotonic()
        if not self._owing:
            self._clock.advance(min(now - self._clocked, LONGEST_TURN))
        self._clocked = now
        if now - self._checked >= _CHECK_SECONDS and not _finishes(commands):
            self._checked = now
            commands += self._check(now)
        if self._waiting or (self._overheard and not self._owing) or self._inbox.ended:
            self._poller.wake_within(_CHECK_SECONDS)
        return commands

    def keep_replay(self, destination: str) -> None:
        """Give the logic a moment to close its own replay, and copy that out."""
        began = time.monotonic()
        while self._process.exit_status() is None and not self._process.check_limits():
            working = self._process.meter.activity() == "running"
            if time.monotonic() - began > _GRACE_SECONDS * (10 if working else 1):
                break
            self._inbox.take(len(self._inbox.data))
            self._poller.poll(_CHECK_SECONDS)
        self._process.kill()
        self.stderr.drain()
        try:
            fd = os.open(os.path.join(self._process.job.folder, _REPLAY), os.O_NOFOLLOW | os.O_NONBLOCK)
        except OSError:
            return
        try:
            if stat.S_ISREG(os.fstat(fd).st_mode):
                with writing_to(destination), open(destination, "wb") as copy:
                    shutil.copyfileobj(FileIO(fd, closefd=False), copy)
        finally:
            os.close(fd)

    def _check(self, now: float) -> list[Command]:
        status, breach = self._process.exit_status(), self._process.check_limits()
        activity = self._process.meter.activity()
        # Only now is it safe to say that the logic has nothing more to tell us.
        self._inbox.drain()
        commands = self._read()
        if _finishes(commands):
            return commands
        if breach or status is not None:
            self._fault(breach.detail if breach else f"{describe_exit(status or 0)} before the game was over")
        self._clock.read()
        is_overdue = not self._owing and self._clock.left <= 0
        may_be_polling = (self._waiting or self._overheard) and self._clock.left > -_NAP_SECONDS
        if is_overdue and not may_be_polling:
            self._fault(
                f"hangs: for {SILENCE_SECONDS:g} s it has neither listened to a bot nor ended the game"
            )
        if commands or self._outbox.unsent or now - self._told < _CHECK_SECONDS or activity == "running":
            return commands
        if is_overdue or (activity == "reading" and not self._owing):
            self._presumed_waiting = is_overdue
            self._owing, self._waiting, self._overheard = self._waiting | self._overheard, set(), set()
            return [Listen(seat, self._max_bytes) for seat in sorted(self._owing)]
        if activity != "napping" or now - self._told > _NAP_SECONDS:
            seats, self._waiting = self._waiting, set()
            self._overheard |= seats
            return [Listen(seat, self._max_bytes, optional=True) for seat in sorted(seats)]
        return []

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
            case wire.Limits(seconds, max_bytes):
                self._seconds, self._max_bytes = seconds or self._seconds, max_bytes or self._max_bytes
                return []
            case wire.State(number, listen, sends):
                begins: list[Command] = [Round(number)] if number > self._state else []
                self._state = max(self._state, number)
                return [*begins, *sends, *self._listen_only_to(set(listen))]
            case wire.EndStateRequest():
                for seat in self._seats:
                    seat.halt()
                self._write(end_state=json.dumps(self._verdicts))
                return self._listen_only_to(set())
            case _:
                return [order]

    def _listen_only_to(self, seats: set[int]) -> list[Command]:
        commands: list[Command] = [Ignore(seat) for seat in sorted((self._owing | self._overheard) - seats)]
        for seat in sorted(seats):
            is_new = self._clock_states.get(seat) != self._state
            self._clock_states[seat] = self._state
            commands.append(Listen(seat, self._max_bytes, self._seconds if is_new else None))
        self._owing, self._overheard, self._waiting = seats, set(), set()
        return commands

    def _unlist(self, seat: int) -> None:
        self._owing.discard(seat)
        self._overheard.discard(seat)

    def _write(self, **message: Any) -> None:
        if len(self._outbox.unsent) > 2 * wire.MAX_FRAME:
            self._fault("does not read its input")
        self._outbox.write(wire.frame_for_logic(message))

    def _fault(self, cause: str) -> NoReturn:
        self.stderr.drain()
        last = self.stderr.last_lines().replace(f"{self._process.job.folder}/", "")
        raise GameFault(f"The logic {self._name} {cause}. No bot is to blame.\n{last}".rstrip())


@contextmanager
def start_logic(
    settings: Settings, seed: int, poller: Poller, seats: Sequence[Seat]
) -> Iterator[LogicProcess]:
    assert settings.game.logic
    job = job_for(settings.game.logic, settings, seed)
    job = job._replace(env={**job.env, "JUDGER_PRELUDE": "lines"})  # how it uses the seed is up to it
    job = job._replace(memory_mb=max(MEMORY_MB, settings.memory_mb), scratch_mb=DISK_MB, writable=True)
    with running(job, choose_sandbox(settings.sandbox), poller) as process:
        yield LogicProcess(settings.game.name, process, poller, seats)


def _finishes(commands: list[Command]) -> bool:
    return bool(commands) and isinstance(commands[-1], Finish)
