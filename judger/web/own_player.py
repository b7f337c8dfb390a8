"""Reads a game's player.html, which the viewer shows in place of the board's drawing.

It may be a stranger's code, so it runs in a sandboxed frame. That has no origin, and so no way to the page,
its cookies or its server. It is also under the page's policy, which lets it reach no host.
"""

from functools import lru_cache
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple


class OwnPlayer(NamedTuple):
    page: str
    scripts: list[str]  # those inside it, which the viewer's policy must allow


class _ScriptFinder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.scripts: list[str] = []
        self._is_inside = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_inside = tag == "script"
        self.scripts += [""] * self._is_inside

    def handle_endtag(self, tag: str) -> None:
        self._is_inside = False

    def handle_data(self, data: str) -> None:
        if self._is_inside:
            self.scripts[-1] += data


@lru_cache(maxsize=2)  # a game's folder never changes
def own_player(folder: str) -> OwnPlayer | None:
    if not (file := Path(folder, "player.html")).is_file():
        return None
    finder = _ScriptFinder()
    finder.feed(page := file.read_text("utf-8-sig", errors="replace"))
    return OwnPlayer(page, finder.scripts)
