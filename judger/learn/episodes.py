"""Plays games for one learner. `against_bot.py` does the same with a bot as the rival."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from judger.learn.arrays import GameAsNumbers, Observation, as_index
from judger.learn.declared import IllegalAction, learning_of, new_game

RivalFunction = Callable[[Observation], Any]


class LearnerTurn(NamedTuple):
    """This is what the learner sees when it is to act, or when the game is over."""

    observed: Any
    legal: Sequence[int]  # empty once the game is over
    reward: float
    frame: str | None
    rival_failure: str | None = None


class Episodes(Protocol):
    def start(self, seed: int, seat: int, settings: Mapping[str, Any]) -> LearnerTurn:
        """Drop any game under way, and play a new one up to the learner's first turn."""

    def play(self, index: int) -> LearnerTurn:
        """Take the learner's legal action, and play up to its next turn."""

    def close(self) -> None: ...


def learner_turn(numbers: GameAsNumbers, position: Any, seat: int) -> LearnerTurn:
    learning = learning_of(numbers.game)
    is_over = learning.seat_to_act(position) is None
    return LearnerTurn(
        learning.observe(position, seat),
        [] if is_over else list(learning.legal_indices(position)),
        float(learning.rewards(position)[seat]) if is_over else 0.0,
        numbers.frame(position),
    )


class AgainstPolicy:
    """Plays by learning.py alone, with a function in the other seats."""

    def __init__(self, numbers: GameAsNumbers, rival: RivalFunction) -> None:
        self._numbers, self._rival = numbers, rival

    def start(self, seed: int, seat: int, settings: Mapping[str, Any]) -> LearnerTurn:
        self._position, self._seat = new_game(self._numbers.game, seed, self._numbers.seats, settings), seat
        return self._play_rivals()

    def play(self, index: int) -> LearnerTurn:
        learning_of(self._numbers.game).play(self._position, index)
        return self._play_rivals()

    def close(self) -> None:
        """Do nothing, as there is nothing to release."""

    def _play_rivals(self) -> LearnerTurn:
        learning = learning_of(self._numbers.game)
        while (seat := learning.seat_to_act(self._position)) not in (None, self._seat):
            assert seat is not None
            legal = list(learning.legal_indices(self._position))
            seen = self._numbers.observation(learning.observe(self._position, seat), legal)
            if (index := as_index(self._rival(seen))) not in legal:
                raise IllegalAction(f'The rival chose action {index}, at which its "action_mask" is 0.')
            learning.play(self._position, index)
        return learner_turn(self._numbers, self._position, self._seat)
