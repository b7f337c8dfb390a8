"""A bot's own estimate of the judger's clock."""

from __future__ import annotations

import os
import time


def time_scale() -> float:
    """The match's `--time-scale`. Other judgers have none."""
    return float(os.environ.get("JUDGER_TIME_SCALE", "1"))


class Clock:
    """Counts wall time from `start`, and CPU time from the last `stop`, as our judger does.

    It never takes off the wait for a core, so on a busy machine it errs on the safe side.
    """

    def __init__(self) -> None:
        self._limit = 0.0
        self._started = time.monotonic()
        self._cpu_paid = time.process_time()

    def start(self, seconds: float) -> None:
        """Call when the message that starts a clock of `seconds`, before scaling, has been read."""
        self._limit = seconds * time_scale()
        self._started = time.monotonic()

    def stop(self) -> None:
        """Call with the last answer on a clock."""
        self._cpu_paid = time.process_time()

    def left(self) -> float:
        used = max(time.monotonic() - self._started, time.process_time() - self._cpu_paid)
        return max(0.0, self._limit - used)
