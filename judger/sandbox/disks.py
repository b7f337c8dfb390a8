"""What differs between systems about files and the disks that hold them."""

import errno
import os
import re
import stat
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

_MOUNTS = Path("/proc/self/mounts")
_SECONDS_TO_LET_GO = 2
# Microsoft's "Naming Files, Paths, and Namespaces": characters, a last dot or space, and devices' names.
_NOT_ON_WINDOWS = re.compile(
    r'(?i)[<>:"/\\|?*\0-\x1f]|[. ]\Z|\A(?=(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\.|\Z))'
)


def usable_name(name: str) -> str:
    """Return the name of one file, with `_` for whatever this system does not allow in it."""
    return windows_name(name) if sys.platform == "win32" else re.sub(r"[/\0]", "_", name)


def windows_name(name: str) -> str:
    return _NOT_ON_WINDOWS.sub("_", name)


def replace_file(draft: Path, path: Path) -> None:
    """Put `draft` in the place of `path`. Windows refuses while either is open, as in a virus scanner."""
    deadline = time.monotonic() + _SECONDS_TO_LET_GO
    while True:
        try:
            return os.replace(draft, path)
        except PermissionError:
            if sys.platform == "win32":
                if time.monotonic() > deadline:
                    raise PermissionError(errno.EACCES, "Another program has it open", str(path)) from None
                time.sleep(0.05)
            else:
                raise


def sync_folder(folder: Path) -> None:
    """Make a folder's list of files survive a power cut, where the system and the disk allow that."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def open_plain_file(path: str) -> BinaryIO:
    """Open a file that a stranger's program made. Raises OSError for a link, a pipe or a device."""
    if sys.platform == "win32":
        return open(path, "rb")
    fd = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(fd).st_mode):
        os.close(fd)
        raise OSError(f"{path} is not a plain file")
    return open(fd, "rb")


def file_system_of(folder: Path) -> tuple[str, list[str]]:
    """Return the type and the options of a folder's file system, as Linux names them, or else "" and none."""
    real, deepest, found = folder.resolve(), 0, ("", list[str]())
    if sys.platform == "linux":
        with suppress(OSError):
            for line in _MOUNTS.read_bytes().splitlines():
                _, place, kind, options = line.split(b" ")[:4]
                place = re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), place)
                if len(place) >= deepest and real.is_relative_to(os.fsdecode(place)):
                    deepest, found = len(place), (os.fsdecode(kind), os.fsdecode(options).split(","))
    elif real.drive.startswith("\\\\"):  # a share, also behind a drive's letter
        found = "cifs", []
    return found


@cache
def boot_mark() -> bytes:
    """Return a value that changes when the machine is started again, as after a power cut."""
    if sys.platform == "linux":
        from judger.sandbox import procfs

        return procfs.read("/proc/sys/kernel/random/boot_id")
    import psutil

    return b"%d" % (psutil.boot_time() // 10)  # it wavers by a second
