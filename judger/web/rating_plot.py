"""Places ratings and their intervals on the plot beside the standings."""

from collections.abc import Sequence
from typing import NamedTuple

from judger.runs.ranking import BY_PLACE, Ranking
from judger.runs.standings import Standing

_MARGIN = 6  # percent of the width on each side, which only an interval with no end enters


class Bar(NamedTuple):
    """An interval, in percent of the plot's width. An open end has no bound, and runs to the edge."""

    left: float
    right: float
    is_open_left: bool
    is_open_right: bool


class RatingPlot:
    """One linear scale that holds zero, every rating and every bound."""

    def __init__(self, standings: Sequence[Standing], ranking: Ranking = BY_PLACE) -> None:
        self._no_bound = ranking.no_bound
        ends = [end for row in standings for end in (row.rating_low, row.rating_high) if end is not None]
        values = [
            0.0,
            *(row.rating for row in standings),
            *(end for end in ends if abs(end) != self._no_bound),
        ]
        self._low, self._high = (min(values), max(values)) if any(values) else (-1.0, 1.0)

    def x(self, rating: float) -> float:
        """Return a rating's place, in percent of the width."""
        return round(_MARGIN + (100 - 2 * _MARGIN) * (rating - self._low) / (self._high - self._low), 2)

    def share_of_lead(self, lead: float) -> float:
        """Put a lead on a scale from 0 to 1, on which level is 1/2 and the plot's whole width is an end."""
        return min(max(0.5 + lead / (self._high - self._low) / 2, 0), 1)

    def bar(self, row: Standing) -> Bar | None:
        low, high = row.rating_low, row.rating_high
        if low is None or high is None:
            return None
        is_open_left, is_open_right = low == -self._no_bound, high == self._no_bound
        left, right = 0 if is_open_left else self.x(low), 100 if is_open_right else self.x(high)
        return Bar(left, right, is_open_left, is_open_right)
