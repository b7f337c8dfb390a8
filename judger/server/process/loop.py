"""Shares the workers between trials, challenges and the ladder, and gives them all to the finals."""

import itertools
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from judger.sandbox.workspace import remove_tree
from judger.server.contest import folder
from judger.server.finals.models import Finals
from judger.server.ladder.models import Rules
from judger.server.process.disk import Logs, is_disk_low
from judger.server.process.finals import play_finals
from judger.server.process.sets import Ladder, Requests
from judger.server.process.trials import Trials
from judger.server.process.work import Queue, Work
from judger.server.status import Status
from judger.server.submissions.unpack import unpack
from judger.workers.pool import Pool, open_pool
from judger.workers.tasks import Call, TaskResult

_SECONDS_BETWEEN_LOOKS = 0.4
_SECONDS_WHILE_UNPACKING = 0.02
_UNPACKERS = 2


def run(jobs: int | None, scheduler: str | None) -> None:
    """Until the rules change, or finals have been played."""
    with ExitStack() as stack:
        stack.enter_context(folder().locked("ladder", patience=30))
        remove_tree(str(folder().playing))
        stack.callback(remove_tree, str(folder().playing))
        stack.callback(folder().status.unlink, missing_ok=True)
        rules, due = Rules.current(), Finals.objects.filter(state=Finals.State.PLAYING)
        with open_pool(jobs, scheduler) as pool, open_pool(_UNPACKERS) as unpackers:
            loop = Loop(rules, pool, unpackers)
            while Rules.current() == rules and not due.exists():
                loop.turn(_SECONDS_BETWEEN_LOOKS)
        if finals := due.first():
            play_finals(finals, jobs, scheduler)


@dataclass(eq=False)
class _Running:
    work: Work
    queue: Queue
    scratch: Path
    began: float = field(default_factory=time.monotonic)
    tasks: int = 0
    outcomes: dict[int, TaskResult] = field(default_factory=dict)


class Loop:
    def __init__(self, rules: Rules, pool: Pool, unpackers: Pool) -> None:
        self._pool, self._unpackers = pool, unpackers  # uploads lie here, wherever the games are played
        self._logs = Logs()
        self._trials, ladder = Trials(rules), Ladder(rules, self._logs)
        self._queues: list[Queue] = [self._trials, Requests(ladder), ladder]  # the longest passed over first
        self._running: list[_Running] = []
        self._numbers = itertools.count()
        self._is_disk_low = False

    def turn(self, seconds: float) -> None:
        """Looks at the database, and then keeps the workers busy for so long."""
        self.look()
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.work(left)
        self.report()

    def look(self) -> None:
        for queue in self._queues:
            queue.look()
        self._logs.prune()
        self._is_disk_low = is_disk_low()

    def work(self, seconds: float) -> bool:
        """Gives idle workers work, and waits at most so long for a task. Returns whether there was any."""
        while self._pool.has_room and len(self._running) < self._pool.capacity and self._start():
            pass
        was_busy = bool(self._running)
        self._collect(seconds)
        return was_busy

    def _start(self) -> bool:
        """The queue with the least under way goes first, so that each gets its share when all have work."""
        scratch = folder().playing / str(next(self._numbers))
        queues = [self._trials] if self._is_disk_low else self._queues
        for queue in sorted(queues, key=lambda queue: sum(one.queue is queue for one in self._running)):
            if work := queue.take(scratch):
                scratch.mkdir(parents=True)
                self._queues.remove(queue)
                self._queues.append(queue)
                self._running.append(running := _Running(work, queue, scratch))
                self._advance(running, None)
                return True
        return False

    def _collect(self, seconds: float) -> None:
        ended = self._unpackers.collect(0)
        if ended or len(self._unpackers):
            seconds = 0 if ended else _SECONDS_WHILE_UNPACKING
        for (running, number), outcome in ended + self._pool.collect(seconds):
            running.outcomes[number] = outcome
            if len(running.outcomes) == running.tasks:
                self._advance(running, [running.outcomes[number] for number in range(running.tasks)])

    def _advance(self, running: _Running, outcomes: Sequence[TaskResult] | None) -> None:
        try:
            tasks = next(running.work.steps) if outcomes is None else running.work.steps.send(outcomes)
        except StopIteration:
            self._running.remove(running)
            remove_tree(str(running.scratch))
            return
        running.tasks, running.outcomes = len(tasks), {}
        for number, task in enumerate(tasks):
            is_unpacking = isinstance(task, Call) and task.function is unpack
            (self._unpackers if is_unpacking else self._pool).submit((running, number), task)

    def report(self) -> None:
        state = "Playing" if self._running else "Resting"
        if self._is_disk_low:
            state = "Paused: the disk is nearly full"
        work = [(one.work.title, int(time.monotonic() - one.began)) for one in self._running]
        Status(state, self._pool.capacity, work, self._logs.bytes).write()
