"""Ctrl-C and SIGTERM end a process by an exception, so that bots are stopped and logs are closed."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 128 + signal.SIGINT  # the exit status after Ctrl-C


@contextmanager
def interruptible() -> Iterator[None]:
    """Wrap the whole of a process's work, which either signal then ends without a traceback.

    The exception can come between any two steps. A finalizer would print it and go on, and what it leaves
    half done can make the cleaning up fail. After the block the signals kill, and the janitor cleans up.
    """
    is_in_background = signal.getsignal(signal.SIGINT) == signal.SIG_IGN
    numbers = [signal.SIGTERM] if is_in_background else [signal.SIGINT, signal.SIGTERM]
    if sys.platform == "win32":
        numbers.append(signal.SIGBREAK)
    report, received = sys.unraisablehook, 0

    def interrupt(number: int, _frame: object) -> None:
        nonlocal received
        raise _exception_for(received := number)

    def repeat_if_swallowed(lost: "sys.UnraisableHookArgs") -> None:
        if received and isinstance(lost.exc_value, KeyboardInterrupt | SystemExit):
            # From another thread, and as the last step, or it would be swallowed here too.
            _thread.start_new_thread(_signal_main_thread, (received,))
        else:
            report(lost)

    sys.unraisablehook = repeat_if_swallowed
    try:
        for number in numbers:
            signal.signal(number, interrupt)
        yield
    except Exception:
        if received:
            raise _exception_for(received) from None
        raise
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold both signals back until the block ends, so that nothing is left half made or half removed."""
    # Not a signal mask, which a child would inherit. Only the main thread is ever interrupted.
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    caught: list[int] = []
    handlers = {number: signal.signal(number, lambda number, _: caught.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


@contextmanager
def ignoring_ctrl_c() -> Iterator[None]:
    """Leave Ctrl-C to a child that shares the terminal, such as a debugger."""
    before = signal.signal(signal.SIGINT, lambda *_: None)  # not SIG_IGN, which the child would inherit
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _signal_main_thread(number: int) -> None:
    if sys.platform == "win32":
        signal.raise_signal(number)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, number)


def _exception_for(number: int) -> BaseException:
    return SystemExit(128 + number) if number == signal.SIGTERM else KeyboardInterrupt()
