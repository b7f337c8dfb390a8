"""Mean scores and their intervals, from a few running sums (docs/statistics.md)."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce
from statistics import fmean
from typing import Any, NamedTuple

from judger.stats.pairs import ELO_PER_LOGIT, MIN_SAMPLES, Z_95

_IMAGINED_SETS = 4  # with the scatter that is usual in the field, so that a few equal scores prove little
_SKEW_WEIGHT = 3  # times Edgeworth's term, since a sample shows less of a long tail than there is
_SETS_OF_SKEW = 2  # the same for the sequential test: usual leads that it discounts for each unit of skew
_SETS_TO_STOP = 100  # fewer may well lack the rare large loss that outweighs many small gains
_MIXED_FOR = 30  # sets: the scale of the normal mixture behind an interval that holds at any time


class SeatScore(NamedTuple):
    """What the game gave a seat."""

    value: float
    failed: bool = False

    def counted(self, lowest: float) -> float:
        """Return what it counts as, given the run's lowest score. Below 0, stopping early could pay."""
        return lowest if self.failed and lowest < 0 else self.value


class ScoredSet(NamedTuple):
    """One bot's part in one set."""

    mean: float
    weight: float  # its number of games, unless a field has weighed its map
    is_new: bool  # whole, and no repeat
    luck: Hashable  # equal for sets whose luck goes together, such as those with one seed
    rivals: frozenset[int] | None = None  # None if chance chose them
    map: str | None = None


class Sums(NamedTuple):
    """All that an interval needs to know of any number of samples."""

    sets: int = 0  # repeats included
    distinct: int = 0
    mean: float = 0.0
    squares: float = 0.0  # of the distances from the mean
    cubes: float = 0.0

    def merged(self, other: "Sums") -> "Sums":
        if not (self.sets and other.sets):
            return self if self.sets else other
        own, its, sets, gap = self.sets, other.sets, self.sets + other.sets, other.mean - self.mean
        squares = gap**2 * own * its / sets
        cubes = gap / sets * (squares * (own - its) + 3 * (own * other.squares - its * self.squares))
        return Sums(
            sets,
            self.distinct + other.distinct,
            self.mean + gap * its / sets,
            self.squares + other.squares + squares,
            self.cubes + other.cubes + cubes,
        )

    @property
    def spread(self) -> float:
        """The root mean square of the distances from the mean, or 0 if they come only from rounding."""
        spread = math.sqrt(self.squares / max(self.sets, 1))
        return spread if spread > 1e-12 * abs(self.mean) else 0.0

    @property
    def variance(self) -> float:
        """The variance of one sample. Repeats shape it, but only distinct samples make it surer."""
        return self.spread**2 * self.distinct / (self.distinct - 1) if self.distinct > 1 else 0.0

    @property
    def skew(self) -> float:
        """How much longer the high tail is than the low one."""
        return self.cubes / self.sets / self.spread**3 if self.spread**3 else 0.0

    def interval(
        self, usual_variance: float = 0.0, *, at_any_time: bool = False, freedom: int | None = None
    ) -> tuple[float, float] | None:
        """Return Student's 95% interval for the mean, stretched on the side of a long tail.

        `usual_variance` is that of others in the field, and can only widen it. `at_any_time` makes it
        Robbins's confidence sequence. There is no interval with too few distinct samples.
        """
        if (count := self.distinct) < MIN_SAMPLES:
            return None
        growth, variance = 1 + count / _MIXED_FOR, self.variance
        z = math.sqrt(growth / (growth - 1) * math.log(growth / 0.05**2)) if at_any_time else Z_95
        variance += max(usual_variance - variance, 0) * _IMAGINED_SETS / (count + _IMAGINED_SETS)
        error, t = math.sqrt(variance / count), student_t(z, freedom or count - 1)
        stretch = _SKEW_WEIGHT * self.skew * (2 * z**2 + 1) / (6 * math.sqrt(count))
        return self.mean - error * (t - min(stretch, 0)), self.mean + error * (t + max(stretch, 0))


