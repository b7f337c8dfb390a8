"""Holds a game's view.py to `judger_logic.games.View`, whose functions it may leave out."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from types import ModuleType
from typing import Any, cast

import orjson

from judger.errors import GameFault
from judger.games.watch import Misbehaviour, Value, is_shipped, run_game_code
from judger.text import one_line, printable
from judger_logic.games import Span, View
from judger_logic.matchlog import LogError

# With every digit as 0, and all that can stand before a number as a comma, one search finds a long number.
_OUTLINE = bytes.maketrans(b"123456789[:- \t\r\n", b"000000000,,,,,,,")
_LONG_NUMBER = b"," + b"0" * 19


def parse_frame(frame: str | None) -> Any:
    if frame is None:
        return None
    with suppress(ValueError):  # orjson is quick, but refuses some JSON, and rounds what is past 64 bits
        if _LONG_NUMBER not in (text := b" " + frame.encode()).translate(_OUTLINE):
            return orjson.loads(text)
    try:
        return json.loads(frame)
    except (ValueError, RecursionError):
        raise LogError("The log is damaged: it holds a position that is not JSON.") from None


_parse_once = lru_cache(maxsize=2)(parse_frame)  # one step's `after` is the next one's `before`


class GuardedView:
    """A game's view, whose every fault is raised as a `GameFault`."""

    def __init__(self, name: str, folder: str, module: ModuleType) -> None:
        self._name, self._folder, self._view = name, folder, cast(View, module)
        self._takes_text = getattr(module, "DESCRIBES_TEXT", False)

    def draw(self, frame: Any) -> list[list[Span]]:
        """Draw a parsed frame, as lines that are safe to print."""
        if not hasattr(self._view, "draw"):
            return []
        return self._run(lambda: [_spans(line) for line in self._view.draw(frame)])

    def describe(self, before: str | None, seat: int, message: str, after: str | None) -> str:
        if not hasattr(self._view, "describe"):
            return one_line(message)
        return str(self._run(self._view.describe, self._given(before), seat, message, self._given(after)))

    def describe_change(self, before: str | None, after: str | None) -> str | None:
        describe = getattr(self._view, "describe_change", None)
        return describe and str(self._run(describe, self._given(before), self._given(after)))

    def _given(self, frame: str | None) -> Any:
        return frame if self._takes_text else _parse_once(frame)

    def _run(self, function: Callable[..., Value], *arguments: Any) -> Value:
        try:
            return run_game_code(self._name, self._folder, function, *arguments)
        except GameFault:
            if is_shipped(self._folder):
                raise LogError("The log is damaged: it holds positions that its game cannot show.") from None
            raise


def _spans(line: object) -> list[Span]:
    if not (isinstance(line, list | tuple) and all(map(_is_span, line))):
        raise Misbehaviour(
            f"has a view.py whose `draw` gave the line {one_line(repr(line), 80)}. "
            'A line is a list of (text, style), such as [("X", "bold red"), (" wins", "")]'
        )
    return [(printable(text), style) for text, style in line]


def _is_span(span: object) -> bool:
    return isinstance(span, list | tuple) and len(span) == 2 and all(isinstance(part, str) for part in span)
