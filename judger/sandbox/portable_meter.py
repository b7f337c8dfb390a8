"""Measures a program on systems that do not say whether a thread sleeps or waits for a core.

A program whose CPU time has stood still for a while is asleep. One that is computing can have slept only
while some core stood idle. So a quiet machine charges real time, and a busy one only what was used.
"""

import sys
import time
from contextlib import suppress

import psutil

if sys.platform == "win32":
    from judger.sandbox.windows_job import Family as Family
    from judger.sandbox.windows_job import idle_seconds
else:
    from judger.sandbox.posix_group import Family as Family
    from judger.sandbox.posix_group import idle_seconds

_QUIET_SECONDS = 0.4  # longer than a scheduler passes over a program that wants to run
_SHORTEST_GAP = 0.02  # idle time is counted in ticks of up to 16 ms


class PortableMeter:
    """A `base.Meter` for Windows and macOS."""

    def __init__(self, family: Family) -> None:
        self.peak_bytes = self.tasks = 0
        self._family = family
        self._cpu = self._asleep = 0.0
        self._worked = self._surveyed = time.perf_counter()
        self._idle = idle_seconds()

    @property
    def is_awake(self) -> bool:
        return self._surveyed < self._worked + _QUIET_SECONDS

    def awaits_input(self) -> bool:
        return not self.is_awake

    def core_wait(self) -> float:
        return 0.0

    def usage(self) -> tuple[float, float]:
        if (cpu := self._family.cpu_seconds()) > self._cpu:
            self._cpu, self._worked = cpu, time.perf_counter()
        return self._cpu, self._asleep

    def survey(self) -> None:
        """Find its processes, and measure their memory and their sleep."""
        self.tasks = resident = 0
        for process in self._family.members():
            with suppress(psutil.Error):
                memory = process.memory_info()
                self.tasks += 1
                resident += memory.rss
                self.peak_bytes = max(self.peak_bytes, resident, getattr(memory, "peak_wset", 0))
        self.usage()
        if (gap := time.perf_counter() - self._surveyed) > _SHORTEST_GAP:
            self._surveyed += gap
            was_idle, self._idle = self._idle, idle_seconds()
            self._asleep = min(1.0, max(0.0, self._idle - was_idle) / gap) if self.is_awake else 1.0
