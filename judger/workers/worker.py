"""A process that performs one task after another.

A match forks, which is only safe without threads, so neither a pool's owner nor a Dask worker plays one
itself. Tasks and outcomes travel as pickles.
"""

import atexit
import gc
import logging
import os
import pickle
import traceback
from contextlib import suppress
from typing import BinaryIO

from judger.bots.cache import release
from judger.errors import JudgerError, JudgerFault
from judger.sandbox.cores import CORES
from judger.sandbox.helpers import Helper
from judger.workers.tasks import Build, Call, Task, TaskResult

_spare: "list[Worker]" = []


class Worker(Helper):
    """The parent's end of a worker process, which takes one task at a time."""

    def __init__(self) -> None:
        self.surroundings = _surroundings()
        self.is_busy = False
        super().__init__(serve)

    def fileno(self) -> int:
        """Return a descriptor that is readable once `receive` has something to return."""
        return self.output.fileno()

    def send(self, task: Task) -> None:
        self.is_busy = True
        with suppress(OSError):  # `receive` reports it
            self.input.write(pickle.dumps(task))
            self.input.flush()

    def receive(self) -> TaskResult:
        """Wait for the task's outcome, and log here what the task logged."""
        try:
            outcome, notes = pickle.load(self.output)
        except (EOFError, pickle.UnpicklingError):
            return JudgerFault(f"A worker process ended, with status {self.process.wait()}.")
        self.is_busy = False
        for name, level, message in notes:
            logging.getLogger(name).log(level, "%s", message)
        return outcome


def take_worker() -> Worker:
    """Reuse a released worker if it is as a new one would be, or else start one."""
    with suppress(IndexError):
        while worker := _spare.pop():
            if worker.is_alive and worker.surroundings == _surroundings():
                return worker
            worker.stop()
    return Worker()


def release_worker(worker: Worker) -> None:
    if worker.is_busy:
        worker.stop()
    else:
        _spare.append(worker)


def _surroundings() -> object:
    return os.getcwd(), dict(os.environ)


@atexit.register
def _stop_spare_workers() -> None:
    while _spare:
        _spare.pop().stop()


class _KeptLogLines(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.kept: list[tuple[str, int, str]] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.kept.append((record.name, record.levelno, self.format(record)))


def serve(inbox: BinaryIO, outbox: BinaryIO) -> None:
    gc.set_threshold(50_000)  # a match makes many objects and few cycles
    CORES.stays_home = True
    logger = logging.getLogger("judger")
    logger.addHandler(notes := _KeptLogLines())
    logger.setLevel(logging.DEBUG)  # the parent chooses what to show
    while True:
        outcome = _perform(pickle.load(inbox))
        release("builds")  # so that a server can remove old ones while this worker lives
        outbox.write(pickle.dumps((outcome, notes.kept)))
        outbox.flush()
        notes.kept = []


def _perform(task: Task) -> TaskResult:
    from judger.games.watch import Watch
    from judger.match.launch import build
    from judger.match.play import play_match

    try:
        if isinstance(task, Call):
            return task.function(*task.arguments)
        if not isinstance(task, Build):
            with Watch():
                return play_match(task, overwrite=True)
        build(task.program, task.settings)
    except JudgerError as error:
        return error
    except OSError as error:
        return JudgerFault(f"The system failed a worker process: {error}.")
    except Exception as error:
        return JudgerFault(f"A worker failed with {type(error).__name__}.", traceback.format_exc())
    return None
