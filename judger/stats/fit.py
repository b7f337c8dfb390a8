"""Ratings from finishing orders, with intervals and ranges of ranks (docs/statistics.md)."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from judger.stats.model import Array, Indices, Meetings, Model
from judger.stats.pairs import ELO_PER_LOGIT, Z_95
from judger.stats.tally import PairTally, Tally


class Fit:
    """The ratings of `bots`, from their games with each other. Every result is a dict by a bot's id.

    Ratings average 0 over `anchors`, or else over all. An interval is for a bot's lead over all the bots, or
    with `against_anchors` over those alone. `swiss` says that a few rounds were paired by rating, and
    `variance_factors` are those of `shared_openings`. The intervals allow for both, and are worked out when
    first asked for.
    """

    def __init__(
        self,
        bots: Iterable[int],
        tally: Tally,
        *,
        anchors: Collection[int] = (),
        against_anchors: bool = False,
        swiss: bool = False,
        variance_factors: Mapping[int, float] | None = None,
    ) -> None:
        self.seats, self._swiss = tally.seats, swiss
        self._ids = sorted(bots)
        self._factors = np.array([(variance_factors or {}).get(bot, 1) for bot in self._ids], float)
        self._anchors = self._index(sorted(anchors) or self._ids)
        rows = np.fromiter(chain.from_iterable(tally.meetings.values()), np.int64)
        rows = rows.reshape(-1, len(PairTally._fields))
        rows = rows[np.isin(rows[:, :2], self._ids).all(axis=1)]
        rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]  # so that even rounding ignores the order of games
        rows[:, :2] = np.searchsorted(self._ids, rows[:, :2])
        self._meetings = meetings = Meetings(len(self._ids), self.seats, rows)
        self._model = Model(meetings, self._anchors if against_anchors else None)

        self.ratings = self._by_id(self._elo(self._model))
        self.games = self._counts(meetings.column["games"])
        self.distinct_sets = self._counts(meetings.column["distinct"])
        # How many games against equals would have told as much as the bot's own games did.
        self.even_games = self._counts(4 * self._model.information)

    @cached_property
    def intervals(self) -> dict[int, tuple[float, float]]:
        """Each bot's 95% interval."""
        if not self._ids:
            return {}
        elo, centre = self._elo(self._model), self._elo(self._for_errors)
        centre += self._model.centring_weights @ (elo - centre)  # the same field in both
        margin = ELO_PER_LOGIT * Z_95 * np.sqrt(self._variance)
        low, high = (
            np.minimum(centre - margin, elo - margin / 2),
            np.maximum(centre + margin, elo + margin / 2),
        )
        return dict(zip(self._ids, zip(low.tolist(), high.tolist(), strict=True), strict=True))

    def rank_ranges(self, among: Sequence[int] | None = None) -> dict[int, tuple[int, int]]:
        """Find each bot's range of ranks: behind the surely better, and ahead of the surely worse."""
        bots = self._ids if among is None else among
        if not bots:
            return {}
        (group, shared, _), variance = self._for_errors.errors, self._variance
        elo, centre, field = self._elo(self._model), self._elo(self._for_errors), self._index(bots)
        ranges = {}
        for bot, at in zip(bots, field, strict=True):
            of_gap = variance[at] + variance[field] - 2 * shared[group[at], group[field]]
            gap, shown_gap = centre[field] - centre[at], elo[field] - elo[at]
            sure = (gap**2 > (ELO_PER_LOGIT * Z_95) ** 2 * of_gap) & (gap * shown_gap > 0)
            ranges[bot] = 1 + int(np.sum(sure & (gap > 0))), len(bots) - int(np.sum(sure & (gap < 0)))
        return ranges

    @cached_property
    def _for_errors(self) -> Model:
        return self._model.with_measured_prior() if self._swiss else self._model

    @property
    def _variance(self) -> Array:
        return np.asarray(self._for_errors.errors.variance * self._factors)

    def _elo(self, model: Model) -> Array:
        """Turn strengths into Elo, without the float noise that would part bots with the same results."""
        zero = model.strength[self._anchors].sum() / max(len(self._anchors), 1)
        return np.asarray(np.round(ELO_PER_LOGIT * (model.strength - zero), 5) + 0.0)

    def _counts(self, of_meetings: Array) -> dict[int, int]:
        totals = self._by_id(self._meetings.totals(of_meetings))
        return {bot: round(total / (self.seats - 1)) for bot, total in totals.items()}

    def _index(self, bots: Sequence[int]) -> Indices:
        return np.searchsorted(self._ids, bots)

    def _by_id(self, values: Array) -> dict[int, float]:
        return dict(zip(self._ids, values.tolist(), strict=True))
