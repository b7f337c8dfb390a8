"""Plays what a run's plan still lacks. It holds only the games under way; all else is in the store."""

import logging
import random
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from judger.errors import BuildFailed, CallerError, JudgerFault
from judger.games import ResolvedGame
from judger.match.spec import MatchSpec, Settings, random_seed
from judger.runs import disk
from judger.runs.changes import refuse_changes
from judger.runs.entries import Entry, enter
from judger.runs.formats import Schedule
from judger.runs.plan import BASELINES, COMPARE, GAUNTLET, Plan
from judger.runs.progress import Progress, Tracker
from judger.runs.schedule import BOTS, Entrant, Fixture, GameSet
from judger.runs.store import Store
from judger.runs.wording import plural
from judger.stats.pairs import Pairs
from judger.workers.pool import Pool
from judger_logic.matchlog import Record

MAX_FAULTS_IN_A_ROW = 6  # games; past this, the rest would fail too
LONG_RUN = 1000  # games
_SAMPLES = 6  # games, for an estimate
_SAMPLES_FROM = 2000  # sets
_BYTES_BESIDE_A_LOG = 6000  # a game's rows in the store and the exports, and the rest of the log's last block

# A worker on this machine calls it with the run's folder, a game's id, the rules and the log's records.
Afterwards = Callable[[Path, str, ResolvedGame, list[Record]], None]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Estimate:
    """What a tournament would take, judged from a few of its games."""

    format: str
    bots: int  # that built
    games: int  # in all, without a knockout's tie-breaks
    games_left: int
    sampled_games: int
    jobs: int
    seconds: float  # for the games that are left
    disk_mb: float  # likewise, with any site


