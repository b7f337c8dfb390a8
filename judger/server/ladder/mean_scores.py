"""Mean scores on a ladder, and what such a ladder plays next (docs/ladder.md).

A plain mean would depend on whom a version happened to meet, and so on when it was uploaded. Here only games
against today's active versions count, and each of those rivals counts equally.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from itertools import chain, permutations
from statistics import fmean, median
from typing import NamedTuple

from judger.stats.ladder import ENOUGH_GAMES, FIRST_GAMES, games_wanted, is_provisional
from judger.stats.scores import ScoreSums, SeatScore, Sums
from judger.stats.tally import TableIds


class ScoreTally:
    """Each version's scores against the versions of `field`, summed apart for each table of rivals."""

    def __init__(self, seats: int, field: Iterable[int] = ()) -> None:
        self.seats, self.field = seats, set(field)
        self.sums: dict[int, dict[TableIds, ScoreSums]] = defaultdict(dict)

    def add(self, scores: Mapping[int, Sequence[SeatScore]], is_new: bool = True) -> None:
        """Count one set, from each version's score in each of its games."""
        for version, own in scores.items():
            if self.field.issuperset(rivals := tuple(sorted(scores.keys() - {version}))):
                self.sums[version][rivals] = self.sums[version].get(rivals, ScoreSums()).plus(own, is_new)

    def change_field(self, field: Iterable[int]) -> set[int]:
        """Forget the rivals that have left. Return those that have come, whose sets must all be added now."""
        before, self.field = self.field, set(field)
        for version in (come := self.field - before):
            self.sums.pop(version, None)
        if gone := before - self.field:
            for version, own in self.sums.items():
                self.sums[version] = {rivals: sums for rivals, sums in own.items() if gone.isdisjoint(rivals)}
        return come


class ScoreFit:
    """The mean score of each version in `teams`, which gives its team. Every result is a dict by version.

    A provisional version has no mean. With one seat, that is until it has met all `enough` seeds.
    """

    def __init__(self, tally: ScoreTally, teams: Mapping[int, int], enough: int = ENOUGH_GAMES) -> None:
        self.seats = seats = tally.seats
        self.games: dict[int, int] = {}
        self.met: dict[int, Counter[int]] = {}  # sets with each rival
        field = tally.field & teams.keys()
        field_teams = {teams[version] for version in field}
        lowest = min((one.lowest for version in field for one in tally.sums[version].values()), default=0)
        estimates = {}
        for version, team in teams.items():
            own = {rivals: sums.counted(lowest) for rivals, sums in sorted(tally.sums[version].items())}
            games = self.games[version] = seats * sum(sums.sets for sums in own.values())
            met = self.met[version] = Counter()
            for rivals, sums in own.items():
                for rival in rivals:
                    met[rival] += sums.sets
            others = len(field_teams) - (team in field_teams)
            has_met_most = not is_provisional(games, enough) and 2 * len(met) > others
            if has_met_most if seats > 1 else games >= enough:
                estimates[version] = _estimate(own, math.comb(others, seats - 1))
        variances = (estimates[version].sums.variance for version in field & estimates.keys())
        usual = median([*filter(None, variances)] or [0])
        self.means = {version: one.sums.mean for version, one in estimates.items()}
        self.intervals = {
            version: one.sums.interval(usual, freedom=one.freedom) for version, one in estimates.items()
        }


class _Estimate(NamedTuple):
    sums: Sums  # as of plain samples that would give the same mean and error
    freedom: int


def _estimate(by_rivals: Mapping[TableIds, Sums], possible: int) -> _Estimate:
    """Average over the tables met, which are a sample of those `possible`, as in a two-stage survey."""
    tables, count = list(by_rivals.values()), len(by_rivals)
    seen = Counter(chain.from_iterable(by_rivals))  # with three seats or more, a rival is at several tables
    weights = [1 / math.prod(seen[rival] for rival in rivals) for rivals in by_rivals]
    mean, total = fmean([table.mean for table in tables], weights), sum(weights)
    between = within = 0.0
    for weight, table in zip(weights, tables, strict=True):
        scatter = (table.mean - mean) ** 2 * count / max(count - 1, 1)
        between += (weight / total) ** 2 * scatter
        # One set cannot tell its luck from its rivals' strength, so all of it is taken for luck.
        within += (weight / total) ** 2 * (
            scatter if table.sets == 1 else table.variance / max(table.distinct, 1)
        )
    share = min(count / max(possible, 1), 1)
    between, within = (1 - share) * between, share * within

    pooled = reduce(Sums.merged, tables)
    scale = math.sqrt((between + within) * pooled.distinct / pooled.variance) if pooled.variance else 0.0
    sums = pooled._replace(mean=mean, squares=pooled.squares * scale**2, cubes=pooled.cubes * scale**3)
    # Satterthwaite's degrees of freedom: a few rivals tell little about those that were not met.
    free_within = sum(max(table.distinct - 1, 1) for table in tables)
    doubt = between**2 / max(count - 1, 1) + within**2 / free_within
    return _Estimate(sums, max(round((between + within) ** 2 / doubt), 1) if doubt else free_within)


def next_score_table(
    fit: ScoreFit,
    teams: Mapping[int, int],
    under_way: Collection[TableIds],
    recent_games: Mapping[int, float],
    seed: int,
    *,
    uploads: Mapping[int, int] | None = None,
    enough: int = ENOUGH_GAMES,
) -> TableIds | None:
    """Choose a table, with the arguments of `next_tables`. None means that the ladder rests.

    It rests once each version has played an equal share of its games with every rival. No score sways the
    choice, since that would bias the means.
    """
    if len(teams) < (seats := fit.seats):
        return None
    coming = Counter(chain.from_iterable(under_way))
    coming_pairs = Counter(pair for table in under_way for pair in permutations(table, 2))
    used = Counter(teams.get(table[0]) for table in under_way)
    games = {version: fit.games[version] + seats * coming[version] for version in teams}

    def turn(version: int) -> tuple[int, float, int]:
        use = recent_games.get(teams[version], 0) + seats * used[teams[version]]
        return min(games[version], FIRST_GAMES), games[version] + use, version

    if seats == 1:
        wanting = [version for version in teams if games[version] < enough]
        return (min(wanting, key=turn),) if wanting else None
    rng = random.Random(f"ladder {seed}")
    for version in sorted(teams, key=turn):
        wanted = games_wanted(enough, (uploads or {}).get(teams[version], 1))
        share = wanted / seats * (seats - 1) / (len(teams) - 1)  # in sets
        known = fit.met[version]
        if (
            len(known) >= len(teams) - 1
            and known.keys() >= teams.keys() - {version}
            and min(known.values()) >= share
        ):
            continue
        met = {
            rival: known[rival] + coming_pairs[version, rival] for rival in sorted(teams) if rival != version
        }
        if min(met.values()) < share:
            return version, *sorted(met, key=lambda rival: (met[rival], rng.random()))[: seats - 1]
    return None
