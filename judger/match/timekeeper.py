"""All of a match's timekeeping: the seats' clocks, the game's timers, and the regular check of limits."""

import math
import random
import time
from collections.abc import Iterator
from typing import NamedTuple

from judger.match.clock import CEILING_FACTOR, LONGEST_TURN, SeatClock
from judger.match.seat import Seat
from judger.sandbox.machine import own_wait

CHECK_SECONDS = 0.05  # on average; each gap is drawn at random, so that no bot can be ready for a check
_DOUBTFUL_SLEEP = 0.002  # more than this, in a turn that the checks have missed, is worth a closer look
_BRIEF_WORK = 0.002  # a bot that needs less CPU time than this is not worth another core


class _Timer(NamedTuple):
    end: float
    seconds: float
    waited: dict[SeatClock, float]  # by each seat when it was set


class Timekeeper:
    """Keeps a match's time. Its loop calls `advance` after each wait, and `check` after hearing the seats."""

    def __init__(self, time_scale: float) -> None:
        self.scale = time_scale
        self._seats: dict[SeatClock, Seat] = {}
        self._limits: dict[SeatClock, float] = {}  # as the game gave them
        self._running: set[SeatClock] = set()
        self._timers: dict[str, _Timer] = {}
        self._played = 0.0  # real time, less our checks and any time that we were suspended
        self._played_at_check = 0.0
        self._safe_until = 0.0  # no clock or timer can run out before so much is played
        self._checks = 0
        self._overlap = self._apart_until = 0.0
        self._random = random.Random()
        self._began = self._advanced = time.monotonic()
        self._next_check = self._began + CHECK_SECONDS
        self._own_wait = own_wait()
        self._core_waits: dict[SeatClock, float] = {}  # of each seat, when it was last excused

    def add(self, seat: Seat) -> SeatClock:
        clock = SeatClock(seat.usage, seat.startup_seconds)
        self._seats[clock], self._limits[clock] = seat, math.inf
        return clock

    def now(self) -> float:
        """Return the game's seconds since the match began."""
        return (time.monotonic() - self._began) / self.scale

    def reset(self, clock: SeatClock, seconds: float) -> None:
        """Give the clock a new limit, before scaling. It stands still until `run`."""
        self.pause(clock)
        self._limits[clock] = seconds
        clock.restart(seconds * self.scale if self._seats[clock].has_clock else math.inf)

    def run(self, clock: SeatClock) -> bool:
        """Start the clock, and return whether it stood still until now."""
        if clock in self._running:
            return False
        self.advance()
        self._running.add(clock)
        self._safe_until = 0.0
        return True

    def pause(self, clock: SeatClock) -> None:
        if clock in self._running:
            self._running.remove(clock)
            if not clock.is_settled:
                clock.pause()

    def answered(self, clock: SeatClock) -> float:
        """Note that a seat has sent a message, and return its `Message.used`."""
        if clock.unread_sleep > _DOUBTFUL_SLEEP:
            self._excuse(clock)
        used = clock.answer(clock in self._running)
        if (seat := self._seats[clock]).answers_at_once or not seat.has_clock:
            return 0.0
        # Rounding must leave a referee's bank of time at exactly 0 once it is used up, and never below.
        limit = self._limits[clock]
        return limit if used >= clock.seconds else min(round(used / self.scale * 1e4) / 1e4, limit)

    def ran_out(self, clock: SeatClock) -> bool:
        """Whether a running clock is used up. The answer is right only straight after `check`."""
        return clock in self._running and clock.left <= 0

    def set_timer(self, name: str, seconds: float | None) -> None:
        if seconds is None:
            self._timers.pop(name, None)
        else:
            self.advance()
            seconds *= self.scale
            waited = {clock: clock.waited for clock in self._seats}
            self._timers[name] = _Timer(self._played + seconds, seconds, waited)
            self._safe_until = 0.0

    def ended_timers(self) -> Iterator[str]:
        """Yield the timers that have ended, earliest first, unless they are set or cancelled meanwhile."""
        ended = {name: timer for name, timer in self._timers.items() if self._left_on(timer) <= 0}
        for name in sorted(ended, key=lambda name: ended[name].end):
            if self._timers.get(name) is ended[name]:
                del self._timers[name]
                yield name

    def time_to_wait(self) -> float:
        """Return the seconds until a check or a timer is due, which are 0 or less if one is."""
        if self._safe_until <= self._played:
            self._safe_until = self._played + self._next_end()
        return min(self._next_check - time.monotonic(), self._safe_until - self._played)

    def advance(self) -> None:
        now = time.monotonic()
        elapsed, self._advanced = min(now - self._advanced, LONGEST_TURN), now
        self._played += elapsed
        for clock in self._running:
            clock.advance(elapsed)

    def check(self) -> bool:
        """Check every seat's limits if that is due, and say whether it was."""
        now = time.monotonic()
        if now < self._next_check and self._next_end() > 0:
            return False
        self.advance()
        before, self._own_wait = self._own_wait, own_wait()
        gap, self._played_at_check = self._played - self._played_at_check, self._played
        for clock, seat in self._seats.items():
            seat.check_limits()
            waited = clock.waited
            clock.read(gap, excused=self._own_wait - before)  # its answer may have lain waiting for us
            if clock.waited > waited:
                seat.tell_wait(clock.waited)
        self._safe_until = 0.0
        self._place_seats(gap)
        self._advanced = time.monotonic()  # one bot can make a check slow, which must not cost another
        self._next_check = now + CHECK_SECONDS * self._random.uniform(0.5, 1.5)
        return True

    def _excuse(self, clock: SeatClock) -> None:
        """Leave out of a turn's last moments the time in which the seat, or we, waited for a core."""
        before, self._core_waits[clock] = self._core_waits.get(clock, 0.0), self._seats[clock].core_wait()
        clock.excuse(max(0.0, self._core_waits[clock] - before) + own_wait() - self._own_wait)

    def _next_end(self) -> float:
        """Return the seconds until a clock or a timer could run out."""
        left = math.inf
        for clock in self._running:
            left = min(left, clock.left)
        for timer in self._timers.values():
            left = min(left, self._left_on(timer))
        return left

    def _left_on(self, timer: _Timer) -> float:
        """Return a timer's time left, which is longer by the most that any bot has waited for a core."""
        waits = (clock.waited - timer.waited.get(clock, 0.0) for clock in self._seats)
        return timer.end - self._played + min(max(waits, default=0.0), timer.seconds * CEILING_FACTOR)

    def _place_seats(self, gap: float) -> None:
        """Move the bots to their cores.

        Bots that take turns share the match's own core, which leaves the others to other matches.
        Once a bot works in another's time they get one each, and swap at every check, so that all meet the
        same load. Afterwards they stay apart for the total time that they have overlapped so far.
        """
        self._checks += 1
        working = {clock for clock, seat in self._seats.items() if seat.is_working()}
        busy = {clock for clock in working if clock.cpu_since_pause > _BRIEF_WORK}
        if busy and len(busy | self._running) > 1:
            self._overlap += gap
            self._apart_until = self._played + self._overlap
        apart = self._played <= self._apart_until
        for number, seat in enumerate(self._seats.values()):
            seat.move_to((number + self._checks) % len(self._seats) if apart else 0)
