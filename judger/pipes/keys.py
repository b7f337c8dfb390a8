"""Reads single keys from a terminal."""

import re

from judger.pipes.system import read
from judger.pipes.system import single_keys as single_keys

_KEY = re.compile(r"\x1b[\[O][0-9;]*[@-~]|.", re.DOTALL)
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_NAMES = {"\n": "enter", "\r": "enter", "\x7f": "backspace", "\b": "backspace", "\x1b": "escape"}


def read_keys(keyboard: int) -> list[str]:
    """Return the keys that wait at the descriptor from `single_keys`, once a poller has found some."""
    typed = read(keyboard, 4096)
    if not typed:
        raise KeyboardInterrupt  # the terminal has gone
    return key_names(typed.decode(errors="ignore"))


def key_names(typed: str) -> list[str]:
    keys = [_ARROWS.get(key[-1]) if len(key) > 1 else _NAMES.get(key, key) for key in _KEY.findall(typed)]
    return [key for key in keys if key and key.isprintable()]
