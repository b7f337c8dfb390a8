"""Estimates what a tournament would take, by playing a few of its games."""

import random
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from judger.errors import JudgerFault
from judger.runs.coordinator import Coordinator, RunJobs
from judger.runs.schedule import Fixture
from judger.workers.pool import Pool
from judger.workers.tasks import TaskResult

_SAMPLES = 6  # games
_SAMPLES_FROM = 2000  # sets
_BYTES_BESIDE_A_LOG = 6000  # a game's rows in the store and the exports, and the rest of the log's last block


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


class DryRun(Coordinator):
    """A run that plays only a sample of its missing games. Give it a store that may be thrown away."""

    def estimate(self, pool: Pool, bytes_in_site: Callable[[Path], int]) -> Estimate:
        self._samples = max(_SAMPLES, pool.capacity)
        self._seconds: dict[Path, float] = {}  # by the log of each sample that was played
        self.play(pool)
        if not self._seconds and (fault := next(self.store.faults(), None)):
            raise JudgerFault(f"No sample game could be played. {fault[1]}")
        sizes = [log.stat().st_size + _BYTES_BESIDE_A_LOG + bytes_in_site(log) for log in self._seconds]
        left = self._schedule.games - self.store.games_played() + len(sizes)
        return Estimate(
            format=self._plan.format,
            bots=len(self._bots),
            games=self._schedule.games,
            games_left=left,
            sampled_games=len(sizes),
            jobs=pool.capacity,
            seconds=left * statistics.fmean(self._seconds.values() or [0]) / pool.capacity,
            disk_mb=left * statistics.fmean(sizes or [0]) / 1e6,
        )

    def _games(self) -> RunJobs:
        for stage in self._schedule.stages():
            # One game of a set, and from all over the schedule, to meet more bots.
            firsts = chain.from_iterable(list(self._missing([games]))[:1] for games in stage)
            if fixtures := list(islice(firsts, _SAMPLES_FROM)):
                random.Random(0).shuffle(fixtures)
                for fixture in fixtures[: self._samples]:
                    yield self._match(fixture, partial(self._timed, time.monotonic()))
                break
        yield from self._wait()

    def _timed(self, began: float, fixture: Fixture, outcome: TaskResult) -> None:
        self._record(fixture, outcome)
        if self.store.result(fixture):
            self._seconds[self._folder / fixture.log] = time.monotonic() - began
