"""All of a match's timekeeping: the seats' clocks, the game's timers, and the regular check of limits."""

import time
from collections.abc import Iterator

from judger.match.clock import LONGEST_TURN, Clock
from judger.match.seat import Seat
from judger.sandbox.meter import own_wait

CHECK_SECONDS = 0.05


class Timekeeper:
    """Each turn of the match loop calls `advance` after its wait, and `check` after hearing the seats."""

    def __init__(self, time_scale: float) -> None:
        self._time_scale = time_scale
        self._seats: dict[Clock, Seat] = {}
        self._running: set[Clock] = set()
        self._answered: set[Clock] = set()  # since the last check
        self._timers: dict[str, float] = {}
        self._began = self._advanced = time.monotonic()
        self._next_check = self._began + CHECK_SECONDS
        self._own_wait = own_wait()

    def add(self, seat: Seat) -> Clock:
        clock = Clock(seat.usage, seat.startup_seconds)
        self._seats[clock] = seat
        return clock

    def now(self) -> float:
        """Seconds since the match began."""
        return time.monotonic() - self._began

    def reset(self, clock: Clock, seconds: float) -> None:
        """Give the clock a new limit, before scaling. It stands still until `run`."""
        self.pause(clock)
        clock.restart(seconds * self._time_scale)

    def run(self, clock: Clock) -> bool:
        """Returns whether it stood still until now."""
        if clock in self._running:
            return False
        self.advance()
        self._running.add(clock)
        return True

    def pause(self, clock: Clock) -> None:
        if clock in self._running:
            self._running.remove(clock)
            clock.pause()

    def answered(self, clock: Clock) -> float:
        """Its seat has sent a message. Returns the time used, as the referee is told it."""
        self._answered.add(clock)
        clock.end_startup()
        return round(min(clock.used, clock.seconds), 4)

    def ran_out(self, clock: Clock) -> bool:
        """Ask straight after `check`."""
        return clock in self._running and clock.left <= 0

    def set_timer(self, name: str, seconds: float | None) -> None:
        if seconds is None:
            self._timers.pop(name, None)
        else:
            self._timers[name] = self.now() + seconds * self._time_scale

    def ended_timers(self) -> Iterator[str]:
        """Earliest first. A timer that is set anew or cancelled meanwhile is left out."""
        now = self.now()
        ended = [name for name, end in self._timers.items() if end <= now]
        for name in sorted(ended, key=self._timers.__getitem__):
            if self._timers.get(name, now + 1) <= now:
                del self._timers[name]
                yield name

    def time_to_wait(self) -> float:
        waits = [clock.left for clock in self._running]
        waits += [end - self.now() for end in self._timers.values()]
        return max(0.001, min([self._next_check - time.monotonic(), *waits]))

    def advance(self) -> None:
        now = time.monotonic()
        elapsed, self._advanced = min(now - self._advanced, LONGEST_TURN), now
        for clock in self._running:
            clock.advance(elapsed)

    def check(self) -> bool:
        """Check every seat's limits if that is due, and say whether it was."""
        now = time.monotonic()
        if now < self._next_check and not any(map(self.ran_out, self._running)):
            return False
        self.advance()
        before, self._own_wait = self._own_wait, own_wait()
        for seat in self._seats.values():
            seat.check_limits()
        cpu = {clock: clock.read() for clock in self._seats}
        for clock, own_cpu in cpu.items():
            clock.crowd_out(sum(cpu.values()) - own_cpu)
        for clock in self._answered & self._running:
            # Its answers lay waiting while we waited for a core.
            clock.excuse(self._own_wait - before)
        self._answered.clear()
        self._advanced = time.monotonic()  # one bot can make a check slow, which must not cost another
        self._next_check = now + CHECK_SECONDS
        return True
