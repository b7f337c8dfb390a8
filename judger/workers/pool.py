"""Keeps workers busy with tasks, here or on a cluster. A pool belongs to one thread at a time.

with open_pool(jobs) as pool:
    for label, outcome in pool.perform((label, task) for ...):
        ...

A process that finds its work as it goes calls `submit` while the pool `has_room`, and `collect` in turn.
"""

import itertools
import logging
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self, TypeVar

from judger.errors import CallerError, JudgerFault, parameter
from judger.match.spec import MatchSpec
from judger.workers.local import LocalExecutor
from judger.workers.tasks import Executor, Task, TaskResult

ATTEMPTS = 3
SECONDS_BETWEEN_LOOKS = 0.25  # a cluster may have grown

Label = TypeVar("Label")
log = logging.getLogger(__name__)


class _Submitted(NamedTuple):
    label: Any
    task: Task
    attempt: int = 1


class Pool:
    """Gives tasks to workers in the order submitted.

    A task that ends in a `JudgerFault` gets `ATTEMPTS` tries, and its last outcome is the one given.
    """

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._tickets = itertools.count()
        self._running: dict[int, _Submitted] = {}
        self._waiting: deque[_Submitted] = deque()

    def __len__(self) -> int:
        """Count the tasks whose outcomes are still to come."""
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
        return len(self) < self.capacity

    def submit(self, label: object, task: Task) -> None:
        self._waiting.append(_Submitted(label, task))
        self._start_waiting()

    def collect(self, seconds: float) -> list[tuple[Any, TaskResult]]:
        """Wait at most so long for tasks to end, and give each one's label and outcome."""
        ended = []
        for ticket, outcome in self._executor.collect(seconds):
            job = self._running.pop(ticket)
            if isinstance(outcome, JudgerFault) and job.attempt < ATTEMPTS:
                log.debug("A task is tried again: %s", outcome)
                task = job.task
                if isinstance(task, MatchSpec):  # if it kills its worker again, its log must show where
                    task = task._replace(flushes_rounds=True)
                self._waiting.appendleft(_Submitted(job.label, task, job.attempt + 1))
            else:
                ended.append((job.label, outcome))
        self._start_waiting()
        return ended

    def perform(self, tasks: Iterable[tuple[Label, Task]]) -> Iterator[tuple[Label, TaskResult]]:
        """Take tasks only as there is room for them, and yield outcomes as they come."""
        left = iter(tasks)
        while True:
            while self.has_room and (labelled := next(left, None)):
                self.submit(*labelled)
            if not len(self):
                return
            yield from self.collect(SECONDS_BETWEEN_LOOKS)

    def close(self) -> None:
        """End the tasks that are left. Idle local workers are kept for this process's next pool."""
        self._executor.close()

    def _start_waiting(self) -> None:
        while self._waiting and len(self._running) < self.capacity:
            self._running[ticket := next(self._tickets)] = job = self._waiting.popleft()
            self._executor.submit(ticket, job.task)


def open_pool(jobs: int | None = None, scheduler: str | None = None) -> Pool:
    """Open a pool for `jobs` tasks at a time, or one for each core, here or on the cluster at `scheduler`."""
    if not scheduler:
        return Pool(LocalExecutor(jobs))
    try:
        from judger.workers.cluster import ClusterExecutor
    except ImportError:
        raise CallerError(
            f"{parameter('scheduler')} needs Dask. Install it with: pip install 'dask[distributed]'"
        ) from None
    return Pool(ClusterExecutor(scheduler, jobs))