class Coordinator:
    def __init__(
        self,
        store: Store,
        pool: Pool,
        seed: int | None,
        settings: Settings,
        plan: Plan,
        entries: Sequence[Entry],
        progress: Callable[[Progress], object] | None = None,
        afterwards: Afterwards | None = None,
    ) -> None:
        """Builds the bots and stores the plan."""
        self._afterwards = afterwards
        self._store, self._pool, self._plan = store, pool, plan
        self._folder = store.folder.resolve()
        if seed is None:
            seed = random_seed() if store.get("seed") is None else store.get("seed")
        refuse_changes(store, settings, seed, plan)
        self._settings = settings._replace(game=settings.game.kept_in(self._folder / BOTS))
        bots, failures = enter(store, pool, self._settings, entries)
        self._bots = _able_to_play(plan, bots, failures)
        pool.trusted = {bot.hash for bot in self._bots if bot.is_baseline}
        self._failed_before = {fixture.id for fixture, _ in store.faults()}
        self._failing: list[Fixture] = []
        with store.db:
            if not store.has_games():
                store.put(hides_names=True)
            store.set_settings(self._settings, seed)
            store.begin(plan, bots, failures)
            self._schedule = Schedule(store, plan, self._bots, seed)
            store.put(planned_games=0 if plan.is_sequential else self._schedule.games)
        self._tracker = Tracker(self._bots, progress)
        self._has_begun = False

    def play(self) -> None:
        if self._plan.is_sequential:
            self._play_until_answered()
        else:
            for stage in self._schedule.stages():
                for fixture in self._play(self._announced(self._missing(stage))):
                    self._count(fixture, is_fresh=True)
                    self._tracker.report(self._schedule.games)
            if not self._has_begun:
                self._tracker.report(self._schedule.games)
        self._tracker.finish()
        with self._store.db:
            self._store.put(is_finished=True)

    def estimate(self, bytes_in_site: Callable[[Path], int]) -> Estimate:
        """Plays a few of the games that are missing, so give it a store that may be thrown away."""
        samples: list[Fixture] = []
        for stage in self._schedule.stages():
            # One game of a set, and from all over the schedule, to meet more bots.
            firsts = chain.from_iterable(list(self._missing([games]))[:1] for games in stage)
            if samples := list(islice(firsts, _SAMPLES_FROM)):
                random.Random(0).shuffle(samples)
                del samples[max(_SAMPLES, self._pool.capacity) :]
                break
        left = self._schedule.games - self._store.games_played()
        began: dict[str, float] = {}
        seconds, logs = [], []

        def timed() -> Iterator[Fixture]:
            for fixture in samples:
                began[fixture.id] = time.monotonic()
                yield fixture

        for fixture in self._play(timed()):
            if self._store.result(fixture):
                seconds.append(time.monotonic() - began[fixture.id])
                logs.append(self._folder / fixture.log)
        sizes = [path.stat().st_size + _BYTES_BESIDE_A_LOG + bytes_in_site(path) for path in logs]
        if samples and not seconds:
            raise JudgerFault(f"No sample game could be played. {next(self._store.faults())[1]}")
        jobs = self._pool.capacity
        return Estimate(
            self._plan.format,
            len(self._bots),
            self._schedule.games,
            left,
            len(seconds),
            jobs,
            left * statistics.fmean(seconds or [0]) / jobs,
            left * statistics.fmean(sizes or [0]) / 1e6,
        )

    def _play_until_answered(self) -> None:
        """Pairs count in the order of the schedule, since quick games may well have other results.

        So the answer is the same for any number of jobs, and after any interruption.
        """
        plan, schedule, pairs = self._plan, self._schedule, Pairs()
        assert plan.criteria
        number, is_fresh = 0, False

        def ahead() -> Iterator[Fixture]:
            for later in range(number, plan.sets):
                if is_answered:
                    return
                games = schedule.sequential_set(later, counts=later <= number)
                yield from (fixture for fixture in games.fixtures() if not self._store.is_over(fixture))

        played, is_answered = self._play(ahead()), False
        self._tracker.report(plan.games, plan.criteria)
        while number < plan.sets and not is_answered:
            games = schedule.sequential_set(number, counts=True)
            while not all(map(self._store.is_over, games.fixtures())):
                is_fresh = True
                next(played)
            pairs = self._store.set_result(games).added_to(pairs, self._bots[0].id)
            for fixture in games.fixtures():
                self._count(fixture, is_fresh)
            self._tracker.report(plan.games, plan.criteria, pairs)
            if not (is_answered := plan.criteria.stops_at(pairs)):
                number += 1
        self._pool.drop_waiting()
        for _ in played:  # games under way do not count, but are kept for a longer run
            pass

    def _missing(self, sets: Iterable[GameSet]) -> Iterator[Fixture]:
        for games in sets:
            yield from (fixture for fixture in games.fixtures() if not self._count(fixture, is_fresh=False))

    def _announced(self, fixtures: Iterator[Fixture]) -> Iterator[Fixture]:
        for fixture in fixtures:
            if not self._has_begun:
                self._has_begun = True
                if (left := self._schedule.games - self._store.games_played()) >= LONG_RUN:
                    log.info(
                        "This is a long run: %s to play. It can be stopped and resumed.", plural(left, "game")
                    )
                self._tracker.report(self._schedule.games)
            yield fixture

    def _count(self, fixture: Fixture, is_fresh: bool) -> bool:
        """Returns whether the game is played."""
        if result := self._store.result(fixture):
            self._tracker.count(fixture, result, is_fresh)
        return result is not None

    def _play(self, fixtures: Iterable[Fixture]) -> Iterator[Fixture]:
        """Yields each game once it is stored, or given up."""
        for fixture, outcome in self._pool.perform((fixture, self._spec(fixture)) for fixture in fixtures):
            with self._store.db:
                if isinstance(outcome, Exception):
                    self._store.give_up(fixture, str(outcome))
                else:
                    self._store.record(fixture, outcome, disk.log_checksum(self._folder / fixture.log))
                    self._failing = []
            if isinstance(outcome, Exception) and fixture.id not in self._failed_before:
                self._failing = [*self._failing, fixture][-MAX_FAULTS_IN_A_ROW:]
                if len(self._failing) == MAX_FAULTS_IN_A_ROW and not self._is_one_entrant_failing():
                    raise JudgerFault(
                        f"{MAX_FAULTS_IN_A_ROW} games in a row could not be played. The last:", *outcome.args
                    )
            yield fixture

    def _is_one_entrant_failing(self) -> bool:
        """A bot that breaks the game each time must not end the run for the others."""
        common = set.intersection(*({bot.id for bot in fixture.seats} for fixture in self._failing))
        suspects = [bot.id for bot in self._bots[self._plan.format == GAUNTLET :] if not bot.is_baseline]
        return len(self._bots) > self._plan.seats and not common.isdisjoint(suspects)

    def _spec(self, fixture: Fixture) -> MatchSpec:
        bots = tuple(bot.snapshot(self._folder) for bot in fixture.seats)
        log = f"{self._folder}/{fixture.log}"
        then = self._afterwards and partial(self._afterwards, self._folder, fixture.id, self._settings.game)
        return MatchSpec(self._settings, bots, fixture.set.seed, log, afterwards=then)


def _able_to_play(plan: Plan, bots: list[Entrant], failures: dict[int, BuildFailed]) -> list[Entrant]:
    errors = [failures[bot.id] for bot in bots if bot.id in failures]
    for bot in bots:
        if bot.id in failures and (plan.format == COMPARE or bot.is_baseline):
            raise failures[bot.id]
    able = [bot for bot in bots if bot.id not in failures]
    entrants = sum(not bot.is_baseline for bot in able)
    if entrants < (1 if plan.format == BASELINES else plan.seats) or (
        plan.format == GAUNTLET and bots[0].id in failures
    ):
        raise CallerError("There is nothing to play until these are mended.", *map(str, errors))
    for error in errors:
        log.warning("%s The rest play without it.", error.summary)
    return able
