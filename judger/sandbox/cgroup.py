"""Kernel-enforced limits on a tree of processes, where this user may make cgroups."""

import errno
import os
import shlex
import time
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from judger.sandbox import procfs
from judger.sandbox.workspace import workspace

_TOP = "/sys/fs/cgroup"
_LEAF = "judger.own"  # where our own processes go, in a group that was delegated to us
_TRIES_TO_VACATE = 10


class Cgroup(NamedTuple):
    """A cgroup, as its folder for each controller. Version 2 has one for all."""

    version: int
    memory: str
    pids: str
    cpuacct: str
    cpu: str

    @property
    def folders(self) -> set[str]:
        return {self.memory, self.pids, self.cpuacct, self.cpu}

    @property
    def shares_cpu(self) -> bool:
        """Whether its threads together weigh as much as one."""
        return os.path.exists(f"{self.cpu}/cpu.{'shares' if self.version == 1 else 'weight'}")

    def make_child(self, memory_bytes: int, tasks: int, cleanup: ExitStack) -> "Cgroup":
        name = workspace().unique_name()
        child = Cgroup(self.version, *(f"{parent}/{name}" for parent in self[1:]))
        for folder in child.folders:
            cleanup.enter_context(workspace().noted("cgroup", folder))
            os.mkdir(folder)
            cleanup.callback(remove_cgroup, folder)
        procfs.write(f"{child.pids}/pids.max", tasks)
        procfs.write(
            f"{child.memory}/memory.{'limit_in_bytes' if self.version == 1 else 'max'}", memory_bytes
        )
        with suppress(FileNotFoundError):  # a kernel that does not account for swap
            if self.version == 1:
                procfs.write(f"{child.memory}/memory.memsw.limit_in_bytes", memory_bytes)
            else:
                procfs.write(f"{child.memory}/memory.swap.max", 0)
        return child

    def join_script(self) -> str:
        """Return a script that moves the shell which runs it into the group."""
        # `tasks` spares version 1 a machine-wide lock that takes milliseconds.
        members = "tasks" if self.version == 1 else "cgroup.procs"
        return "".join(f"echo 0 >{shlex.quote(folder)}/{members};" for folder in self.folders)

    def killed_for_memory(self, files: procfs.OpenFiles) -> bool:
        events = files.read(f"{self.memory}/memory.{'oom_control' if self.version == 1 else 'events'}")
        return procfs.number(events, b"oom_kill ") > 0

    def shared_bytes(self, files: procfs.OpenFiles) -> int:
        return procfs.number(files.read(f"{self.memory}/memory.stat"), b"shmem ")

    def cpu_seconds(self, files: procfs.OpenFiles) -> float:
        if self.version == 1:
            return procfs.number(files.read(f"{self.cpuacct}/cpuacct.usage"), b"") / 1e9
        return procfs.number(files.read(f"{self.cpuacct}/cpu.stat"), b"usage_usec ") / 1e6


def cgroup_of(process: int | str) -> Cgroup | None:
    rows = [line.split(":", 2) for line in os.fsdecode(procfs.read(f"/proc/{process}/cgroup")).splitlines()]
    own = {
        controller: os.path.normpath(f"{_TOP}/{controllers}/{path}")
        for _, controllers, path in rows
        for controller in controllers.split(",")
    }
    if {"memory", "pids", "cpuacct"} <= own.keys():
        cgroup = Cgroup(1, own["memory"], own["pids"], own["cpuacct"], own.get("cpu", own["cpuacct"]))
    elif "" in own:
        cgroup = Cgroup(2, *[own[""]] * 4)
    else:
        return None
    return cgroup if all(map(os.path.isdir, cgroup.folders)) else None


def find_parent() -> Cgroup | None:
    """Return the group in which this user may make new ones, if there is one."""
    parent = cgroup_of("self")
    if parent and parent.version == 2:
        parent = Cgroup(2, *[_version_2_parent(parent.memory)] * 4)
    return parent if parent and all(os.access(folder, os.W_OK) for folder in parent.folders) else None


def _version_2_parent(own: str) -> str:
    """Choose the parent, given that only the root may both hold processes and have limited children."""
    is_root = not os.path.exists(f"{own}/cgroup.type")
    if is_root or (os.path.basename(own) != _LEAF and _is_delegated(own) and _vacate(own)):
        return own
    return own if own == _TOP else os.path.dirname(own)


def _is_delegated(group: str) -> bool:
    """Tell whether the group was handed to us, as by systemd's `Delegate=yes`."""
    if not os.access(f"{group}/cgroup.subtree_control", os.W_OK):
        return False
    with suppress(OSError):
        if os.getxattr(group, "user.delegate") == b"1":  # from systemd 251
            return True
    return not os.access(f"{os.path.dirname(group)}/cgroup.procs", os.W_OK)


def _vacate(group: str) -> bool:
    """Move its processes into a leaf, give its children controllers, and return whether that worked."""
    offered = procfs.read(f"{group}/cgroup.controllers").decode().split()
    wanted = " ".join(f"+{name}" for name in ("memory", "pids", "cpu") if name in offered)
    for _ in range(_TRIES_TO_VACATE):  # a process may start another meanwhile
        with suppress(OSError):
            os.makedirs(f"{group}/{_LEAF}", exist_ok=True)
            for pid in Path(group, "cgroup.procs").read_bytes().split():
                procfs.write(f"{group}/{_LEAF}/cgroup.procs", int(pid))
            Path(group, "cgroup.subtree_control").write_bytes(wanted.encode())
            return True
    return False


@cache
def has_cpu_quota() -> bool:
    """Tell whether we run under a CPU quota, as in a container that was given half a core."""
    own = cgroup_of("self")
    folders = [_TOP, f"{_TOP}/cpu", *([own.cpu, *map(str, Path(own.cpu).parents)] if own else [])]
    return any(procfs.number(procfs.read(f"{folder}/cpu.stat"), b"nr_periods ") for folder in folders)


def remove_cgroup(folder: str) -> None:
    """Remove a cgroup, and wait up to five seconds for killed processes to leave it."""
    for _ in range(1000):
        try:
            return os.rmdir(folder)
        except OSError as error:
            if error.errno != errno.EBUSY:
                break
            time.sleep(0.005)
    return None
