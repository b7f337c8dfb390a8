"""A process that plays one match after another.

A match forks, which is only safe without threads, so neither the coordinator nor a Dask worker plays one
itself. Tasks and outcomes are pickles on the worker's stdin and stdout. It has a session of its own, so
Ctrl-C reaches only its parent. The kernel kills it when the thread that started it ends, and its bots
go with it.
"""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from typing import cast

from judger.errors import CallerError, JudgerFault
from judger.workers.executor import Build, Outcome, Task

_SECONDS_TO_STOP = 20


class Worker:
    """The parent's end. It takes one task at a time."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({os.getpid()})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._tasks, self._outcomes = self._process.stdin, self._process.stdout

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def fileno(self) -> int:
        """Readable once `receive` has something to return."""
        return self._outcomes.fileno()

    def send(self, task: Task) -> None:
        with suppress(BrokenPipeError):  # `receive` reports it
            pickle.dump(task, self._tasks)
            self._tasks.flush()

    def receive(self) -> Outcome:
        try:
            return cast(Outcome, pickle.load(self._outcomes))
        except (EOFError, pickle.UnpicklingError):
            return JudgerFault(f"A worker process ended, with status {self._process.wait()}.")

    def stop(self) -> None:
        """Abandon any task, and wait until the process and its bots are gone."""
        self._process.terminate()
        try:
            self._process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self._process.kill()
        with suppress(BrokenPipeError), self._process:  # closes the pipes
            pass


def serve(parent: int) -> None:
    if sys.platform == "linux":
        from judger.sandbox import linux

        linux.die_with_parent()
    signal.signal(signal.SIGTERM, lambda _number, _frame: sys.exit())  # an exception, to stop the bots
    with suppress(EOFError, BrokenPipeError):
        while os.getppid() == parent:
            pickle.dump(_perform(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


def _perform(task: Task) -> Outcome:
    from judger.match.launch import build
    from judger.match.play import play_match

    try:
        if not isinstance(task, Build):
            return play_match(task, overwrite=True)
        build(task.program, task.settings)
    except (CallerError, JudgerFault) as error:
        return error
    except OSError as error:
        return JudgerFault(f"The system failed a worker process: {error}.")
    return None
