"""The scores of a run that is ranked by them, set by set."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from judger.runs.store import Store
from judger.stats.scores import ScoredSet, mean_of_sets, mean_score


class RunScores:
    """Holds each bot's part in each set, with failures at what they count as. Bots go by their ids."""

    def __init__(self, store: Store, bots: Iterable[int], is_swiss: bool) -> None:
        self.lowest = store.lowest_score()
        self.lowest_ok = store.lowest_score(with_failures=False)
        self.sets: dict[int, list[ScoredSet]] = {bot: [] for bot in bots}
        for games in store.sets():
            played = store.set_result(games)
            table = frozenset(played.scores)
            # A Swiss table's sets share the luck of its draw.
            luck = (games.round, table) if games.round and is_swiss else games.seed
            for bot, own in played.scores.items():
                mean = mean_score(own, self.lowest)
                self.sets[bot].append(
                    ScoredSet(mean, len(own), played.is_new, luck, table - {bot}, games.map)
                )

    def mean_against(self, bot: int, rivals: Collection[int]) -> float | None:
        met = [one for one in self.sets[bot] if one.rivals and not one.rivals.isdisjoint(rivals)]
        return mean_of_sets(met) if met else None

    @cached_property
    def by_rival(self) -> dict[tuple[int, int], float]:
        met = defaultdict(list)
        for bot, own in self.sets.items():
            for one in own:
                for rival in one.rivals or ():
                    met[bot, rival].append(one)
        return {key: mean_of_sets(sets) for key, sets in met.items()}

    @cached_property
    def by_map(self) -> dict[tuple[str | None, int], float]:
        met = defaultdict(list)
        for bot, own in self.sets.items():
            for one in own:
                met[one.map, bot].append(one)
        return {key: mean_of_sets(sets) for key, sets in met.items()}

    def leads_over(self, challenger: int) -> dict[int, list[ScoredSet]]:
        """Return each bot's sets with the challenger, with its lead over that one in place of its score."""

        def key(bot: int, one: ScoredSet) -> object:
            return one.luck, (one.rivals or frozenset()) | {bot}

        its = {key(challenger, one): one.mean for one in self.sets[challenger]}
        return {
            bot: [one._replace(mean=one.mean - its[key(bot, one)]) for one in own if key(bot, one) in its]
            for bot, own in self.sets.items()
        }
