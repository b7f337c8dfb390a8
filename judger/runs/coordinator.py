"""Plays what a run's plan still lacks. It holds only the games being played; all else is in the store."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from judger.bots.snapshot import Snapshot, Source, read_source, take_snapshot
from judger.errors import BuildFailed, CallerError, JudgerFault
from judger.match.spec import MatchSpec, Settings
from judger.runs.schedule import BOTS, Entrant, Fixture, Pairing, fixtures, pair_up
from judger.runs.store import Store
from judger.stats.comparison import Question
from judger.stats.pairs import Pairs
from judger.workers.tasks import Build, Executor, Outcome, Task

ATTEMPTS = 3
MAX_FAULTS_IN_A_ROW = 6  # games; past this, the rest would fail too
_TICK_SECONDS = 0.25

Label = TypeVar("Label")


class Plan(NamedTuple):
    format: str  # "round robin", "gauntlet" or "compare"
    games: int  # for each pairing; the cap, if the question is sequential
    question: Question | None = None  # for "compare", whose first bot is the new one


class Watcher(Protocol):
    """Hears how a run goes."""

    def note(self, message: str) -> None: ...

    def begin(self, entrants: Sequence[Entrant], games: int) -> None: ...

    def count(self, pairing: Pairing, points: int, is_fresh: bool) -> None:
        """A game, just played or found in the store. `points` are the first bot's, out of 2."""

    def weigh(self, pairs: Pairs) -> None:
        """The evidence so far in a sequential test."""

    def tick(self) -> None:
        """Comes often, even when nothing happens."""


