"""One game at a time, in Python, behind PettingZoo's AEC interface."""

import random
from collections.abc import Mapping
from typing import Any

from gymnasium import spaces
from pettingzoo import AECEnv

from judger.errors import CallerError
from judger.games import ResolvedGame
from judger.learn.arrays import GameAsNumbers, Observation, as_index
from judger.learn.declared import MAX_SEED, IllegalAction, learning_of, new_game, whole_number


class Env(AECEnv[str, Observation, Any]):
    """A game as a PettingZoo environment.

    Seat N is the agent `player_N`. `position` is the whole game, hidden parts included.
    """

    def __init__(
        self, game: ResolvedGame, seats: int | None, render_mode: str | None, settings: Mapping[str, Any]
    ) -> None:
        self._numbers = numbers = GameAsNumbers(game, seats, render_mode, settings)
        self.metadata = {
            "name": f"{game.name}_v{game.version}",
            "render_modes": numbers.render_modes,
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(numbers.seats)]
        self.action_spaces = {agent: numbers.action_space() for agent in self.possible_agents}
        self.observation_spaces = {agent: numbers.observation_space() for agent in self.possible_agents}
        self._game = game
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
        self.position = new_game(self._game, seed, self.max_num_agents, self._numbers.settings_with(options))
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
        observed = learning_of(self._game).observe(self.position, self.possible_agents.index(agent))
        return self._numbers.observation(observed, self._legal if agent == self.agent_selection else [])

    def step(self, action: Any) -> None:
        if not self.agents:
            raise CallerError("The game is over. Call reset() for another.")
        if self.terminations[self.agent_selection]:
            if action is not None:
                raise IllegalAction(f"The game is over, so the only action is None, not {action!r}.")
            self._was_dead_step(action)
            return
        if (index := as_index(action)) not in self._legal:
            raise IllegalAction(
                f"Action {index} is not legal for {self.agent_selection} now. "
                'Choose an index at which its observation\'s "action_mask" is 1.'
            )
        learning_of(self._game).play(self.position, index)
        self._begin_turn()

    def render(self) -> str | None:
        return self._numbers.render(self.render_mode and self._numbers.frame(self.position))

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
