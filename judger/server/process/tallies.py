"""Keeps the ladder's tally, by place or by score. From it come the ratings, and the next rated set."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Protocol

from django.db.models import QuerySet

from judger.runs.rules import nth_map, shared_seed
from judger.server.ladder.mean_scores import ScoreFit, ScoreTally, next_score_table
from judger.server.ladder.models import GameKind, GameSet, Listing, Meeting, Participation, Rules
from judger.server.ladder.results import read_sets
from judger.server.ladder.standings import Rating
from judger.stats import tally
from judger.stats.fit import Fit
from judger.stats.ladder import is_provisional, ladder_rating, next_tables
from judger.stats.pairs import MIN_SAMPLES


class LadderTally(Protocol):
    def count(self, games: GameSet, meetings: list[tally.PairTally]) -> None:
        """Take note of a rated set that was just stored or made void, and of its `meetings`."""

    def fit(self, teams: dict[int, int], active: set[int], house: set[int], enough: int) -> dict[int, Rating]:
        """Rate the versions of `teams`, which gives each one's team."""

    def choose(
        self,
        ready: dict[int, int],
        under_way: Sequence[GameSet],
        recent_games: Mapping[int, float],
        seed: int,
    ) -> GameSet | None:
        """Choose the next set among the `ready` versions. `under_way` has all that the fit does not know.

        The set has a seed and a map only if all versions must meet the same ones.
        """


class LadderByPlace:
    def __init__(self, rules: Rules) -> None:
        rows = Meeting.objects.filter(rules=rules).values_list(*tally.PairTally._fields)
        self._rules, self._tally = (
            rules,
            tally.Tally(rules.seats, map(tally.PairTally._make, rows.iterator())),
        )
        self._fit, self._uploads, self._enough = Fit([], self._tally), Counter[int](), 0

    def count(self, games: GameSet, meetings: list[tally.PairTally]) -> None:
        known = self._tally.meetings
        earlier = [known[key] for meeting in meetings if (key := (meeting.bot, meeting.rival)) in known]
        known |= tally.Tally(self._rules.seats, [*earlier, *meetings]).meetings

    def fit(self, teams: dict[int, int], active: set[int], house: set[int], enough: int) -> dict[int, Rating]:
        self._fit = fit = Fit(teams, self._tally, anchors=house or teams.keys())
        self._uploads, self._enough = Counter(teams.values()), enough
        ratings = {}
        for version, games in fit.games.items():
            rating = ladder_rating(fit, version, enough)
            ratings[version] = Rating(rating, None, None, games)
            if fit.distinct_sets[version] >= MIN_SAMPLES:
                low, high = fit.intervals[version]
                low = low if is_provisional(games, enough) else min(low, rating)  # the bar reaches its dot
                ratings[version] = Rating(rating, low, high, games)
        return ratings

    def choose(
        self,
        ready: dict[int, int],
        under_way: Sequence[GameSet],
        recent_games: Mapping[int, float],
        seed: int,
    ) -> GameSet | None:
        tables = [tuple(games.versions) for games in under_way]
        chosen = next_tables(
            self._fit, ready, tables, recent_games, 1, seed, uploads=self._uploads, enough=self._enough
        )
        return GameSet(rules=self._rules, versions=list(chosen[0])) if chosen else None


class LadderByScore:
    """Reads a version's scores from its stored games when it becomes active, and then keeps them up."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._tally = rules, ScoreTally(rules.seats)
        self._fit, self._uploads, self._enough = ScoreFit(self._tally, {}), Counter[int](), 0
        self._seeds_met: dict[int, int] = defaultdict(int)  # with one seat: a bit for each, by version

    def count(self, games: GameSet, meetings: list[tally.PairTally]) -> None:
        if games.state == GameSet.State.VOID:  # sums cannot be taken apart, so the next fit reads them again
            self._tally = ScoreTally(self._rules.seats)
        else:
            self._add(Participation.objects.filter(match__set=games))

    def fit(self, teams: dict[int, int], active: set[int], house: set[int], enough: int) -> dict[int, Rating]:
        is_alone = self._rules.seats == 1
        if is_alone and enough != self._enough:  # other seeds count now
            self._tally = ScoreTally(1)
        self._uploads, self._enough = Counter(teams.values()), enough
        if come := self._tally.change_field(teams if is_alone else active):
            for version in come:
                self._seeds_met.pop(version, None)
            listed = Listing.objects.filter(version__in=come, kind=GameKind.RATED).values("match")
            self._add(Participation.objects.filter(match__in=listed, match__set__rules=self._rules))
        self._fit = fit = ScoreFit(self._tally, teams, enough)
        ratings = {}
        for version, games in fit.games.items():
            low, high = fit.intervals.get(version) or (None, None)
            ratings[version] = Rating(fit.means.get(version), low, high, games)
        return ratings

    def _add(self, players: QuerySet[Participation]) -> None:
        for one in read_sets(players.exclude(match__set__state=GameSet.State.VOID)):
            if one.seed_number is not None:
                [version] = one.scores
                if one.seed_number >= self._enough or self._seeds_met[version] >> one.seed_number & 1:
                    continue
                self._seeds_met[version] |= 1 << one.seed_number
            self._tally.add(one.scores, one.is_new)

    def choose(
        self,
        ready: dict[int, int],
        under_way: Sequence[GameSet],
        recent_games: Mapping[int, float],
        seed: int,
    ) -> GameSet | None:
        tables = [tuple(games.versions) for games in under_way]
        table = next_score_table(
            self._fit, ready, tables, recent_games, seed, uploads=self._uploads, enough=self._enough
        )
        if not table:
            return None
        games = GameSet(rules=self._rules, versions=list(table))
        if self._rules.seats == 1:
            taken = {one.seed_number for one in under_way if one.versions == games.versions}
            # Any that it lacks, so that a seed on which the game fails does not hold up the rest.
            numbers = ((seed + step) % self._enough for step in range(self._enough))
            lacking = (n for n in numbers if n not in taken and not self._seeds_met[table[0]] >> n & 1)
            if (number := next(lacking, None)) is None:
                return None
            games.seed_number, games.seed = number, shared_seed(self._rules.seed, number)
            games.map = nth_map(self._rules.map_names, number) or ""
        return games
