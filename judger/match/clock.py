"""One seat's clock.

It charges CPU time and sleep, which is all of the time but the wait for a core. CPU time is counted by the
kernel. Sleep is seen by looking: a program with no thread that wants the core, at two readings running, has
slept between them. So threads that queue behind each other earn nothing, and nor does a busy machine cost
anything. CPU used while the clock stood still goes on the next clock.
"""

import math
from collections.abc import Callable

STARTUP_SECONDS = 5.0  # more until a program's first answer, since it sends no ready signal
LONGEST_TURN = 0.25  # a turn of the loop that took longer was suspended, which is nobody's time
_RESOLUTION = 0.001  # answers that follow each other more quickly share one reading of the CPU time
CEILING_FACTOR, _CEILING_SLACK = 30, 5.0  # a bot cannot stall a match by giving its core away


class SeatClock:
    def __init__(self, usage: Callable[[], tuple[float, float]], startup: float) -> None:
        self.seconds = math.inf  # the game's limit
        self.allowance = startup  # on top of it
        self.longest = 0.0
        self.waited = 0.0  # for a core, over all its clocks, up to the last reading
        self.asleep = 1.0  # the share of the time that it slept, at the last reading
        self._usage = usage
        self._startup = startup
        self._earlier = self._waited_earlier = 0.0
        self._wall = self._slept = 0.0
        self._unread = 0.0  # wall time since the last reading
        self._cpu = self._cpu_at_start = self._cpu_at_pause = 0.0
        self._used_at_pause = self._wall_at_pause = 0.0
        self._overran = False

    @property
    def limit(self) -> float:
        return self.seconds + self.allowance

    @property
    def cpu(self) -> float:
        return self._cpu - self._cpu_at_start

    @property
    def cpu_since_pause(self) -> float:
        return self._cpu - self._cpu_at_pause

    @property
    def is_settled(self) -> bool:
        """Whether it has not been advanced since its last pause."""
        return self._wall == self._wall_at_pause

    @property
    def used(self) -> float:
        """The most that it can have used, since until the next reading all the time that passes counts."""
        return self._charge(self._unread)

    @property
    def total(self) -> float:
        """The time charged over all its clocks, up to the last pause."""
        return self._earlier + self._used_at_pause

    @property
    def left(self) -> float:
        ceiling = self.limit * CEILING_FACTOR + _CEILING_SLACK
        return min(self.limit - self.used, ceiling - self._wall)

    def restart(self, seconds: float) -> None:
        """Begin a new clock with this limit."""
        if not self._overran:
            # A bot can pass the limit between two readings. That, too, goes on the next clock.
            self._cpu_at_pause = min(self._cpu_at_pause, self._cpu_at_start + self.limit)
        self._cpu_at_start = self._cpu_at_pause
        self._waited_earlier = self.waited
        self._earlier = self.total
        self._startup = max(0.0, self._startup - self._used_at_pause)
        self._wall = self._slept = self._unread = self._used_at_pause = 0.0
        self._wall_at_pause = -math.inf
        self._overran = False
        self.seconds, self.allowance = seconds, self._startup

    def end_startup(self) -> None:
        """Take away what is left of the allowance, on this clock and on later ones."""
        self._startup, self.allowance = 0.0, min(self.allowance, self._used_at_pause)

    def answer(self, is_running: bool) -> float:
        """Note an answer, and return what this clock has charged beyond the allowance."""
        if self._startup:
            self.pause()
            if not is_running:  # only its start is free, and other work goes on the next clock
                self._cpu_at_pause = min(self._cpu_at_pause, self._cpu_at_start + self.allowance)
            self.end_startup()
        elif is_running and self._wall > self._wall_at_pause + _RESOLUTION:
            self.pause()
        return min(self._used_at_pause - self.allowance, self.seconds)

    def advance(self, seconds: float) -> None:
        self._wall += seconds
        self._unread += seconds

    def read(self, gap: float = 0.0, excused: float = 0.0) -> None:
        """Take a reading after a check of its limits. `excused` is time that it may have waited for us."""
        self._cpu, self.asleep = self._usage()
        # If the clock ran for only a part of the gap, that is the part in which it was awake.
        awake = (1 - self.asleep) * max(gap, self._unread)
        self._slept += max(0.0, self._unread - awake - excused)
        self._unread = 0.0
        self.waited = max(self.waited, self._waited_earlier + self._wall - self.used)

    @property
    def unread_sleep(self) -> float:
        """The sleep since the last reading, if it went on as it was then."""
        return self._unread * self.asleep

    def excuse(self, waited: float) -> None:
        """Take a reading between two checks. Time that it worked, or `waited` for a core, was not sleep."""
        before, self._cpu = self._cpu, self._usage()[0]
        self._slept += max(0.0, min(self.unread_sleep, self._unread - (self._cpu - before) - waited))
        self._unread = 0.0

    def pause(self) -> None:
        """Settle what it has used so far. It goes on if it is advanced again."""
        self._wall_at_pause = self._wall
        self._cpu = self._cpu_at_pause = self._usage()[0]
        self._used_at_pause = max(self._used_at_pause, self._charge(self.unread_sleep))
        self.longest = max(self.longest, self._used_at_pause)

    def overrun(self) -> str:
        """Mark the clock as run out, and say how."""
        self._overran = True
        limit = f"{self.seconds:g} s" + (f" and {self.allowance:g} s to start up" if self._startup else "")
        if self.used < self.limit:
            return f"gave no answer in {self._wall:.0f} s of real time; its limit is {limit}"
        if self.cpu > self._wall * 1.2:
            return (
                f"ran out of time: its limit is {limit}, and it used {self.cpu:.2f} s of CPU, "
                "counting what it used in its rival's time"
            )
        idle = "; it was mostly asleep or waiting for input" if self.cpu < self.used / 4 else ""
        return f"ran out of time: its limit is {limit}{idle}"

    def _charge(self, unread: float) -> float:
        return max(self.cpu, min(self._wall, self.cpu + self._slept + unread))
