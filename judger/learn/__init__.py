"""Environments in which to train a model (docs/learning.md). A game offers them through its learning.py."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from judger.errors import CallerError
from judger.games import find_game
from judger.learn.batched import Batch, BatchStep
from judger.learn.declared import IllegalAction

if TYPE_CHECKING:
    from judger.learn.episodes import RivalFunction
    from judger.learn.one_seat import GymEnv
    from judger.learn.turns import Env

__all__ = ["Batch", "BatchStep", "IllegalAction", "batch", "env", "gym_env"]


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
    with _needing("judger.learn.env needs PettingZoo"):
        from judger.learn.turns import Env
    return Env(find_game(game), seats, render_mode, settings)


def gym_env(
    game: str | os.PathLike[str] | None = None,
    rival: "str | os.PathLike[str] | RivalFunction | None" = None,
    *,
    seat: int | None = None,
    seats: int | None = None,
    render_mode: str | None = None,
    match: Mapping[str, Any] | None = None,
    **settings: Any,
) -> "GymEnv":
    """Return a Gymnasium environment, in which you play one seat and `rival` plays the others.

    The rival is a bot, a function from an observation to an action, or None for random play. Without `seat`,
    yours is drawn for each game. `match` holds options for a bot's matches, such as `time_scale`.
    """
    with _needing("judger.learn.gym_env needs Gymnasium"):
        from judger.learn.one_seat import GymEnv
    return GymEnv(find_game(game), rival, seat, seats, render_mode, match or {}, settings)


def batch(
    game: str | os.PathLike[str] | None = None,
    games: int = 256,
    *,
    threads: int | None = None,
    **settings: Any,
) -> Batch:
    """Return that many games, which are stepped together in C++, by default on all cores."""
    return Batch(find_game(game), games, threads, settings)


@contextmanager
def _needing(need: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("pettingzoo", "gymnasium"):
            raise
        raise CallerError(f"{need}. Run: pip install 'judger[learn]'") from None
