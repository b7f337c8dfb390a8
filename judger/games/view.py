"""Holds a game's view.py to `judger_logic.games.View`, whose functions it may leave out."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, cast

from judger.errors import GameFault
from judger.games.watch import Misbehaviour, Value, is_built_in, run_game_code
from judger.text import one_line, printable
from judger_logic.games import Span, View
from judger_logic.matchlog import LogError


class GuardedView:
    """Frames come parsed. Whatever the view does wrong is raised as a `GameFault`."""

    def __init__(self, name: str, folder: str, module: ModuleType) -> None:
        self._name, self._folder, self._view = name, folder, cast(View, module)

    def draw(self, frame: Any) -> list[list[Span]]:
        """Safe to print."""
        if not hasattr(self._view, "draw"):
            return []
        return self._run(lambda: [_spans(line) for line in self._view.draw(frame)])

    def describe(self, before: Any, seat: int, message: str, after: Any) -> str:
        if not hasattr(self._view, "describe"):
            return one_line(message)
        return str(self._run(self._view.describe, before, seat, message, after))

    def describe_change(self, before: Any, after: Any) -> str | None:
        describe = getattr(self._view, "describe_change", None)
        return describe and str(self._run(describe, before, after))

    def _run(self, function: Callable[..., Value], *arguments: Any) -> Value:
        try:
            return run_game_code(self._name, self._folder, function, *arguments)
        except GameFault:
            if is_built_in(self._folder):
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
