"""What a game declares in its learning.py, and the checks that both kinds of environment share."""

import inspect
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Protocol, cast

from judger.errors import CallerError
from judger.games import ResolvedGame
from judger.games.watch import game_fault

MAX_SEED = 2**64 - 1


class IllegalAction(CallerError, ValueError):
    """An action that the mask does not allow. Nothing was played."""


class Learning(Protocol):
    """What a game's learning.py defines.

    It may also have `frame` for `render`, and `CPP_HEADER`, `CPP_CLASS` and `cpp_settings` for batches.
    A bot can be the rival if it has `position_in` and `message_for`, and perhaps `first_message`.
    """

    ACTIONS: int
    OBSERVATION_SHAPE: tuple[int, ...]
    OBSERVATION_RANGE: tuple[float, float]

    def new_game(self, seed: int, seats: int, **settings: Any) -> Any:
        """Return a position.

        The settings are its keyword-only parameters, and a bad one raises ValueError.
        """

    def seat_to_act(self, position: Any) -> int | None:
        """Return the seat whose turn it is, or None once the game is over."""

    def observe(self, position: Any, seat: int) -> Any:
        """Return numbers that tell only what that seat may know."""

    def legal_indices(self, position: Any) -> Sequence[int]: ...

    def play(self, position: Any, index: int) -> None:
        """Change the position by the action at a legal index."""

    def rewards(self, position: Any) -> Sequence[float]:
        """Return each seat's reward, once the game is over."""


def learning_of(game: ResolvedGame) -> Learning:
    return cast(Learning, game.module("learning"))


def check_learning(game: ResolvedGame) -> None:
    if not (module := game.module("learning")):
        raise CallerError(f"{game.name} offers no environment, as its folder has no learning.py.")
    needed = [*Learning.__annotations__, *(name for name in vars(Learning) if not name.startswith("_"))]
    if missing := [name for name in needed if not hasattr(module, name)]:
        raise game_fault(game.name, f"lacks {', '.join(missing)} in its learning.py")


def setting_names(game: ResolvedGame) -> list[str]:
    parameters = inspect.signature(learning_of(game).new_game).parameters.values()
    return [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]


def new_game(game: ResolvedGame, seed: int, seats: int, settings: Mapping[str, Any]) -> Any:
    known = setting_names(game)
    if unknown := [name for name in settings if name not in known]:
        raise CallerError(f"{game.name} has no setting `{unknown[0]}`. It has {', '.join(known) or 'none'}.")
    try:
        return learning_of(game).new_game(seed, seats, **settings)
    except ValueError as error:
        raise CallerError(str(error)) from error


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise CallerError(f"`{name}` must be a whole number from {least} to {most}, not {value!r}.")
    return int(value)
