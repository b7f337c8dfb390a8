"""Lets a person play in a terminal: keys go to the game's console, and it draws the screen."""

import time
from collections.abc import Sequence

import rich.console
from rich.live import Live
from rich.text import Text

from judger.network.guest import Guest
from judger.pipes.keys import read_keys, single_keys
from judger.pipes.poller import Poller
from judger.text import one_line
from judger_logic.games import Console, Span

_TICK_SECONDS = 0.25


def play_in_terminal(guest: Guest, console: Console, poller: Poller) -> None:
    def on_keys() -> None:
        for key in read_keys(keyboard):
            for reply in console.press(key):
                guest.send(reply)

    terminal = rich.console.Console()
    with single_keys() as keyboard, Live(console=terminal, screen=True, auto_refresh=False) as live:
        poller.on_readable(keyboard, on_keys)
        shown = None
        while True:
            while (line := guest.next_line()) is not None:
                for reply in console.hear(line, time.monotonic()):
                    guest.send(reply)
            picture = [[(guest.seating, "bold")]] if guest.seating else []
            picture += console.draw(time.monotonic())
            if guest.is_over:
                break
            if (picture, terminal.size) != shown:
                shown = picture, terminal.size
                live.update(_render([*picture, [("Ctrl-C leaves the game.", "dim")]]), refresh=True)
            poller.poll(_TICK_SECONDS)
    if guest.last_position is not None and hasattr(console, "see_last_position"):
        console.see_last_position(guest.last_position)
    terminal.print(_render(console.draw_ending()))


def _render(picture: Sequence[Sequence[Span]]) -> Text:
    lines = [Text.assemble(*((one_line(text), style) for text, style in line)) for line in picture]
    return Text("\n", no_wrap=True, overflow="crop").join(lines)
