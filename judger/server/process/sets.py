"""Plays sets: those that the ladder chooses, and those that wait in the database."""

import time
from collections.abc import Container
from pathlib import Path

from django.db.models import F

from judger.errors import JudgerError
from judger.match.log import LOG_SUFFIX
from judger.match.spec import MatchSpec, random_seed
from judger.runs.rules import game_seed, nth_map, seatings
from judger.server.accounts.models import Team
from judger.server.contest import config
from judger.server.ladder import results
from judger.server.ladder.maps import next_map
from judger.server.ladder.models import Fault, GameSet, Rules
from judger.server.ladder.standings import publish
from judger.server.process.comparisons import ComparisonQueue
from judger.server.process.copies import Copies
from judger.server.process.disk import LogBudget
from judger.server.process.tallies import LadderByPlace, LadderByScore, LadderTally
from judger.server.process.work import Pauses, RecentUse, TaskGenerator, Work
from judger.server.submissions.models import Submission, active_versions
from judger.stats import tally

_SHORTEST_WAIT_TO_FIT = 1.0  # seconds
_SHARE_FOR_FITTING = 0.04  # of the time; workers that end meanwhile stand idle
_TRIES = 3  # of a queued set
_MOST_VOIDED_AT_A_LOOK = 200
_MOST_IN_VIEW = 2000  # of the queued sets


class Ladder:
    """Keeps the ratings fresh, chooses the rated sets, and plays any set."""

    def __init__(self, rules: Rules, copies: Copies, budget: LogBudget) -> None:
        self.rules, self.copies, self._budget = rules, copies, budget
        self._settings = rules.settings()._replace(maps=())  # a task carries only its own map
        self._maps = {one.name: one for one in rules.maps}
        self._tally: LadderTally = LadderByScore(rules) if rules.ranks_by_score else LadderByPlace(rules)
        self._fitted: Container[int] = ()  # the versions that were active at the latest fit
        self._fit_due, self._is_stale = 0.0, True
        self._enough, self._disqualified = 0, set[int]()
        self._active: dict[int, int] = {}  # each version's team
        self.queued: dict[int, GameSet] = {}  # rated sets that are to be played again, by id
        self._playing: dict[int, GameSet] = {}  # by `id`, as they have no key yet
        self._unfitted: list[GameSet] = []
        self._preparing: list[int] = []  # versions that are being unpacked or built again
        self._use, self._pauses = RecentUse(), Pauses()

    def look(self) -> None:
        disqualified = set(Team.objects.filter(is_disqualified=True).values_list("pk", flat=True))
        seen = dict(active_versions().values_list("pk", "team")), config().games_per_version, disqualified
        self._is_stale |= seen != (self._active, self._enough, self._disqualified)
        self._active, self._enough, self._disqualified = seen
        if self._is_stale and time.monotonic() >= self._fit_due:
            began = time.process_time()
            self._fit_again()
            seconds = time.process_time() - began
            self._fit_due = time.monotonic() + max(_SHORTEST_WAIT_TO_FIT, seconds / _SHARE_FOR_FITTING)

    def _fit_again(self) -> None:
        """Refit all ratings. A disqualified team's games count for nobody."""
        working = Submission.objects.filter(state=Submission.State.WORKS, team__is_disqualified=False)
        teams = dict(working.exclude(team__is_for_trials=True).values_list("pk", "team"))
        house = set(active_versions().filter(team__is_house=True).values_list("pk", flat=True))
        active = self._active.keys() & teams.keys()
        ratings = self._tally.fit(teams, active, house & teams.keys(), self._enough)
        self._fitted, self._unfitted, self._is_stale = active, [], False
        publish(self.rules, ratings, self._enough)

    def take(self, scratch: Path) -> Work | None:
        ready = {
            pk: team
            for pk, team in self._active.items()
            if pk in self._fitted and pk not in self._pauses and pk not in self._preparing
        }
        unstored = [*self.queued.values(), *self._playing.values()]
        games = self._tally.choose(ready, [*unstored, *self._unfitted], self._use.by_team, random_seed())
        if not games:
            return None
        versions = versions_of(games)
        if games.seed_number is None:
            games.seed, games.map = random_seed(), next_map(self.rules, versions, unstored)
        self._playing[id(games)] = games
        return Work(f"Ladder: {_names(versions)}", self._rate(games, versions, scratch))

    def _rate(self, games: GameSet, versions: list[Submission], scratch: Path) -> TaskGenerator[None]:
        yield from self.play(games, versions, scratch)
        del self._playing[id(games)]
        self._use.add(versions[0].team_id, len(versions))

    def play(self, games: GameSet, versions: list[Submission], scratch: Path) -> TaskGenerator[bool]:
        """Play and store a set, and return whether that worked. After a fault, none of its games counts."""
        suspects = versions
        try:
            with self.copies.holding(versions):
                for version in versions:
                    suspects = [version]
                    yield from self._prepare(version)
                suspects = versions
                played = yield from self._play_games(games, versions, scratch)
        except JudgerError as fault:
            Fault.note(f"Games of {_names(suspects)} were not counted. {fault}")
            self._pauses.note({version.pk for version in suspects}, is_fault=True)
            return False
        self._pauses.note(games.versions, is_fault=False)
        games.rules, size = self.rules, sum(game.log.stat().st_size for game in played)
        self.count(games, results.store(games, played))
        self._budget.ladder += size
        if games.is_rated:
            self._unfitted.append(games)
        return True

    def _prepare(self, version: Submission) -> TaskGenerator[None]:
        self._preparing.append(version.pk)
        try:
            yield from self.copies.prepare(version)
        finally:
            self._preparing.remove(version.pk)

    def _play_games(
        self, games: GameSet, versions: list[Submission], scratch: Path
    ) -> TaskGenerator[list[results.Played]]:
        is_alone = self.rules.seats == 1  # then each version plays the same seed by itself
        tables = [(one,) for one in versions] if is_alone else seatings(versions, games.seed)
        specs = [
            MatchSpec(
                self._settings,
                tuple(version.snapshot for version in table),
                game_seed(games.seed, rotation, is_alone or self._settings.game.same_deal),
                str(scratch / f"{rotation}{LOG_SUFFIX}"),
                map=self._maps.get(games.map),
                flushes_rounds=False,
            )
            for rotation, table in enumerate(tables)
        ]
        outcomes = yield specs
        if fault := next((outcome for outcome in outcomes if isinstance(outcome, JudgerError)), None):
            raise fault
        return list(map(results.Played, tables, outcomes, (Path(spec.log) for spec in specs)))

    def count(self, games: GameSet, meetings: list[tally.PairTally]) -> None:
        """Take note of a set that was just stored or made void."""
        if games.is_rated and games.rules == self.rules:
            self._tally.count(games, meetings)
            self._is_stale = True


