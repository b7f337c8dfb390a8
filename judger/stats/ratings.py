"""Bradley-Terry ratings, with intervals that rest on distinct pairs (docs/statistics.md)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from judger.stats.pairs import ELO_PER_LOGIT, Z_95, Pairs

_PRIOR_GAMES = 0.5  # each bot is given this many draws against a bot rated 0
_PRIOR_PAIRS = 2  # a pairing's variance starts as that of so many pairs, each won or lost whole

Array = NDArray[np.float64]


class Meeting(NamedTuple):
    """All the games of two bots, from the side of the first. Bots are numbered from 0."""

    bot: int
    rival: int
    points: float
    games: int
    pairs: Pairs


def fit_ratings(bots: int, meetings: Sequence[Meeting]) -> list[tuple[float, float]]:
    """Each bot's Elo against the average, and the half width of its 95% interval."""
    points, games = np.zeros((bots, bots)), np.zeros((bots, bots))
    for bot, rival, won, played, _ in meetings:
        points[bot, rival], points[rival, bot] = won, played - won
        games[bot, rival] = games[rival, bot] = played

    strength = np.zeros(bots)
    for _ in range(200):  # Newton's method, in short steps
        expected, against_prior = _logistic(strength[:, None] - strength), _logistic(strength)
        slope = (points - games * expected).sum(axis=1) + _PRIOR_GAMES * (0.5 - against_prior)
        prior = np.diag(_PRIOR_GAMES * against_prior * (1 - against_prior))
        information = _laplacian(games * expected * (1 - expected)) + prior
        step = np.linalg.solve(information, slope)
        if (longest := np.abs(step).max()) < 1e-8:
            break
        strength += step / max(longest, 1)

    # Games are not independent, so the noise in the points is measured rather than taken from the model.
    noise = np.zeros((bots, bots))
    for meeting in meetings:
        variance = _variance_of_points(meeting, expected[meeting.bot, meeting.rival])
        noise[meeting.bot, meeting.rival] = noise[meeting.rival, meeting.bot] = variance
    response = np.linalg.inv(information)
    response -= response.mean(axis=0)
    variances = (response @ (_laplacian(noise) + prior) * response).sum(axis=1)
    ratings = ELO_PER_LOGIT * (strength - strength.mean())
    margins = ELO_PER_LOGIT * Z_95 * np.sqrt(variances)
    return list(zip(ratings.tolist(), margins.tolist(), strict=True))


def _variance_of_points(meeting: Meeting, expected: float) -> float:
    pairs = meeting.pairs
    seen = sum(weight * (score - expected) ** 2 for score, weight in pairs.samples())
    widest = expected * (1 - expected)
    of_one_pair = (seen + _PRIOR_PAIRS * widest) / (pairs.distinct + _PRIOR_PAIRS)
    return meeting.games**2 * of_one_pair / max(pairs.distinct, 1)


def _logistic(x: Array) -> Array:
    return np.asarray((1 + np.tanh(x / 2)) / 2)


def _laplacian(weights: Array) -> Array:
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)
