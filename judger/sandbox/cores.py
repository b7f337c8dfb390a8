"""Which core a job runs on. Each has just one at a time, however many threads it starts.

The jobs of one process belong to one match. While any of them runs, the process claims a home core, the one
that the fewest other judgers have claimed. Place 0 is that core, place 1 the next, and so on.
"""

import fcntl
import os
import random
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_MOST_CLAIMS_ON_A_CORE = 16
_BYTES_PER_RANK = 1 << 16


class Cores:
    def __init__(self) -> None:
        self._order: list[int] = []
        self._jobs = 0
        self._claim = -1

    @contextmanager
    def place(self) -> Iterator[int]:
        """A place for a new job, apart from those that run already."""
        if not self._jobs:
            self._claim = os.open(os.devnull, os.O_WRONLY)
            self._order = _home_first(self._claim)
        self._jobs += 1
        try:
            yield self._jobs - 1
        finally:
            self._jobs -= 1
            if not self._jobs:
                os.close(self._claim)

    def at(self, place: int) -> int | None:
        """None on a system that cannot hold a program to a core."""
        return self._order[place % len(self._order)] if self._order else None


def _home_first(devnull: int) -> list[int]:
    """A claim is a lock on one byte of /dev/null, which every user may take and which dies with its owner."""
    if not hasattr(os, "sched_getaffinity"):
        return []
    allowed = sorted(os.sched_getaffinity(0))
    # At random, since judgers in different containers do not see each other's claims.
    start = random.SystemRandom().randrange(len(allowed))
    allowed = allowed[start:] + allowed[:start]
    for rank in range(_MOST_CLAIMS_ON_A_CORE):
        for index, core in enumerate(allowed):
            lock = struct.pack("hhqqi4x", fcntl.F_WRLCK, os.SEEK_SET, rank * _BYTES_PER_RANK + core, 1, 0)
            with suppress(OSError):
                fcntl.fcntl(devnull, fcntl.F_OFD_SETLK, lock)
                return allowed[index:] + allowed[:index]
    return allowed


CORES = Cores()
