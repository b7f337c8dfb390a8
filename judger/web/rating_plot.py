"""Places ratings and their intervals on the plot beside the standings."""

from collections.abc import Sequence
from typing import NamedTuple

from judger.runs.standings import Standing
from judger.stats.pairs import ELO_LIMIT

_MARGIN = 6  # percent of the width on each side, which only an interval with no end enters


class Bar(NamedTuple):
    """An interval, in percent of the plot's width. An open end has no bound, and runs to the edge."""

    left: float
    right: float
    is_open_left: bool
    is_open_right: bool


class RatingPlot:
    """One linear scale that holds zero, every rating and every bound."""

    def __init__(self, standings: Sequence[Standing]) -> None:
        ends = [end for row in standings for end in (row.rating_low, row.rating_high) if end is not None]
        values = [0.0, *(row.rating for row in standings), *(end for end in ends if abs(end) != ELO_LIMIT)]
        self._low, self._high = (min(values), max(values)) if any(values) else (-1.0, 1.0)

    def x(self, rating: float) -> float:
        """Return a rating's place, in percent of the width."""
        return round(_MARGIN + (100 - 2 * _MARGIN) * (rating - self._low) / (self._high - self._low), 2)

    def bar(self, row: Standing) -> Bar | None:
        low, high = row.rating_low, row.rating_high
        if low is None or high is None:
            return None
        is_open_left, is_open_right = low == -ELO_LIMIT, high == ELO_LIMIT
        left, right = 0 if is_open_left else self.x(low), 100 if is_open_right else self.x(high)
        return Bar(left, right, is_open_left, is_open_right)
