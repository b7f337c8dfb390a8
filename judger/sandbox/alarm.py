"""Breaks into the main thread once a second, so that code which hangs there can be stopped."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    import threading
    import time
    from functools import cache

    # Only SIGINT wakes a sleeping main thread here, so a flag tells our own from the user's Ctrl-C.
    _wanted = _is_ours = False
    _raising = threading.Lock()

    @contextmanager
    def every_second(tick: Callable[[], None]) -> Iterator[None]:
        """Call `tick` in the main thread each second of this block. What it raises ends the block."""
        global _wanted

        def handle(number: int, frame: object) -> None:
            global _is_ours
            if _is_ours:
                _is_ours = False
                tick()
            elif callable(handler):
                handler(number, None)

        _start_ticking()
        handler, _wanted = signal.signal(signal.SIGINT, handle), True
        try:
            yield
        finally:
            try:
                with _raising:
                    _wanted = False
            finally:
                signal.signal(signal.SIGINT, handler)  # which first runs a handler that is due

    @cache
    def _start_ticking() -> None:
        def tick_for_ever() -> None:
            global _is_ours
            while True:
                time.sleep(1)
                with _raising:
                    if _wanted:
                        _is_ours = True
                        signal.raise_signal(signal.SIGINT)

        threading.Thread(target=tick_for_ever, name="judger-alarm", daemon=True).start()

else:
    # `signal.signal` tries to make an enum of each handler, which takes ten times as long as the call.
    from _signal import signal as _set_handler  # type: ignore[import-not-found]

    @contextmanager
    def every_second(tick: Callable[[], None]) -> Iterator[None]:
        """Call `tick` in the main thread each second of this block. What it raises ends the block."""
        handler = _set_handler(signal.SIGALRM, lambda _number, _frame: tick())
        timer = signal.setitimer(signal.ITIMER_REAL, 1, 1)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *timer)
            _set_handler(signal.SIGALRM, handler)
