"""Miracle's referee and simulator, each beside `json.dumps` of the same states.

Games are seeded self-play as `sample:random` plays it.
"""

import json
import random
import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from judger_logic.miracle.cards import ARTIFACT_NAMES, DECK_CREATURES, DECK_SIZE
from judger_logic.miracle.referee import MiracleReferee
from judger_logic.miracle.replies import encode_action, encode_deck
from judger_logic.referee import Finish, Message, Player, Start
from judger_sdk.miracle import Action, Deck, Simulator

GAMES = 20
REPEATS = 5  # the quickest counts. All games run between repeats, so caches are no warmer than in a match.


class Measurement(NamedTuple):
    """Seconds of CPU for one step, and for `json.dumps` of one state."""

    seconds: float
    yardstick: float


def referee_step() -> Measurement:
    """Time `handle` for one message: parse, check, apply, and encode the state."""
    transcripts = [_transcript(seed) for seed in range(GAMES)]

    def referee_all() -> None:
        for messages in transcripts:
            handle = MiracleReferee().handle
            commands = handle(Start([Player("a"), Player("b")], 0, {"opening": 0}), 0.0)
            for message in messages:
                commands = handle(message, 0.0)
            assert isinstance(commands[-1], Finish)

    return _measure(referee_all, _positions())


@cache
def playout_step() -> Measurement:
    """List every legal action, pick one and apply it."""

    def play_all() -> None:
        for seed in range(GAMES):
            for _ in _self_play(seed):
                pass

    return _measure(play_all, _positions())


def simulator_copy() -> Measurement:
    """Time `copy()`."""
    positions = _positions()

    def copy_all() -> None:
        for position in positions:
            position.copy()

    return _measure(copy_all, positions)


def _decks(rng: random.Random) -> list[Deck]:
    return [Deck(rng.choice(ARTIFACT_NAMES), tuple(rng.sample(DECK_CREATURES, DECK_SIZE))) for _ in range(2)]


def _self_play(seed: int) -> Iterator[tuple[Simulator, Action]]:
    rng = random.Random(seed)
    game = Simulator(_decks(rng))
    while actions := game.legal_actions():
        action = rng.choice(actions)
        yield game, action
        game.apply(action)


@cache
def _positions() -> list[Simulator]:
    return [game.copy() for seed in range(GAMES) for game, _ in _self_play(seed)]


def _transcript(seed: int) -> list[Message]:
    decks = _decks(random.Random(seed))
    messages = [Message(camp, encode_deck(camp, deck)) for camp, deck in enumerate(decks)]
    return messages + [Message(game.camp, encode_action(game, action)) for game, action in _self_play(seed)]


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
