"""A process that performs one task after another.

A match forks, which is only safe without threads, so neither a pool's owner nor a Dask worker plays one
itself. Tasks and outcomes are pickles on pipes of their own, since a referee may write to stdout. A worker
has a session of its own, so Ctrl-C reaches only its parent.

A third pipe, the lifeline, is never written to. When the parent process ends, the kernel closes it and sends
the worker SIGIO, which ends the worker and with it the bots. The usual parent-death signal will not do,
since that comes as soon as the thread that started the worker ends.
"""

import atexit
import fcntl
import gc
import logging
import os
import pickle
import signal
import subprocess
import sys
import traceback
from contextlib import suppress
from weakref import WeakSet

from judger.bots.cache import release
from judger.errors import JudgerError, JudgerFault
from judger.interrupts import interruptible
from judger.sandbox.cores import CORES
from judger.workers.tasks import Build, Call, Task, TaskResult

_SECONDS_TO_STOP = 20

_all: "WeakSet[Worker]" = WeakSet()
_spare: "list[Worker]" = []


class Worker:
    """The parent's end of a worker process, which takes one task at a time."""

    def __init__(self) -> None:
        self.surroundings = _surroundings()
        self.is_busy = False
        (tasks, to_worker), (from_worker, outcomes), (lifeline, held) = os.pipe(), os.pipe(), os.pipe()
        self._tasks = open(to_worker, "wb")  # noqa: SIM115
        self._outcomes = open(from_worker, "rb")  # noqa: SIM115
        self._lifeline = open(held, "wb", buffering=0)  # noqa: SIM115
        theirs = tasks, outcomes, lifeline
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve{theirs}"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=theirs,
                start_new_session=True,
            )
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        _all.add(self)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def fileno(self) -> int:
        """Return a descriptor that is readable once `receive` has something to return."""
        return self._outcomes.fileno()

    def send(self, task: Task) -> None:
        self.is_busy = True
        with suppress(BrokenPipeError):  # `receive` reports it
            self._tasks.write(pickle.dumps(task))
            self._tasks.flush()

    def receive(self) -> TaskResult:
        """Wait for the task's outcome, and log here what the task logged."""
        try:
            outcome, notes = pickle.load(self._outcomes)
        except (EOFError, pickle.UnpicklingError):
            return JudgerFault(f"A worker process ended, with status {self._process.wait()}.")
        self.is_busy = False
        for name, level, message in notes:
            logging.getLogger(name).log(level, "%s", message)
        return outcome

    def stop(self) -> None:
        """Abandon any task, and wait until the process and its bots are gone."""
        self._process.terminate()
        with suppress(BrokenPipeError):
            self._tasks.close()  # in case a referee swallows the signal's exception
        try:
            self._process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._outcomes.close()
        self._lifeline.close()

    def disown(self) -> None:
        """Let go of the worker in a forked copy of the parent, which must not keep it alive."""
        self._lifeline.close()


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


def _disown_workers() -> None:
    for worker in _all:
        worker.disown()
    _spare.clear()


os.register_at_fork(after_in_child=_disown_workers)


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.kept: list[tuple[str, int, str]] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.kept.append((record.name, record.levelno, self.format(record)))


@interruptible()
def serve(tasks: int, outcomes: int, lifeline: int) -> None:
    gc.set_threshold(50_000)  # a match makes many objects and few cycles
    CORES.stays_home = True
    for descriptor in (tasks, outcomes, lifeline):
        os.set_inheritable(descriptor, False)
    signal.signal(signal.SIGIO, signal.SIG_DFL if sys.platform == "linux" else lambda *_: sys.exit())
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
    with suppress(BlockingIOError):
        os.read(lifeline, 1)
        return  # the parent had gone already
    logger = logging.getLogger("judger")
    logger.addHandler(notes := _Notes())
    logger.setLevel(logging.DEBUG)  # the parent chooses what to show
    with suppress(EOFError, BrokenPipeError), open(tasks, "rb") as inbox, open(outcomes, "wb") as outbox:
        while True:
            outcome = _perform(pickle.load(inbox))
            release("builds")  # so that a server can remove old ones while this worker lives
            outbox.write(pickle.dumps((outcome, notes.kept)))
            outbox.flush()
            notes.kept = []


def _perform(task: Task) -> TaskResult:
    from judger.match.launch import build
    from judger.match.play import play_match

    try:
        if isinstance(task, Call):
            return task.function(*task.arguments)
        if not isinstance(task, Build):
            return play_match(task, overwrite=True)
        build(task.program, task.settings)
    except JudgerError as error:
        return error
    except OSError as error:
        return JudgerFault(f"The system failed a worker process: {error}.")
    except Exception as error:
        return JudgerFault(f"A worker failed with {type(error).__name__}.", traceback.format_exc())
    return None
