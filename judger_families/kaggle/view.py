"""The game in a terminal and in words. A frame is a step of Kaggle's replay, with the game's settings."""

from importlib.util import find_spec
from typing import Any

from judger_logic.games import Span

from .library import PACKAGE

DESCRIBES_TEXT = True  # and never reads them, so no frame is parsed for a caption


def draw(frame: Any) -> list[list[Span]]:
    if not find_spec(PACKAGE):
        return [[("Its board needs the `kaggle` extra, or a browser.", "dim")]]
    from .episode import game_module, utils

    env = utils.structify(frame)
    return [[(line, "")] for line in game_module(env.name).renderer(env.state, env).splitlines()]


def describe(before: str | None, seat: int, message: str, after: str | None) -> str:
    return f"plays {message[:200]}"
