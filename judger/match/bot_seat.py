"""A seat held by a bot's process."""

import os
import re
import time

from judger.bots.snapshot import Snapshot
from judger.match.clock import STARTUP_SECONDS
from judger.match.framing import USE_LENGTHS, BrokenFrame, Lines, framing_for
from judger.match.params import UnreadParams
from judger.match.seat import Failure, Seat
from judger.pipes.capture import Capture
from judger.pipes.channel import Inbox, Outbox
from judger.pipes.poller import Poller
from judger.sandbox.base import MB, Process
from judger.sandbox.endings import ENDLESS_RECURSION, describe_exit, usual_cause
from judger_logic.referee import Player, Verdict

MAX_UNREAD = 8 * MB
MAX_HELD = 1 * MB  # of answers that came early; past it the bot's writes wait
_EXIT_GRACE = 1.0  # from the end of its stdout to its exit
_REPORT_GRACE = 10.0  # or, once it has gone, to the sandbox's word on how it ended
# A bot can fill memory and answer between two regular checks, so it is also checked by its CPU time.
_CPU_BETWEEN_CHECKS, _FASTEST_FILL = 0.01, 30_000 * MB

_OUT_OF_MEMORY = re.compile(
    r"^[\w.]*MemoryError\b.*\Z|Cannot allocate memory.*\Z|std::bad_alloc|OutOfMemoryError"
    r"|^memory allocation of \d+ bytes failed|heap out of memory|runtime: out of memory",
    re.MULTILINE,
)
_FORK_DENIED = re.compile(r"(?is)(fork|subprocess|multiprocessing).*(not permitted|denied)|Cannot fork")
_RUN_DENIED = re.compile(
    r"(?is)(_execute_child|execv|fork/exec|spawn(Sync)? |run program).*(permission denied|EACCES)|status 126"
)
_IN_A_LENT_FOLDER = re.compile(r'File "[^"\n]{0,300}[/\\](?:sdk|lent)[/\\][0-9a-f]{32}(?=[/\\])')
_CANNOT_RUN = 126  # a shell's status for a file that is not executable
_LENGTH_MISREAD = "int() with base 10: b'"
_WRITE_DENIED = re.compile(r"Read-only file system|Permission denied")


