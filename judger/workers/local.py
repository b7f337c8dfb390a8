"""Runs tasks on this machine."""

import os
import selectors
from contextlib import ExitStack
from typing import cast

from judger.workers.tasks import Task, TaskResult
from judger.workers.worker import Worker, release_worker, take_worker


class LocalExecutor:
    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs or cores()
        self._idle: list[Worker] = []
        self._workers: set[Worker] = set()
        self._busy = selectors.DefaultSelector()

    def capacity(self) -> int:
        return self._jobs

    def submit(self, ticket: int, task: Task) -> None:
        worker = self._idle.pop() if self._idle else take_worker()
        self._workers.add(worker)
        worker.send(task)
        self._busy.register(worker, selectors.EVENT_READ, ticket)

    def collect(self, seconds: float) -> list[tuple[int, TaskResult]]:
        ended = []
        for key, _ in self._busy.select(seconds):
            worker = cast(Worker, key.fileobj)
            self._busy.unregister(worker)
            ended.append((key.data, worker.receive()))
            if worker.is_alive:
                self._idle.append(worker)
            else:
                self._workers.remove(worker)
                worker.stop()
        return ended

    def close(self) -> None:
        with self._busy, ExitStack() as stack:
            while self._workers:
                stack.callback(release_worker, self._workers.pop())


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
