"""Environments in which to train a model (docs/learning.md). A game offers them through its learning.py."""

import os
from typing import TYPE_CHECKING, Any

from judger.errors import CallerError
from judger.games import find_game
from judger.learn.batched import Batch, BatchStep
from judger.learn.declared import IllegalAction

if TYPE_CHECKING:
    from judger.learn.turns import Env

__all__ = ["Batch", "BatchStep", "IllegalAction", "batch", "env"]


def env(
    game: str | os.PathLike[str] | None = None,
    *,
    seats: int | None = None,
    render_mode: str | None = None,
    **settings: Any,
) -> "Env":
    """Return a PettingZoo AEC environment.

    `game` is a name or a folder, and the settings are that game's own.
    """
    try:
        from judger.learn.turns import Env
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("pettingzoo", "gymnasium"):
            raise
        raise CallerError("judger.learn.env needs PettingZoo. Run: pip install 'judger[learn]'") from None
    return Env(find_game(game), seats, render_mode, settings)


def batch(
    game: str | os.PathLike[str] | None = None,
    games: int = 256,
    *,
    threads: int | None = None,
    **settings: Any,
) -> Batch:
    """Return that many games, which are stepped together in C++, by default on all cores."""
    return Batch(find_game(game), games, threads, settings)
