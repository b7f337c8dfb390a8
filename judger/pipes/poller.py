"""One thread's readiness loop. A match, its logic process and a lobby all share it."""

import math
import select
from collections.abc import Callable

Callback = Callable[[], object]


class Poller:
    def __init__(self) -> None:
        self._poll = select.poll()  # `selectors` would take as long as the call itself
        self._readers: dict[int, Callback] = {}
        self._writers: dict[int, Callback] = {}
        self._patience = math.inf

    def on_readable(self, fd: int, callback: Callback | None) -> None:
        """Call back whenever `fd` can be read. None stops that."""
        self._watch(self._readers, fd, callback)

    def on_writable(self, fd: int, callback: Callback | None) -> None:
        self._watch(self._writers, fd, callback)

    def forget(self, fd: int) -> None:
        """Must come before `fd` is closed."""
        self.on_readable(fd, None)
        self.on_writable(fd, None)

    def wake_within(self, seconds: float) -> None:
        """Cut the next `poll` short."""
        self._patience = min(self._patience, seconds)

    def poll(self, timeout: float) -> None:
        if self._patience < math.inf:
            timeout, self._patience = min(timeout, self._patience), math.inf
        for fd, events in self._poll.poll(timeout * 1000 if timeout > 0 else 0):
            # Looked up late, as an earlier callback may have dropped this one. Both hear of a hang-up.
            if events != select.POLLOUT and (callback := self._readers.get(fd)):
                callback()
            if events != select.POLLIN and (callback := self._writers.get(fd)):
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
        return select.POLLIN * (fd in self._readers) | select.POLLOUT * (fd in self._writers)
