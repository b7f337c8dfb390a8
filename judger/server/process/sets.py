"""Plays sets: those that the ladder chooses, and those that wait in the database."""

import time
from collections import Counter
from pathlib import Path

from django.db.models import F

from judger.errors import JudgerError
from judger.match.log import LOG_SUFFIX
from judger.match.spec import MatchSpec, random_seed
from judger.runs.rules import game_seed, seatings
from judger.server.accounts.models import Team
from judger.server.contest import config
from judger.server.ladder import results
from judger.server.ladder.models import Fault, GameSet, Meeting, Rules
from judger.server.ladder.standings import publish
from judger.server.process.copies import Copies
from judger.server.process.disk import LogBudget
from judger.server.process.work import Pauses, RecentUse, TaskGenerator, Work
from judger.server.submissions.models import Submission, active_versions
from judger.stats import tally
from judger.stats.fit import Fit
from judger.stats.ladder import next_tables

_SHORTEST_WAIT_TO_FIT = 1.0  # seconds
_SHARE_FOR_FITTING = 0.04  # of the time; workers that end meanwhile stand idle
_TRIES = 3  # of a queued set
_MOST_VOIDED_AT_A_LOOK = 200
_MOST_IN_VIEW = 2000  # of the queued sets


class Ladder:
    """Keeps the tally and its fit, and chooses the rated games."""

    def __init__(self, rules: Rules, copies: Copies, budget: LogBudget) -> None:
        self.rules, self._settings, self._copies, self._budget = rules, rules.settings(), copies, budget
        rows = Meeting.objects.filter(rules=rules).values_list(*tally.PairTally._fields)
        self._tally = tally.Tally(rules.seats, map(tally.PairTally._make, rows.iterator()))
        self._fit = Fit([], self._tally)
        self._fit_due, self._is_stale = 0.0, True
        self._enough, self._disqualified = 0, set[int]()
        self._active: dict[int, int] = {}  # each version's team
        self._uploads = Counter[int]()
        self.queued: dict[int, tally.TableIds] = {}  # rated sets that are to be played again, by id
        self._playing: list[tally.TableIds] = []
        self._unfitted: list[tally.TableIds] = []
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
        self._fit = Fit(teams, self._tally, anchors=house & teams.keys() or teams.keys())
        self._uploads, self._unfitted, self._is_stale = Counter(teams.values()), [], False
        publish(self.rules, self._fit, self._enough)

    def take(self, scratch: Path) -> Work | None:
        ready = {
            pk: team
            for pk, team in self._active.items()
            if pk in self._fit.games and pk not in self._pauses and pk not in self._preparing
        }
        under_way, seed = [*self.queued.values(), *self._playing, *self._unfitted], random_seed()
        tables = next_tables(
            self._fit,
            ready,
            under_way,
            self._use.by_team,
            1,
            seed,
            uploads=self._uploads,
            enough=self._enough,
        )
        if not tables:
            return None
        self._playing.append(table := tables[0])
        games = GameSet(rules=self.rules, versions=list(table), seed=random_seed())
        versions = versions_of(games)
        return Work(f"Ladder: {_names(versions)}", self._rate(games, versions, scratch))

    def _rate(self, games: GameSet, versions: list[Submission], scratch: Path) -> TaskGenerator[None]:
        yield from self.play(games, versions, scratch)
        self._playing.remove(tuple(games.versions))
        self._use.add(versions[0].team_id, len(versions))

    def play(self, games: GameSet, versions: list[Submission], scratch: Path) -> TaskGenerator[bool]:
        """Play and store a set, and return whether that worked. After a fault, none of its games counts."""
        suspects = versions
        try:
            with self._copies.holding(versions):
                for version in versions:
                    suspects = [version]
                    yield from self._prepare(version)
                suspects = versions
                played = yield from self._play_games(games.seed, versions, scratch)
        except JudgerError as fault:
            Fault.note(f"Games of {_names(suspects)} were not counted. {fault}")
            self._pauses.note({version.pk for version in suspects}, is_fault=True)
            return False
        self._pauses.note(games.versions, is_fault=False)
        games.rules, size = self.rules, sum(game.log.stat().st_size for game in played)
        self.count(results.store(games, played))
        self._budget.ladder += size
        if games.is_rated:
            self._unfitted.append(tuple(games.versions))
        return True

    def _prepare(self, version: Submission) -> TaskGenerator[None]:
        self._preparing.append(version.pk)
        try:
            yield from self._copies.prepare(version)
        finally:
            self._preparing.remove(version.pk)

    def _play_games(
        self, set_seed: int, versions: list[Submission], scratch: Path
    ) -> TaskGenerator[list[results.Played]]:
        tables = seatings(versions, set_seed)
        specs = [
            MatchSpec(
                self._settings,
                tuple(version.snapshot for version in table),
                game_seed(set_seed, rotation, self._settings.game.same_deal),
                str(scratch / f"{rotation}{LOG_SUFFIX}"),
            )
            for rotation, table in enumerate(tables)
        ]
        outcomes = yield specs
        if fault := next((outcome for outcome in outcomes if isinstance(outcome, JudgerError)), None):
            raise fault
        return list(map(results.Played, tables, outcomes, (Path(spec.log) for spec in specs)))

    def count(self, meetings: list[tally.PairTally]) -> None:
        known = self._tally.meetings
        earlier = [known[key] for meeting in meetings if (key := (meeting.bot, meeting.rival)) in known]
        known |= tally.Tally(self.rules.seats, [*earlier, *meetings]).meetings
        self._is_stale |= bool(meetings)


class Requests:
    """The queue of challenges, by turns between the teams, and of sets that are to be played again."""

    def __init__(self, ladder: Ladder) -> None:
        self._ladder = ladder
        self._use, self._pauses = RecentUse(), Pauses()
        self._waiting: dict[int, int] = {}  # each set's challenger, or 0
        self._playing: set[int] = set()

    def look(self) -> None:
        for games in GameSet.objects.filter(state=GameSet.State.AGAIN)[:_MOST_VOIDED_AT_A_LOOK]:
            taken = results.void(games)
            self._ladder.count(taken if games.rules == self._ladder.rules else [])
        queued = GameSet.objects.filter(state=GameSet.State.QUEUED)
        challenges_first = queued.order_by(F("challenger").asc(nulls_last=True), "pk")
        rows = challenges_first.values_list("pk", "challenger", "versions")[:_MOST_IN_VIEW]
        self._waiting = {pk: team or 0 for pk, team, _ in rows}
        self._ladder.queued = {pk: tuple(versions) for pk, team, versions in rows if not team}

    def take(self, scratch: Path) -> Work | None:
        ready = [pk for pk in self._waiting if pk not in self._playing and pk not in self._pauses]
        if not ready:
            return None
        games = GameSet.objects.get(pk=min(ready, key=lambda pk: (self._use.of(self._waiting[pk]), pk)))
        self._use.add(self._waiting[games.pk], 1)
        self._playing.add(games.pk)
        versions = versions_of(games)
        title = f"{'Again' if games.is_rated else 'Challenge'}: {_names(versions)}"
        return Work(title, self._play(games, versions, scratch))

    def _play(self, games: GameSet, versions: list[Submission], scratch: Path) -> TaskGenerator[None]:
        fits = len(versions) == self._ladder.rules.seats  # the rules may have changed since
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
