"""The game in a terminal and in words. A frame has OpenSpiel's own text, and each mover's legal actions."""

from typing import Any

from judger_logic.games import Span

from .messages import MESSAGES


def draw(frame: Any) -> list[list[Span]]:
    return [[(line, "")] for line in frame["text"].splitlines()]


def describe(before: Any, seat: int, message: str, after: Any) -> str:
    action = MESSAGES.decode(message)
    return f"plays {before['actions'][str(seat)][str(action)].strip() or action}"
