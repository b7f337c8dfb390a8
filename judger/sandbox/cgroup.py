"""Kernel-enforced limits on a tree of processes, where this user may make cgroups."""

import errno
import os
import re
import shlex
import time
from contextlib import ExitStack, suppress
from typing import NamedTuple

from judger.sandbox.workspace import workspace


class Parents(NamedTuple):
    """Where new groups go. Version 2 has one place for all three."""

    version: int
    memory: str
    pids: str
    cpu: str


def find_parents() -> Parents | None:
    with open("/proc/self/cgroup") as file:
        rows = [line.rstrip("\n").split(":", 2) for line in file]
    own = {
        controller: os.path.normpath(f"/sys/fs/cgroup/{controller}/{path}")
        for _, controllers, path in rows
        for controller in controllers.split(",")
    }
    if {"memory", "pids", "cpuacct"} <= own.keys():
        parents = Parents(1, own["memory"], own["pids"], own["cpuacct"])
    elif "" in own:
        # A version 2 group that holds processes cannot give controllers to children, unless it is the root.
        beside = own[""] if own[""] == "/sys/fs/cgroup" else os.path.dirname(own[""])
        parents = Parents(2, beside, beside, beside)
    else:
        return None
    return parents if all(os.access(folder, os.W_OK) for folder in parents[1:]) else None


class Cgroup:
    def __init__(self, parents: Parents, memory_bytes: int, tasks: int, cleanup: ExitStack) -> None:
        name = workspace().unique_name()
        self._version = parents.version
        self._memory, pids, self._cpu = (f"{parent}/{name}" for parent in parents[1:])
        self._folders = {self._memory, pids, self._cpu}
        for folder in self._folders:
            cleanup.enter_context(workspace().noted("cgroup", folder))
            os.mkdir(folder)
            cleanup.callback(remove_cgroup, folder)
        _write(f"{pids}/pids.max", tasks)
        _write(f"{self._memory}/memory.{'limit_in_bytes' if self._version == 1 else 'max'}", memory_bytes)
        with suppress(FileNotFoundError):  # a kernel that does not account for swap
            if self._version == 1:
                _write(f"{self._memory}/memory.memsw.limit_in_bytes", memory_bytes)
            else:
                _write(f"{self._memory}/memory.swap.max", 0)

    def join_script(self) -> str:
        """Moves the shell that runs it into the group."""
        # `tasks` spares version 1 a machine-wide lock that takes milliseconds.
        members = "tasks" if self._version == 1 else "cgroup.procs"
        return "".join(f"echo 0 >{shlex.quote(folder)}/{members};" for folder in self._folders)

    def killed_for_memory(self) -> bool:
        events = f"{self._memory}/memory.{'oom_control' if self._version == 1 else 'events'}"
        return _read_number(events, "oom_kill ") > 0

    def cpu_seconds(self) -> float:
        if self._version == 1:
            return _read_number(f"{self._cpu}/cpuacct.usage", "") / 1e9
        return _read_number(f"{self._cpu}/cpu.stat", "usage_usec ") / 1e6


def remove_cgroup(folder: str) -> None:
    """Waits up to five seconds for killed processes to leave."""
    for _ in range(1000):
        try:
            return os.rmdir(folder)
        except OSError as error:
            if error.errno != errno.EBUSY:
                break
            time.sleep(0.005)
    return None


def _write(path: str, value: int) -> None:
    fd = os.open(path, os.O_WRONLY)
    try:
        os.write(fd, b"%d" % value)
    finally:
        os.close(fd)


def _read_number(path: str, label: str) -> int:
    with open(path, "rb", buffering=0) as file:
        found = re.search(rb"^%s(\d+)" % label.encode(), file.read(4096), re.MULTILINE)
    return int(found[1]) if found else 0
