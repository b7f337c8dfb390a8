"""The mean scores of a field of bots, with intervals and ranges of ranks (docs/statistics.md)."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import chain
from statistics import median
from typing import NamedTuple

import numpy as np

from judger.stats.pairs import MIN_SAMPLES, Z_95
from judger.stats.scores import ScoredSet, Sums, mean_of_sets, student_t


class _Scatter(NamedTuple):
    sums: Sums  # of one sample for each `luck`
    errors: dict[Hashable, float]  # what each `luck` adds to the error of the mean
    freedom: int


class ScoreField:
    """Estimates each bot's mean score from its sets. Every result is a dict by a bot's id."""

    def __init__(self, sets: Mapping[int, Sequence[ScoredSet]], at_any_time: bool = False) -> None:
        mix = _weights_by_map(chain.from_iterable(sets.values()))
        self._scatters = {bot: _scatter(_with_mix(own, mix)) for bot, own in sets.items()}
        sums = {bot: scatter.sums for bot, scatter in self._scatters.items()}
        usual = median([one.variance for one in sums.values() if one.variance] or [0])
        self.means = {bot: one.mean for bot, one in sums.items()}
        self.distinct_sets = {bot: one.distinct for bot, one in sums.items()}
        self.intervals = {
            bot: one.interval(usual, at_any_time=at_any_time, freedom=self._scatters[bot].freedom)
            for bot, one in sums.items()
        }

    def rank_ranges(self, bots: Sequence[int]) -> dict[int, tuple[int, int]]:
        """Find each bot's range of ranks: behind the surely better, and ahead of the surely worse.

        Luck that two bots shared cancels in the gap between them.
        """
        by_luck: dict[Hashable, dict[int, float]] = defaultdict(dict)
        for at, bot in enumerate(bots):
            for luck, error in self._scatters[bot].errors.items():
                by_luck[luck][at] = error
        shared = np.zeros((len(bots), len(bots)))
        for errors in by_luck.values():
            values = list(errors.values())
            shared[np.ix_(list(errors), list(errors))] += np.outer(values, values)
        own = shared.diagonal()
        of_gaps = np.sqrt(np.maximum(own[:, None] + own - 2 * shared, 0))
        t = np.array([student_t(Z_95, self._scatters[bot].freedom) for bot in bots])
        known = np.array([self.distinct_sets[bot] >= MIN_SAMPLES for bot in bots], bool)
        means = np.array([self.means[bot] for bot in bots])
        is_ahead = (means[:, None] - means > np.maximum(t[:, None], t) * of_gaps) & known[:, None] & known
        behind, ahead = is_ahead.sum(axis=0).tolist(), is_ahead.sum(axis=1).tolist()
        return {bot: (1 + behind[at], len(bots) - ahead[at]) for at, bot in enumerate(bots)}


def _weights_by_map(sets: Iterable[ScoredSet]) -> dict[str | None, float]:
    weights = defaultdict[str | None, float](float)
    for one in sets:
        weights[one.map] += one.weight
    return weights


def _with_mix(sets: Sequence[ScoredSet], mix: Mapping[str | None, float]) -> Sequence[ScoredSet]:
    """Weigh a bot's maps as `mix` does, so that one more set on a rich map is worth nothing."""
    own = _weights_by_map(sets)
    scales = {map: mix[map] / weight for map, weight in own.items()}
    if len(set(scales.values())) < 2:
        return sets
    return [one._replace(weight=one.weight * scales[one.map]) for one in sets]


def _scatter(sets: Sequence[ScoredSet]) -> _Scatter:
    """Measure a bot's luck, which is how far each set lies from those on the same terms."""
    if not sets:
        return _Scatter(Sums(), {}, 1)
    groups = _groups(sets)
    total, errors = sum(one.weight for one in sets), defaultdict[Hashable, float](float)
    for group in groups:
        centre = mean_of_sets(group)
        for one in group:
            errors[one.luck] += (one.mean - centre) * one.weight / total
    count, distinct = len(errors), len({one.luck for one in sets if one.is_new})
    # Each group's mean has bent towards its sets, and so hides a share of their scatter.
    new = sum(one.is_new for one in sets)
    hidden = math.sqrt((new - 1) / (new - len(groups))) if len(groups) > 1 else 1.0
    samples = [count * hidden * error for error in errors.values()]
    sums = Sums(count, distinct, mean_of_sets(sets), *(math.fsum(one**n for one in samples) for n in (2, 3)))
    scale = hidden * math.sqrt(count / max(distinct - 1, 1))
    freedom = max(min(distinct - 1, new - len(groups)), 1)
    return _Scatter(sums, {luck: scale * error for luck, error in errors.items()}, freedom)


def _groups(sets: Sequence[ScoredSet]) -> list[list[ScoredSet]]:
    """Group sets by rivals and map, as finely as leaves two distinct sets in each group."""
    keys: list[Callable[[ScoredSet], Hashable]] = [lambda one: (one.rivals, one.map), lambda one: one.rivals]
    for key in keys:
        groups: dict[Hashable, list[ScoredSet]] = defaultdict(list)
        for one in sets:
            groups[key(one)].append(one)
        new = Counter(key for key, _ in {(key(one), one.luck) for one in sets if one.is_new})
        if all(new[name] >= 2 for name in groups):
            return list(groups.values())
    return [list(sets)]
