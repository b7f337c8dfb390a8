"""What every back end offers."""

import os
import shutil
import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from judger.errors import JudgerFault
from judger.sandbox.meter import Meter
from judger.sandbox.runtime import Runtime, host_runtime

MAX_TASKS = 64  # processes and threads together
MB = 1 << 20
_ENOUGH_DISK = 64 * MB
SEE_DOCTOR = " Run `judger doctor`."


class Unavailable(Exception):
    """Why a back end cannot be used on this machine."""


class Job(NamedTuple):
    command: Sequence[str]
    folder: str  # its working folder
    env: Mapping[str, str]
    readable: Sequence[str]  # besides `folder`
    memory_mb: int
    scratch_mb: int = 64
    writable: bool = False  # a build or a logic: it may write in `folder` and always start processes


class Breach(NamedTuple):
    """A limit that a program went past."""

    detail: str
    memory: bool = False


class Process(ABC):
    """A running job. Its owner reads and writes the three pipes, and calls `check_limits` often."""

    stdin: int
    stdout: int
    stderr: int
    meter: Meter
    can_fork = True
    never_ran = False  # known once `exit_status` is

    def __init__(self, job: Job, cleanup: ExitStack) -> None:
        self.job = job
        self.cleanup = cleanup
        self.disk_folders = [job.folder] if job.writable else []  # where it writes to a real disk

    @abstractmethod
    def exit_status(self) -> int | None:
        """None while it runs; minus the number of a signal that ended it."""

    @abstractmethod
    def kill(self) -> None:
        """End it and all that it started. The pipes stay open, to be drained."""

    def check_limits(self) -> Breach | None:
        """Check the limits that the kernel does not enforce by itself."""
        self.meter.survey(self.job.memory_mb * MB)
        if self._killed_for_memory() or self.meter.peak_bytes > self.job.memory_mb * MB:
            return Breach(f"used more than its {self.job.memory_mb} MB of memory", memory=True)
        if self.meter.tasks > MAX_TASKS:
            return Breach(f"had more than {MAX_TASKS} threads and processes")
        return None

    def check_our_faults(self, output: str) -> None:
        """After it has failed: raise if the cause is the sandbox or this machine, and not the program."""
        for folder in self.disk_folders if "No space left on device" in output else ():
            if shutil.disk_usage(folder).free < _ENOUGH_DISK:
                raise JudgerFault(f"The disk that holds {os.path.dirname(folder)} is full. Free some space.")
        if self.never_ran and "execvp" not in output:
            raise JudgerFault(f"The sandbox did not start: {output.strip()}.{SEE_DOCTOR}")

    def _killed_for_memory(self) -> bool:
        return False


class Sandbox(ABC):
    name: str
    guards_folder = True  # if not, each match needs a copy of the bot to spoil

    @contextmanager
    def running(self, job: Job) -> Iterator[Process]:
        """When the block ends, the job is killed and all that it held is gone."""
        cleanup = ExitStack()
        try:
            with _uninterrupted():
                process = self._spawn(job, cleanup)
            yield process
        finally:
            with _uninterrupted():
                cleanup.close()

    @abstractmethod
    def _spawn(self, job: Job, cleanup: ExitStack) -> Process:
        """Start the job, and put on `cleanup` whatever will undo that."""

    @abstractmethod
    def protections(self) -> dict[str, str]:
        """For `judger doctor`: how each thing is enforced on this machine."""

    def runtime(self, python: str | None) -> Runtime:
        return host_runtime(python)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C waits until the block ends, so that nothing is left half made or half removed."""
    # Not a signal mask, which a child would inherit. Only the main thread is ever interrupted.
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    caught: list[int] = []
    handlers = {number: signal.signal(number, lambda number, _: caught.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


def allocation_ceiling(job: Job) -> int:
    """The limit is on memory in use. This backstop on memory reserved leaves room for threads' stacks."""
    return (2 * job.memory_mb + 8 * MAX_TASKS) * MB
