"""Makes `breakpoint()` work under `judger debug`. A bot's own streams are taken, so judger types for pdb."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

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

    keyboard: Any = _Keyboard()
    debugger = Debugger(stdin=keyboard, stdout=sys.stderr, nosigint=True)
    debugger.prompt = ""  # judger shows it
    return debugger


class _Keyboard:
    """Asks judger for each line by making one file, which comes back under another name with the line."""

    def readline(self) -> str:
        folder = Path(os.environ["JUDGER_DEBUG_FOLDER"])
        sys.stderr.flush()
        (folder / "asks").touch()
        while True:
            with suppress(OSError):  # it is not there yet, or is being renamed
                line = (folder / "answer").read_bytes().decode()
                (folder / "answer").unlink()
                return line
            time.sleep(0.01)
