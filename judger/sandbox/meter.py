"""Measures a tree of processes through Linux's /proc. Where there is none, it seems asleep and empty."""

import math
import os
import re
import time
from contextlib import suppress

from judger.sandbox import procfs
from judger.sandbox.cgroup import Cgroup, has_cpu_quota

_SIZES = re.compile(rb"\n(Vm\w+|Rss\w+|Pss\w*):\s*(\d+) kB")
_INPUT_WAITS = re.compile(rb"pipe_read|poll|select")
_LONGEST_GAP = 0.25  # between two surveys; after a longer one the judger was suspended
_ROUNDING = 2 / procfs.TICKS_PER_SECOND  # of the time of children that were waited for
_CROWD = 3  # threads that want the core at once
_NICE_STEP = 1.25  # each step of niceness divides a thread's share of a core by this


class ProcMeter:
    """A `base.Meter` for Linux.

    `survey` finds the processes, which is slow; `usage` reads only their CPU time, or their cgroup's.
    """

    def __init__(
        self, root: int | None, files: procfs.OpenFiles, helpers: int, cgroup: Cgroup | None
    ) -> None:
        """Measure the tree under `root`, but not its top `helpers` levels, which are the sandbox's own."""
        self.cgroup = cgroup
        self.threads: dict[int, list[int]] = {}  # by process id
        self.peak_bytes = self.peak_stack_bytes = 0
        self._root = root
        self._files = files
        self._helpers = helpers
        self._main: int | None = None
        self._core: int | None = None
        self._awake: dict[int, int] = {}  # threads that want the core, each with its process, or 0 if ours
        self._asleep = 1.0
        self._surveyed = time.monotonic()
        self._idle = 0.0
        self._cpu = self._cpu_of_ended = self._cpu_of_reaped = 0.0
        self._cpu_of_live: dict[int, float] = {}

    @property
    def tasks(self) -> int:
        return sum(map(len, self.threads.values()))

    @property
    def is_awake(self) -> bool:
        return bool(self._awake)

    def usage(self) -> tuple[float, float]:
        cpu = self.cgroup.cpu_seconds(self._files) if self.cgroup else self._add_up_cpu()
        self._cpu = max(self._cpu, cpu)
        return self._cpu, self._asleep

    def core_wait(self) -> float:
        return procfs.core_wait(self._files.read(f"/proc/{self._main}/schedstat")) if self._main else 0.0

    def hold_to(self, core: int | None) -> None:
        """Move it to a core. Repeat that after each survey, for threads that began during a move."""
        if core is None:
            return
        if core != self._core:
            self._core = core
            self._idle = self._idle_seconds()
        for threads in self.threads.values():
            for thread in threads:
                with suppress(OSError):
                    os.sched_setaffinity(thread, (core,))

    def survey(self) -> None:
        was_awake, before, reaped = self._awake, self._surveyed, self._cpu_of_reaped
        self._find_tasks()
        self._surveyed = time.monotonic()
        gap = self._surveyed - before
        was_idle, self._idle = self._idle, self._idle_seconds()
        # If it is awake at either end of the gap, it surely slept only while its own core stood idle.
        self._asleep = min(1.0, (self._idle - was_idle) / gap) if self._awake or was_awake else 1.0
        if not self.cgroup:
            self._count_ended(was_awake, self._cpu_of_reaped - reaped, gap - (self._idle - was_idle))
        self._share_out(min(len(was_awake), len(self._awake)))

    def measure_memory(self, limit: int, shared: int) -> None:
        """Update the peak. `shared` is what it holds outside its processes, shared memory included."""
        private = {}
        for pid, threads in self.threads.items():
            # The first thread may have left the others running, and then shows no memory.
            for thread in threads:
                if sizes := _sizes(self._files.read(f"/proc/{pid}/task/{thread}/status")):
                    self.peak_bytes = max(self.peak_bytes, sizes[b"VmHWM"])
                    self.peak_stack_bytes = max(self.peak_stack_bytes, sizes[b"VmStk"])
                    shared += sizes.get(b"VmPTE", 0)
                    private[thread] = sizes[b"VmRSS"] - sizes.get(b"RssShmem", 0) + sizes.get(b"VmSwap", 0)
                    break
        if len(private) > 1 and shared + sum(private.values()) > limit:
            # Forked processes share pages. Counting each page once is slow, so it waits until it matters.
            for thread in private:
                sizes = _sizes(procfs.read(f"/proc/{thread}/smaps_rollup"))
                private[thread] = sizes.get(b"Pss", 0) - sizes.get(b"Pss_Shmem", 0)
        self.peak_bytes = max(self.peak_bytes, shared + sum(private.values()))

    def awaits_input(self) -> bool:
        tasks = (f"/proc/{pid}/task/{thread}" for pid, ids in self.threads.items() for thread in ids)
        return not self._awake and any(_INPUT_WAITS.search(procfs.read(f"{task}/wchan")) for task in tasks)

    def _add_up_cpu(self) -> float:
        """Return the CPU seconds of the processes that the surveys have found."""
        for pid in self.threads:
            with suppress(OSError):
                # The id that clock_getcpuclockid(3) makes.
                self._cpu_of_live[pid] = time.clock_gettime(~pid << 3 | 2)
        # A process that has gone shows in its parent's total, unless nobody waited for it.
        return sum(self._cpu_of_live.values()) + max(self._cpu_of_ended, self._cpu_of_reaped)

    def _count_ended(self, was_awake: dict[int, int], newly_reaped: float, core_was_busy: float) -> None:
        """Count the CPU time of the processes that have gone since the last survey."""
        ended = {pid: self._cpu_of_live.pop(pid) for pid in self._cpu_of_live.keys() - self.threads.keys()}
        self._cpu_of_ended += sum(ended.values())
        if cut_short := set(was_awake.values()) - {0, self._main, *self.threads}:
            # A child that nobody waits for takes its CPU time with it. Unless its parent's total shows
            # that it did not, it is charged all the time that the core could have given it.
            more = newly_reaped - sum(ended.values())
            if more < -_ROUNDING or any(ended.get(pid, 0) < 2 * _ROUNDING for pid in cut_short):
                more = min(core_was_busy, _LONGEST_GAP)
            self._cpu_of_ended += max(0.0, more)

    def _find_tasks(self) -> None:
        self.threads, self._awake, self._cpu_of_reaped = {}, {}, 0.0
        pending = [(self._root, 0)] if self._root else []
        while pending:
            pid, depth = pending.pop()
            charged = depth >= self._helpers
            try:
                threads = [int(name) for name in os.listdir(f"/proc/{pid}/task")]
            except OSError:
                if charged and depth:
                    self._awake[pid] = pid  # it ended this very moment
                continue
            if charged:
                self.threads[pid] = threads
                self._main = self._main or pid
            reaped = 0
            for thread in threads:
                task = f"/proc/{pid}/task/{thread}"
                # Children come after their parent, so that one reaped meanwhile is not counted twice.
                fields = procfs.stat_fields(self._files.read(f"{task}/stat"))
                reaped = max(reaped, sum(map(int, fields[13:15])))
                if fields[:1] == [b"R"]:
                    self._awake[thread] = pid if charged else 0
                children = self._files.read(f"{task}/children").split()
                pending += [(int(child), depth + 1) for child in children[::-1]]  # the oldest is taken first
            self._cpu_of_reaped += reaped / procfs.TICKS_PER_SECOND

    def _share_out(self, crowd: int) -> None:
        """Make a crowd of threads weigh as much as one, since Linux may share a core by thread."""
        if crowd >= _CROWD and not (self.cgroup and self.cgroup.shares_cpu):
            for thread in self._awake.keys() - {self._main}:
                with suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, thread, math.ceil(math.log(crowd, _NICE_STEP)))

    def _idle_seconds(self) -> float:
        """Return how long its core has stood idle, or 0 under a CPU quota, where it may wait even so."""
        if self._core is None or has_cpu_quota():
            return 0.0
        return procfs.idle_seconds(self._files.read("/proc/stat", 65536), self._core)


def _sizes(text: bytes) -> dict[bytes, int]:
    return {name: int(size) * 1024 for name, size in _SIZES.findall(text)}