class BotSeat(Seat):
    startup_seconds = STARTUP_SECONDS

    def __init__(self, bot: Snapshot, process: Process, poller: Poller) -> None:
        self.player = Player(bot.name)
        self.hash = bot.hash
        self._process = process
        self._framing = framing_for(process.job.env)
        self._inbox = Inbox(poller, process.stdout, MAX_HELD)
        self._outbox = Outbox(poller, process.stdin)
        self._unread = UnreadParams(process.job.env)
        self._stderr = Capture(poller, [process.stderr], self._unread.feed)
        self._crash: Failure | None = None
        self._poller = poller
        self._started = time.monotonic()
        self._spoke = self._halted = False
        self._silenced = False  # its earlier answers no longer count
        self._output_ended_at: float | None = None
        self._cpu_at_check = 0.0

    def send(self, body: str | bytes) -> None:
        if self.cause_of_death:
            return
        try:
            self._outbox.write(self._framing.frame(body))
        except BrokenFrame as error:
            self._fail(Verdict.RE, str(error))
        if len(self._outbox.unsent) > MAX_UNREAD:
            self._silenced = True
            self._fail(
                Verdict.TLE, f"left more than {MAX_UNREAD // MB} MB of its input unread. Read each message"
            )

    def receive(self, max_bytes: int) -> bytes | Failure | None:
        if self._silenced:
            return self.cause_of_death
        if self._framing.remarks and (remarks := self._framing.remarks.match(self._inbox.data)):
            self._stderr.add(self._inbox.take(remarks.end()))
        if self._inbox.data:
            try:
                if length := self._framing.length(self._inbox.data, max_bytes):
                    self._spoke = True
                    return self._framing.body(self._inbox.take(length))
            except BrokenFrame as error:
                self._silenced = True
                return self._fail(Verdict.OLE, str(error))
            self._inbox.make_room(self._framing.overhead + max_bytes)
        if self._inbox.ended and not self.cause_of_death:
            self.check_limits()
        return self.cause_of_death

    def usage(self) -> tuple[float, float]:
        meter = self._process.meter
        if self._output_ended_at:
            return self._cpu_at_check, 0.0  # it can answer no more, and the verdict for that is not TLE
        to_fill = (self._process.job.memory_mb * MB - meter.peak_bytes) / _FASTEST_FILL
        usage = meter.usage()
        if meter.tasks and usage[0] - self._cpu_at_check <= min(_CPU_BETWEEN_CHECKS, to_fill):
            return usage
        if meter.tasks and self._process.is_surely_within_memory():
            self._cpu_at_check = usage[0]
            return usage
        self.check_limits()
        return meter.usage()

    def core_wait(self) -> float:
        return self._process.meter.core_wait()

    def is_working(self) -> bool:
        return not self.cause_of_death and self._process.meter.is_awake

    def may_be_waiting(self) -> bool:
        return not self._crash if self.cause_of_death else self._process.meter.awaits_input()

    def tell_wait(self, seconds: float) -> None:
        self._process.tell_wait(seconds)

    def move_to(self, place: int) -> None:
        if not self.cause_of_death:
            self._process.move_to(place)

    def has_message(self) -> bool:
        return bool(self._inbox.data)

    def may_have_news(self) -> bool:
        return bool(self._inbox.data or self._inbox.ended or self.cause_of_death)

    def crash(self) -> Failure | None:
        self.check_limits()
        return self._crash

    def unread_params(self) -> list[str]:
        return self._unread.names

    def check_limits(self) -> None:
        if self.cause_of_death:
            return
        status = self._process.exit_status()
        breach = self._process.check_limits()
        if not self._output_ended_at:
            self._cpu_at_check = self._process.meter.usage()[0]
        if breach:
            hint = f". {ENDLESS_RECURSION}" if breach.memory and self._process.stack_is_deep() else ""
            self._fail(Verdict.MLE if breach.memory else Verdict.RE, breach.detail + hint)
        elif status is not None:
            self._explain_exit(status)
        elif self._inbox.ended:
            self._output_ended_at = self._output_ended_at or time.monotonic()
            grace = _EXIT_GRACE if self._process.meter.tasks else _REPORT_GRACE
            if time.monotonic() - self._output_ended_at > grace:
                self._fail(Verdict.RE, "closed its stdout, which carries its messages")

    def take_stderr(self, last: bool) -> str:
        if last:
            self._stderr.drain()
        printed = self._stderr.take(last)
        return printed and self._shorten_paths(printed)

    def peak_memory_mb(self) -> float | None:
        return self._process.meter.peak_bytes / MB or None

    def unfinished(self) -> str | None:
        if self._inbox.data:
            return self._framing.unfinished(len(self._inbox.data))
        return self._framing.silence(self._spoke) if self._process.meter.awaits_input() else None

    def halt(self) -> None:
        if self._halted:
            return
        self._halted = True
        # A game can end before a bot was ever asked. It must still show that it survives its start.
        while not (self._spoke or self._inbox.data):
            self.check_limits()
            if self.cause_of_death:
                self.early_death = None if self._inbox.data else self.cause_of_death
                break
            if self._process.meter.awaits_input() or time.monotonic() > self._started + STARTUP_SECONDS:
                break
            self._poller.poll(0.005)
        if not self.cause_of_death:
            self._process.check_limits()
            self.cause_of_death = Failure(Verdict.RE, "was stopped at the end of the game")
            self._process.kill()

    def _fail(self, verdict: Verdict, detail: str) -> Failure:
        self._crash = self.cause_of_death = Failure(verdict, detail)
        self._process.kill()
        # Answers that it gave in time may still be in the pipe.
        self._inbox.drain()
        return self.cause_of_death

    def _explain_exit(self, status: int) -> None:
        self._stderr.drain()
        last = self._shorten_paths(self._stderr.last_lines())
        self._process.check_our_faults(describe_exit(status), last)
        if status and _OUT_OF_MEMORY.search(last):
            verdict, cause = (
                Verdict.MLE,
                f"asked for more than its {self._process.job.memory_mb} MB of memory",
            )
        else:
            verdict, cause = Verdict.RE, describe_exit(status) + " before the game was over" * (status == 0)
        if "futex facility" in last:
            cause += ". This sandbox allows no semaphore or lock that is shared between processes"
        elif verdict == Verdict.RE and (usual := usual_cause(status, self._process.stack_is_deep())):
            cause += f". {usual}"
        elif not self._process.can_fork and _FORK_DENIED.search(last):
            cause += ". In this sandbox a bot can start threads but not processes"
            cause += ", and a shell script can start a program only with `exec`"
        elif status == _CANNOT_RUN or _RUN_DENIED.search(last):
            cause += ". It could not run a file. A bot's `chmod` may do nothing here, so make programs in"
            cause += " its build, and run a script that it writes as `sh FILE`"
        elif _WRITE_DENIED.search(last):
            cause += ". A bot can read only its own files, and write only in its folder and $TMPDIR"
            cause += ". Its large files are read-only"
        elif "memfd_create" in last and "not implemented" in last:
            cause += ". This sandbox cannot measure memfd_create's memory; use a file in $TMPDIR"
        elif "FileNotFoundError" in last:
            cause += (
                ". A bot has only its own folder or, if it is one file, the files beside it that it names"
            )
        elif "ModuleNotFoundError" in last:
            cause += ". A bot can import its own modules and its Python's packages, but never another entrant"
        elif isinstance(self._framing, Lines) and not self._spoke and _LENGTH_MISREAD in last:
            cause += f". Its messages come as lines. {USE_LENGTHS}"
        self._fail(verdict, f"{cause}\n{last}".rstrip())
        if status == 0:
            self._crash = None

    def _shorten_paths(self, text: str) -> str:
        """Leave out where this machine keeps the bot, and the SDKs that it is lent."""
        text = text.replace(os.path.join(self._process.folder, ""), "")
        return _IN_A_LENT_FOLDER.sub('File "<sdk>', text) if 'File "' in text else text
