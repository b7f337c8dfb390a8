"""Small readers for Linux's /proc and /sys. What has gone, or never was there, reads as empty."""

import os
import re

TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_NUMBER = re.compile(rb"\s*(\d+)")


def read(path: str, size: int = 16384) -> bytes:
    """Read a file that the kernel gives in one piece."""
    try:
        fd = os.open(path, os.O_RDONLY)
        try:
            return os.read(fd, size)
        finally:
            os.close(fd)
    except OSError:
        return b""


class OpenFiles:
    """Keeps a few files open, which halves the time to read them again."""

    def __init__(self, most: int) -> None:
        self._open: dict[str, int] = {}
        self._most = most

    def read(self, path: str, size: int = 16384) -> bytes:
        """Do what the module's `read` does."""
        if not self._most:
            return read(path, size)
        try:
            if path not in self._open:
                if len(self._open) == self._most:
                    self._forget()
                self._open[path] = os.open(path, os.O_RDONLY)
            return os.pread(self._open[path], size, 0)
        except OSError:
            self._forget()  # a process has gone, and another may have its id by now
            return read(path, size)

    def close(self) -> None:
        self._most = 0
        self._forget()

    def _forget(self) -> None:
        while self._open:
            os.close(self._open.popitem()[1])


def number(text: bytes, label: bytes) -> int:
    """Return the number after `label` at the start of a line, or 0."""
    found = _NUMBER.match((b"\n" + text).partition(b"\n" + label)[2])
    return int(found[1]) if found else 0


def write(path: str, value: int) -> None:
    fd = os.open(path, os.O_WRONLY)
    try:
        os.write(fd, b"%d" % value)
    finally:
        os.close(fd)


def stat_fields(stat: bytes) -> list[bytes]:
    """Return the fields of proc_pid_stat(5) from the third on. The name before them may hold anything."""
    return stat.rpartition(b")")[2].split()


def idle_seconds(stat: bytes, core: int) -> float:
    """Return how long a core has had nothing to run, by proc_stat(5)."""
    found = re.search(rb"\ncpu%d \d+ \d+ \d+ (\d+) (\d+)" % core, stat)
    return (int(found[1]) + int(found[2])) / TICKS_PER_SECOND if found else 0.0


def core_wait(schedstat: bytes) -> float:
    """Return the seconds that a thread has waited for a core."""
    fields = schedstat.split()
    return int(fields[1]) / 1e9 if fields else 0.0