class Coordinator:
    def __init__(
        self, store: Store, executor: Executor, watcher: Watcher, settings: Settings, seed: int
    ) -> None:
        self._store = store
        self._executor = executor
        self._watcher = watcher
        self._settings = settings
        self._seed = seed
        self._folder = store.folder.resolve()
        self._tickets = itertools.count()

    def run(self, sources: Sequence[Source], plan: Plan) -> None:
        last = self._store.last_hashes()
        entrants, unbuilt = self._enter(sources, last)
        fit = [entrant for entrant in entrants if entrant not in unbuilt]
        if plan.question and unbuilt:
            raise next(iter(unbuilt.values()))
        if len(fit) < 2 or (plan.format == "gauntlet" and entrants[0] in unbuilt):
            raise CallerError(
                "\n".join(["There is nothing to play until these are mended.", *map(str, unbuilt.values())])
            )
        for error in unbuilt.values():
            self._watcher.note(f"{error.summary} The rest play without it.")
        for name in (bot.name for bot in fit if last.get(bot.name, bot.hash) != bot.hash):
            self._watcher.note(f"{name} has changed, so the games of its last version are set aside.")
        pairings = pair_up(fit, gauntlet=plan.format == "gauntlet")
        sequential = plan.question if plan.question and plan.question.sequential else None
        self._store.plan(
            entrants, unbuilt, pairings, 0 if sequential else plan.games, plan.format, plan.question
        )
        self._watcher.begin(fit, len(pairings) * plan.games)
        if sequential:
            self._play_until_answered(sequential, fit[0], pairings[0], plan.games)
        else:
            for fixture in fixtures(pairings, plan.games):
                self._count_if_played(fixture)
            for fixture, points in self._play(fixtures(pairings, plan.games)):
                if points is not None:
                    self._watcher.count(fixture.pairing, points, is_fresh=True)

    def _enter(
        self, sources: Sequence[Source], last: Mapping[str, str]
    ) -> tuple[list[Entrant], dict[Entrant, BuildFailed]]:
        """Copy and build every bot, and the logic."""
        snapshots, unreadable = [], {}
        for source in sources:
            try:
                snapshots.append(self._copy(source, sources, last.get(source.name)))
            except CallerError as error:
                snapshots.append(Snapshot(source.name, "", ""))
                unreadable[source.name] = BuildFailed(f"{source.name} cannot be read as a bot.", str(error))
        entrants = self._store.enter(snapshots)
        unbuilt = {entrant: unreadable[entrant.name] for entrant in entrants if not entrant.hash}
        programs: list[tuple[Entrant | None, Snapshot]] = (
            [(None, self._settings.game.logic)] if self._settings.game.logic else []
        )
        programs += [(entrant, self._snapshot(entrant)) for entrant in entrants if entrant.hash]
        for entrant, outcome in self._perform((who, Build(self._settings, what)) for who, what in programs):
            if entrant and isinstance(outcome, BuildFailed):
                unbuilt[entrant] = outcome
            elif isinstance(outcome, Exception):
                raise outcome
        return entrants, {entrant: unbuilt[entrant] for entrant in entrants if entrant in unbuilt}

    def _copy(self, source: Source, sources: Sequence[Source], last_hash: str | None) -> Snapshot:
        """A copy leaves out other entrants, but a bot has not changed when one of its files becomes one."""
        new = take_snapshot(source, sources, into=self._folder / BOTS)
        if last_hash and last_hash != new.hash:
            old = Snapshot(source.name, last_hash, str(self._folder / BOTS / last_hash))
            with suppress(CallerError):
                least, kept, most = (
                    read_source(source._replace(path=Path(path))).items()
                    for path in (new.folder, old.folder, source.path)
                )
                if least <= kept <= most:
                    return old
        return new

    def _play_until_answered(self, question: Question, new: Entrant, pairing: Pairing, cap: int) -> None:
        """Games count in the order of the schedule, since quick games may well have other results.

        So the answer is the same for any number of jobs, and after any interruption.
        """
        schedule = fixtures([pairing], cap)
        played, pairs, is_fresh = self._play(schedule), Pairs(), False
        for fixture in fixtures([pairing], cap):
            while not self._store.is_settled(fixture):
                is_fresh = True
                next(played)
            self._store.count_up_to(fixture.number + 1)
            self._count_if_played(fixture, is_fresh)
            if pair := self._store.pair(fixture):
                points, is_new = pair
                pairs = pairs.plus(points if new == pairing.first else 4 - points, is_new)
                self._watcher.weigh(pairs)
                if question.stops_at(pairs):
                    break
        schedule.close()
        for _ in played:  # games under way do not count, but are kept for a longer run
            pass

    def _count_if_played(self, fixture: Fixture, is_fresh: bool = False) -> None:
        if (points := self._store.points(fixture)) is not None:
            self._watcher.count(fixture.pairing, points, is_fresh)

    def _play(self, schedule: Iterator[Fixture]) -> Iterator[tuple[Fixture, int | None]]:
        """Yields each game that was missing, once it is stored: with its points, or None if given up."""
        missing = (
            (fixture, self._spec(fixture)) for fixture in schedule if not self._store.is_settled(fixture)
        )
        faults_in_a_row = 0
        for fixture, outcome in self._perform(missing):
            if isinstance(outcome, dict):
                faults_in_a_row = 0
                yield fixture, self._store.record(fixture, outcome)
                continue
            self._store.give_up(fixture, str(outcome))
            if (faults_in_a_row := faults_in_a_row + 1) == MAX_FAULTS_IN_A_ROW:
                raise JudgerFault(
                    f"{faults_in_a_row} games in a row could not be played. The last:\n{outcome}"
                )
            yield fixture, None

    def _perform(self, tasks: Iterator[tuple[Label, Task]]) -> Iterator[tuple[Label, Outcome]]:
        """Keep the executor busy, and yield outcomes as they come. A fault is tried again first."""
        running: dict[int, tuple[Label, Task, int]] = {}

        def submit(label: Label, task: Task, attempt: int) -> None:
            running[ticket := next(self._tickets)] = label, task, attempt
            self._executor.submit(ticket, task)

        while True:
            for label, task in itertools.islice(tasks, max(self._executor.capacity() - len(running), 0)):
                submit(label, task, 1)
            if not running:
                return
            self._watcher.tick()
            for ticket, outcome in self._executor.collect(_TICK_SECONDS):
                label, task, attempt = running.pop(ticket)
                if isinstance(outcome, JudgerFault) and attempt < ATTEMPTS:
                    submit(label, task, attempt + 1)
                else:
                    yield label, outcome

    def _spec(self, fixture: Fixture) -> MatchSpec:
        bots = tuple(map(self._snapshot, fixture.seats))
        return MatchSpec(self._settings, bots, fixture.seed(self._seed), f"{self._folder}/{fixture.log}")

    def _snapshot(self, entrant: Entrant) -> Snapshot:
        return Snapshot(entrant.name, entrant.hash, f"{self._folder}/{BOTS}/{entrant.hash}")
