"""A seat's bank of time, which pays for what a turn takes beyond its own seconds."""

import math


class Bank:
    """Counts in the game's seconds, and to the same tenth of a millisecond as `Message.used`."""

    def __init__(self, seconds: float) -> None:
        self.left = seconds
        self.lent = 0.0  # to the clock that is running
        self._paid = math.inf  # of that clock, by the turn's own seconds or by an earlier draw

    def begin_turn(self, seconds: float) -> float:
        """Begin a clock that has so many seconds of its own, and return its whole limit."""
        self.lent, self._paid = self.left, seconds
        return seconds + self.left

    def draw(self, used: float) -> float:
        """Pay for all that the clock has charged so far, and return what is left."""
        if used > self._paid:
            self.left = max(0.0, round(self.left - (used - self._paid), 4))
            self._paid = used
        return self.left
