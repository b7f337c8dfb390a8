"""Lets a person play in a terminal: keys go to the game's console, and it draws the screen."""

import os
import re
import sys
import termios
import time
import tty
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import rich.console
from rich.live import Live
from rich.text import Text

from judger.lobby.guest import Guest
from judger.match.poller import Poller
from judger.text import one_line
from judger_logic.games import Console, Span

_TICK_SECONDS = 0.25
_KEY = re.compile(r"\x1b[\[O][0-9;]*[@-~]|.", re.DOTALL)
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_NAMES = {"\n": "enter", "\r": "enter", "\x7f": "backspace", "\b": "backspace", "\x1b": "escape"}


def play_in_terminal(guest: Guest, console: Console, poller: Poller) -> None:
    def on_keys() -> None:
        typed = os.read(sys.stdin.fileno(), 4096)
        if not typed:
            raise KeyboardInterrupt  # the terminal has gone
        for key in key_names(typed.decode(errors="ignore")):
            for reply in console.press(key):
                guest.send(reply)

    terminal = rich.console.Console()
    with _single_keys(), Live(console=terminal, screen=True, auto_refresh=False) as live:
        poller.on_readable(sys.stdin.fileno(), on_keys)
        shown = None
        while True:
            while (line := guest.next_line()) is not None:
                for reply in console.hear(line, time.monotonic()):
                    guest.send(reply)
            picture = console.draw(time.monotonic())
            if guest.is_over:
                break
            if (picture, terminal.size) != shown:
                shown = picture, terminal.size
                live.update(_render([*picture, [("Ctrl-C leaves the game.", "dim")]]), refresh=True)
            poller.poll(_TICK_SECONDS)
    terminal.print(_render(console.draw_ending()))


def key_names(typed: str) -> list[str]:
    keys = [_ARROWS.get(key[-1]) if len(key) > 1 else _NAMES.get(key, key) for key in _KEY.findall(typed)]
    return [key for key in keys if key and key.isprintable()]


def _render(picture: Sequence[Sequence[Span]]) -> Text:
    lines = [Text.assemble(*((one_line(text), style) for text, style in line)) for line in picture]
    return Text("\n", no_wrap=True, overflow="crop").join(lines)


@contextmanager
def _single_keys() -> Iterator[None]:
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
