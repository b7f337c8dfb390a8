"""Keeps workers busy with tasks, here or on a cluster. A pool belongs to one thread at a time.

with open_pool(jobs) as pool:
    for label, outcome in pool.perform((label, task) for ...):
        ...

A process that finds its work as it goes calls `submit` while the pool `has_room`, and `collect` in turn.
"""

import itertools
import logging
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self, TypeVar

from judger.errors import CallerError, JudgerFault, parameter
from judger.match.spec import MatchSpec
from judger.workers.local import LocalExecutor
from judger.workers.tasks import Executor, Task, TaskResult

ATTEMPTS = 3
_WAITING_FOR_EACH_WORKER = 16  # how far it looks ahead for a match that may start
_SECONDS_BETWEEN_LOOKS = 0.25  # a cluster may have grown

Label = TypeVar("Label")
log = logging.getLogger(__name__)


class _Job(NamedTuple):
    label: Any
    task: Task
    attempt: int = 1


class Pool:
    """A task that ends in a `JudgerFault` gets `ATTEMPTS` tries, and its last outcome is the one given.

    A bot never plays one seed in two matches at once, where it could signal one's secrets to the other. So
    such matches take turns, and later tasks go ahead of those that wait.
    """

    def __init__(self, executor: Executor) -> None:
        # Hashes of bots that may, if they have the same seat in both. All entrants meet a baseline on a few
        # seeds, and must not have to queue for it.
        self.trusted: set[str] = set()
        self._executor = executor
        self._tickets = itertools.count()
        self._running: dict[int, _Job] = {}
        self._playing: dict[int, list[MatchSpec]] = {}  # by seed
        self._waiting: list[_Job] = []

    def __len__(self) -> int:
        """The tasks whose outcomes are still to come."""
        return len(self._running) + len(self._waiting)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def capacity(self) -> int:
        return self._executor.capacity()

    @property
    def has_room(self) -> bool:
        """Whether a worker is idle. More may be submitted all the same, and then waits."""
        capacity = self.capacity
        return len(self._running) < capacity and len(self._waiting) < capacity * _WAITING_FOR_EACH_WORKER

    def submit(self, label: object, task: Task) -> None:
        if not self._start(job := _Job(label, task)):
            self._waiting.append(job)

    def collect(self, seconds: float) -> list[tuple[Any, TaskResult]]:
        """Wait at most so long for tasks to end, and give each one's label and outcome."""
        ended = []
        for ticket, outcome in self._executor.collect(seconds):
            job = self._running.pop(ticket)
            if isinstance(job.task, MatchSpec):
                self._playing[job.task.seed].remove(job.task)
                if not self._playing[job.task.seed]:
                    del self._playing[job.task.seed]
            if isinstance(outcome, JudgerFault) and job.attempt < ATTEMPTS:
                log.debug("A task is tried again: %s", outcome)
                self._waiting.insert(0, job._replace(attempt=job.attempt + 1))
            else:
                ended.append((job.label, outcome))
        self._waiting = [job for job in self._waiting if not self._start(job)]
        return ended

    def perform(self, tasks: Iterable[tuple[Label, Task]]) -> Iterator[tuple[Label, TaskResult]]:
        """Take tasks only as there is room for them, and yield outcomes as they come."""
        left = iter(tasks)
        while True:
            while self.has_room and (labelled := next(left, None)):
                self.submit(*labelled)
            if not len(self):
                return
            yield from self.collect(_SECONDS_BETWEEN_LOOKS)

    def drop_waiting(self) -> None:
        """Forget the tasks that have not started."""
        self._waiting = []

    def close(self) -> None:
        """End the tasks that are left. Idle local workers are kept for this process's next pool."""
        self._executor.close()

    def _start(self, job: _Job) -> bool:
        if len(self._running) >= self.capacity:
            return False
        if isinstance(task := job.task, MatchSpec):
            if any(self._could_signal(task, other) for other in self._playing.get(task.seed, ())):
                return False
            self._playing.setdefault(task.seed, []).append(task)
        self._running[ticket := next(self._tickets)] = job
        self._executor.submit(ticket, task)
        return True

    def _could_signal(self, one: MatchSpec, other: MatchSpec) -> bool:
        return any(
            bot.hash == same.hash and (seat != other_seat or bot.hash not in self.trusted)
            for seat, bot in enumerate(one.bots)
            for other_seat, same in enumerate(other.bots)
        )


def open_pool(jobs: int | None = None, scheduler: str | None = None) -> Pool:
    """`jobs` tasks at a time, or one for each core, on this machine or on the cluster at `scheduler`."""
    if not scheduler:
        return Pool(LocalExecutor(jobs))
    try:
        from judger.workers.cluster import ClusterExecutor
    except ImportError:
        raise CallerError(
            f"{parameter('scheduler')} needs Dask. Install it with: pip install 'dask[distributed]'"
        ) from None
    return Pool(ClusterExecutor(scheduler, jobs))
