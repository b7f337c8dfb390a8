"""The Bradley-Terry model over arrays, for `fit`. Bots are numbered from 0, and strengths are in logits."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from judger.stats.tally import PairTally

_PRIOR_GAMES = 0.5  # each bot is given this many draws against a bot rated 0
_FEWEST_PRIOR_GAMES, _MOST_PRIOR_GAMES = 0.5, 30.0  # when it is measured: fields of 800 to 60 Elo either way
_PRIOR_SETS = 2  # a meeting's variance starts as that of so many sets that are usual in the run
_PRIOR_SETS_OF_RUN = 8  # and the run's as that of so many, each won or lost whole
_MAX_GROUPS = 1000  # the side of the largest matrix

Array = NDArray[np.float64]
Indices = NDArray[np.intp]


def logistic(x: Array) -> Array:
    return np.asarray((1 + np.tanh(x / 2)) / 2)


class Meetings:
    """A tally is held here as columns, with a row for each two bots that met."""

    def __init__(self, bots: int, seats: int, rows: NDArray[np.int64]) -> None:
        self.bots, self.seats = bots, seats
        self.bot, self.rival = rows[:, 0].copy(), rows[:, 1].copy()
        self.column: dict[str, Array] = dict(zip(PairTally._fields, rows.T.astype(float, "C"), strict=True))
        self.scored = self.column["wins"] + self.column["draws"] + self.column["losses"]
        self.points = self.column["wins"] + self.column["draws"] / 2

    def totals(self, values: Array, for_rival: float = 1.0) -> Array:
        """Sum each bot's values over its meetings. With -1, the rival loses what the bot gains."""
        return np.bincount(self.bot, values, self.bots) + for_rival * np.bincount(
            self.rival, values, self.bots
        )

    def gaps(self, values: Array) -> Array:
        return values[self.bot] - values[self.rival]


class Errors(NamedTuple):
    """These errors say how wrong the strengths could be, against the field."""

    group: Indices  # each bot's
    shared: Array  # the covariance of the groups
    variance: Array  # each bot's, with its group's


