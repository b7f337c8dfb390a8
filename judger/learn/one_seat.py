"""One seat of a game, behind Gymnasium's interface."""

import os
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from judger.errors import CallerError
from judger.games import ResolvedGame
from judger.learn.arrays import GameAsNumbers, Observation, as_index
from judger.learn.declared import MAX_SEED, IllegalAction, whole_number
from judger.learn.episodes import AgainstPolicy, Episodes, LearnerTurn, RivalFunction
from judger.match.settings import CONDITIONS

_MOST_GAMES_WITHOUT_A_TURN = 100
_MATCH_OPTIONS = [*CONDITIONS, "maps"]


class GymEnv(gymnasium.Env[Observation, Any]):
    """This environment gives the learner one seat, and plays the others for it."""

    def __init__(
        self,
        game: ResolvedGame,
        rival: str | os.PathLike[str] | RivalFunction | None,
        seat: int | None,
        seats: int | None,
        render_mode: str | None,
        match: Mapping[str, Any],
        settings: Mapping[str, Any],
    ) -> None:
        self._numbers = numbers = GameAsNumbers(game, seats, render_mode, settings)
        self._seat = None if seat is None else whole_number("seat", seat, 0, numbers.seats - 1)
        if unknown := [name for name in match if name not in _MATCH_OPTIONS]:
            raise CallerError(f"`match` takes {', '.join(_MATCH_OPTIONS)}, and not `{unknown[0]}`.")
        self._episodes: Episodes
        if isinstance(rival, str | os.PathLike):
            from judger.learn.against_bot import AgainstBot  # slow to import

            self._episodes = AgainstBot(numbers, os.fspath(rival), match)
        elif rival is None or callable(rival):
            self._episodes = AgainstPolicy(numbers, rival or self._random_action)
        else:
            raise CallerError(f"`rival` is a bot, a function or None, and not {rival!r}.")
        self.metadata = {"render_modes": numbers.render_modes, "render_fps": 2}
        self.render_mode = render_mode
        self.action_space, self.observation_space = numbers.action_space(), numbers.observation_space()

        def again(**changes: Any) -> GymEnv:
            return GymEnv(game, rival, seat, seats, changes.get("render_mode", render_mode), match, settings)

        self.spec = EnvSpec("judger/Game", again)
        self._turn: LearnerTurn | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start a new game. One that ends before the learner's first turn is passed over.

        A seed also fixes the games of later resets. `options` may change settings for this one game.
        """
        seed = None if seed is None else whole_number("seed", seed, 0, MAX_SEED)
        super().reset(seed=seed)
        self._turn, settings = None, self._numbers.settings_with(options)
        for _ in range(_MOST_GAMES_WITHOUT_A_TURN):
            seed = int(self.np_random.integers(2**31)) if seed is None else seed
            seat = int(self.np_random.integers(self._numbers.seats)) if self._seat is None else self._seat
            turn = self._episodes.start(seed, seat, settings)
            if turn.legal:
                return self._show(turn), {"seed": seed, "seat": seat}
            if turn.rival_failure:
                raise CallerError(f"The rival failed before your first turn, with {turn.rival_failure}")
            seed = None
        raise CallerError(f"{_MOST_GAMES_WITHOUT_A_TURN} games in a row ended before your first turn.")

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Play an action, and then the rivals' replies. A legal one is drawn in place of an illegal one.

        Gymnasium wants every action of the space to be taken, and a fixed penalty could beat a game's loss.
        """
        if not (self._turn and (legal := self._turn.legal)):
            raise CallerError("No game is under way. Call reset() first.")
        if (index := as_index(action)) not in self.action_space:
            raise IllegalAction(f"Action {index} is not in {self.action_space}.")
        played = index if index in legal else int(self.np_random.choice(legal))
        self._turn = None  # in case it fails
        turn = self._episodes.play(played)
        info: dict[str, Any] = {"was_legal": played == index}
        if turn.rival_failure:
            info["rival_failure"] = turn.rival_failure
        return self._show(turn), turn.reward, not turn.legal, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return which actions are legal now, as libraries that mask actions ask for it."""
        turn = self._latest()
        return self._numbers.observation(turn.observed, turn.legal)["action_mask"].astype(bool)

    def render(self) -> Any:
        return self._numbers.render(self.render_mode and self._latest().frame)

    def close(self) -> None:
        self._turn = None
        self._episodes.close()

    def _latest(self) -> LearnerTurn:
        if not self._turn:
            raise CallerError("No game is under way. Call reset() first.")
        return self._turn

    def _show(self, turn: LearnerTurn) -> Observation:
        self._turn = turn
        if self.render_mode == "human":
            self.render()
        return self._numbers.observation(turn.observed, turn.legal)

    def _random_action(self, seen: Observation) -> int:
        return int(self.np_random.choice(np.flatnonzero(seen["action_mask"])))
