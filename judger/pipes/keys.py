"""Reads single keys from a terminal."""

import os
import re
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager

_KEY = re.compile(r"\x1b[\[O][0-9;]*[@-~]|.", re.DOTALL)
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_NAMES = {"\n": "enter", "\r": "enter", "\x7f": "backspace", "\b": "backspace", "\x1b": "escape"}


@contextmanager
def single_keys() -> Iterator[None]:
    """In this block keys come as they are pressed, and are not echoed."""
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)


def read_keys() -> list[str]:
    """Waits for a key. Several come at once when they are pressed quickly."""
    typed = os.read(sys.stdin.fileno(), 4096)
    if not typed:
        raise KeyboardInterrupt  # the terminal has gone
    return key_names(typed.decode(errors="ignore"))


def key_names(typed: str) -> list[str]:
    keys = [_ARROWS.get(key[-1]) if len(key) > 1 else _NAMES.get(key, key) for key in _KEY.findall(typed)]
    return [key for key in keys if key and key.isprintable()]
