"""Limits how much one seat can add to a log, so that no bot can fill a disk or make a log too large to open.

A seat's first message in a round is the game's own business, and is nearly free. For each further one it
pays with the message and the game's reply to it, by their size on disk.
"""

from collections import defaultdict

MEGABYTES = 6
PER_ROUND = 16 << 10
# Some games begin a round after each refused message, so what rounds bring must have an end.
_ROUNDS_THAT_ADD, _ROUNDS_WITH_A_FREE_MESSAGE = 1000, 20_000
_LEAST_PRICE = 1 / 16  # of a byte, however well it packs: readers must unpack it again


class Allowances:
    """Counts what each seat has added to a log. `size` is always that of the whole log so far, unpacked."""

    def __init__(self) -> None:
        self.exceeded: set[int] = set()
        self._allowed = MEGABYTES << 20
        self._spent: defaultdict[int, float] = defaultdict(float)
        self._unpriced: defaultdict[int, int] = defaultdict(int)
        self._have_spoken: set[int] = set()
        self._payer: int | None = None
        self._since = 0

    def begin_round(self, count: int) -> None:
        if count <= _ROUNDS_WITH_A_FREE_MESSAGE:
            self._have_spoken.clear()
        if count <= _ROUNDS_THAT_ADD:
            self._allowed += PER_ROUND

    def begin_message(self, seat: int, length: int, size: int) -> None:
        self.end_reply(size)
        if seat in self._have_spoken:
            self._payer, self._since = seat, size
        else:
            self._have_spoken.add(seat)
            self._spent[seat] += length * _LEAST_PRICE

    def end_reply(self, size: int) -> None:
        if self._payer is not None:
            self._unpriced[self._payer] += size - self._since
            self._payer = None

    def charge(self, price: float) -> None:
        """Charge the seats for each byte logged since the last call, at `price` bytes on disk."""
        for seat, length in self._unpriced.items():
            self._spent[seat] += length * max(price, _LEAST_PRICE)
        self._unpriced.clear()
        self.exceeded.update(seat for seat, spent in self._spent.items() if spent > self._allowed)
