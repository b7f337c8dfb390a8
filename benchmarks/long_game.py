"""A long game of Miracle, made from a seed, and a bot that repeats it.

It is like the longest games of real contests: all 100 rounds, about 1,350 messages of which a quarter are
refused, and states of about 1,150 bytes.
"""

import json
import random
import shutil
from pathlib import Path

from judger_logic.miracle.actions import Attack, EndRound, Move, Summon, Use
from judger_logic.miracle.board import MIRACLES
from judger_logic.miracle.replies import encode_action, encode_deck
from judger_sdk.miracle import Action, Deck, Simulator

SEED = 6
_DECKS = [
    Deck("HolyLight", ("VolcanoDragon", "Swordsman", "BlackBat")),
    Deck("InfernoFlame", ("BlackBat", "VolcanoDragon", "Swordsman")),
]
_WEIGHTS = {
    Move: 50,
    Attack: 1000,
    Summon: 50,
    Use: 50,
    EndRound: 1,
}  # of each kind, however many such actions there are
_ILLEGAL = 0.27


def long_game(seed: int = SEED) -> list[list[str]]:
    """Play a long game, and return each camp's messages."""
    rng, game = random.Random(seed), Simulator(_DECKS)
    answers = [[encode_deck(camp, deck)] for camp, deck in enumerate(_DECKS)]
    while actions := game.legal_actions():
        if rng.random() < _ILLEGAL:
            illegal = Move(rng.choice([*game.units, 999]), MIRACLES[0])
            answers[game.camp].append(encode_action(game, illegal))
            continue
        action = _choose(rng, actions)
        answers[game.camp].append(encode_action(game, action))
        game.apply(action)
    return answers


def write_parrot(folder: Path, answers: list[list[str]]) -> Path:
    """Write a bot that repeats either camp's messages, and return its file."""
    (folder / "answers.json").write_text(json.dumps(answers))
    return Path(shutil.copy(Path(__file__).with_name("bots") / "parrot.py", folder))


def _choose(rng: random.Random, actions: list[Action]) -> Action:
    """Choose any action but a hit on a miracle, which would soon end the game. Units head for the middle."""
    calm = [action for action in actions if not (isinstance(action, Attack) and action.target in (0, 1))]
    kinds = [kind for kind in _WEIGHTS if any(type(action) is kind for action in calm)]
    (kind,) = rng.choices(kinds, [_WEIGHTS[kind] for kind in kinds])
    few = rng.choices([action for action in calm if type(action) is kind], k=50)
    return min(few, key=lambda action: max(map(abs, action.position)) if isinstance(action, Move) else 0)
