"""Shares the workers between trials, practice, challenges, rated games and events."""

import itertools
import time
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from judger.sandbox.workspace import remove_tree
from judger.server.contest import folder
from judger.server.ladder.models import Rules
from judger.server.process.copies import Copies
from judger.server.process.disk import LogBudget, is_disk_low
from judger.server.process.events import EventQueue
from judger.server.process.practice import Practices
from judger.server.process.sets import Ladder, Requests
from judger.server.process.sources import SourceQueue
from judger.server.process.trials import Trials
from judger.server.process.work import Aside, Queue, Work
from judger.server.status import Status
from judger.workers.pool import Pool, open_pool
from judger.workers.tasks import Task, TaskResult

_SECONDS_BETWEEN_LOOKS = 0.4
_SECONDS_BETWEEN_LOOKS_FOR_PRACTICE = 0.1
_SECONDS_WITH_TASKS_ASIDE = 0.01  # we can wait for only one pool at a time
_MOST_ASIDE = 2  # for each queue; the builds of trials and of practice have limits of their own
_LONGEST_WAIT_FOR_A_TRIAL = 5  # seconds, for a worker of the pool
_LONGEST_WAIT_FOR_PRACTICE = 0  # someone is watching, and aside a newer game can also end it


def run(jobs: int | None, scheduler: str | None) -> None:
    """Work until the rules change."""
    with ExitStack() as stack:
        stack.enter_context(folder().locked("ladder", patience=30))
        remove_tree(str(folder().playing))
        stack.callback(folder().status.unlink, missing_ok=True)
        loop = stack.enter_context(closing(Loop(rules := Rules.current(), jobs, scheduler)))
        while Rules.current() == rules:
            loop.turn(_SECONDS_BETWEEN_LOOKS)


@dataclass(eq=False)
class _Running:
    work: Work
    queue: Queue
    scratch: Path
    began: float = field(default_factory=time.monotonic)
    queued: float | None = None  # when it gave tasks for the pool, unless its latest is an `Aside`
    tasks: int = 0
    outcomes: dict[int, TaskResult] = field(default_factory=dict)


