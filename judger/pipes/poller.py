"""One thread's readiness loop. A match, its logic process and a lobby all share it."""

import math
import selectors
from collections.abc import Callable

Callback = Callable[[], object]


class Poller:
    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()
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
        timeout, self._patience = min(timeout, self._patience), math.inf
        for key, events in self._selector.select(timeout):
            # Looked up late, as an earlier callback may have dropped this one.
            if events & selectors.EVENT_READ and (callback := self._readers.get(key.fd)):
                callback()
            if events & selectors.EVENT_WRITE and (callback := self._writers.get(key.fd)):
                callback()

    def close(self) -> None:
        self._selector.close()

    def _watch(self, callbacks: dict[int, Callback], fd: int, callback: Callback | None) -> None:
        before = self._events(fd)
        if callback:
            callbacks[fd] = callback
        else:
            callbacks.pop(fd, None)
        after = self._events(fd)
        if before and after:
            self._selector.modify(fd, after)
        elif after:
            self._selector.register(fd, after)
        elif before:
            self._selector.unregister(fd)

    def _events(self, fd: int) -> int:
        return selectors.EVENT_READ * (fd in self._readers) | selectors.EVENT_WRITE * (fd in self._writers)
