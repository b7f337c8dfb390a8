"""Attaches a debugger, in the user's terminal, to the bot of `judger debug`."""

import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

from judger.errors import CallerError, parameter
from judger.sandbox.interrupts import ignoring_ctrl_c

# How each starts, its flag for a command, and a command that makes a file to tell us that it is ready.
_COMMANDS = {
    "gdb": (["gdb", "-q", "-ex", "set confirm off"], "-ex", 'shell echo > "{}"'),
    "lldb": (["lldb", "-O", "settings set auto-confirm true"], "-o", 'settings write -f "{}" auto-confirm'),
}
NAMES = (*_COMMANDS, "attach")
_JAVA_PORT, _NODE_PORT = 5005, 9229  # those that editors try first
_LOOK_SECONDS = 0.02


class Debugger(Protocol):
    """A debugger that takes hold of a running bot."""

    env: dict[str, str]  # to add to the bot's variables of the same names

    def attached(self, pid: int, folder: Path) -> AbstractContextManager[None]:
        """Enter once it has hold of the process, and leave once the user is done. `folder` is scratch."""

    def is_open(self) -> bool:
        """Tell whether it may still be holding the bot."""


def choose_debugger(name: str | None, breakpoints: Sequence[str]) -> Debugger | None:
    """Return the named debugger. Breakpoints alone choose gdb, or else lldb."""
    if name == "attach":
        if breakpoints:
            raise CallerError(
                f"Set the breakpoints in your own debugger, and leave out {parameter('break')}."
            )
        return _UsersOwn()
    if not (name or breakpoints):
        return None
    wanted = [name] if name else list(_COMMANDS)
    if not (found := next(filter(shutil.which, wanted), None)):
        raise CallerError(f"There is no {' or '.join(wanted)} on the PATH. Install it, and try again.")
    return _InTerminal(found, breakpoints)


class _InTerminal:
    """gdb or lldb, which we start."""

    def __init__(self, name: str, breakpoints: Sequence[str]) -> None:
        self.env: dict[str, str] = {}
        self._name, self._breakpoints = name, breakpoints
        self._child: subprocess.Popen[bytes] | None = None

    @contextmanager
    def attached(self, pid: int, folder: Path) -> Iterator[None]:
        sign = folder / "attached"
        hint = "Set breakpoints with `b FILE:LINE`, and go on with `c`. " * (not self._breakpoints)
        print(f"{hint}Ctrl-C pauses the bot, and `quit` lets it finish.", file=sys.stderr, flush=True)
        # Ctrl-C is the debugger's way to pause the bot.
        with ignoring_ctrl_c(), subprocess.Popen(self._command(pid, sign)) as self._child:
            try:
                while self.is_open() and not sign.exists():
                    time.sleep(_LOOK_SECONDS)
                yield
                if self.is_open():
                    print(
                        "\nThe bot has finished. Type `quit` to see the report.", file=sys.stderr, flush=True
                    )
                self._child.wait()
            except BaseException:
                self._child.kill()
                raise

    def is_open(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def _command(self, pid: int, sign: Path) -> list[str]:
        start, flag, write_file = _COMMANDS[self._name]
        steps = [*(f"b {place}" for place in self._breakpoints), write_file.format(sign.as_posix())]
        steps += ["continue"] * bool(self._breakpoints)
        return [*start, "-p", str(pid), *(word for step in steps for word in (flag, step))]


class _UsersOwn:
    """Any debugger that the user attaches, while we wait."""

    def __init__(self) -> None:
        self.env = {
            "JAVA_TOOL_OPTIONS": "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,"
            f"address=127.0.0.1:{_JAVA_PORT}",
            "NODE_OPTIONS": f"--inspect=127.0.0.1:{_NODE_PORT}",
        }
        self._waiter = threading.Thread(target=_await_enter, daemon=True)

    @contextmanager
    def attached(self, pid: int, folder: Path) -> Iterator[None]:
        print(
            f"The bot is process {pid}. Attach your editor's debugger, or use another terminal:\n"
            f"  Java:  jdb -connect com.sun.jdi.SocketAttach:hostname=127.0.0.1,port={_JAVA_PORT}\n"
            f"  Node:  node inspect 127.0.0.1:{_NODE_PORT}\n"
            "Set your breakpoints, and press Enter here to go on. Press it again when you are done.",
            file=sys.stderr,
            flush=True,
        )
        _await_enter()
        self._waiter.start()
        yield

    def is_open(self) -> bool:
        return self._waiter.is_alive()


def _await_enter() -> None:
    # Not through sys.stdin, whose lock a waiting thread would hold as Python exits.
    while os.read(0, 1) not in (b"\n", b""):
        pass
