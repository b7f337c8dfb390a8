"""Finds what a program holds that neither its resident size nor a listing of its folders shows.

A cgroup counts the memory by itself. Without one, each thing counts as full, and a thing whose size
cannot be known is forbidden.
"""

import os
import re
import stat
from collections.abc import Mapping, Sequence
from contextlib import suppress

from judger.sandbox import procfs

_PIPE_BYTES, _SOCKET_BYTES, _INODE_BYTES = 64 << 10, 512 << 10, 1 << 10
_MAX_DESCRIPTORS = 8192
_MAX_MAPS_BYTES = 16 << 20
_DELETED = re.compile(rb"^(\w+)-(\w+) \S+ (\w+) \S+ (\d+) +(.*) \(deleted\)$", re.MULTILINE)


class Unmeasurable(Exception):
    """A program did something that cannot be measured. The message follows its name."""


class Hidden:
    def __init__(self) -> None:
        self.memory_bytes = 0
        self.disk_bytes = 0  # in deleted files
        self.mapped_files: list[str] = []  # deleted and closed, so that their size is unknown
        self._shared: dict[int, int] = {}  # the size of each nameless shared mapping, by inode
        self._was_locked = False

    def count(
        self, threads: Mapping[int, list[int]], in_memory: Sequence[str], on_disk: Sequence[str]
    ) -> None:
        """Count what the threads' processes hold.

        `in_memory` are the folders on its own tmpfs, as it sees them, and `on_disk` those on ours.
        """
        tasks = [task for pid, ids in threads.items() if (task := _live_task(pid, ids))]
        try:
            files = _open_files(tasks)
            deleted = _deleted_mappings(tasks)
        except PermissionError:
            # A process that is just ending looks the same, but not twice.
            if self._was_locked:
                raise Unmeasurable("made its memory unreadable, so that it cannot be measured") from None
            self._was_locked = True
            return
        self._was_locked = False
        disks = {os.stat(folder).st_dev for folder in on_disk}
        nameless = {file.st_ino: file for file in files if file.st_dev in disks and not file.st_nlink}
        self.disk_bytes = sum(file.st_blocks * 512 for file in nameless.values())
        self.mapped_files = list(
            {inode: path for inode, path, _ in deleted if inode not in nameless}.values()
        )
        sockets = sum(stat.S_ISSOCK(file.st_mode) for file in files)
        self.memory_bytes = self._count_shared(deleted)
        if in_memory and tasks:
            self.memory_bytes += sum(_tmpfs_bytes(f"{tasks[0]}/root{folder}") for folder in in_memory)
            # It has a network of its own, whose list includes the sockets that no descriptor leads to.
            with suppress(OSError), open(f"{tasks[0]}/net/unix", "rb") as listing:
                sockets = listing.read(_MAX_MAPS_BYTES).count(b"\n") - 1
        pipes = sum(stat.S_ISFIFO(file.st_mode) for file in files)
        self.memory_bytes += sockets * _SOCKET_BYTES + pipes * _PIPE_BYTES

    def _count_shared(self, deleted: list[tuple[int, str, int]]) -> int:
        before, self._shared = self._shared, {}
        for inode, path, end in deleted:
            if path == "/dev/zero":
                self._shared[inode] = max(end, self._shared.get(inode, 0))
        if any(size < before.get(inode, 0) for inode, size in self._shared.items()):
            raise Unmeasurable("unmapped part of a shared mapping, whose size then cannot be measured")
        return sum(self._shared.values())


def _live_task(pid: int, threads: list[int]) -> str | None:
    """Return one of its threads that has not ended. They all share their memory and descriptors."""
    tasks = (f"/proc/{pid}/task/{thread}" for thread in threads)
    return next((task for task in tasks if procfs.read(f"{task}/statm")[:2] not in (b"", b"0 ")), None)


def _open_files(tasks: list[str]) -> list[os.stat_result]:
    files, descriptors = {}, 0
    for task in tasks:
        with suppress(FileNotFoundError, ProcessLookupError), os.scandir(f"{task}/fd") as entries:
            for entry in entries:
                if (descriptors := descriptors + 1) > _MAX_DESCRIPTORS:
                    raise Unmeasurable(f"had more than {_MAX_DESCRIPTORS} files open")
                with suppress(FileNotFoundError):
                    file = entry.stat()
                    files[file.st_dev, file.st_ino] = file
    return list(files.values())


def _deleted_mappings(tasks: list[str]) -> list[tuple[int, str, int]]:
    """List each mapping of a deleted file: its inode, its old path, and how far into it it reaches."""
    found, room = [], _MAX_MAPS_BYTES
    for task in tasks:
        with suppress(FileNotFoundError, ProcessLookupError), open(f"{task}/maps", "rb") as file:
            maps = file.read(room)
            if (room := room - len(maps)) <= 0:
                raise Unmeasurable("had too many memory mappings to measure")
            for start, end, offset, inode, path in _DELETED.findall(maps) if b"(deleted)" in maps else ():
                found.append((int(inode), os.fsdecode(path), int(offset, 16) + int(end, 16) - int(start, 16)))
    return found


def _tmpfs_bytes(path: str) -> int:
    try:
        use = os.statvfs(path)
    except OSError:
        return 0
    return (use.f_blocks - use.f_bfree) * use.f_frsize + (use.f_files - use.f_ffree) * _INODE_BYTES
