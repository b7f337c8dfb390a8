"""A bot's working folder: a fresh copy of its small files with links to the rest, and a check of its size."""

import mmap
import os
import shutil
import sys
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

MAX_FILES, MAX_DEPTH = 10_000, 64
_MOST_COPIED_MB = 32  # if that is enough for all the files that are no larger than this,
_USUALLY_COPIED = 4 << 20  # and otherwise this
_LAID_OUT_ENTRIES = 2 * MAX_FILES  # only a build can make more. A subfolder past them is linked whole,
_LIBRARIES = ("node_modules", "vendor", "target", ".build")  # as are these, in a bot of many files
_MANY_FILES = 1000
_LONGEST_PATH = 500
_BLOCK = mmap.PAGESIZE  # the least that a file takes on a tmpfs


class Layout(NamedTuple):
    """How to make a working folder, as paths inside `source`. Each folder comes before what it holds."""

    source: str
    folders: list[str]
    copies: list[str]
    links: list[str]
    size: int  # of the copies, at most

    @property
    def entries(self) -> int:
        return len(self.folders) + len(self.copies) + len(self.links)

    def make(self, destination: str, source_as_seen: str) -> None:
        for name in self.folders:
            os.mkdir(path := f"{destination}/{name}")
            os.chmod(path, 0o755)
        for name in self.copies:
            shutil.copy(f"{self.source}/{name}", f"{destination}/{name}", follow_symlinks=False)
        for name in self.links:
            os.symlink(f"{source_as_seen}/{name}", f"{destination}/{name}")


def lay_out(source: str, memory_mb: int) -> Layout:
    """Choose what to copy and what to link. The copies may count as memory, so they never take much."""
    most = min(_MOST_COPIED_MB, memory_mb // 8) << 20
    return _lay_out(source, most, os.stat(source).st_ctime_ns, hour=int(time.time() / 3600))


@lru_cache(maxsize=256)
def _lay_out(source: str, most: int, changed: int, hour: int) -> Layout:
    libraries = _LIBRARIES if _read_through(source) > _MANY_FILES else ()
    folders, links, files = [], [], []
    pending, room = deque([""]), _LAID_OUT_ENTRIES
    while pending:
        folder = pending.popleft()
        entries = _entries(f"{source}/{folder}")
        if folder and (len(entries) > room or len(folder) > _LONGEST_PATH or folder in libraries):
            links.append(folder)
            continue
        folders += [folder] if folder else []
        room -= len(entries)
        for entry in entries:
            name = os.path.join(folder, entry.name)
            if entry.is_dir(follow_symlinks=False):
                pending.append(name)
            elif entry.is_symlink() or (entry.is_file() and os.access(entry, os.R_OK)):
                size = (entry.stat(follow_symlinks=False).st_size // _BLOCK + 1) * _BLOCK
                # A small file with few neighbours is the likeliest to be changed.
                files.append((size * len(entries), size, name))
    if sum(size for _, size, _ in files if size <= most) > most:
        most = min(most, _USUALLY_COPIED)
    copies, copied = [], 0
    for _, size, name in sorted(files):
        if copied + size <= most:
            copies.append(name)
            copied += size
        else:
            links.append(name)
    return Layout(source, folders, copies, links, copied + _BLOCK * (len(folders) + len(links)))


def _read_through(source: str) -> int:
    """Read every file, and return their number.

    Matches share these files. Once all is read, no bot can leave a mark in the page cache or an atime.
    """
    pending, count, buffer = [source], 0, bytearray(1 << 16)
    while pending:
        for entry in _entries(pending.pop()):
            count += 1
            if entry.is_dir(follow_symlinks=False):
                pending.append(entry.path)
            elif entry.is_symlink():
                with suppress(OSError):
                    os.readlink(entry)
            elif entry.is_file():
                with suppress(OSError), open(entry, "rb", buffering=0) as file:
                    while file.readinto(buffer):
                        pass
    return count


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:  # its build locked it, or nested it too deep
        return []


def fit_in(folders: Sequence[str], room: int, files: int) -> bool:
    """Tell whether the folders hold at most `room` bytes in at most so many files."""
    pending = [(folder, 0) for folder in folders]
    while pending and room >= 0:
        folder, depth = pending.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    room -= _disk_bytes(entry.stat(follow_symlinks=False))
                    if (files := files - 1) < 0 or depth > MAX_DEPTH:
                        return False
                    if entry.is_dir(follow_symlinks=False):
                        pending.append((entry.path, depth + 1))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # locked, so it could hide anything
            return False
    return room >= 0


def _disk_bytes(status: os.stat_result) -> int:
    if sys.platform == "win32":
        return status.st_size
    return status.st_blocks * 512