class ScoreSums(NamedTuple):
    """One bot's sets, or its leads over a rival. A store can keep it in place of the games.

    What a failure counts as can still fall, so sets are summed apart by how much of them failed.
    """

    given: Sums = Sums()  # as the game scored them
    parts: Mapping[float, Sums] = {}  # with each failure at 0, by the share that failed
    lowest: float = 0.0  # of its scores, if that is below 0

    def plus(self, own: Sequence[SeatScore], is_new: bool, rival: Sequence[SeatScore] = ()) -> "ScoreSums":
        """Count one whole set, from the bot's score in each game. With a `rival`'s, count its lead."""

        def lead(figure: Callable[[SeatScore], float]) -> float:
            return fmean(map(figure, own)) - (fmean(map(figure, rival)) if rival else 0)

        given = Sums(1, int(is_new), lead(lambda score: score.value))
        part = given._replace(mean=lead(lambda score: 0 if score.failed else score.value))
        lowest = min(score.value for score in (*own, *rival))
        return self.merged(ScoreSums(given, {lead(lambda score: score.failed): part}, lowest))

    def merged(self, other: "ScoreSums") -> "ScoreSums":
        both = {share: self.parts.get(share, Sums()).merged(part) for share, part in other.parts.items()}
        return ScoreSums(
            self.given.merged(other.given), {**self.parts, **both}, min(self.lowest, other.lowest)
        )

    def counted(self, lowest: float = 0.0) -> Sums:
        """Return the sums by the rule of `SeatScore.counted`. `lowest` is that of the whole field."""
        if (lowest := min(lowest, self.lowest)) >= 0 or not any(self.parts):
            return self.given
        parts = (part._replace(mean=part.mean + share * lowest) for share, part in sorted(self.parts.items()))
        return reduce(Sums.merged, parts)

    def as_json(self) -> list[Any]:
        return [list(self.given), [[share, *part] for share, part in self.parts.items()], self.lowest]

    @staticmethod
    def from_json(stored: Sequence[Any]) -> "ScoreSums":
        given, parts, lowest = stored
        return ScoreSums(Sums(*given), {share: Sums(*part) for share, *part in parts}, lowest)


class Leads(NamedTuple):
    """One bot's leads in score over one rival, set by set. It is to scores what `Pairs` is to places."""

    scores: ScoreSums = ScoreSums()
    streak: int = 0  # repeats since the last new set

    def plus(self, own: Sequence[SeatScore], rival: Sequence[SeatScore], is_new: bool) -> "Leads":
        return Leads(self.scores.plus(own, is_new, rival), 0 if is_new else self.streak + 1)

    @property
    def distinct(self) -> int:
        return self.scores.given.distinct

    @property
    def unit(self) -> str:
        return "points a game"

    @property
    def can_stop(self) -> bool:
        return self.distinct >= _SETS_TO_STOP

    @property
    def mean(self) -> float:
        return self.scores.counted().mean

    @property
    def usual_size(self) -> float:
        """The root mean square of the leads, whoever had them."""
        sums = self.scores.counted()
        return math.hypot(sums.mean, sums.spread)

    def lead_at(self, elo: float) -> float:
        """Return the lead in score that is as hard to see as `elo` is in a game of wins and losses."""
        return _in_usual_sizes(elo) * self.usual_size

    def llr(self, elo0: float, elo1: float) -> float:
        """Weigh `elo1` against `elo0`, with the leads taken as normal and measured in their usual size."""
        low, high = _in_usual_sizes(elo0), _in_usual_sizes(elo1)
        lead = self.mean / self.usual_size if self.usual_size else 0.0
        evidence, skew = self.distinct * (lead - (low + high) / 2), self.scores.counted().skew
        if evidence * skew < 0:  # a long tail on the other side may yet undo some of it
            evidence = math.copysign(max(abs(evidence) - _SETS_OF_SKEW * abs(skew), 0), evidence)
        return (high - low) * evidence + 0.0  # never -0.0

    def interval(self, at_any_time: bool) -> tuple[float, float] | None:
        return self.scores.counted().interval(self.usual_size**2, at_any_time=at_any_time)


def mean_score(scores: Sequence[SeatScore], lowest: float) -> float:
    return fmean(score.counted(lowest) for score in scores)


def mean_of_sets(sets: Sequence[ScoredSet]) -> float:
    return fmean([one.mean for one in sets], [one.weight for one in sets])


def student_t(z: float, freedom: int) -> float:
    """Return the quantile of Student's t that matches `z` of the normal, by Fisher's expansion."""
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return float(sum(term / freedom**power for power, term in enumerate(terms)))


def _in_usual_sizes(elo: float) -> float:
    """Return the mean lead in a pair of games without draws, over its root mean square at equal strength."""
    return math.sqrt(2) * math.tanh(elo / ELO_PER_LOGIT / 2)
