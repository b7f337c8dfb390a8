"""Breaks into the main thread once a second, so that code which hangs there can be stopped."""

import signal
import sys
from collections.abc import Callable

Tick = Callable[[], None]

if sys.platform == "win32":
    import threading
    import time
    from functools import cache

    # Only SIGINT wakes a sleeping main thread here, so a flag tells our own from the user's Ctrl-C.
    _wanted = _is_ours = False
    _raising = threading.Lock()

    class Alarm:
        """An alarm for the length of a `with` block."""

        def __enter__(self) -> "Alarm":
            self._tick: Tick | None = None
            _start_ticking()
            self._handler = signal.signal(signal.SIGINT, self._ring)
            return self

        def __exit__(self, *_error: object) -> None:
            try:
                self.set(None)
            finally:
                signal.signal(signal.SIGINT, self._handler)  # which first runs a handler that is due

        def set(self, tick: Tick | None) -> None:
            """Have `tick` called each second, or nothing. What it raises comes out of the running code."""
            global _wanted
            self._tick = tick
            with _raising:
                _wanted = tick is not None

        def _ring(self, number: int, _frame: object) -> None:
            global _is_ours
            is_ours, _is_ours = _is_ours, False
            if is_ours and self._tick:
                self._tick()
            elif not is_ours and callable(self._handler):
                self._handler(number, None)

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

    class Alarm:
        """An alarm for the length of a `with` block."""

        def __enter__(self) -> "Alarm":
            self._tick: Tick | None = None
            self._handler = _set_handler(signal.SIGALRM, self._ring)
            self._timer = signal.getitimer(signal.ITIMER_REAL)
            return self

        def __exit__(self, *_error: object) -> None:
            signal.setitimer(signal.ITIMER_REAL, *self._timer)
            _set_handler(signal.SIGALRM, self._handler)

        def set(self, tick: Tick | None) -> None:
            """Have `tick` called each second, or nothing. What it raises comes out of the running code."""
            self._tick = tick
            if tick:  # afresh each time, since the code before may have used the alarm for itself
                _set_handler(signal.SIGALRM, self._ring)
                signal.setitimer(signal.ITIMER_REAL, 1, 1)

        def _ring(self, _number: int, _frame: object) -> None:
            if self._tick:
                self._tick()
