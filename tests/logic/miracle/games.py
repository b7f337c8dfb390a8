"""Positions, messages and whole games for the Miracle tests."""

import json
import random

import pytest

from judger_logic.miracle.cards import ARTIFACT_NAMES, DECK_CREATURES
from judger_logic.miracle.referee import MiracleReferee
from judger_logic.referee import Message, Player, Start
from judger_sdk.miracle import Attack, Deck, EndRound, IllegalAction, Move, Simulator, Summon, Use

CREATURES = ("Swordsman", "Archer", "BlackBat")


def cell(x, y):
    return x, y, -x - y


def new_game(artifact="HolyLight", creatures=CREATURES, mana=12):
    game = Simulator([Deck(artifact, creatures)] * 2)
    game.sides = [side._replace(mana=mana, max_mana=mana) for side in game.sides]
    return game


def wound(game, unit_id, hp):
    game.units[unit_id] = game.units[unit_id]._replace(hp=hp)


def pass_rounds(game, count):
    for _ in range(count):
        game.apply(EndRound())


def refused(game, action, code):
    """The reason, after checking the code and that nothing changed."""
    before = vars(game.copy())
    with pytest.raises(IllegalAction) as caught:
        game.apply(action)
    assert caught.value.code == code, caught.value.reason
    assert vars(game) == before
    return caught.value.reason


def message(camp, round_number, operation, **parameters):
    return json.dumps(
        {
            "player": camp,
            "round": round_number,
            "operation_type": operation,
            "operation_parameters": parameters,
        }
    )


def init(camp, artifact="HolyLight", creatures=CREATURES):
    return message(camp, 0, "init", artifacts=[artifact], creatures=creatures)


def started_referee(seed=0, opening=0, decks=(("HolyLight", CREATURES),) * 2):
    """A referee in round 0, and the commands that opened it."""
    referee = MiracleReferee()
    referee.handle(Start([Player("a"), Player("b")], seed, {"opening": opening}), 0)
    referee.handle(Message(0, init(0, *decks[0])), 0)
    return referee, referee.handle(Message(1, init(1, *decks[1])), 0)


def random_decks(rng):
    return [Deck(rng.choice(ARTIFACT_NAMES), tuple(rng.sample(DECK_CREATURES, 3))) for _ in range(2)]


def lively_action(game, rng):
    """A random legal action, drawn so that there are many fights and artifacts."""
    actions = game.legal_actions()
    for kind, chance in ((Attack, 0.9), (Use, 0.6), (Summon, 0.5)):
        if rng.random() < chance and (some := [action for action in actions if type(action) is kind]):
            if kind is Use and not isinstance(some[0].target, int):
                taken = {unit.pos for unit in game.units.values()}
                some = [use for use in some if use.target in taken] or some
            return rng.choice(some)
    moves = [action for action in actions if type(action) is Move]
    return (
        min(rng.choices(moves, k=3), key=lambda move: max(map(abs, move.position))) if moves else EndRound()
    )


def self_play(seed):
    """Yields the game before each action, and that action. The same game object moves on."""
    rng = random.Random(seed)
    game = Simulator(random_decks(rng))
    while game.winner is None:
        action = lively_action(game, rng)
        yield game, action
        game.apply(action)


def as_message(game, action):
    return message(game.camp, game.round, type(action).__name__.lower(), **action._asdict())
