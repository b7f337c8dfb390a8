"""Locks between processes. The system frees them when their holder ends, however it ends."""

import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

if sys.platform == "win32":
    import hashlib
    import tempfile

    import filelock

    @contextmanager
    def locked(path: Path, wait: bool = True) -> Iterator[None]:
        """Lock a file or folder that exists. Unless it may `wait`, raise BlockingIOError if that is held."""
        # In a file of its own, since Windows cannot lock a folder, and lets nobody read what is locked.
        name = hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).hexdigest()[:32]
        lock = filelock.FileLock(Path(tempfile.gettempdir(), "judger.locks", name))
        try:
            lock.acquire(blocking=wait)
        except filelock.Timeout:
            raise BlockingIOError from None
        try:
            yield
        finally:
            lock.release()

else:
    import fcntl  # filelock takes longer to import than a short match does to play

    @contextmanager
    def locked(path: Path, wait: bool = True) -> Iterator[None]:
        """Lock a file or folder that exists. Unless it may `wait`, raise BlockingIOError if that is held."""
        fd = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)  # NFS locks only what is writable
        try:
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB * (not wait))
            yield
        finally:
            fcntl.flock(fd, fcntl.LOCK_UN)  # a child that was forked meanwhile shares the lock
            os.close(fd)


def mark_in_use(entry: Path, alone: bool = False) -> None:
    """Tell other processes that this one uses an entry of a folder, until `unmark`.

    With `alone`, raise OSError if another does. Windows keeps no marks, as only a server runs long enough
    for what it uses to seem forgotten.
    """
    if sys.platform != "win32":
        kind = fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH
        fcntl.lockf(_marks(entry.parent), kind, 1, _byte_of(entry))


def unmark(entry: Path) -> None:
    if sys.platform != "win32":
        fcntl.lockf(_marks(entry.parent), fcntl.LOCK_UN, 1, _byte_of(entry))


@cache
def _marks(parent: Path) -> int:
    """Open the file in which a process locks one byte for each entry that it is using."""
    return os.open(f"{parent}.users", os.O_RDWR | os.O_CREAT, 0o600)


def _byte_of(entry: Path) -> int:
    return zlib.crc32(os.fsencode(entry.name))
