"""Which core a job runs on. Each has just one at a time, however many threads it starts.

The jobs of one process belong to one match. While any of them runs, the process claims a home core, the one
that the fewest other judgers have claimed. Place 0 is that core, place 1 the next, and so on.
A process that `stays_home` runs on that core meanwhile, and so takes no time from another match's bots.
"""

import _socket  # `socket` takes milliseconds to import
import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_MOST_CLAIMS_ON_A_CORE = 16


class Cores:
    def __init__(self) -> None:
        self.stays_home = False
        self._order: list[int] = []
        self._jobs = 0

    @contextmanager
    def place(self) -> Iterator[int]:
        """Give a place for a new job, apart from those that run already."""
        if sys.platform != "linux":
            yield 0
            return
        if not self._jobs:
            self._claim = _socket.socket(_socket.AF_UNIX)
            self._order = _home_first(self._claim)
            self._hold_self(self._order[:1])
        self._jobs += 1
        try:
            yield self._jobs - 1
        finally:
            self._jobs -= 1
            if not self._jobs:
                self._claim.close()
                self._hold_self(self._order)

    def at(self, place: int) -> int | None:
        """Return the core at a place, or None on a system that cannot hold a program to one."""
        return self._order[place % len(self._order)] if self._order else None

    def _hold_self(self, cores: list[int]) -> None:
        if sys.platform == "linux" and self.stays_home:
            with suppress(OSError):  # its cpuset has changed, and the kernel has moved it already
                os.sched_setaffinity(0, cores)


def _home_first(claim: _socket.socket) -> list[int]:
    """Claim a core, and return all that we may use, with that one first.

    A claim is the abstract name of a socket that never listens. Any user sees it, and it needs no file.
    """
    if sys.platform != "linux":
        return []
    allowed = sorted(os.sched_getaffinity(0))
    # At random, since judgers in different containers do not see each other's claims.
    start = random.SystemRandom().randrange(len(allowed))
    allowed = allowed[start:] + allowed[:start]
    for rank in range(_MOST_CLAIMS_ON_A_CORE):
        for index, core in enumerate(allowed):
            with suppress(OSError):
                claim.bind(f"\0judger-core-{core}-{rank}")
                return allowed[index:] + allowed[:index]
    return allowed


CORES = Cores()
