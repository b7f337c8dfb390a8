"""What a server allows its clients. docs/network.md lists the same figures."""

import time

from judger_logic import matchlog

TABLES = 64
MAX_CONNECTIONS = 640  # with the tables' pipes, that stays below the usual limit of 1024 open files
MAX_PER_ADDRESS = 60  # for another machine: too few to fill every table
MAX_SEATS = matchlog.MAX_SEATS  # in one game with an open lobby, counting those who left
MAX_SEATS_PER_ADDRESS = 1536  # of those, so that no other machine can use them up alone

MAX_WAITING_BYTES = 64 << 10  # sent by a client, and not yet asked for
MAX_UNREAD_BYTES = 1 << 20  # queued for a client, on top of what the kernel holds

MAX_NICK = 32
MAX_NICK_BYTES = 1024  # of the whole line
MAX_NICK_TRIES = 20
NICK_SECONDS = 60
IDLE_SECONDS = 15 * 60  # without a line, in a game
IDLE_TABLE_SECONDS = 10  # with no guest's first line, after which a table gives way if none is free
GOODBYE_SECONDS = 2  # to take its last lines

# Each as a burst, and then so many a second. What comes faster waits.
LINES = (1000, 500)  # from one client
CONNECTIONS = (2048, 100)
GAMES = (TABLES, 2)
REMARKS = (100, 2)  # refusals of one guest that are reported as they happen; the log has all


class Rate:
    """A token bucket."""

    def __init__(self, burst: int, per_second: int) -> None:
        self._burst, self._per_second = burst, per_second
        self._tokens, self._counted = float(burst), time.monotonic()

    def allows_one(self) -> bool:
        now = time.monotonic()
        self._tokens = min(self._burst, self._tokens + (now - self._counted) * self._per_second)
        self._counted = now
        return self._tokens >= 1

    def take(self) -> bool:
        allowed = self.allows_one()
        self._tokens -= allowed
        return allowed
