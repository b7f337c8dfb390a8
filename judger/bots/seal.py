"""Tells whether a folder is still as it was made, nearly always without reading its files.

A seal is two hashes: of the files' sizes and dates, and of their content. The system moves a file's
dates at every write, so content is read only after that, or after a restart, which may have been a power cut.
"""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from judger.sandbox.disks import boot_mark


def write_seal(folder: Path, seal: BinaryIO) -> None:
    seal.seek(0)
    seal.write(_dates(folder) + _content(folder))


def is_intact(folder: Path, seal: BinaryIO) -> bool:
    seal.seek(0)
    dates, content = seal.read(32), seal.read(32)
    if not (content and folder.is_dir()):
        return False
    if (now := _dates(folder)) != dates:
        if _content(folder) != content:
            return False
        seal.seek(0)
        seal.write(now)
    return True


def walk(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Yield all that is under `folder`, by relative name. Follow no link, and pass over locked folders."""
    pending = [""]
    while pending:
        inner = pending.pop()
        with suppress(OSError):
            for name in sorted(os.listdir(f"{folder}/{inner}")):
                status = os.lstat(f"{folder}/{inner}{name}")
                yield inner + name, status
                if stat.S_ISDIR(status.st_mode):
                    pending.append(f"{inner}{name}/")


def _dates(folder: Path) -> bytes:
    stamps = [(name, status.st_size, status.st_mtime_ns, status.st_ctime_ns) for name, status in walk(folder)]
    return hashlib.sha256(repr((boot_mark(), stamps)).encode()).digest()


def _content(folder: Path) -> bytes:
    whole = hashlib.sha256()
    for name, status in walk(folder):
        whole.update(repr((name, status.st_mode)).encode())
        with suppress(OSError):
            if stat.S_ISLNK(status.st_mode):
                whole.update(os.fsencode(os.readlink(folder / name)))
            elif stat.S_ISREG(status.st_mode):
                with open(folder / name, "rb") as file:
                    whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.digest()
