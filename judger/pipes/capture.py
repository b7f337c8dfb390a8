"""Keeps the start and the end of what a program prints, in bounded memory."""

import re
from collections.abc import Callable
from functools import partial

from judger.pipes.poller import Poller
from judger.pipes.system import read, unblock

_HALF = 16 << 10  # kept of the start, and of the end, of what comes between two takes
_BUDGET = 2 << 20  # after this much has been taken, only the very end is still kept
_CHUNK = 1 << 18


class Capture:
    def __init__(self, poller: Poller, fds: list[int], watch: Callable[[bytes], None] | None = None) -> None:
        """Start reading `fds`. `watch` sees every chunk, also those that are not kept."""
        self._watch = watch
        self._poller = poller
        self._open = set(fds)
        self._head = bytearray()
        self._tail = bytearray()
        self._dropped = 0
        self._taken = 0
        self._recent = b""
        for fd in fds:
            unblock(fd)
            poller.on_readable(fd, partial(self._read, fd))

    @property
    def ended(self) -> bool:
        return not self._open

    def drain(self) -> None:
        """Read what a program that has stopped left in the pipes."""
        for fd in list(self._open):
            for _ in range(16):
                if not self._read(fd):
                    break

    def take(self, last: bool) -> str:
        """Return what was kept since the last take, with the line ends of any system as LF."""
        if not (self._head or self._tail) or (self._taken >= _BUDGET and not last):
            return ""
        gap = f"\n[{self._dropped} bytes left out]\n".encode() if self._dropped else b""
        kept = self._head + gap + self._tail
        self._head, self._tail, self._dropped = bytearray(), bytearray(), 0
        self._taken += len(kept)
        return kept.replace(b"\r\n", b"\n").decode(errors="replace")

    def last_lines(self, count: int = 12) -> str:
        """Return the end of everything so far, taken or not, without the SDKs' notes to us."""
        text = re.sub(r"@judger \{.*\n?", "", self._recent.decode(errors="replace"))
        return "\n".join(text.strip("\r\n").splitlines()[-count:])

    def _read(self, fd: int) -> bool:
        try:
            chunk = read(fd, _CHUNK)
        except BlockingIOError:
            return False
        if not chunk:
            self._open.discard(fd)
            self._poller.on_readable(fd, None)
            return False
        self.add(chunk)
        return True

    def add(self, chunk: bytes) -> None:
        if self._watch:
            self._watch(chunk)
        self._recent = (self._recent + chunk[-2000:])[-2000:]
        room = _HALF - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        if (excess := len(self._tail) - _HALF) > 0:
            del self._tail[:excess]
            self._dropped += excess