class Model:
    """A model finds the strengths that make the results likeliest.

    Their errors are measured against the bots in `field`, or else against all. The prior games count as
    `prior_noise` times as noisy as plain ones.
    """

    def __init__(
        self,
        meetings: Meetings,
        field: Indices | None = None,
        prior_games: float = _PRIOR_GAMES,
        prior_noise: float = 1,
    ) -> None:
        self._meetings, self._prior_noise = meetings, prior_noise
        self._field = np.arange(meetings.bots) if field is None else field
        self.strength = np.zeros(meetings.bots)
        for _ in range(200):  # Newton's method, in short steps
            self._expected, above = logistic(meetings.gaps(self.strength)), logistic(self.strength)
            self.information = meetings.scored * self._expected * (1 - self._expected)  # of each meeting
            self._prior = prior_games * above * (1 - above)  # the information in each bot's prior games
            self._known = meetings.totals(self.information) + self._prior  # all there is on each bot
            surplus = meetings.totals(meetings.points - meetings.scored * self._expected, -1)
            self._pull = prior_games * (0.5 - above)
            step = self._newton_step(surplus + self._pull)
            if (longest := np.abs(step).max(initial=0)) < 1e-9:
                break
            self.strength += step / max(longest, 1)

    def with_measured_prior(self) -> "Model":
        """Fit again, with a prior that is as wide as the field itself seems to be (empirical Bayes).

        Pairing by rating stretches the plain fit, and only a prior that is true to the field undoes that.
        """
        model = self
        for _ in range(12):
            above, inflation = logistic(model.strength), model._inflation
            games = float((above * (1 - above)) @ model._learnt / (np.sum((above - 0.5) ** 2) + 1e-9))
            games = min(max(games, _FEWEST_PRIOR_GAMES), _MOST_PRIOR_GAMES)
            model = Model(self._meetings, self._field, inflation * games, inflation)
        return model

    @cached_property
    def centring_weights(self) -> Array:
        """Return each bot's share in where the field is. One that always loses or wins has next to none."""
        weights, known = np.zeros(self._meetings.bots), self._known[self._field]
        weights[self._field] = np.minimum(known, np.quantile(known, 0.75) / 4)
        return np.asarray(weights / weights.sum())

    @cached_property
    def errors(self) -> Errors:
        """Return the errors of the strengths, by a sandwich estimate."""
        prior_noise = self._prior_noise * self._prior
        noisy = self._meetings.totals(self._noise) + prior_noise
        response = self._response - self._by_group(self.centring_weights) @ self._response
        shared = response @ self._matrix(self._noise, prior_noise) @ response.T
        drift = response @ self._by_group(self._pull)  # the prior may be off by a factor of 2
        shared += np.outer(drift, drift) / 2
        own = noisy / self._known**2 - (self._by_group(noisy) / self._by_group(self._known) ** 2)[self._group]
        return Errors(self._group, shared, shared.diagonal()[self._group] + np.maximum(own, 0))

    def _newton_step(self, slope: Array) -> Array:
        """Solve for the next step by conjugate gradients, which walk the meetings and need no matrix."""
        meetings, known = self._meetings, self._known
        step, rest, direction = np.zeros(meetings.bots), slope, slope / known
        size = first_size = rest @ direction
        for _ in range(2 * meetings.bots):
            if size <= 1e-5 * first_size + 1e-24:
                break
            pull = meetings.totals(self.information * meetings.gaps(direction), -1) + self._prior * direction
            length = size / (direction @ pull)
            step, rest = step + length * direction, rest - length * pull
            size, last_size = rest @ (rest / known), size
            direction = rest / known + size / last_size * direction
        return step

    @cached_property
    def _group(self) -> Indices:
        """Return each bot's group. It is a group of its own, unless there are too many bots for a matrix.

        Then neighbours in strength share one, as it is they whose errors go together.
        """
        bots = self._meetings.bots
        return self.strength.argsort(kind="stable").argsort() * min(bots, _MAX_GROUPS) // bots

    def _by_group(self, values: Array) -> Array:
        return np.bincount(self._group, values).astype(float)

    def _matrix(self, of_meetings: Array, of_bots: Array) -> Array:
        side = self._group.max() + 1
        cell = self._group[self._meetings.bot] * side + self._group[self._meetings.rival]
        between = np.bincount(cell, of_meetings, side**2).reshape(side, side)
        between = between + between.T
        return np.asarray(np.diag(between.sum(axis=1) + self._by_group(of_bots)) - between)

    @cached_property
    def _response(self) -> Array:
        """Return how far each group's strength moves when one of them gains a point."""
        return np.linalg.inv(self._matrix(self.information, self._prior)).astype(float)

    @cached_property
    def _learnt(self) -> Array:
        """Return the share of each bot's strength that comes from its games and not from the prior."""
        return 1 - self._prior * self._response.diagonal()[self._group]

    @cached_property
    def _inflation(self) -> float:
        """Return how many times as noisy the results are as independent games without draws would be."""
        return float((self._noise.sum() + 1) / (self.information.sum() + 1))

    @cached_property
    def _noise(self) -> Array:
        """Return the variance of each meeting's points. It is measured, as the games of a set go together."""
        column, seats, scored = self._meetings.column, self._meetings.seats, self._meetings.scored
        sets, distinct = column["sets"], column["distinct"]
        lead = seats * (2 * self._expected - 1)
        squares = column["lead_squared"] - 2 * lead * column["lead"] + sets * lead**2
        seen = squares / (2 * seats) ** 2 * distinct / np.maximum(sets, 1)
        widest = self._expected * (1 - self._expected)

        # The fit has bent towards the results, and so hides a share of their scatter.
        hidden = min(self._learnt.sum() / max(distinct.sum() * 2 / seats, 1), 1)
        imagined = _PRIOR_SETS_OF_RUN / 4
        usual = widest * min((seen.sum() + imagined) / ((1 - hidden) * (distinct @ widest) + imagined), 1)
        of_one_set = (seen + (hidden * distinct + _PRIOR_SETS) * usual) / (distinct + _PRIOR_SETS)

        # One good game beats several rivals at once. The factor is exact for equal bots, both when all
        # places differ and when one bot wins and the rest draw, and that second case is the worst.
        draw_share = column["draws"].sum() / max(scored.sum(), 1)
        overlap = min((seats + 1) / 3 + draw_share * seats / 6, seats / 2)
        return np.asarray(overlap * scored**2 * of_one_set / np.maximum(distinct, 1))
