"""Miracle's referee and simulator, each beside `json.dumps` of the same states.

Games are seeded self-play as `sample:random` plays it. Run `python benchmarks/rules.py` for these rows alone.
"""

import json
import random
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from judger_logic.miracle.cards import ARTIFACT_NAMES, DECK_CREATURES, DECK_SIZE
from judger_logic.miracle.referee import MiracleReferee
from judger_logic.referee import Finish, Message, Player, Start
from judger_sdk.miracle import Action, Deck, Simulator

GAMES = 20
REPEATS = 5  # the quickest counts. All games run between repeats, so caches are no warmer than in a match.


class Measurement(NamedTuple):
    """Seconds of CPU for one step, and for `json.dumps` of one state."""

    seconds: float
    yardstick: float

    @property
    def ratio(self) -> float:
        return self.seconds / self.yardstick


def referee_step(games: int = GAMES) -> Measurement:
    """`handle` for one message: parse, check, apply, and encode the state. Target: 0.4."""
    transcripts = [_transcript(seed) for seed in range(games)]

    def referee_all() -> None:
        for messages in transcripts:
            handle = MiracleReferee().handle
            commands = handle(Start([Player("a"), Player("b")], 0, {"opening": 0}), 0.0)
            for message in messages:
                commands = handle(message, 0.0)
            assert isinstance(commands[-1], Finish)

    return _measure(referee_all, _positions(games))


def playout_step(games: int = GAMES) -> Measurement:
    """List every legal action, pick one and apply it. Target: 1.5."""

    def play_all() -> None:
        for seed in range(games):
            for _ in _self_play(seed):
                pass

    return _measure(play_all, _positions(games))


def simulator_copy(games: int = GAMES) -> Measurement:
    """`copy()`. Target: 0.3."""
    positions = _positions(games)

    def copy_all() -> None:
        for position in positions:
            position.copy()

    return _measure(copy_all, positions)


def _self_play(seed: int) -> Iterator[tuple[Simulator, Action]]:
    rng = random.Random(seed)
    game = Simulator(
        [Deck(rng.choice(ARTIFACT_NAMES), tuple(rng.sample(DECK_CREATURES, DECK_SIZE))) for _ in range(2)]
    )
    while actions := game.legal_actions():
        action = rng.choice(actions)
        yield game, action
        game.apply(action)


def _positions(games: int) -> list[Simulator]:
    return [game.copy() for seed in range(games) for game, _ in _self_play(seed)]


def _transcript(seed: int) -> list[Message]:
    def message(camp: int, round_number: int, operation: str, parameters: dict[str, Any]) -> Message:
        fields = {"operation_type": operation, "operation_parameters": parameters}
        return Message(camp, json.dumps({"player": camp, "round": round_number, **fields}))

    messages: list[Message] = []
    for game, action in _self_play(seed):
        if not messages:
            for camp, side in enumerate(game.sides):
                deck = {"artifacts": [side.artifact.name], "creatures": [stock.type for stock in side.stocks]}
                messages.append(message(camp, 0, "init", deck))
        messages.append(message(game.camp, game.round, type(action).__name__.lower(), action._asdict()))
    return messages


def _measure(work: Callable[[], None], positions: list[Simulator]) -> Measurement:
    states = [json.loads(position.to_state()) for position in positions]

    def dump_all() -> None:
        for state in states:
            json.dumps(state)

    pairs = [(_cpu_seconds(work), _cpu_seconds(dump_all)) for _ in range(REPEATS)]
    return Measurement(*(min(times) / len(states) for times in zip(*pairs, strict=True)))


def _cpu_seconds(work: Callable[[], None]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


if __name__ == "__main__":
    for measure in (referee_step, playout_step, simulator_copy):
        result = measure()
        print(f"{measure.__name__:16}{result.seconds * 1e6:6.1f} µs  {result.ratio:.2f}x json.dumps")
