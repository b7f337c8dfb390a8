"""Feeds a bot its side of a logged match, outside the sandbox and with no clock."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

from judger.bots.snapshot import Source, take_snapshot
from judger.games import ResolvedGame, find_game
from judger.match.framing import HEADER, BrokenFrame, frame_for_bot, frame_length
from judger.match.launch import bot_seed, job_for
from judger.match.spec import Settings
from judger.pipes.channel import Inbox, Outbox
from judger.pipes.poller import Poller
from judger.replay.timeline import SETUP
from judger.replay.transcript import round_name
from judger.sandbox.batch import describe_exit
from judger.sandbox.workspace import workspace
from judger.text import one_line
from judger_logic.matchlog import Record, sent_bytes

_MAX_MESSAGE = 1 << 20
_LEFT_THE_DEBUGGER = 130  # the exit status that judger_breakpoint.py gives
_LOOK_SECONDS = 0.02


class Report(NamedTuple):
    same: bool
    text: str


class _Gone(Exception):
    """The bot will send nothing more."""


def rounds_of(records: Iterator[Record], seat: int) -> set[int]:
    """Those in which the seat is sent something."""
    number, rounds = SETUP, set()
    for record in records:
        if record.get("type") == "round":
            number = record["number"]
        elif record.get("type") == "send" and record["seat"] == seat:
            rounds.add(number)
    return rounds - {SETUP}


def debug_bot(
    source: Source,
    game: ResolvedGame | None,
    header: Record,
    records: Iterator[Record],
    seat: int,
    stop_in: int | None,
    python: str | None,
) -> Report:
    """`breakpoint()` stops in the round `stop_in`, or in any if that is None.

    The `game` matters only for what it lends to bots.
    """
    settings = Settings(
        game or find_game(), sandbox="none", time_scale=header["limits"]["time_scale"], python=python
    )
    seed = header["bot_seed"] if header["seed"] is None else bot_seed(header["seed"], seat)
    job = job_for(take_snapshot(source), settings, seed)
    # A script runs where it lies, so that the debugger shows the files that the user edits.
    home = source.path if source.path.is_dir() else source.path.parent
    in_place = source.path.suffix != ".zip" and len(job.command) > 1 and os.path.isfile(home / job.command[1])
    with ExitStack() as stack:
        switch = Path(stack.enter_context(workspace().folder()), "breakpoints")
        keyboard, screen = os.dup(0), os.dup(2)
        stack.callback(os.close, keyboard)
        stack.callback(os.close, screen)
        env = {
            **os.environ,
            **job.env,
            "PYTHONBREAKPOINT": "judger_breakpoint.stop",
            "JUDGER_DEBUG_FDS": f"{keyboard} {screen}",
            "JUDGER_DEBUG_SWITCH": str(switch),
        }
        if stop_in is None:
            switch.touch()
        process = subprocess.Popen(
            job.command,
            cwd=home if in_place else job.folder,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=(keyboard, screen),
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        bot = _Bot(process, stack.enter_context(closing(Poller())))
        return _follow(bot, records, seat, stop_in, switch)


class _Bot:
    def __init__(self, process: subprocess.Popen[bytes], poller: Poller) -> None:
        assert process.stdin and process.stdout
        self.outbox = Outbox(poller, process.stdin.fileno())
        self._inbox = Inbox(poller, process.stdout.fileno(), HEADER + _MAX_MESSAGE)
        self._process = process
        self._poller = poller

    def answer(self) -> str | None:
        """None if the bot waits to hear more first."""
        try:
            while not (length := frame_length(self._inbox.data, _MAX_MESSAGE)):
                if self._inbox.ended:
                    if self._process.wait() == _LEFT_THE_DEBUGGER:
                        raise KeyboardInterrupt
                    raise _Gone(describe_exit(self._process.wait()))
                if not self.outbox.unsent and _waits_for_input(self._process.pid):
                    self._inbox.drain()  # it may have answered just before
                    if not frame_length(self._inbox.data, _MAX_MESSAGE):
                        return None
                else:
                    self._poller.poll(_LOOK_SECONDS)
        except BrokenFrame as error:
            raise _Gone(error) from None
        return self._inbox.take(length)[HEADER:].decode(errors="replace")


def _waits_for_input(pid: int) -> bool:
    """Whether one thread is blocked on stdin, and all others on locks. With no clock, that would never end.

    False wherever /proc cannot tell.
    """
    reading, locked = [], []
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            place, call = (thread / "wchan").read_text(), (thread / "syscall").read_text().split()
            reading.append("pipe_read" in place and call[1:2] == ["0x0"])  # the call's first argument
            locked.append("futex" in place and call != ["running"])
        return any(reading) and sum(reading) + sum(locked) == len(reading)
    return False


def _follow(bot: _Bot, records: Iterator[Record], seat: int, stop_in: int | None, switch: Path) -> Report:
    number, actions, difference = SETUP, 0, None
    for record in records:
        if record["type"] == "round":
            number = record["number"]
            if stop_in is not None:
                switch.touch() if number == stop_in else switch.unlink(missing_ok=True)
        # A bot that differs early is still fed on, so that it gets to the round that was asked for.
        if difference and (stop_in is None or number > stop_in):
            break
        if record.get("seat") != seat:
            continue
        if record["type"] == "send":
            bot.outbox.write(sent_bytes(record) if record.get("raw") else frame_for_bot(record["text"]))
        elif record["type"] in ("message", "failed"):
            actions += 1
            logged = record.get("text", "") if record["type"] == "message" else _failure(record)
            where = f"{round_name(number)}, action {actions} of the match"
            try:
                answer = bot.answer()
            except _Gone as gone:
                return difference or _differs(where, logged, f"nothing: it {gone}")
            if answer is None:
                difference = difference or _differs(where, logged, "nothing: it waits for a message")
            elif not _same(answer, logged):
                difference = difference or _differs(where, logged, answer)
    return difference or Report(True, f"No difference: all {actions} actions are as in the log.")


def _failure(record: Record) -> str:
    cause = record["detail"].partition("\n")[0]
    return f"nothing: {record['verdict']}, it {cause}"


def _differs(where: str, logged: str, now: str) -> Report:
    lines = [f"The first action that differs: {where}.", f"  in the log: {logged}", f"  now:        {now}"]
    return Report(False, "\n".join(one_line(line, 400) for line in lines))


def _same(one: str, other: str) -> bool:
    try:
        return one == other or bool(json.loads(one) == json.loads(other))
    except (ValueError, RecursionError):
        return False
