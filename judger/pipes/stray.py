"""Catches what is written to this process's stdout around `sys.stdout`, as by a library in C."""

import os
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from judger.pipes.system import read_waiting, unblock

_KEPT_BYTES = 200

Value = TypeVar("Value")


def catching_stdout(call: Callable[[], Value], caught: Callable[[bytes], None]) -> Value:
    """Turn stdout aside during a call, and then give `caught` the start of anything written there."""
    real, (reader, writer) = os.dup(1), _pipe(os.getpid())
    try:
        os.dup2(writer, 1)
        return call()
    finally:
        os.dup2(real, 1)
        os.close(real)
        if written := read_waiting(reader, _KEPT_BYTES):
            _pipe.cache_clear()  # the rest of it must not be held against a later call
            os.close(reader)
            os.close(writer)
            caught(written)


@lru_cache(maxsize=1)
def _pipe(_process: int) -> tuple[int, int]:
    """Make the pipe that all calls share. A forked process gets one of its own."""
    reader, writer = os.pipe()
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        _winapi.SetNamedPipeHandleState(msvcrt.get_osfhandle(writer), 1, None, None)  # PIPE_NOWAIT
    else:
        unblock(writer)
    return reader, writer
