"""Measures a tree of processes through Linux's /proc. Where there is none, every figure stays zero."""

import os
import re
import time
from contextlib import suppress
from typing import Literal

_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_SLACK_SECONDS = 0.002
_MEMORY = re.compile(rb"VmHWM:\s*(\d+) kB\nVmRSS:\s*(\d+) kB")
_PROPORTIONAL = re.compile(rb"\nPss:\s*(\d+) kB")


class Meter:
    """`survey` finds the processes, which is slow; `usage` then reads only their counters."""

    def __init__(self, root: int | None, helpers: int = 0) -> None:
        """The top `helpers` levels of the tree are the sandbox's own, and are not charged."""
        self.peak_bytes = 0
        self.threads: dict[int, list[int]] = {}  # by process id
        self._root = root
        self._helpers = helpers
        self._cpu = _Total()
        self._ran = _Total()  # by thread, as is the next
        self._wait = _Total()
        self._unseen_cpu = self._unseen_wait = 0.0
        self._read_at = time.monotonic()
        self._reaped_cpu = 0.0
        self._cpu_floor = 0.0

    @property
    def tasks(self) -> int:
        return sum(map(len, self.threads.values()))

    def usage(self) -> tuple[float, float]:
        """Seconds so far on a core, and waiting for one, over all threads."""
        for pid, threads in self.threads.items():
            try:
                # The id that clock_getcpuclockid(3) makes.
                self._cpu.live[pid] = time.clock_gettime(~pid << 3 | 2)
            except OSError:
                continue
            for thread in threads:
                if times := _schedstat(f"/proc/{pid}/task/{thread}"):
                    self._ran.live[thread], self._wait.live[thread] = times
        # A process that has gone shows in its parent's total, unless nobody waited for it.
        self.raise_cpu_to(sum(self._cpu.live.values()) + max(self._cpu.gone, self._reaped_cpu))
        self._allow_for_unseen_threads()
        return self._cpu_floor, self._wait.sum() + self._unseen_wait

    def raise_cpu_to(self, seconds: float) -> None:
        self._cpu_floor = max(self._cpu_floor, seconds)

    def survey(self, memory_limit: int) -> None:
        self.threads, self._reaped_cpu = {}, 0.0
        pending = [(self._root, 0)] if self._root else []
        while pending:
            pid, depth = pending.pop()
            try:
                threads = [int(name) for name in os.listdir(f"/proc/{pid}/task")]
            except OSError:
                continue
            if depth >= self._helpers:
                self.threads[pid] = threads
            # Children come after their parent, so that one reaped meanwhile is not counted twice.
            self._reaped_cpu += sum(map(int, _stat(f"/proc/{pid}")[13:15])) / _TICKS_PER_SECOND
            for thread in threads:
                children = _read(f"/proc/{pid}/task/{thread}/children").split()
                pending += [(int(child), depth + 1) for child in children]
        self._cpu.keep_only(set(self.threads))
        for total in (self._ran, self._wait):
            total.keep_only({thread for threads in self.threads.values() for thread in threads})
        self._measure_memory(memory_limit)

    def activity(self) -> Literal["running", "reading", "napping", "unclear"]:
        """What the threads of the last survey do now: wait on a pipe, sleep for a set time, or neither."""
        tasks = {
            f"/proc/{pid}/task/{thread}": thread == pid
            for pid, threads in self.threads.items()
            for thread in threads
        }
        if any(_stat(task)[:1] in ([b"R"], [b"D"]) for task in tasks):
            return "running"
        waits = [(_read(f"{task}/wchan"), is_main) for task, is_main in tasks.items()]
        readers = [is_main for wait, is_main in waits if b"pipe_read" in wait]
        if not any(readers) and any(b"nanosleep" in wait for wait, _ in waits):
            return "napping"
        return "reading" if readers else "unclear"

    def nameless_file_bytes(self) -> int:
        """The size of files that are deleted but still open, which no listing shows."""
        sizes = {}
        for pid, threads in self.threads.items():
            with suppress(OSError, IndexError), os.scandir(f"/proc/{pid}/task/{threads[-1]}/fd") as entries:
                for entry in entries:
                    if (status := entry.stat()).st_nlink == 0:
                        sizes[status.st_ino] = status.st_blocks * 512
        return sum(sizes.values())

    def _allow_for_unseen_threads(self) -> None:
        """A thread that ends takes its wait with it, so we go by its work and by how busy the machine is."""
        before, self._read_at = self._read_at, time.monotonic()
        work = self._cpu_floor - self._ran.sum() - self._unseen_cpu
        if work > _SLACK_SECONDS:
            self._unseen_cpu += work
            runnable = int(_read("/proc/loadavg").split()[3].partition(b"/")[0])
            self._unseen_wait += min(self._read_at - before, work * runnable)

    def _measure_memory(self, limit: int) -> None:
        resident = {}
        for pid, threads in self.threads.items():
            # The first thread may have left the others running, and then shows no memory.
            for thread in threads:
                if found := _MEMORY.search(_read(f"/proc/{pid}/task/{thread}/status")):
                    self.peak_bytes = max(self.peak_bytes, int(found[1]) * 1024)
                    resident[thread] = int(found[2]) * 1024
                    break
        if len(resident) > 1 and sum(resident.values()) > limit:
            # Forked processes share pages. Counting each page once is slow, so it waits until it matters.
            for thread in resident:
                found = _PROPORTIONAL.search(_read(f"/proc/{thread}/smaps_rollup"))
                resident[thread] = int(found[1]) * 1024 if found else 0
        self.peak_bytes = max(self.peak_bytes, sum(resident.values()))


class _Total:
    """A sum over tasks that keeps the last reading of those that have ended."""

    def __init__(self) -> None:
        self.live: dict[int, float] = {}
        self.gone = 0.0

    def sum(self) -> float:
        return sum(self.live.values()) + self.gone

    def keep_only(self, ids: set[int]) -> None:
        for ended in self.live.keys() - ids:
            self.gone += self.live.pop(ended)


def can_measure() -> bool:
    return all(os.path.exists(f"/proc/thread-self/{name}") for name in ("schedstat", "children"))


def own_wait() -> float:
    """Seconds that the calling thread has waited for a core."""
    return times[1] if (times := _schedstat("/proc/thread-self")) else 0.0


def _schedstat(task: str) -> tuple[float, float] | None:
    """Seconds on a core, and waiting for one."""
    fields = _read(f"{task}/schedstat").split()
    return (int(fields[0]) / 1e9, int(fields[1]) / 1e9) if fields else None


def _stat(task: str) -> list[bytes]:
    """The fields of proc_pid_stat(5) from the third on. The name before them may hold anything."""
    return _read(f"{task}/stat").rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    """Empty if the process has gone."""
    try:
        fd = os.open(path, os.O_RDONLY)
        try:
            return os.read(fd, 16384)
        finally:
            os.close(fd)
    except OSError:
        return b""