class Loop:
    """Takes work from the queues, and steps it. Games share one pool, and all else is done aside."""

    def __init__(self, rules: Rules, jobs: int | None, scheduler: str | None = None) -> None:
        self._budget, self._copies = LogBudget(), Copies(rules.settings())
        self._trials, self._events = Trials(rules, self._copies), EventQueue(self._copies, self._budget)
        ladder = Ladder(rules, self._copies, self._budget)
        self._practices = Practices(rules, self._copies, self._budget)
        # The one that has waited longest for a worker is first.
        self._queues: list[Queue] = [self._trials, self._practices, Requests(ladder), ladder, self._events]
        self._queues.append(SourceQueue(self._copies, self._budget))
        self._backlog = {queue: deque[tuple[_Running, int, Task]]() for queue in self._queues}
        self._in_pool = Counter[Queue]()
        self._running: list[_Running] = []
        self._aside: dict[_Running, Pool] = {}
        self._numbers = itertools.count()
        self._is_disk_low = False
        self._pool, self._scheduler = open_pool(jobs, scheduler), scheduler

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    @property
    def has_tasks_aside(self) -> bool:
        return bool(self._aside)

    def close(self) -> None:
        with ExitStack() as stack:
            stack.callback(remove_tree, str(folder().playing))
            stack.callback(self._events.close)  # after the pools, as no match may outlast its run's lock
            for pool in (self._pool, *self._aside.values()):
                stack.callback(pool.close)

    def turn(self, seconds: float) -> None:
        """Look at the database, and then keep the workers busy for so long."""
        self.look()
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            next_look = min(end, time.monotonic() + _SECONDS_BETWEEN_LOOKS_FOR_PRACTICE)
            while (left := next_look - time.monotonic()) > 0:
                self.give_work()
                self.collect(left)
            self._practices.look_for_games()
        self.report()

    def look(self) -> None:
        for queue in self._queues:
            queue.look()
        self._budget.prune()
        self._copies.prune()
        self._is_disk_low = is_disk_low()

    def give_work(self) -> None:
        self._drop_replaced_practice()
        # These begin with builds, which need not wait for a worker of the pool.
        while self._start(self._trials) or self._start(self._practices):
            pass
        self._refill(self._events)
        self._let_overtake(self._practices, _LONGEST_WAIT_FOR_PRACTICE)
        while self._pool.has_room and self._submit():
            pass
        self._let_overtake(self._trials, _LONGEST_WAIT_FOR_A_TRIAL)

    def _drop_replaced_practice(self) -> None:
        """Give no worker to a game that nobody waits for, as its team's next game waits for it to end."""
        backlog = self._backlog[self._practices]
        for waiting in [one for one in backlog if one[0].work.is_called_off]:
            backlog.remove(waiting)
            self._call_off(waiting[0])

    def _let_overtake(self, queue: Queue, patience: float) -> None:
        """Play a queue's game aside once it has waited long, as slow bots can hold the pool for minutes."""
        backlog = self._backlog[queue]
        while backlog and sum(one.queue is queue and bool(one.queued) for one in self._aside) < _MOST_ASIDE:
            running, _, task = backlog[0]
            if not running.queued or time.monotonic() - running.queued < patience:
                return
            backlog.popleft()
            self._start_aside(running, Aside(task, is_local=False))

    def _submit(self) -> bool:
        """Give the pool a task of the queue that has the fewest there, so that each gets its share."""
        for queue in sorted(self._queues, key=lambda queue: self._in_pool[queue]):
            self._refill(queue)
            if self._backlog[queue]:
                running, number, task = self._backlog[queue].popleft()
                self._pool.submit((running, number), task)
                self._in_pool[queue] += 1
                self._queues.remove(queue)
                self._queues.append(queue)
                return True
        return False

    def _refill(self, queue: Queue) -> None:
        """Start a queue's work until it has a task for the pool."""
        while not (self._is_disk_low or self._backlog[queue]):
            if sum(one.queue is queue for one in self._aside) >= _MOST_ASIDE or not self._start(queue):
                return

    def _start(self, queue: Queue) -> bool:
        scratch = folder().playing / str(next(self._numbers))
        if not (work := queue.take(scratch)):
            return False
        scratch.mkdir(parents=True)
        self._running.append(running := _Running(work, queue, scratch))
        self._advance(running, None)
        return True

    def collect(self, seconds: float) -> None:
        """Wait at most so long for a task, and step the work whose tasks are all done."""
        if self.has_tasks_aside:
            seconds = 0 if self.collect_aside(0) else min(seconds, _SECONDS_WITH_TASKS_ASIDE)
        for (running, number), outcome in self._pool.collect(seconds):
            self._in_pool[running.queue] -= 1
            running.outcomes[number] = outcome
            if len(running.outcomes) == running.tasks:
                self._advance(running, [running.outcomes[number] for number in range(running.tasks)])

    def collect_aside(self, seconds: float) -> bool:
        """Step the work whose task aside is done, and end any that is called off. Tell whether any was."""
        has_changed = False
        for running, pool in list(self._aside.items()):
            if (ended := pool.collect(seconds)) or running.work.is_called_off:
                has_changed = True
                self._aside.pop(running).close()
                if ended:
                    self._advance(running, [outcome for _, outcome in ended])
                else:
                    self._call_off(running)
        return has_changed

    def _advance(self, running: _Running, outcomes: Sequence[TaskResult] | None) -> None:
        try:
            step = next(running.work.steps) if outcomes is None else running.work.steps.send(outcomes)
        except StopIteration:
            self._end(running)
            return
        if isinstance(step, Aside):
            running.queued = None
            self._start_aside(running, step)
        else:
            running.queued, running.tasks, running.outcomes = time.monotonic(), len(step), {}
            self._backlog[running.queue] += ((running, number, task) for number, task in enumerate(step))

    def _start_aside(self, running: _Running, step: Aside) -> None:
        pool = self._aside[running] = open_pool(1, None if step.is_local else self._scheduler)
        pool.submit(None, step.task)

    def _call_off(self, running: _Running) -> None:
        running.work.steps.close()
        self._end(running)

    def _end(self, running: _Running) -> None:
        self._running.remove(running)
        remove_tree(str(running.scratch))

    def report(self) -> None:
        state = "Playing" if self.is_busy else "Resting"
        if self._is_disk_low:
            state = "Paused: the contest's disk or the cache's is nearly full"
        work = [(one.work.title, int(time.monotonic() - one.began)) for one in self._running]
        event = "" if self._is_disk_low else self._events.progress
        Status(state, self._pool.capacity, work, self._budget.used, len(self._pool), event).write()
