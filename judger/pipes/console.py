"""Sets up this process's own standard streams, and tells whether a person is at them."""

import io
import os
import sys
from typing import TextIO


def prepare_output() -> None:
    """Let any name be printed. On Windows, a pipe or a file gets UTF-8 in place of a small code page."""
    encoding = "utf-8" if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def is_terminal(stream: TextIO | None) -> bool:
    """Tell whether a stream is a terminal. On Windows, `isatty` says so of NUL too."""
    if not (stream and stream.isatty()):
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(ctypes.WinDLL("kernel32").GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True
