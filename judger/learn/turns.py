"""One game at a time, in Python, behind PettingZoo's AEC interface."""

import json
import operator
import random
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from judger.errors import CallerError
from judger.games import ResolvedGame
from judger.games.code import MAX_SEATS
from judger.games.watch import game_fault
from judger.learn.declared import (
    MAX_SEED,
    IllegalAction,
    check_learning,
    learning_of,
    new_game,
    setting_names,
    whole_number,
)

Observation = dict[str, NDArray[Any]]


class Env(AECEnv[str, Observation, Any]):
    """A game as a PettingZoo environment.

    Seat N is the agent `player_N`. `position` is the whole game, hidden parts included.
    """

    def __init__(
        self, game: ResolvedGame, seats: int | None, render_mode: str | None, settings: Mapping[str, Any]
    ) -> None:
        check_learning(game)
        learning = learning_of(game)
        seats = game.seats[0] if seats is None else whole_number("seats", seats, 1, MAX_SEATS)
        game.check_seats(seats)
        modes = ["ansi", "human"] if hasattr(learning, "frame") and game.view() else []
        if render_mode not in (None, *modes):
            raise CallerError(f"`render_mode` must be one of {[None, *modes]}, not {render_mode!r}.")
        new_game(game, 0, seats, settings)  # a bad setting is refused now
        self.metadata = {
            "name": f"{game.name}_v{game.version}",
            "render_modes": modes,
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(seats)]
        low, high = learning.OBSERVATION_RANGE
        is_small_and_whole = all(isinstance(end, int) and abs(end) < 2**15 for end in (low, high))
        self._dtype: Any = np.int16 if is_small_and_whole else np.float32
        self.action_spaces = {agent: spaces.Discrete(learning.ACTIONS) for agent in self.possible_agents}
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Dict(
                observation=spaces.Box(low, high, learning.OBSERVATION_SHAPE, self._dtype),
                action_mask=spaces.Box(0, 1, (learning.ACTIONS,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._game, self._settings = game, settings
        self._seeds = random.Random()

    def __getattr__(self, name: str) -> Any:
        if name in ("position", "agents", "agent_selection", "rewards", "terminations", "infos"):
            raise AttributeError(f"There is no `{name}` before the first game. Call reset() first.")
        return object.__getattribute__(self, name)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a new game.

        A seed also fixes the games of later resets. `options` may change settings for this one game.
        """
        if seed is None:
            seed = self._seeds.getrandbits(31)
        else:
            self._seeds.seed(seed := whole_number("seed", seed, 0, MAX_SEED))
        # PettingZoo has an environment pass over the options that it does not know.
        changed = {
            name: value for name, value in (options or {}).items() if name in setting_names(self._game)
        }
        self.position = new_game(self._game, seed, self.max_num_agents, {**self._settings, **changed})
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[0]
        self._begin_turn()

    def observe(self, agent: str) -> Observation:
        if agent not in self.possible_agents:
            raise CallerError(f"The agents are {', '.join(self.possible_agents)}, not {agent!r}.")
        learning = learning_of(self._game)
        numbers = np.asarray(learning.observe(self.position, self.possible_agents.index(agent)))
        if numbers.shape != tuple(learning.OBSERVATION_SHAPE):
            raise game_fault(
                self._game.name, f"observes the shape {numbers.shape}, not its OBSERVATION_SHAPE"
            )
        if not np.can_cast(numbers.dtype, self._dtype, "same_kind"):
            raise game_fault(
                self._game.name, "observes fractions, so its OBSERVATION_RANGE must be two floats"
            )
        mask = np.zeros(learning.ACTIONS, np.int8)
        if agent == self.agent_selection:
            mask[self._legal] = 1
        return {"observation": numbers.astype(self._dtype), "action_mask": mask}

    def step(self, action: Any) -> None:
        if not self.agents:
            raise CallerError("The game is over. Call reset() for another.")
        if self.terminations[self.agent_selection]:
            if action is not None:
                raise IllegalAction(f"The game is over, so the only action is None, not {action!r}.")
            self._was_dead_step(action)
            return
        try:
            index = operator.index(action)
        except TypeError:
            raise IllegalAction(f"An action is one whole number, not {action!r}.") from None
        if index not in self._legal:
            raise IllegalAction(
                f"Action {index} is not legal for {self.agent_selection} now. "
                'Choose an index at which its observation\'s "action_mask" is 1.'
            )
        learning_of(self._game).play(self.position, index)
        self._begin_turn()

    def render(self) -> str | None:
        """Draw the board as text, which is returned in the mode "ansi", and printed in the mode "human"."""
        if not (self.render_mode and (view := self._game.view())):
            raise CallerError('To draw the board, make the environment with render_mode="ansi" or "human".')
        learning: Any = learning_of(self._game)
        lines = view.draw(json.loads(learning.frame(self.position)))
        text = "\n".join("".join(part for part, _ in line) for line in lines)
        if self.render_mode == "ansi":
            return text
        print(text)
        return None

    def close(self) -> None:
        """Do nothing, as there is nothing to release."""

    def _begin_turn(self) -> None:
        learning = learning_of(self._game)
        seat = learning.seat_to_act(self.position)
        self._legal = [] if seat is None else list(learning.legal_indices(self.position))
        if seat is None:
            self.rewards = dict(zip(self.agents, map(float, learning.rewards(self.position)), strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        else:
            self.agent_selection = self.possible_agents[seat]
        if self.render_mode == "human":
            self.render()
