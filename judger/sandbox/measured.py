"""A job that Linux holds to one core and measures through /proc, whichever back end confines it."""

from contextlib import ExitStack, closing

from judger.pipes.posix import unread_bytes
from judger.sandbox import procfs
from judger.sandbox.base import MB, SHARED_PLACES, Breach, Job, Process
from judger.sandbox.cores import CORES
from judger.sandbox.folders import lay_out
from judger.sandbox.hidden import Hidden, Unmeasurable
from judger.sandbox.machine import stack_bytes
from judger.sandbox.meter import ProcMeter

# That is enough for a job with a few threads, and a match of many seats does not run out of descriptors.
_OPEN_FILES, _JOBS_WITH_OPEN_FILES = 24, 8
_COUNTED_AS_FULL = ", counting its shared mappings, pipes, sockets and deleted files as full"


class MeasuredProcess(Process):
    meter: ProcMeter
    sees_pauses = True

    def __init__(self, job: Job, cleanup: ExitStack) -> None:
        super().__init__(job, cleanup)
        place = cleanup.enter_context(CORES.place())
        self.core = CORES.at(place)
        self.memory_folders: list[str] = []  # where it writes to a tmpfs of its own
        most_open = _OPEN_FILES if place < _JOBS_WITH_OPEN_FILES else 0
        self.files = cleanup.enter_context(closing(procfs.OpenFiles(most_open)))
        self._hidden = Hidden()

    def copy_to_disk(self, source_as_seen: str) -> str:
        """Make its working folder in a disk folder, and return that."""
        layout = lay_out(self.job.folder, self.job.memory_mb)
        layout.make(copy := self.make_disk_folder(), source_as_seen)
        self._disk_room += layout.size
        self._file_room += layout.entries
        return copy

    def move_to(self, place: int) -> None:
        self.core = CORES.at(place)
        self.meter.hold_to(self.core)

    def has_read(self, written: int) -> bool:
        return not unread_bytes(self.stdin)

    def is_stuck_on_input(self) -> bool:
        """Tell whether one thread is blocked on stdin, and all others on locks."""
        self.meter.survey()
        reading, locked = [], []
        for pid, threads in self.meter.threads.items():
            for task in (f"/proc/{pid}/task/{thread}" for thread in threads):
                place, call = procfs.read(f"{task}/wchan"), procfs.read(f"{task}/syscall").split()
                reading.append(b"pipe_read" in place and call[1:2] == [b"0x0"])  # the call's first argument
                locked.append((b"futex" in place or b"do_wait" in place) and call != [b"running"])
        return any(reading) and sum(reading) + sum(locked) == len(reading)

    def stack_is_deep(self) -> bool:
        return self.meter.peak_stack_bytes > stack_bytes(self.job.memory_mb) / 3

    def check_limits(self) -> Breach | None:
        self.meter.survey()
        breach = self._if_due(self._count_hidden) if self.disk_folders or not self.meter.cgroup else None
        return self._check_memory() or self._task_breach() or breach

    def is_surely_within_memory(self) -> bool:
        # A cgroup also holds any process that the last survey did not find.
        return self.meter.cgroup is not None and not self._check_memory()

    def _check_memory(self) -> Breach | None:
        meter, limit = self.meter, self.job.memory_mb * MB
        shared = meter.cgroup.shared_bytes(self.files) if meter.cgroup else self._hidden_memory()
        meter.measure_memory(limit, shared)
        if self._killed_for_memory() or meter.peak_bytes > limit:
            return self._memory_breach(_COUNTED_AS_FULL if not meter.cgroup and shared > limit / 4 else "")
        return None

    def _killed_for_memory(self) -> bool:
        return self.meter.cgroup is not None and self.meter.cgroup.killed_for_memory(self.files)

    def _hidden_memory(self) -> int:
        # Compilers map many temporary files, and a build's memory decides no game.
        folders = () if self.job.writable else {*self.disk_folders, self.folder, *SHARED_PLACES}
        on_disk = tuple(f"{folder}/" for folder in folders if folder not in self.memory_folders)
        unknown = sum(path.startswith(on_disk) for path in self._hidden.mapped_files)
        return self._hidden.memory_bytes + unknown * self.job.scratch_mb * MB

    def _count_hidden(self) -> Breach | None:
        try:
            self._hidden.count(self.meter.threads, self.memory_folders, self.disk_folders)
        except Unmeasurable as deed:
            return Breach(str(deed))
        return self._disk_breach(self._hidden.disk_bytes)
