"""Catches what is written to this process's stdout around `sys.stdout`, as by a library in C."""

import os
import sys
from functools import lru_cache

from judger.pipes.system import read_waiting, unblock

_KEPT_BYTES = 200


class StrayOutput:
    """Turns stdout aside for the length of a `with` block."""

    def __enter__(self) -> "StrayOutput":
        self._real = os.dup(1)
        self._divert()
        return self

    def __exit__(self, *_error: object) -> None:
        os.dup2(self._real, 1)
        os.close(self._real)

    def take(self) -> bytes:
        """Return the start of what was written since the last call."""
        if written := read_waiting(self._reader, _KEPT_BYTES):
            _pipe.cache_clear()  # the rest of it must not be held against a later call
            os.close(self._reader)
            os.close(self._writer)
            self._divert()
        return written

    def _divert(self) -> None:
        self._reader, self._writer = _pipe(os.getpid())
        os.dup2(self._writer, 1)


@lru_cache(maxsize=1)
def _pipe(_process: int) -> tuple[int, int]:
    """Make the pipe that all blocks share. A forked process gets one of its own."""
    reader, writer = os.pipe()
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        _winapi.SetNamedPipeHandleState(msvcrt.get_osfhandle(writer), 1, None, None)  # PIPE_NOWAIT
    else:
        unblock(writer)
    return reader, writer
