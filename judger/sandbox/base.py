"""What every back end offers."""

import os
import shutil
import signal
import struct
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from judger.errors import JudgerFault
from judger.sandbox.cores import CORES
from judger.sandbox.folders import MAX_DEPTH, MAX_FILES, fit_in, lay_out
from judger.sandbox.hidden import Hidden, Unmeasurable
from judger.sandbox.limits import MB as MB
from judger.sandbox.meter import Meter
from judger.sandbox.runtime import Runtime, host_runtime
from judger.sandbox.workspace import workspace

MAX_TASKS = 64  # processes and threads together
# Where we cannot hide how many cores there are, a bot that starts threads by their number must still play.
MAX_TASKS_IF_CORES_SHOW = max(MAX_TASKS, 4 * (os.cpu_count() or 1))
TMPDIR = "{TMPDIR}"  # in a value of `Job.env`, this stands for the job's scratch folder
SHARED_PLACES = ("/tmp", "/dev/shm")  # where programs expect to write. A job has its own
SEE_DOCTOR = " Run `judger doctor`."
_COUNTED_AS_FULL = ", counting its shared mappings, pipes, sockets and deleted files as full"
_ENOUGH_DISK = 64 * MB
_LONGEST_WORD, _LONGEST_COMMAND, _MOST_WORDS = 128_000, 256_000, 4000


class Unavailable(Exception):
    """Why a back end cannot be used on this machine."""


