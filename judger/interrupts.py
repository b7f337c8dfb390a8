"""Ctrl-C and SIGTERM end a process by an exception, so that bots are stopped and logs are closed."""

import _thread
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interruptible() -> Iterator[None]:
    """For the whole of a process's work, which either signal then ends without a traceback.

    The exception can come between any two steps. A finalizer would print it and go on, and what it leaves
    half done can make the cleaning up fail. After the block the signals kill, and the janitor cleans up.
    """
    is_in_background = signal.getsignal(signal.SIGINT) == signal.SIG_IGN
    numbers = [signal.SIGTERM] if is_in_background else [signal.SIGINT, signal.SIGTERM]
    main_thread, report, received = _thread.get_ident(), sys.unraisablehook, 0

    def interrupt(number: int, _frame: object) -> None:
        nonlocal received
        raise _exception_for(received := number)

    def repeat_if_swallowed(lost: "sys.UnraisableHookArgs") -> None:
        if received and isinstance(lost.exc_value, KeyboardInterrupt | SystemExit):
            # From another thread, and as the last step, or it would be swallowed here too.
            _thread.start_new_thread(signal.pthread_kill, (main_thread, received))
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


def _exception_for(number: int) -> BaseException:
    return KeyboardInterrupt() if number == signal.SIGINT else SystemExit(128 + number)
