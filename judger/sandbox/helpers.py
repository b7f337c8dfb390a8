"""Starts Python processes of our own that work for us, and that end when we do.

Besides its two pipes, a helper has a lifeline, which is never written to. The system closes it when the
parent ends. Linux's parent-death signal will not do, as it comes when the thread that started the child ends.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO
from weakref import WeakSet

from judger.pipes.system import hand_on, pollable, take_over

_SECONDS_TO_STOP = 20

# The keywords for starting a process that a terminal's Ctrl-C does not reach.
if sys.platform == "win32":
    APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    APART: dict[str, Any] = {"start_new_session": True}

_all: "WeakSet[Helper]" = WeakSet()


class Helper:
    """The parent's end of a process that calls `serve` with its input and its output.

    Ctrl-C reaches only the parent. The pipes are not the standard streams, where a game's code may print.
    """

    def __init__(self, serve: Callable[[BinaryIO, BinaryIO], None]) -> None:
        (its_input, to_it), (from_it, its_output), (lifeline, held) = os.pipe(), os.pipe(), os.pipe()
        self.input = open(to_it, "wb")  # noqa: SIM115
        self.output = pollable(from_it)
        self._lifeline = open(held, "wb", buffering=0)  # noqa: SIM115
        self._owner = os.getpid()
        theirs = its_input, its_output, lifeline
        numbers, options = hand_on(theirs)
        code = f"import {__name__}, {serve.__module__}\n"
        code += f"{__name__}.run({serve.__module__}.{serve.__name__}, *{numbers})"
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", code],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                **options | APART,
            )
        finally:
            for fd in theirs:
                os.close(fd)
        _all.add(self)

    @property
    def is_alive(self) -> bool:
        """Whether it runs, and is this process's and not that of one from which we were forked."""
        return self._owner == os.getpid() and self.process.poll() is None

    def stop(self) -> None:
        """End it, and wait until it and its bots are gone."""
        if self._owner != os.getpid():
            return
        if sys.platform == "win32":
            self._lifeline.close()  # `terminate` would give it no time to clean up
        else:
            self.process.terminate()
        with suppress(OSError):
            self.input.close()  # in case a referee swallows the exception
        try:
            self.process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.output.close()
        self._lifeline.close()


def run(serve: Callable[[BinaryIO, BinaryIO], None], *numbers: int) -> None:
    """Be the helper. It ends quietly when the parent does, or asks it to."""
    from judger.sandbox.interrupts import interruptible

    its_input, its_output, lifeline = map(take_over, numbers)
    with interruptible(), suppress(EOFError, BrokenPipeError):
        _end_with(lifeline)
        with open(its_input, "rb") as inbox, open(its_output, "wb") as outbox:
            serve(inbox, outbox)


def _end_with(lifeline: int) -> None:
    if sys.platform == "linux":  # with no thread, since a match forks here
        import fcntl
        import signal

        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
        with suppress(BlockingIOError):
            os.read(lifeline, 1)
            raise EOFError  # the parent had gone already
    else:
        leave = os._exit  # which is replaced while a game's code runs

        def watch() -> None:
            os.read(lifeline, 1)
            leave(1)  # the janitor cleans up

        threading.Thread(target=watch, name="judger-lifeline", daemon=True).start()


def _cut_lifelines() -> None:
    """Keep a forked copy of the parent from keeping its helpers alive."""
    for helper in _all:
        helper._lifeline.close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_cut_lifelines)
