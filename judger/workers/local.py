"""Runs tasks on this machine."""

from contextlib import ExitStack

from judger.pipes.poller import Poller
from judger.sandbox.machine import cores
from judger.workers.tasks import Task, TaskResult
from judger.workers.worker import Worker, release_worker, take_worker


class LocalExecutor:
    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs or cores()
        self._idle: list[Worker] = []
        self._workers: set[Worker] = set()
        self._poller = Poller()
        self._ended: list[tuple[int, TaskResult]] = []

    def capacity(self) -> int:
        return self._jobs

    def submit(self, ticket: int, task: Task) -> None:
        worker = self._idle.pop() if self._idle else take_worker()
        self._workers.add(worker)
        worker.send(task)
        self._poller.on_readable(worker.fileno(), lambda: self._receive(ticket, worker))

    def collect(self, seconds: float) -> list[tuple[int, TaskResult]]:
        self._poller.poll(seconds)
        ended, self._ended = self._ended, []
        return ended

    def close(self) -> None:
        self._poller.close()
        with ExitStack() as stack:
            while self._workers:
                stack.callback(release_worker, self._workers.pop())

    def _receive(self, ticket: int, worker: Worker) -> None:
        self._poller.forget(worker.fileno())
        self._ended.append((ticket, worker.receive()))
        if worker.is_alive:
            self._idle.append(worker)
        else:
            self._workers.remove(worker)
            worker.stop()
