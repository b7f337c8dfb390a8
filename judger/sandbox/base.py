"""The interface that every back end offers, and the parts that they share."""

import os
import shutil
import struct
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple, Protocol

from judger.errors import JudgerFault
from judger.sandbox.folders import MAX_DEPTH, MAX_FILES, fit_in
from judger.sandbox.interrupts import uninterrupted
from judger.sandbox.runtime import Runtime, host_runtime
from judger.sandbox.workspace import workspace

MB = 1 << 20
MAX_TASKS = 64  # processes and threads together
# Where we cannot hide how many cores there are, a bot that starts threads by their number must still play.
MAX_TASKS_IF_CORES_SHOW = max(MAX_TASKS, 4 * (os.cpu_count() or 1))
TMPDIR = "{TMPDIR}"  # in a value of `Job.env`, this stands for the job's scratch folder
SHARED_PLACES = ("/tmp", "/dev/shm")  # where programs expect to write. A job has its own
SEE_DOCTOR = " Run `judger doctor`."
_ENOUGH_DISK = 64 * MB
_LONGEST_WORD, _LONGEST_COMMAND, _MOST_WORDS = 128_000, 256_000, 4000


class Unavailable(Exception):
    """A back end cannot be used on this machine, and the message says why."""


class Job(NamedTuple):
    """A program to run, with what it may see and use."""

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


class Meter(Protocol):
    """Measures a job. What it tells, but for CPU time, is as of the last `Process.check_limits`."""

    peak_bytes: int

    @property
    def tasks(self) -> int:
        """How many threads and processes are known to be alive."""

    @property
    def is_awake(self) -> bool:
        """Whether it wants a core."""

    def awaits_input(self) -> bool:
        """Tell whether it has nothing to do but wait for input."""

    def usage(self) -> tuple[float, float]:
        """Return its CPU seconds so far, and the share of the time between two checks that it slept."""

    def core_wait(self) -> float:
        """Return the seconds that its main thread is known to have waited for a core."""


class Process(ABC):
    """A running job. Its owner reads and writes the three pipes, and calls `check_limits` often."""

    stdin: int
    stdout: int
    stderr: int
    meter: Meter
    pid: int  # of its first process, if it has no sandbox
    can_fork = True
    sees_pauses = False  # whether `is_stuck_on_input` can tell a pause in a debugger from a wait for input
    max_tasks = MAX_TASKS

    def __init__(self, job: Job, cleanup: ExitStack) -> None:
        self.job = job
        self.cleanup = cleanup
        self.folder = job.folder  # its working folder, as it sees it
        self.disk_folders = [job.folder] if job.writable else []  # where it writes to a real disk
        self.notices = cleanup.enter_context(workspace().folder())  # files from us, for it to read
        self._waited = cleanup.enter_context(open(f"{self.notices}/waited", "wb", buffering=0))  # noqa: SIM115
        os.chmod(self._waited.name, 0o644)
        self.tell_wait(0)
        self._disk_room, self._file_room = job.scratch_mb * MB, MAX_FILES
        self._next_count = 0.0

    @abstractmethod
    def exit_status(self) -> int | None:
        """Return None while it runs, and then a status that `endings.describe_exit` can put into words."""

    @abstractmethod
    def kill(self) -> None:
        """End it and all that it started. The pipes stay open, to be drained."""

    @abstractmethod
    def check_limits(self) -> Breach | None:
        """Measure it, and check the limits that the kernel does not enforce by itself."""

    @abstractmethod
    def has_read(self, written: int) -> bool:
        """Tell whether it has taken all of its input, of which `written` bytes have been written."""

    @abstractmethod
    def is_stuck_on_input(self) -> bool:
        """Tell whether it will do nothing more until it gets input. Ask often, if there is no sandbox."""

    def environment(self, scratch: str, notices: str) -> dict[str, str]:
        """Return its variables, given the two folders as it sees them."""
        env = {name: value.replace(TMPDIR, scratch) for name, value in self.job.env.items()}
        return {**env, "HOME": scratch, "TMPDIR": scratch, "JUDGER_WAITED": f"{notices}/waited"}

    def make_disk_folder(self) -> str:
        """Make a fresh folder for it to write in, whose size `check_limits` watches."""
        self.disk_folders.append(self.cleanup.enter_context(workspace().folder()))
        return self.disk_folders[-1]

    def tell_wait(self, seconds: float) -> None:
        """Tell its SDK how long it has waited for a core on its clocks."""
        self._waited.seek(0)
        self._waited.write(struct.pack("d", seconds))

    def move_to(self, place: int) -> None:  # noqa: B027
        """Hold it to the core at a place of `cores.Cores`, if the system can."""

    def is_surely_within_memory(self) -> bool:
        """Tell whether a look that is quicker than `check_limits` shows that it kept to its memory."""
        return False

    def stack_is_deep(self) -> bool:
        """Tell whether it is known to have used much of its stack."""
        return False

    def check_our_faults(self, ending: str, output: str) -> None:
        """Raise if it has failed because of the sandbox or this machine, and not by its own fault."""
        for folder in self.disk_folders if "No space left on device" in output else ():
            if shutil.disk_usage(folder).free < _ENOUGH_DISK:
                raise JudgerFault(f"The disk that holds {os.path.dirname(folder)} is full. Free some space.")

    def _memory_breach(self, how: str = "") -> Breach:
        return Breach(f"used more than its {self.job.memory_mb} MB of memory{how}", memory=True)

    def _task_breach(self) -> Breach | None:
        if self.meter.tasks > self.max_tasks:
            return Breach(f"had more than {self.max_tasks} threads and processes")
        return None

    def _disk_breach(self, hidden_bytes: int = 0) -> Breach | None:
        if fit_in(self.disk_folders, self._disk_room - hidden_bytes, self._file_room):
            return None
        limits = f"{self.job.scratch_mb} MB, {MAX_FILES} files or {MAX_DEPTH} nested folders"
        return Breach(f"wrote more than {limits}, or locked a folder")

    def _if_due(self, count: Callable[[], Breach | None]) -> Breach | None:
        """Make a slow count, unless such counts have taken a fifth of the judger's time lately."""
        began, cpu = time.monotonic(), time.thread_time()
        if began < self._next_count:
            return None
        if not (breach := count()):
            self._next_count = began + 5 * (time.thread_time() - cpu)
        return breach


