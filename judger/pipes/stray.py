"""Catches what is written to this process's stdout around `sys.stdout`, as by a library in C."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from judger.pipes.system import read_waiting, unblock

_KEPT_BYTES = 200


@contextmanager
def catching_stdout(caught: Callable[[bytes], None]) -> Iterator[None]:
    """Turn stdout aside in this block, and then call `caught` with the start of anything written there."""
    real, (reader, writer) = os.dup(1), os.pipe()
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        _winapi.SetNamedPipeHandleState(msvcrt.get_osfhandle(writer), 1, None, None)  # PIPE_NOWAIT
    else:
        unblock(writer)
    os.dup2(writer, 1)
    try:
        yield
    finally:
        os.dup2(real, 1)
        written = read_waiting(reader, _KEPT_BYTES)
        for fd in (real, reader, writer):
            os.close(fd)
        if written:
            caught(written)
