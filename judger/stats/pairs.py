"""Statistics over pairs of games (docs/statistics.md).

A pair scores 0, 1/4, 1/2, 3/4 or 1, and nothing else is assumed about it.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

MIN_SAMPLES = 5  # distinct pairs, for an interval
ELO_LIMIT = 1200.0  # a score of 99.9%; it stands for "no bound"
ELO_PER_LOGIT = 400 / math.log(10)
Z_95 = 1.959964
PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
_STAKES = (0.95, 0.7, 0.45, 0.28, 0.16, 0.08, 0.03)  # the large ones suit short runs, the small ones long


class Pairs(NamedTuple):
    """One bot's pairs against one rival."""

    counts: tuple[int, ...] = (0, 0, 0, 0, 0)  # for each of PAIR_SCORES, repeats included
    distinct: int = 0
    streak: int = 0  # repeats since the last new pair

    def plus(self, points: int, is_new: bool) -> "Pairs":
        """Count one more pair. `points` is 2 for each win and 1 for each draw."""
        counts = (*self.counts[:points], self.counts[points] + 1, *self.counts[points + 1 :])
        return Pairs(counts, self.distinct + is_new, 0 if is_new else self.streak + 1)

    def for_rival(self) -> "Pairs":
        return self._replace(counts=self.counts[::-1])

    def samples(self) -> list[tuple[float, float]]:
        """List the scores and their weights, which add up to `distinct`, since a repeat adds no evidence."""
        share = self.distinct / max(sum(self.counts), 1)
        return [(score, n * share) for score, n in zip(PAIR_SCORES, self.counts, strict=True) if n]

    @property
    def unit(self) -> str:
        return "Elo"

    @property
    def can_stop(self) -> bool:
        return self.distinct >= MIN_SAMPLES

    def lead_at(self, elo: float) -> float:
        return elo

    def llr(self, elo0: float, elo1: float) -> float:
        return log_likelihood_ratio(self, elo0, elo1)

    def interval(self, at_any_time: bool) -> tuple[float, float] | None:
        if self.distinct < MIN_SAMPLES:
            return None
        return anytime_interval(self) if at_any_time else fixed_interval(self)


def expected_score(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def elo_for(score: float) -> float:
    if not expected_score(-ELO_LIMIT) < score < expected_score(ELO_LIMIT):
        return math.copysign(ELO_LIMIT, score - 0.5)
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def log_likelihood_ratio(pairs: Pairs, elo0: float, elo1: float) -> float:
    """Weigh `elo1` against `elo0`, each with the distribution of pair scores that suits it best."""
    samples = pairs.samples()

    def misfit(mean: float) -> float:
        tilt = _tilt(samples, mean)
        return sum(weight * math.log1p(tilt * (score - mean)) for score, weight in samples)

    return misfit(expected_score(elo0)) - misfit(expected_score(elo1))


def fixed_interval(pairs: Pairs) -> tuple[float, float]:
    """Return Wilson's 95% interval in Elo, for five outcomes and a number of pairs chosen beforehand."""

    def rules_out(samples: list[tuple[float, float]], mean: float) -> bool:
        excess = sum(weight * (score - mean) for score, weight in samples)
        # The variance of the best fit with this mean is the mean excess over the tilt.
        return excess > 0 and excess * _tilt(samples, mean) > Z_95**2

    return _interval(pairs, rules_out)


def anytime_interval(pairs: Pairs) -> tuple[float, float]:
    """Return a 95% interval in Elo that holds whenever and however the run was stopped.

    A gambler bets on each pair scoring above `mean`, at odds that are fair if that is the true mean.
    By Ville's inequality, the chance that fair bets ever multiply the purse by 40 is at most 2.5%.
    """

    def rules_out(samples: list[tuple[float, float]], mean: float) -> bool:
        growths = (
            sum(weight * math.log1p(stake * (score / mean - 1)) for score, weight in samples)
            for stake in _STAKES
        )
        return sum(math.exp(min(growth, 100)) for growth in growths) / len(_STAKES) >= 40

    return _interval(pairs, rules_out)


def _interval(
    pairs: Pairs, rules_out: Callable[[list[tuple[float, float]], float], bool]
) -> tuple[float, float]:
    """Find both ends by bisection. `rules_out` tells whether a mean is too low for the samples."""

    def lower_bound(samples: list[tuple[float, float]]) -> float:
        low, high = 0.0, 1.0
        for _ in range(24):
            middle = (low + high) / 2
            low, high = (middle, high) if rules_out(samples, middle) else (low, middle)
        return elo_for(low)

    return lower_bound(pairs.samples()), -lower_bound(pairs.for_rival().samples())


def _tilt(samples: list[tuple[float, float]], mean: float) -> float:
    """Find the tilt: the likeliest distribution with this mean divides weights by 1 + tilt * (score - mean).

    At either end of the tilt's range, what is left over goes to a score of 0 or 1 that was never seen.
    """
    low, high, tilt = -1 / (1 - mean), 1 / mean, 0.0
    for _ in range(40):  # Newton's method, with bisection where it would leave the range
        slope = bend = 0.0
        for score, weight in samples:
            term = (score - mean) / (1 + tilt * (score - mean))
            slope += weight * term
            bend += weight * term * term
        if abs(slope) <= 1e-7 * bend:
            break
        low, high = (tilt, high) if slope > 0 else (low, tilt)
        tilt += slope / bend
        if not low < tilt < high:
            tilt = (low + high) / 2
    return tilt