class Sandbox(ABC):
    """A way to run jobs."""

    name: str
    guards_folder = True  # if not, each match needs a copy of the bot to spoil

    @contextmanager
    def running(self, job: Job) -> Iterator[Process]:
        """Run the job. When the block ends, it is killed and all that it held is gone."""
        cleanup = ExitStack()
        try:
            with uninterrupted():
                process = self._spawn(_startable(job), cleanup)
            yield process
        finally:
            with uninterrupted():
                cleanup.close()

    @abstractmethod
    def _spawn(self, job: Job, cleanup: ExitStack) -> Process:
        """Start the job, and put on `cleanup` whatever will undo that."""

    @abstractmethod
    def protections(self) -> dict[str, str]:
        """Say how each thing is enforced on this machine, for `judger doctor`."""

    def runtime(self, python: str | None) -> Runtime:
        return host_runtime(python)


class Unconfining(Sandbox):
    """What `--sandbox none` is on any system."""

    name = "none"
    guards_folder = False

    def protections(self) -> dict[str, str]:
        polled = dict.fromkeys(("memory", "processes", "scratch"), "polled")
        return {"files": "open", "network": "open", **polled}

    def runtime(self, python: str | None) -> Runtime:
        runtime = host_runtime(python)
        search = [os.path.dirname(runtime.python), os.environ.get("PATH", os.defpath)]
        return runtime._replace(env={"PATH": os.pathsep.join(search)})


def failing(cause: str) -> list[str]:
    """Return a stand-in for a command that cannot start. That is the program's own fault, as in a shell."""
    if sys.platform == "win32":
        code = "import sys; print(sys.argv[1], file=sys.stderr); sys.exit(127)"
        return [sys.executable, "-I", "-S", "-X", "utf8", "-c", code, cause]
    return ["/bin/sh", "-c", 'printf "%s\\n" "$0" >&2; exit 127', cause]


def _startable(job: Job) -> Job:
    """Replace a command that cannot start, by one rule that is well inside what each back end takes."""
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
