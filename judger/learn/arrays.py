"""Turns a game's positions into the arrays, spaces and drawings that every environment of one game gives."""

import json
import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from judger.errors import CallerError
from judger.games import ResolvedGame
from judger.games.watch import game_fault
from judger.learn.declared import (
    IllegalAction,
    check_learning,
    learning_of,
    new_game,
    setting_names,
    whole_number,
)
from judger_logic.games import MAX_SEATS

Observation = dict[str, NDArray[Any]]


class GameAsNumbers:
    """This is a game whose learning.py, seats, settings and render mode have been checked."""

    def __init__(
        self, game: ResolvedGame, seats: int | None, render_mode: str | None, settings: Mapping[str, Any]
    ) -> None:
        check_learning(game)
        learning = learning_of(game)
        self.seats = game.seats[0] if seats is None else whole_number("seats", seats, 1, MAX_SEATS)
        game.check_seats(self.seats)
        self.render_modes = ["ansi", "human"] if hasattr(learning, "frame") and game.view() else []
        if render_mode not in (modes := [None, *self.render_modes]):
            raise CallerError(f"`render_mode` must be one of {modes}, not {render_mode!r}.")
        new_game(game, 0, self.seats, settings)  # a bad setting is refused now
        is_small_and_whole = all(
            isinstance(end, int) and abs(end) < 2**15 for end in learning.OBSERVATION_RANGE
        )
        self._dtype: Any = np.int16 if is_small_and_whole else np.float32
        self.game, self._settings, self._render_mode = game, settings, render_mode

    def action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(learning_of(self.game).ACTIONS)

    def observation_space(self) -> spaces.Space[Any]:
        learning = learning_of(self.game)
        return spaces.Dict(
            observation=spaces.Box(*learning.OBSERVATION_RANGE, learning.OBSERVATION_SHAPE, self._dtype),
            action_mask=spaces.Box(0, 1, (learning.ACTIONS,), np.int8),
        )

    def settings_with(self, options: Mapping[str, Any] | None) -> dict[str, Any]:
        """Return the settings for one game. An environment passes over options that it does not know."""
        changed = {name: value for name, value in (options or {}).items() if name in setting_names(self.game)}
        return {**self._settings, **changed}

    def observation(self, observed: Any, legal: Sequence[int]) -> Observation:
        """Make arrays of what the game's `observe` and `legal_indices` returned."""
        learning, numbers = learning_of(self.game), np.asarray(observed)
        if numbers.shape != tuple(learning.OBSERVATION_SHAPE):
            raise game_fault(self.game.name, f"observes the shape {numbers.shape}, not its OBSERVATION_SHAPE")
        if not np.can_cast(numbers.dtype, self._dtype, "same_kind"):
            raise game_fault(
                self.game.name, "observes fractions, so its OBSERVATION_RANGE must be two floats"
            )
        mask = np.zeros(learning.ACTIONS, np.int8)
        mask[list(legal)] = 1
        return {"observation": numbers.astype(self._dtype), "action_mask": mask}

    def frame(self, position: Any) -> str | None:
        """Return the position's frame, if the environment draws its board."""
        learning: Any = learning_of(self.game)
        return self._render_mode and learning.frame(position)

    def render(self, frame: str | None) -> str | None:
        """Draw the board as text, which is returned in the mode "ansi", and printed in the mode "human"."""
        if not (frame and (view := self.game.view())):
            raise CallerError('To draw the board, make the environment with render_mode="ansi" or "human".')
        text = "\n".join("".join(part for part, _ in line) for line in view.draw(json.loads(frame)))
        if self._render_mode == "ansi":
            return text
        print(text)
        return None


def as_index(action: Any) -> int:
    try:
        return operator.index(action)
    except TypeError:
        raise IllegalAction(f"An action is one whole number, not {action!r}.") from None
