"""Runs tasks on a Dask cluster (docs/cluster.md). This is the pool's end; `remote` is the other.

A Dask worker that lacks a bot says so. The bot is sent to that worker's cache, and the task goes out again.
Nothing is kept on the scheduler, so workers may come and go and a killed coordinator leaves nothing there.
"""

import logging
import pickle
import queue
import time
from pathlib import Path
from typing import Any, NamedTuple

import distributed

from judger import __version__
from judger.bots.snapshot import read_copy
from judger.errors import CallerError, JudgerFault
from judger.match.spec import MatchSpec
from judger.workers import remote
from judger.workers.tasks import Task, TaskResult

_SECONDS_BETWEEN_COUNTS = 2

log = logging.getLogger(__name__)


class _Sent(NamedTuple):
    ticket: int
    task: Task
    time: float


class ClusterExecutor:
    def __init__(self, address: str, jobs: int | None) -> None:
        self._address, self._jobs = address, jobs
        self._sent: dict[Any, _Sent] = {}  # by future
        self._ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._delivered: dict[tuple[str, str], float] = {}  # when each worker got each bot
        self._threads: int | None = None
        self._counted = 0.0
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # we report failures ourselves
        try:
            self._client: Any = distributed.Client(address)  # type: ignore[no-untyped-call]
        except Exception as error:  # a bad address, a refusal and a TLS failure share no class
            raise CallerError(
                f"Cannot reach a Dask scheduler at {address}: {error.__cause__ or error}. "
                "Check the address, and for tls:// the certificates in Dask's configuration."
            ) from None

    def capacity(self) -> int:
        if time.monotonic() > self._counted + _SECONDS_BETWEEN_COUNTS:
            self._check_connection()
            try:
                threads = sum(self._client.nthreads().values())
            except OSError:
                raise self._lost() from None
            if not threads and self._threads != 0:
                log.warning("Waiting for a worker. Start one with: dask worker %s", self._address)
            self._threads, self._counted = threads, time.monotonic()
        return self._jobs or 2 * (self._threads or 1)  # one being played and one at hand

    def submit(self, ticket: int, task: Task) -> None:
        self._check_connection()
        # As bytes both ways, since Dask looks into containers and rebuilds them.
        future = self._client.submit(remote.perform, __version__, pickle.dumps(task), pure=False)
        self._sent[future] = _Sent(ticket, task, time.monotonic())
        future.add_done_callback(self._ended.put)

    def collect(self, seconds: float) -> list[tuple[int, TaskResult]]:
        try:
            future = self._ended.get(timeout=seconds)
        except queue.Empty:
            return []
        sent = self._sent.pop(future)
        try:
            reply = pickle.loads(future.result())
            if isinstance(reply, remote.Lacking):
                self._deliver(reply, sent)
                self.submit(sent.ticket, sent.task)
                return []
        except JudgerFault as error:
            return [(sent.ticket, error)]
        except Exception as error:  # whatever a worker or the scheduler raised
            self._check_connection()
            advice = f"The scheduler and every worker need judger {__version__}."
            return [(sent.ticket, JudgerFault(f"The cluster failed: {error!r}. {advice}"))]
        return [(sent.ticket, _keep_files(sent.task, reply))]

    def close(self) -> None:
        self._client.close()

    def _deliver(self, lacking: remote.Lacking, sent: _Sent) -> None:
        for program in remote.programs(sent.task):
            key = lacking.worker, program.hash
            # A task that left before the last delivery has old news.
            if program.hash in lacking.hashes and self._delivered.get(key, 0) < sent.time:
                files = read_copy(program)
                self._client.run(remote.install, program.hash, pickle.dumps(files), workers=[lacking.worker])
                self._delivered[key] = time.monotonic()

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def _lost(self) -> JudgerFault:
        return JudgerFault(f"Lost the Dask scheduler at {self._address}. Start it again, and resume the run.")


def _keep_files(task: Task, reply: remote.Done) -> TaskResult:
    if isinstance(task, MatchSpec):
        for path, content in zip(remote.outputs(task.log), reply.files, strict=True):
            if content is not None:
                try:
                    Path(path).write_bytes(content)
                except OSError as error:
                    return JudgerFault(f"Cannot write {path}: {error.strerror}. Free some space.")
        if isinstance(reply.outcome, dict):
            return reply.outcome | {"log": task.log}
    return reply.outcome
