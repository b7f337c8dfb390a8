"""Plays what a run's plan still lacks. It holds only the games under way; all else is in the store.

It hands out jobs and never waits for one, so it can share a pool with other work:

    while not run.is_done:
        while pool.has_room and (job := run.take()):
            pool.submit(job, job.task)
        for job, outcome in pool.collect(seconds):
            run.give(job, outcome)
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from pathlib import Path
from typing import NamedTuple

from judger.errors import BuildFailed, CallerError, JudgerFault
from judger.games import ResolvedGame
from judger.match.settings import Settings
from judger.match.spec import MatchSpec, random_seed
from judger.runs import disk
from judger.runs.changes import refuse_changes
from judger.runs.entries import Entry, enter
from judger.runs.formats import Schedule
from judger.runs.kept_maps import keep_maps
from judger.runs.plan import BASELINES, COMPARE, GAUNTLET, Plan
from judger.runs.progress import Progress, Tracker
from judger.runs.ranking import BY_SCORE, ranking_for
from judger.runs.rules import game_seed
from judger.runs.schedule import BOTS, Entrant, Fixture, ScheduledSet
from judger.runs.store import SetResult, Store
from judger.runs.wording import plural
from judger.workers.pool import SECONDS_BETWEEN_LOOKS, Pool
from judger.workers.tasks import Build, Task, TaskResult
from judger_logic.matchlog import Record

MAX_FAULTS_IN_A_ROW = 6  # games; past this, the rest would fail too
LONG_RUN = 1000  # games

# A worker on this machine calls it with the run's folder, a game's id, the rules and the log's records.
AfterGame = Callable[[Path, str, ResolvedGame, list[Record]], None]

log = logging.getLogger(__name__)


class RunJob(NamedTuple):
    """A build or a match that a run needs."""

    title: str
    task: Task
    on_outcome: Callable[[TaskResult], None]


RunJobs = Iterator[RunJob | None]  # None stands for a wait until some job is given back


class Coordinator:
    """A run that is being played. It builds the bots, stores the plan, and then plays the missing games."""

    # These exist once the bots are built.
    _bots: list[Entrant]
    _schedule: Schedule

    def __init__(
        self,
        store: Store,
        seed: int | None,
        settings: Settings,
        plan: Plan,
        entries: Sequence[Entry],
        progress: Callable[[Progress], object] | None = None,
        after_game: AfterGame | None = None,
    ) -> None:
        if seed is None:
            seed = random_seed() if store.get("seed") is None else store.get("seed")
        refuse_changes(store, settings, seed, plan)
        self.store = store
        self.is_done = False
        self.under_way = 0  # jobs that were taken and not yet given back
        self._seed, self._plan, self._after_game = seed, plan, after_game
        self._folder = store.folder.resolve()
        self._settings = settings._replace(game=settings.game.kept_in(self._folder / BOTS))
        self._ranking = ranking_for(settings.game, plan.seats)
        self._maps = {one.name: one for one in settings.maps}
        self._for_tasks = self._settings._replace(maps=())  # a match is sent only its own map
        self._entered, self._unbuilt = enter(store, entries)
        self._failed_before = {fixture.id for fixture, _ in store.faults()}
        self._failing: list[Fixture] = []
        self._tracker = Tracker(progress)
        self._jobs = self._all_jobs()

    def take(self) -> RunJob | None:
        """Return the next job, or None if the run is done or must wait for the jobs under way."""
        job = next(self._jobs, None)
        self.under_way += job is not None
        return job

    def give(self, job: RunJob, outcome: TaskResult) -> None:
        """Store the outcome of a job. Jobs may come back in any order."""
        self.under_way -= 1
        job.on_outcome(outcome)

    def progress(self) -> Progress:
        return self._tracker.progress()

    def play(self, pool: Pool) -> None:
        """Play to the end, on a pool that has no other work."""
        while not self.is_done:
            while pool.has_room and (job := self.take()):
                pool.submit(job, job.task)
            for job, outcome in pool.collect(SECONDS_BETWEEN_LOOKS) if self.under_way else ():
                self.give(job, outcome)

    def _all_jobs(self) -> RunJobs:
        yield from self._builds()
        self._begin()
        yield from self._games()
        self.is_done = True

    def _wait(self) -> RunJobs:
        while self.under_way:
            yield None

    def _builds(self) -> RunJobs:
        def built(bot: Entrant | None, failure: TaskResult) -> None:
            if bot and isinstance(failure, BuildFailed):
                self._unbuilt[bot.id] = failure
            elif failure:
                raise failure

        for program in self._settings.game.programs:
            yield RunJob(f"Building {program.name}", Build(self._for_tasks, program), partial(built, None))
        for bot in self._entered:
            if bot.hash:
                build = Build(self._for_tasks, bot.snapshot(self._folder))
                yield RunJob(f"Building {bot.name}", build, partial(built, bot))
        yield from self._wait()

    def _begin(self) -> None:
        store, plan = self.store, self._plan
        self._bots = _able_to_play(plan, self._entered, self._unbuilt)
        with store.db:
            if not store.has_games():  # a run keeps the rules that its first game was played by
                store.put(hides_names=True, hides_deals=not self._settings.game.same_deal)
                store.put(by_score=self._ranking is BY_SCORE)
            store.set_settings(self._settings, self._seed)
            store.begin(plan, self._entered, self._unbuilt)
            self._schedule = schedule = Schedule(
                store, plan, self._bots, self._seed, self._ranking, self._maps
            )
            store.put(planned_games=0 if plan.is_sequential else schedule.games)
        keep_maps(self._folder, self._settings.maps)
        self._tracker.begin(self._bots, lambda: schedule.games, plan.criteria, self._ranking)

    def _games(self) -> RunJobs:
        yield from self._games_until_answered() if self._plan.is_sequential else self._scheduled_games()
        self._tracker.finish()
        with self.store.db:
            self.store.put(is_finished=True)

    def _scheduled_games(self) -> RunJobs:
        def played(fixture: Fixture, outcome: TaskResult) -> None:
            self._record(fixture, outcome)
            self._count(fixture, is_fresh=True)
            self._tracker.report()

        has_begun = False
        for stage in self._schedule.stages():
            for fixture in self._missing(stage):
                if not has_begun:
                    has_begun = True
                    self._announce()
                yield self._match(fixture, played)
            yield from self._wait()
        if not has_begun:
            self._tracker.report()

    def _games_until_answered(self) -> RunJobs:
        """Play a sequential test.

        Pairs count in the order of the schedule, since quick games may well have other results. So the
        answer is the same for any number of jobs, and after any interruption.
        """
        plan, schedule, store, pairs = self._plan, self._schedule, self.store, self._ranking.no_evidence
        assert plan.criteria
        number, is_fresh = 0, False

        def jobs_ahead() -> RunJobs:
            for later in range(number, plan.sets):
                for fixture in _fixtures(schedule.sequential_sets(later, counts=later <= number)):
                    if not store.is_over(fixture):
                        yield self._match(fixture, self._record)

        ahead = jobs_ahead()
        self._tracker.report()
        for number in range(plan.sets):
            sets = schedule.sequential_sets(number, counts=True)
            while not all(map(store.is_over, _fixtures(sets))):
                is_fresh = True
                yield next(ahead, None)
            played = reduce(SetResult.beside, map(store.set_result, sets))
            self._tracker.pairs = pairs = played.added_to(pairs, self._bots[0].id, self._ranking)
            for fixture in _fixtures(sets):
                self._count(fixture, is_fresh)
            self._tracker.report()
            if plan.criteria.stops_at(pairs):
                break
        yield from self._wait()  # games under way do not count, but are kept for a longer run

    def _missing(self, sets: Iterable[ScheduledSet]) -> Iterator[Fixture]:
        for games in sets:
            yield from (fixture for fixture in games.fixtures() if not self._count(fixture, is_fresh=False))

    def _announce(self) -> None:
        if (left := self._schedule.games - self.store.games_played()) >= LONG_RUN:
            log.info("This is a long run: %s to play. It can be stopped and resumed.", plural(left, "game"))
        self._tracker.report()

    def _count(self, fixture: Fixture, is_fresh: bool) -> bool:
        """Add a game to the progress if it is played, and return whether it is."""
        if result := self.store.result(fixture):
            self._tracker.count(fixture, result, is_fresh)
        return result is not None

    def _match(self, fixture: Fixture, on_outcome: Callable[[Fixture, TaskResult], None]) -> RunJob:
        bots = tuple(bot.snapshot(self._folder) for bot in fixture.seats)
        seed = game_seed(fixture.set.seed, fixture.rotation, self._schedule.same_deal)
        then = self._after_game and partial(self._after_game, self._folder, fixture.id, self._settings.game)
        path, map = f"{self._folder}/{fixture.log}", self._maps.get(fixture.set.map or "")
        spec = MatchSpec(self._for_tasks, bots, seed, path, on_records=then, map=map, flushes_rounds=False)
        return RunJob(" against ".join(bot.name for bot in bots), spec, partial(on_outcome, fixture))

    def _record(self, fixture: Fixture, outcome: TaskResult) -> None:
        """Store a game, or give it up. Raises `JudgerFault` when nothing can be played."""
        with self.store.db:
            if isinstance(outcome, Exception):
                self.store.give_up(fixture, str(outcome))
            else:
                self.store.record(fixture, outcome, disk.log_checksum(self._folder / fixture.log))
                self._failing = []
        if isinstance(outcome, Exception) and fixture.id not in self._failed_before:
            self._failing = [*self._failing, fixture][-MAX_FAULTS_IN_A_ROW:]
            if len(self._failing) == MAX_FAULTS_IN_A_ROW and not self._is_one_entrant_failing():
                raise JudgerFault(
                    f"{MAX_FAULTS_IN_A_ROW} games in a row could not be played. The last:", *outcome.args
                )

    def _is_one_entrant_failing(self) -> bool:
        """Tell whether one bot is in all the failing games. It must not end the run for the others."""
        common = set.intersection(*({bot.id for bot in fixture.seats} for fixture in self._failing))
        suspects = [bot.id for bot in self._bots[self._plan.format == GAUNTLET :] if not bot.is_baseline]
        return len(self._bots) > self._plan.seats and not common.isdisjoint(suspects)


def _fixtures(sets: Iterable[ScheduledSet]) -> list[Fixture]:
    return [fixture for games in sets for fixture in games.fixtures()]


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
