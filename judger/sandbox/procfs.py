"""Small readers for Linux's /proc and /sys. What has gone, or never was there, reads as empty."""

import os
import re

TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")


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


def number(text: bytes, label: bytes) -> int:
    """Return the number after `label` at the start of a line, or 0."""
    found = re.search(rb"^%s\s*(\d+)" % label, text, re.MULTILINE)
    return int(found[1]) if found else 0


def write(path: str, value: int) -> None:
    fd = os.open(path, os.O_WRONLY)
    try:
        os.write(fd, b"%d" % value)
    finally:
        os.close(fd)


def stat_fields(task: str) -> list[bytes]:
    """Return the fields of proc_pid_stat(5) from the third on. The name before them may hold anything."""
    return read(f"{task}/stat").rpartition(b")")[2].split()


def idle_seconds(core: int) -> float:
    """Return how long a core has had nothing to run."""
    found = re.search(rb"\ncpu%d \d+ \d+ \d+ (\d+) (\d+)" % core, read("/proc/stat", 65536))
    return (int(found[1]) + int(found[2])) / TICKS_PER_SECOND if found else 0.0


def core_wait(task: str) -> float:
    """Return the seconds that a thread has waited for a core."""
    fields = read(f"{task}/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0.0
