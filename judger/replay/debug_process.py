"""The bot of `judger debug`: a process with no sandbox and no clock."""

import codecs
import os
import re
import shutil
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, Self

from judger.bots.finder import ARCHIVE
from judger.match.catch_up import Gone
from judger.match.framing import BrokenFrame, framing_for
from judger.pipes.channel import Inbox, Outbox
from judger.pipes.console import is_terminal
from judger.pipes.poller import Poller
from judger.replay.debuggers import Debugger
from judger.replay.timeline import ANNOTATION
from judger.sandbox import choose_sandbox
from judger.sandbox.base import Job
from judger.sandbox.disks import replace_file
from judger.sandbox.endings import describe_exit
from judger.sandbox.workspace import workspace

_MAX_MESSAGE = 1 << 20
_LEFT_THE_DEBUGGER = 130  # the exit status that judger_breakpoint.py gives
_PROMPT = "(Pdb) "
_LOOK_SECONDS = 0.02
_AFTERTHOUGHT_SECONDS = 1.0  # that a bot may go on for after its last action of a round
_HIDDEN_BYTES = 4000  # kept of what is not shown
_ANNOTATION = re.compile(re.escape(ANNOTATION.encode()) + rb"\{.*\n")


class DebuggedBot:
    """A `CatchUpBot` whose breakpoints do nothing, and whose prints are held back, until `show`."""

    def __init__(self, job: Job, source: Path, debugger: Debugger | None = None) -> None:
        self._job, self._source, self._debugger = job, source, debugger
        self._lasting, self._attachment, self._running = ExitStack(), ExitStack(), ExitStack()
        self._is_shown = False
        self._hidden = self._unfinished = b""
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")

    def __enter__(self) -> Self:
        self._folder = Path(self._lasting.enter_context(workspace().folder()))
        self._lasting.enter_context(self._attachment)  # left after the bot has ended, which gives a prompt
        self._lasting.enter_context(self._running)
        return self

    def __exit__(self, *error: Any) -> None:
        self._lasting.__exit__(*error)

    def show(self) -> None:
        """Show its prints from now on, and let its breakpoints stop it."""
        self._is_shown = True
        (self._folder / "breakpoints").touch()

    def attach_debugger(self) -> None:
        """Hand it to the debugger, if there is one, before it hears any more."""
        if self._debugger:
            self.finish_round()  # so that it has started
            if not self._has_exited():
                self._attachment.enter_context(self._debugger.attached(self._process.pid, self._folder))

    def restart(self) -> None:
        self._running.close()
        env = {**os.environ, **self._job.env}
        env |= {
            "PYTHONBREAKPOINT": "judger_breakpoint.stop",
            "JUDGER_PRELUDE": f"debug {env['JUDGER_PRELUDE']}",
            "JUDGER_DEBUG_FOLDER": str(self._folder),
        }
        for name, words in self._debugger.env.items() if self._debugger else ():
            env[name] = f"{env.get(name, '')} {words}"
        job = self._job._replace(folder=str(self._home()), env=env)
        self._process = process = self._running.enter_context(choose_sandbox("none").running(job))
        self._poller = self._running.enter_context(closing(Poller()))
        self._outbox = Outbox(self._poller, process.stdin)
        self._framing = framing_for(job.env)
        self._unsendable: BrokenFrame | None = None
        self._inbox = Inbox(self._poller, process.stdout, self._framing.overhead + _MAX_MESSAGE)
        self._prints = Inbox(self._poller, process.stderr, _MAX_MESSAGE)

    def hear(self, body: str | bytes) -> None:
        try:
            self._outbox.write(self._framing.frame(body))
        except BrokenFrame as error:
            self._unsendable = error

    def answer(self) -> str | None:
        if self._unsendable:
            raise Gone(self._unsendable)
        try:
            while not (length := self._answer_length()):
                if self._inbox.ended and self._has_exited():
                    raise Gone(describe_exit(self._process.exit_status() or 0))
                if self._waits_for_input():
                    self._inbox.drain()  # it may have answered just before
                    if not self._answer_length():
                        return None
                else:
                    self._poll()
        except BrokenFrame as error:
            raise Gone(error) from None
        return self._framing.body(self._inbox.take(length)).decode(errors="replace")

    def _answer_length(self) -> int | None:
        if self._framing.remarks and (remarks := self._framing.remarks.match(self._inbox.data)):
            self._prints.data += self._inbox.take(remarks.end())
        return self._framing.length(self._inbox.data, _MAX_MESSAGE)

    def drop_answers(self) -> None:
        self._inbox.take(len(self._inbox.data))

    def finish_round(self) -> None:
        """Let it print, or stop at a breakpoint, after its last action."""
        began = time.monotonic()
        while time.monotonic() < began + _AFTERTHOUGHT_SECONDS:
            if self._has_exited() or self._waits_for_input():
                break
            if (self._folder / "paused").exists() or self._is_in_debugger():
                began = time.monotonic()
            self._poll()
        self._pass_prints_on()

    def show_last_prints(self) -> None:
        """Show the last prints that were held back, such as a traceback."""
        self._write(self._hidden)

    def _home(self) -> Path:
        """Choose where it runs. A script runs where it lies, so the debugger shows the user's files."""
        source, command = self._source, [word for word in self._job.command if not word.startswith("--")]
        home = source if source.is_dir() else source.parent
        is_script = len(command) > 1 and os.path.isfile(home / command[1])
        # A shell script only starts the bot, which may be what the build made.
        if is_script and not (command[1].endswith(".sh") or ARCHIVE.search(source.name)):
            return home
        copy = self._running.enter_context(workspace().folder())
        return Path(shutil.copytree(self._job.folder, copy, symlinks=True, dirs_exist_ok=True))

    def _has_exited(self) -> bool:
        if (status := self._process.exit_status()) is not None:
            self._pass_prints_on()
        if status == _LEFT_THE_DEBUGGER:
            raise KeyboardInterrupt
        return status is not None

    def _poll(self) -> None:
        is_asking = (self._folder / "asks").exists()  # first, so that what it printed before shows before
        self._poller.poll(_LOOK_SECONDS)
        self._pass_prints_on()
        if is_asking:
            (self._folder / "asks").write_bytes(_typed_line().encode(errors="replace"))
            replace_file(self._folder / "asks", self._folder / "answer")

    def _pass_prints_on(self) -> None:
        self._prints.drain()
        text = _ANNOTATION.sub(b"", self._unfinished + self._prints.take(len(self._prints.data)))
        # A last line is held only if it may yet become an annotation, since a prompt has no end of line.
        line = text.rpartition(b"\n")[2]
        marker = ANNOTATION.encode()
        is_held = len(line) < _MAX_MESSAGE and (marker in line or marker.startswith(line))
        text, self._unfinished = (text.removesuffix(line), line) if is_held else (text, b"")
        if self._is_shown:
            self._write(text)
        else:
            self._hidden = (self._hidden + text)[-_HIDDEN_BYTES:]

    def _write(self, text: bytes) -> None:
        with suppress(BrokenPipeError):
            sys.stderr.write(self._decoder.decode(text.replace(b"\r\n", b"\n")))
            sys.stderr.flush()

    def _is_in_debugger(self) -> bool:
        return self._debugger is not None and self._debugger.is_open()

    def _waits_for_input(self) -> bool:
        if self._is_in_debugger() and not self._process.sees_pauses:
            return False
        is_fed = not self._outbox.unsent and self._process.has_read(self._outbox.written)
        return is_fed and not (self._folder / "paused").exists() and self._process.is_stuck_on_input()


def _typed_line() -> str:
    """Ask the user for a line for the bot's debugger, or return "" at the end of their input."""
    if not (is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        print(_PROMPT, end="", file=sys.stderr, flush=True)
        return sys.stdin.readline()
    with suppress(ImportError):
        import readline  # noqa: F401, as `input` then edits lines
    try:
        return input(_PROMPT) + "\n"
    except EOFError:
        return ""
