"""Decides whether one bot is better than another."""

import math
from typing import Literal, NamedTuple

from judger.stats.pairs import Pairs, elo_for
from judger.stats.scores import Leads

Evidence = Pairs | Leads  # by place, where a lead is in Elo, or by score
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

    def llr(self, pairs: Evidence) -> float:
        return pairs.llr(self.elo0, self.elo1)

    def test(self, pairs: Evidence) -> ComparisonVerdict:
        if not pairs.can_stop:
            return "can't tell yet"
        llr, (lower, upper) = self.llr(pairs), self.bounds
        return "better" if llr >= upper else "not better" if llr <= lower else "can't tell yet"

    def stops_at(self, pairs: Evidence) -> bool:
        return only_repeats(pairs) or self.test(pairs) != "can't tell yet"


class Comparison(NamedTuple):
    """What a comparison found, from the new bot's side."""

    criteria: Criteria
    pairs: Evidence
    lead: float  # in Elo, or in score for each game
    interval: tuple[float, float] | None  # None with too few distinct pairs
    verdict: ComparisonVerdict

    @property
    def tested_leads(self) -> tuple[float, float]:
        """The criteria's `elo0` and `elo1`, in the unit of `lead`."""
        return self.pairs.lead_at(self.criteria.elo0), self.pairs.lead_at(self.criteria.elo1)


def only_repeats(pairs: Evidence) -> bool:
    return pairs.streak >= max(_MIN_STREAK, pairs.distinct)


def compare(criteria: Criteria, pairs: Pairs, points: float, games: int) -> Comparison:
    """Judge the pairs. `points` and `games` take in every game, whether or not its pair is whole."""
    # A perfect score is taken as a quarter of a point short, to keep it finite.
    elo = elo_for(min(max(points, 0.25), games - 0.25) / games) if games else 0.0
    return _judged(criteria, pairs, elo)


def compare_scores(criteria: Criteria, leads: Leads) -> Comparison:
    return _judged(criteria, leads, leads.mean)


def _judged(criteria: Criteria, pairs: Evidence, lead: float) -> Comparison:
    """Take the test's answer. If it was cut short, ask the interval, unless it was to take less risk."""
    found = Comparison(criteria, pairs, lead, pairs.interval(criteria.sequential), "can't tell yet")
    if not found.interval:
        return found
    if criteria.sequential and (answer := criteria.test(pairs)) != "can't tell yet":
        return found._replace(verdict=answer)
    (low, high), (no_gain, gain) = found.interval, found.tested_leads
    if low > no_gain and criteria.alpha >= _RISK_OF_AN_END:
        return found._replace(verdict="better")
    if high < gain and criteria.beta >= _RISK_OF_AN_END:
        return found._replace(verdict="not better")
    return found
