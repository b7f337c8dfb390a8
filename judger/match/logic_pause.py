"""Tells whether a logic that reads ahead is still busy with the last message, though it has read on.

It is while it computes, and during one unbroken timed wait that began with that work. A row of waits is a
loop that polls. Times here are the logic's own, without its wait for a core, so that load changes nothing.
"""

import math

from judger.sandbox.meter import Meter
from judger.sandbox.naps import Nap, naps

_IDLE_SECONDS = 0.1  # of sleep, after which its work is over
_SLEEP_PER_CPU = 4  # a second of CPU makes up for so many of sleep


class LogicPause:
    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._seen: set[Nap] = set()
        self._naps: set[Nap] = set()  # those that began with its work
        self._cpu = self._idle = 0.0
        self._since_nap = self._since_sleep = math.inf

    @property
    def is_working(self) -> bool:
        return self._idle < _IDLE_SECONDS

    @property
    def is_certain(self) -> bool:
        """A lone thread that has read on and still computes is polling."""
        return (self.is_working and self._meter.tasks > 1) or self._since_sleep < _IDLE_SECONDS

    @property
    def is_possible(self) -> bool:
        """A timed wait may also be a wait for input, with a timeout."""
        return self.is_certain or self._since_nap < _IDLE_SECONDS

    def restart(self) -> None:
        """Call before it is given a message."""
        self._seen, self._naps, self._idle = naps(self._meter), set(), 0.0
        self._since_nap = self._since_sleep = math.inf

    def excuse_waking(self) -> None:
        """An event loop wakes to take a header, and then waits for the rest of its timer."""
        if self._naps:
            self._idle = 0.0

    def look(self, elapsed: float) -> None:
        """Call after each check of its limits."""
        before, (self._cpu, asleep) = self._cpu, self._meter.usage()
        worked, slept = self._cpu - before, elapsed * asleep
        now = naps(self._meter)
        self._naps = (self._naps & now) | (now - self._seen if self.is_working else set())
        self._seen = now
        self._idle = min(max(self._idle + slept - _SLEEP_PER_CPU * worked, 0), 2 * _IDLE_SECONDS)
        self._since_nap = 0 if self._naps else self._since_nap + worked + slept
        sleeps = any(nap.is_main_sleep for nap in self._naps)
        self._since_sleep = 0 if sleeps else self._since_sleep + worked + slept
