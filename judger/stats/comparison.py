"""Decides whether one bot is better than another."""

import math
from typing import Literal, NamedTuple

from judger.stats.pairs import (
    MIN_SAMPLES,
    Pairs,
    anytime_interval,
    elo_for,
    fixed_interval,
    log_likelihood_ratio,
)

ComparisonVerdict = Literal["better", "not better", "can't tell yet"]
_MIN_STREAK = 15
_RISK_OF_AN_END = 0.025  # of a 95% interval


class Criteria(NamedTuple):
    """How to decide whether the new bot's lead is `elo1` rather than `elo0`."""

    elo0: float = 0.0
    elo1: float = 20.0
    alpha: float = 0.05  # the chance of "better" at a lead of elo0
    beta: float = 0.05  # the chance of "not better" at a lead of elo1
    sequential: bool = True  # stop at the answer, and not at a number of games

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, pairs: Pairs) -> float:
        return log_likelihood_ratio(pairs, self.elo0, self.elo1)

    def test(self, pairs: Pairs) -> ComparisonVerdict:
        if pairs.distinct < MIN_SAMPLES:
            return "can't tell yet"
        llr, (lower, upper) = self.llr(pairs), self.bounds
        return "better" if llr >= upper else "not better" if llr <= lower else "can't tell yet"

    def stops_at(self, pairs: Pairs) -> bool:
        return only_repeats(pairs) or self.test(pairs) != "can't tell yet"


class Comparison(NamedTuple):
    """What a comparison found, from the new bot's side."""

    criteria: Criteria
    pairs: Pairs
    elo: float
    interval: tuple[float, float] | None  # None with too few distinct pairs
    verdict: ComparisonVerdict


def only_repeats(pairs: Pairs) -> bool:
    return pairs.streak >= max(_MIN_STREAK, pairs.distinct)


def compare(criteria: Criteria, pairs: Pairs, points: float, games: int) -> Comparison:
    """Judge the pairs. `points` and `games` take in every game, whether or not its pair is whole."""
    # A perfect score is taken as a quarter of a point short, to keep it finite.
    elo = elo_for(min(max(points, 0.25), games - 0.25) / games) if games else 0.0
    if pairs.distinct < MIN_SAMPLES:
        return Comparison(criteria, pairs, elo, None, "can't tell yet")
    interval = anytime_interval(pairs) if criteria.sequential else fixed_interval(pairs)
    return Comparison(criteria, pairs, elo, interval, _verdict(criteria, pairs, *interval))


def _verdict(criteria: Criteria, pairs: Pairs, low: float, high: float) -> ComparisonVerdict:
    """Take the test's answer. If it was cut short, ask the interval, unless it was to take less risk."""
    if criteria.sequential and (answer := criteria.test(pairs)) != "can't tell yet":
        return answer
    if low > criteria.elo0 and criteria.alpha >= _RISK_OF_AN_END:
        return "better"
    if high < criteria.elo1 and criteria.beta >= _RISK_OF_AN_END:
        return "not better"
    return "can't tell yet"