class Job(NamedTuple):
    command: Sequence[str]
    folder: str  # its files; it works in a private copy of them, unless it is `writable`
    env: Mapping[str, str]
    readable: Sequence[str]  # besides `folder`
    memory_mb: int
    scratch_mb: int = 64
    writable: bool = False  # a build or a logic: it works in `folder` itself, and may start processes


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
    max_tasks = MAX_TASKS

    def __init__(self, job: Job, cleanup: ExitStack) -> None:
        self.job = job
        self.cleanup = cleanup
        self.folder = job.folder  # its working folder, as it sees it
        self.core = CORES.at(cleanup.enter_context(CORES.place()))
        self.disk_folders = [job.folder] if job.writable else []  # where it writes to a real disk
        self.memory_folders: list[str] = []  # where it writes to a tmpfs of its own
        self.notices = cleanup.enter_context(workspace().folder())  # files from us, for it to read
        self._waited = os.open(f"{self.notices}/waited", os.O_CREAT | os.O_WRONLY)
        cleanup.callback(os.close, self._waited)
        os.fchmod(self._waited, 0o644)
        self.tell_wait(0)
        self._disk_room, self._file_room = job.scratch_mb * MB, MAX_FILES
        self._hidden = Hidden()
        self._next_count = 0.0

    @abstractmethod
    def exit_status(self) -> int | None:
        """None while it runs; minus the number of a signal that ended it."""

    @abstractmethod
    def kill(self) -> None:
        """End it and all that it started. The pipes stay open, to be drained."""

    def environment(self, scratch: str, notices: str) -> dict[str, str]:
        """The two folders are given as it sees them."""
        env = {name: value.replace(TMPDIR, scratch) for name, value in self.job.env.items()}
        return {**env, "HOME": scratch, "TMPDIR": scratch, "JUDGER_WAITED": f"{notices}/waited"}

    def make_disk_folder(self) -> str:
        """A fresh folder for it to write in. `check_limits` watches its size."""
        self.disk_folders.append(self.cleanup.enter_context(workspace().folder()))
        return self.disk_folders[-1]

    def copy_to_disk(self, source_as_seen: str) -> str:
        """Make its working folder in a disk folder."""
        layout = lay_out(self.job.folder, self.job.memory_mb)
        layout.make(copy := self.make_disk_folder(), source_as_seen)
        self._disk_room += layout.size
        self._file_room += layout.entries
        return copy

    def tell_wait(self, seconds: float) -> None:
        """How long it has waited for a core on its clocks. The SDKs read that."""
        os.pwrite(self._waited, struct.pack("d", seconds), 0)

    def move_to(self, place: int) -> None:
        self.core = CORES.at(place)
        self.meter.hold_to(self.core)

    def check_limits(self) -> Breach | None:
        """Check the limits that the kernel does not enforce by itself."""
        meter, limit = self.meter, self.job.memory_mb * MB
        meter.survey()
        breach = self._count_hidden()
        shared = meter.cgroup.shared_bytes() if meter.cgroup else self._hidden_memory()
        meter.measure_memory(limit, shared)
        if self._killed_for_memory() or meter.peak_bytes > limit:
            how = _COUNTED_AS_FULL if not meter.cgroup and shared > limit / 4 else ""
            return Breach(f"used more than its {self.job.memory_mb} MB of memory{how}", memory=True)
        if meter.tasks > self.max_tasks:
            return Breach(f"had more than {self.max_tasks} threads and processes")
        return breach

    def check_our_faults(self, ending: str, output: str) -> None:
        """After it has failed: raise if the cause is the sandbox or this machine, and not the program."""
        for folder in self.disk_folders if "No space left on device" in output else ():
            if shutil.disk_usage(folder).free < _ENOUGH_DISK:
                raise JudgerFault(f"The disk that holds {os.path.dirname(folder)} is full. Free some space.")

    def _killed_for_memory(self) -> bool:
        return self.meter.cgroup is not None and self.meter.cgroup.killed_for_memory()

    def _hidden_memory(self) -> int:
        # Compilers map many temporary files, and a build's memory decides no game.
        folders = () if self.job.writable else {*self.disk_folders, self.folder, *SHARED_PLACES}
        on_disk = tuple(f"{folder}/" for folder in folders if folder not in self.memory_folders)
        unknown = sum(path.startswith(on_disk) for path in self._hidden.mapped_files)
        return self._hidden.memory_bytes + unknown * self.job.scratch_mb * MB

    def _count_hidden(self) -> Breach | None:
        began, cpu = time.monotonic(), time.thread_time()
        if began < self._next_count or (self.meter.cgroup and not self.disk_folders):
            return None
        try:
            self._hidden.count(self.meter.threads, self.memory_folders, self.disk_folders)
        except Unmeasurable as deed:
            return Breach(str(deed))
        if not fit_in(self.disk_folders, self._disk_room - self._hidden.disk_bytes, self._file_room):
            limits = f"{self.job.scratch_mb} MB, {MAX_FILES} files or {MAX_DEPTH} nested folders"
            return Breach(f"wrote more than {limits}, or locked a folder")
        # Many files must not keep the judger counting for more than a fifth of its time.
        self._next_count = began + 5 * (time.thread_time() - cpu)
        return None


class Sandbox(ABC):
    name: str
    guards_folder = True  # if not, each match needs a copy of the bot to spoil

    @contextmanager
    def running(self, job: Job) -> Iterator[Process]:
        """When the block ends, the job is killed and all that it held is gone."""
        cleanup = ExitStack()
        try:
            with _uninterrupted():
                process = self._spawn(_startable(job), cleanup)
                process.meter.hold_to(process.core)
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


def failing(cause: str) -> list[str]:
    """Stands in for a command that cannot start. That is the program's own fault, as in a shell."""
    return ["/bin/sh", "-c", 'printf "%s\\n" "$0" >&2; exit 127', cause]


def _startable(job: Job) -> Job:
    """One rule for every back end, well inside what Linux and each of them takes."""
    try:
        words = [os.fsencode(word) for word in (*job.command, *job.env.values())]
    except UnicodeError:
        words = [b"\0"]
    sizes = [len(word) for word in words]
    if max(sizes, default=0) > _LONGEST_WORD or sum(sizes) > _LONGEST_COMMAND or len(words) > _MOST_WORDS:
        cause = "its command or its parameters are too long"
    elif any(b"\0" in word for word in words):
        cause = "its command holds a character that no command can"
    elif not job.command or not job.command[0]:
        cause = "its command is empty"
    else:
        return job
    return job._replace(command=failing(f"It cannot be started: {cause}."), env={})
