"""What runs on a Dask worker. Its threads hand their tasks to `Worker` processes."""

import os
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import distributed

from judger import __version__
from judger.bots.cache import cache_folder, cached, find_cached
from judger.bots.files import write_files
from judger.bots.snapshot import Snapshot
from judger.errors import JudgerFault
from judger.match.log import LOG_SUFFIX, logic_replay_path
from judger.match.settings import Settings
from judger.match.spec import MatchSpec
from judger.pipes.poller import Poller
from judger.sandbox.workspace import workspace
from judger.workers.tasks import Build, Call, Task, TaskResult
from judger.workers.worker import release_worker, take_worker

_SECONDS_BETWEEN_CHECKS = 0.2


class Lacking(NamedTuple):
    worker: str
    hashes: set[str]


class Done(NamedTuple):
    outcome: TaskResult
    files: tuple[bytes | None, ...] = (None, None)  # the match's `outputs`


def programs(task: Task) -> list[Snapshot]:
    """List the bots and the game's copy that a worker must have for a task."""
    if isinstance(task, MatchSpec):
        parts: Sequence[object] = (task.settings, *task.bots)
    else:
        parts = task.arguments if isinstance(task, Call) else task
    found = (part.game.copy if isinstance(part, Settings) else part for part in parts)
    return [program for program in found if isinstance(program, Snapshot)]


def outputs(log: str) -> tuple[str, str]:
    return log, logic_replay_path(log)


def install(bot_hash: str, pickled_files: bytes) -> None:
    cached("bots", bot_hash, lambda draft: write_files(pickle.loads(pickled_files), draft))


def perform(version: str, pickled_task: bytes) -> bytes:
    """Perform a pickled task, and return a pickle of `Lacking` or `Done`."""
    if version != __version__:
        address = distributed.get_worker().address
        raise JudgerFault(f"The worker at {address} has judger {__version__}. Give it {version}.")
    return pickle.dumps(_perform(pickle.loads(pickled_task)))


def _perform(task: Task) -> Lacking | Done:
    if lacking := {program.hash for program in programs(task) if not find_cached("bots", program.hash)}:
        return Lacking(distributed.get_worker().address, lacking)
    if isinstance(task, Call):
        return Done(_in_own_process(task._replace(arguments=tuple(map(_here, task.arguments)))))
    settings = _here(task.settings)
    if isinstance(task, Build):
        return Done(_in_own_process(Build(settings, _here(task.program))))
    with workspace().folder() as folder:
        log = os.path.join(folder, f"match{LOG_SUFFIX}")
        outcome = _in_own_process(
            task._replace(settings=settings, bots=tuple(map(_here, task.bots)), log=log, on_records=None)
        )
        return Done(
            outcome, tuple(path.read_bytes() if path.exists() else None for path in map(Path, outputs(log)))
        )


def _here(part: Any) -> Any:
    """Point a bot or a game at this worker's copy of it. Anything else stays as it is."""
    if isinstance(part, Settings):
        return part._replace(game=part.game.found_in(cache_folder("bots")))
    return part._replace(folder=str(cache_folder("bots") / part.hash)) if isinstance(part, Snapshot) else part


def _in_own_process(task: Task) -> TaskResult:
    worker = take_worker()
    try:
        worker.send(task)
        poller, outcomes = Poller(), []
        poller.on_readable(worker.fileno(), lambda: outcomes.append(worker.receive()))
        while not outcomes and not _is_abandoned():
            poller.poll(_SECONDS_BETWEEN_CHECKS)
        return outcomes[0] if outcomes else JudgerFault("The match was called off.")
    finally:
        release_worker(worker)


def _is_abandoned() -> bool:
    """Tell whether the task's client is gone. Dask marks such a task, but cannot stop it."""
    dask_worker = distributed.get_worker()
    task = dask_worker.state.tasks.get(dask_worker.get_current_task())
    return task is None or task.state == "cancelled" or dask_worker.status.name in ("closing", "closed")
