"""Buffered ends of a pipe or socket that never block."""

from judger.pipes.poller import Poller
from judger.pipes.system import read, unblock, write

_CHUNK = 1 << 16


class Inbox:
    """Collects what arrives. When `capacity` bytes wait it stops reading, so the writer waits instead."""

    def __init__(self, poller: Poller, fd: int, capacity: int) -> None:
        self.data = bytearray()
        self.ended = False
        self._poller = poller
        self._fd = fd
        self._capacity = capacity
        self._full = False
        unblock(fd)
        poller.on_readable(fd, self.read)

    def read(self) -> None:
        try:
            chunk = read(self._fd, _CHUNK)
        except BlockingIOError:
            return
        except OSError:
            chunk = b""
        self.data += chunk
        self.ended = not chunk
        self._full = len(self.data) >= self._capacity
        if self.ended or self._full:
            self._poller.on_readable(self._fd, None)

    def drain(self) -> None:
        """Read all that is there now, up to the capacity."""
        size = -1
        while size < (size := len(self.data)) and not (self.ended or self._full):
            self.read()

    def take(self, count: int) -> bytes:
        taken = bytes(self.data[:count])
        del self.data[:count]
        if self._full:
            self.make_room(self._capacity)
        return taken

    def make_room(self, capacity: int) -> None:
        self._capacity = max(self._capacity, capacity)
        if self._full and len(self.data) < self._capacity and not self.ended:
            self._full = False
            self._poller.on_readable(self._fd, self.read)


class Outbox:
    """Queues what the reader has not taken yet. Once the reader is gone, bytes are dropped."""

    def __init__(self, poller: Poller, fd: int) -> None:
        self.unsent = bytearray()
        self.written = 0
        self._poller = poller
        self._fd = fd
        unblock(fd)

    def write(self, data: bytes) -> None:
        if self.unsent:
            self.unsent += data
        elif (written := self._try_write(data)) < len(data):
            self.unsent += data[written:]
            self._poller.on_writable(self._fd, self._resume)

    def _resume(self) -> None:
        del self.unsent[: self._try_write(self.unsent)]
        if not self.unsent:
            self._poller.on_writable(self._fd, None)

    def _try_write(self, data: bytes | bytearray) -> int:
        try:
            count = write(self._fd, data)
        except BlockingIOError:
            return 0
        except OSError:
            return len(data)
        self.written += count
        return count