class Requests:
    """The queue of challenges and comparisons, by turns between the teams, and of sets to be played again."""

    def __init__(self, ladder: Ladder) -> None:
        self._ladder, self._comparisons = ladder, ComparisonQueue(ladder.rules, ladder.copies, ladder.play)
        self._use, self._pauses = RecentUse(), Pauses()
        self._waiting: dict[int, int] = {}  # each set's challenger, or 0
        self._playing: set[int] = set()

    def look(self) -> None:
        for games in GameSet.objects.filter(state=GameSet.State.AGAIN)[:_MOST_VOIDED_AT_A_LOOK]:
            self._ladder.count(games, results.void(games))
        queued = GameSet.objects.filter(state=GameSet.State.QUEUED)
        in_view = queued.order_by(F("challenger").asc(nulls_last=True), "pk")[:_MOST_IN_VIEW]
        self._waiting = {games.pk: games.challenger_id or 0 for games in in_view}
        self._ladder.queued = {games.pk: games for games in in_view if games.is_rated}
        self._comparisons.look()

    def take(self, scratch: Path) -> Work | None:
        """Take a set for the team that has had fewest lately. Its challenges go before its comparison."""
        sets = [
            (self._use.of(team), False, pk, team)
            for pk, team in self._waiting.items()
            if pk not in self._playing and pk not in self._pauses
        ]
        comparisons = [(self._use.of(team), True, pk, team) for pk, team in self._comparisons.ready()]
        if not (sets or comparisons):
            return None
        _, is_comparison, pk, team = min(sets + comparisons)
        self._use.add(team, 1)
        if is_comparison:
            return self._comparisons.take(pk, random_seed(), scratch)
        self._playing.add(pk)
        versions = versions_of(games := GameSet.objects.get(pk=pk))
        title = f"{'Again' if games.is_rated else 'Challenge'}: {_names(versions)}"
        return Work(title, self._play(games, versions, scratch))

    def _play(self, games: GameSet, versions: list[Submission], scratch: Path) -> TaskGenerator[None]:
        rules = self._ladder.rules  # they may have changed since the set was queued
        if games.map not in rules.map_names:
            games.map = nth_map(rules.map_names, games.seed) or ""
        fits = len(versions) == (rules.seats if games.is_rated else max(rules.seats, 2))
        is_stored = fits and (yield from self._ladder.play(games, versions, scratch))
        self._pauses.note([games.pk], is_fault=not is_stored)
        if self._pauses.faults[games.pk] >= _TRIES:
            GameSet.objects.filter(pk=games.pk).update(state=GameSet.State.FAILED)
        self._playing.remove(games.pk)
        self._waiting.pop(games.pk, None)
        self._ladder.queued.pop(games.pk, None)


def versions_of(games: GameSet) -> list[Submission]:
    found = Submission.objects.select_related("team").in_bulk(games.versions)
    return [found[pk] for pk in games.versions]


def _names(versions: list[Submission]) -> str:
    return " against ".join(map(str, versions))
