"""Makes `breakpoint()` work under `judger debug`. A bot's own streams are taken, so pdb gets the user's."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

_PROMPT = "(Pdb) "
_CLOCKS = ("time", "monotonic", "perf_counter", "process_time")


class _Clock:
    """Wrap one of Python's clocks to stand still at the prompt, so that a pause costs the bot no time."""

    def __init__(self, read: Callable[[], float]) -> None:
        self._read = read
        self._lost = 0.0
        self._stopped_at: float | None = None

    def __call__(self) -> float:
        return self._read() - self._lost if self._stopped_at is None else self._stopped_at

    def nanoseconds(self) -> int:
        return int(self() * 1e9)

    @contextmanager
    def stopped(self) -> Iterator[None]:
        self._stopped_at = stopped_at = self()
        try:
            yield
        finally:
            self._lost, self._stopped_at = self._read() - stopped_at, None


_clocks = {name: _Clock(getattr(time, name)) for name in _CLOCKS}


def take_clocks() -> None:
    """Replace the clocks. Call this before the bot's first line, which may be `from time import time`."""
    import threading  # noqa: F401, as its timeouts need the true clock

    for name, clock in _clocks.items():
        setattr(time, name, clock)
        setattr(time, f"{name}_ns", clock.nanoseconds)


def stop(header: str | None = None) -> None:
    if Path(os.environ["JUDGER_DEBUG_FOLDER"], "breakpoints").exists():
        with _paused():
            debugger = _debugger()
        if header:
            debugger.message(header)
        debugger.set_trace(sys._getframe(1))


@contextmanager
def _paused() -> Iterator[None]:
    sign = Path(os.environ["JUDGER_DEBUG_FOLDER"], "paused")
    with ExitStack() as stack:
        for clock in _clocks.values():
            stack.enter_context(clock.stopped())
        sign.touch()
        stack.callback(sign.unlink, missing_ok=True)
        yield


def _debugger() -> Any:
    import pdb

    class Debugger(pdb.Pdb):
        def interaction(self, frame: Any, traceback: Any) -> None:
            with _paused():
                super().interaction(frame, traceback)

        def set_quit(self) -> None:
            os._exit(130)  # as after Ctrl-C, and with no traceback

    debugger = Debugger(stdin=_keyboard(), stdout=sys.stderr, nosigint=True)
    debugger.prompt = ""  # the keyboard shows it
    return debugger


class _Keyboard:
    def __init__(self) -> None:
        self._keys, self._screen = map(int, os.environ["JUDGER_DEBUG_FDS"].split())
        self._lines = os.fdopen(self._keys)

    def readline(self) -> str:
        if not (os.isatty(self._keys) and os.isatty(self._screen)):
            print(_PROMPT, end="", file=sys.stderr, flush=True)
            return self._lines.readline()
        time.sleep(0.05)  # what was printed goes by way of the judger, and should show first
        with self._as_console():
            with suppress(ImportError):
                import readline  # noqa: F401, as `input` then edits lines
            try:
                return input(_PROMPT) + "\n"
            except EOFError:
                return ""

    @contextmanager
    def _as_console(self) -> Iterator[None]:
        """Give pdb the user's streams only while a line is typed, as running it may talk to the judger."""
        with ExitStack() as stack:
            for name, mode, fd, terminal in (("stdin", "r", 0, self._keys), ("stdout", "w", 1, self._screen)):
                saved = os.dup(fd)
                stack.callback(os.close, saved)
                stack.callback(os.dup2, saved, fd)
                stack.callback(setattr, sys, name, getattr(sys, name))
                os.dup2(terminal, fd)
                setattr(sys, name, stack.enter_context(open(fd, mode, closefd=False)))
            yield


@cache
def _keyboard() -> Any:
    return _Keyboard()
