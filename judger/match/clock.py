"""One seat's clock.

It charges the larger of CPU time and of wall time less the wait for a core, so that neither a busy
machine nor sleeping changes a verdict. CPU used while it stood still goes on the next clock.
Reading a process's counters costs system calls, so between readings only the wall time moves.
"""

import math
from collections.abc import Callable

STARTUP_SECONDS = 5.0  # more until a program's first answer, since it sends no ready signal
LONGEST_TURN = 0.25  # a turn of the loop that took longer was suspended, which is nobody's time
_CEILING_FACTOR, _CEILING_SLACK = 10, 5.0  # a bot cannot stall a match by starving itself


class Clock:
    def __init__(self, usage: Callable[[], tuple[float, float]], startup: float) -> None:
        self.seconds = math.inf  # the game's limit
        self.allowance = 0.0  # on top of it
        self.longest = 0.0
        self._usage = usage
        self._startup = startup
        self._earlier = 0.0
        self._wall = self._excused = self._crowded_out = 0.0
        self._cpu = self._wait = 0.0  # the latest reading
        self._at_start = self._at_pause = (0.0, 0.0)
        self._used_at_pause = 0.0
        self._overran = False

    @property
    def limit(self) -> float:
        return self.seconds + self.allowance

    @property
    def cpu(self) -> float:
        return self._cpu - self._at_start[0]

    @property
    def used(self) -> float:
        return max(self.cpu, self._wall - self._excused - (self._wait - self._at_start[1]))

    @property
    def total(self) -> float:
        """Over all its clocks, up to the last pause."""
        return self._earlier + self._used_at_pause

    @property
    def left(self) -> float:
        ceiling = self.limit * _CEILING_FACTOR + _CEILING_SLACK + self._crowded_out
        return min(self.limit - self.used, ceiling - self._wall)

    def restart(self, seconds: float) -> None:
        cpu, wait = self._at_pause
        if not self._overran:
            # Threads can pass the limit between two readings. That, too, goes on the next clock.
            cpu = min(cpu, self._at_start[0] + self.limit)
        self._at_start = self._at_pause = (cpu, wait)
        self._earlier = self.total
        self._startup = max(0.0, self._startup - self._used_at_pause)
        self._wall = self._excused = self._crowded_out = self._used_at_pause = 0.0
        self._overran = False
        self.seconds, self.allowance = seconds, self._startup

    def end_startup(self) -> None:
        """It has answered, so later clocks have no allowance."""
        self._startup = 0.0

    def advance(self, seconds: float) -> None:
        self._wall += seconds

    def excuse(self, seconds: float) -> None:
        """Take off wall time that was the judger's doing."""
        self._excused += seconds

    def crowd_out(self, seconds: float) -> None:
        """Rivals used this much CPU, which must not push it to the ceiling."""
        self._crowded_out += seconds

    def read(self) -> float:
        """Returns the CPU time since the last reading."""
        before = self._cpu
        self._cpu, self._wait = self._usage()
        return self._cpu - before

    def pause(self) -> None:
        self.read()
        self._at_pause = (self._cpu, self._wait)
        self._used_at_pause = self.used
        self.longest = max(self.longest, self._used_at_pause)

    def overrun(self) -> str:
        """Mark the clock as run out, and say how."""
        self._overran = True
        limit = f"{self.seconds:g} s" + (f" and {self.allowance:g} s to start up" if self.allowance else "")
        if self.used < self.limit:
            return f"gave no answer in {self._wall:.0f} s of real time; its limit is {limit}"
        if self.cpu > self._wall * 1.2:
            return (
                f"ran out of time: its limit is {limit}, and it used {self.cpu:.2f} s of CPU, "
                "counting all its threads and its rival's time"
            )
        idle = "; it was mostly asleep or waiting for input" if self.cpu < self.used / 4 else ""
        return f"ran out of time: its limit is {limit}{idle}"
