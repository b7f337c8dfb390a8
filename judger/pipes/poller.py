"""One thread's readiness loop. A match, its logic process and a lobby all share it."""

import math
import select
import sys
import time
from collections.abc import Callable

Callback = Callable[[], object]

_READABLE, _WRITABLE = 1, 4  # POLLIN and POLLOUT
_LONGEST_SELECT = 0.1  # on Windows, Ctrl-C does not end one


class _Select:
    """Stands in for `select.poll`, which Windows lacks, and which on macOS cannot watch a terminal."""

    def __init__(self) -> None:
        self._events: dict[int, int] = {}
        self.register, self.unregister = self._events.__setitem__, self._events.__delitem__

    def poll(self, milliseconds: float) -> list[tuple[int, int]]:
        seconds = min(milliseconds / 1000, _LONGEST_SELECT)
        if not self._events:
            time.sleep(seconds)
            return []
        readers = [fd for fd, events in self._events.items() if events & _READABLE]
        writers = [fd for fd, events in self._events.items() if events & _WRITABLE]
        readable, writable, _ = select.select(readers, writers, [], seconds)
        return [(fd, _READABLE) for fd in readable] + [(fd, _WRITABLE) for fd in writable]


if sys.platform == "linux":
    _new_poll = select.poll  # `selectors` would take as long as the call itself
else:
    _new_poll = _Select


class Poller:
    def __init__(self) -> None:
        self._poll = _new_poll()
        self._readers: dict[int, Callback] = {}
        self._writers: dict[int, Callback] = {}
        self._patience = math.inf

    def on_readable(self, fd: int, callback: Callback | None) -> None:
        """Call back whenever `fd` can be read. None stops that."""
        self._watch(self._readers, fd, callback)

    def on_writable(self, fd: int, callback: Callback | None) -> None:
        self._watch(self._writers, fd, callback)

    def forget(self, fd: int) -> None:
        """Stop watching `fd`, which must be done before it is closed."""
        self.on_readable(fd, None)
        self.on_writable(fd, None)

    def wake_within(self, seconds: float) -> None:
        """Cut the next `poll` short."""
        self._patience = min(self._patience, seconds)

    def poll(self, timeout: float) -> None:
        """Wait at most `timeout` seconds, and call back for whatever is ready. It may return sooner."""
        if self._patience < math.inf:
            timeout, self._patience = min(timeout, self._patience), math.inf
        for fd, events in self._poll.poll(timeout * 1000 if timeout > 0 else 0):
            # Looked up late, as an earlier callback may have dropped this one. Both hear of a hang-up.
            if events != _WRITABLE and (callback := self._readers.get(fd)):
                callback()
            if events != _READABLE and (callback := self._writers.get(fd)):
                callback()

    def close(self) -> None:
        for fd in [*self._readers, *self._writers]:
            self.forget(fd)

    def _watch(self, callbacks: dict[int, Callback], fd: int, callback: Callback | None) -> None:
        before = self._events(fd)
        if callback:
            callbacks[fd] = callback
        else:
            callbacks.pop(fd, None)
        if after := self._events(fd):
            self._poll.register(fd, after)
        elif before:
            self._poll.unregister(fd)

    def _events(self, fd: int) -> int:
        return _READABLE * (fd in self._readers) | _WRITABLE * (fd in self._writers)
