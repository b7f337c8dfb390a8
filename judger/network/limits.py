"""What a server allows its clients. docs/network.md lists the same figures."""

import time

MAX_CONNECTIONS = 256
MAX_PER_ADDRESS = 32  # for another machine: its open connections, and the seats that it left in this game
MAX_SEATS = 1024  # in one game with an open lobby, counting those who left

MAX_WAITING_BYTES = 64 << 10  # sent by a client, and not yet asked for
MAX_UNREAD_BYTES = 1 << 20  # queued for a client, on top of what the kernel holds

MAX_NICK = 32
MAX_NICK_BYTES = 1024  # of the whole line
MAX_NICK_TRIES = 20
NICK_SECONDS = 60
IDLE_SECONDS = 15 * 60  # without a line, in a game
GOODBYE_SECONDS = 2  # to take its last lines

# Each as a burst, and then so many a second. What comes faster waits.
LINES = (1000, 500)  # from one client
CONNECTIONS = (512, 100)
GAMES = (20, 1)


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

    def spend(self) -> None:
        self._tokens -= 1
