"""A bot's own view of the judger's clock."""

from __future__ import annotations

import mmap
import os
import struct
import time


def time_scale() -> float:
    """Return the match's `--time-scale`. Other judgers have none."""
    return float(os.environ.get("JUDGER_TIME_SCALE", "1"))


class Clock:
    """Counts CPU time from the last `stop`, and wall time from `start` less the wait for a core.

    Our judger keeps the total of that wait in a file. Under other judgers it is taken to be zero.
    """

    def __init__(self) -> None:
        path = os.environ.get("JUDGER_WAITED", "")
        self._waited: bytes | mmap.mmap = bytes(8)
        if os.path.exists(path):
            with open(path, "rb") as file:
                self._waited = mmap.mmap(file.fileno(), 8, access=mmap.ACCESS_READ)
        self._limit = self._bank = 0.0
        self._started = self._now()
        self._cpu_paid = time.process_time()

    def start(self, seconds: float, bank: float = 0.0) -> None:
        """Start a clock of `seconds` and a `bank`, before scaling, on reading the message that gives them."""
        scale = time_scale()
        self._limit, self._bank = seconds * scale, bank * scale
        self._started = self._now()

    def stop(self) -> None:
        """Stop the clock, as the last answer on it is sent."""
        self._cpu_paid = time.process_time()

    def limit(self) -> float:
        """Return the seconds that this clock began with."""
        return self._limit

    def left(self) -> float:
        return max(0.0, self._limit - self._used())

    def bank_left(self) -> float:
        return max(0.0, self._bank - max(0.0, self._used() - self._limit))

    def _used(self) -> float:
        return max(self._now() - self._started, time.process_time() - self._cpu_paid)

    def _now(self) -> float:
        waited: float = struct.unpack("d", self._waited)[0]
        return time.monotonic() - waited
