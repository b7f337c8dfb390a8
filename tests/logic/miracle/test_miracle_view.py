import json

import pytest

from judger_logic.miracle.view import describe, draw
from judger_sdk.miracle import Attack, EndRound, Move, Summon, Surrender, Use
from tests.logic.miracle.games import as_message, cell, init, new_game, self_play


def frame(game):
    return json.loads(game.to_state())


def lines(game):
    return ["".join(text for text, _ in line) for line in draw(frame(game))]


def test_the_board_tells_camps_and_layers_apart_without_colour():
    game = new_game("InfernoFlame")
    game.place(0, "Swordsman", 2, cell(-4, 3))
    game.place(1, "BlackBat", 1, cell(-4, 3))
    game.place(1, "Archer", 3, cell(-3, 3))
    game.apply(Use(0, cell(-7, 3)))
    drawn = lines(game)
    assert "3 ·  I12·  ·  S4ba4 ·" in drawn[5]
    assert all(
        figure in "\n".join(drawn) for figure in ("Camp 1: 30 hp", "mana 4/12", "InfernoFlame", "in use")
    )


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (Summon("Archer", 2, cell(-6, 6)), "summons Archer 5, level 2, at (-6,6,0)"),
        (Move(3, cell(5, -5)), "Swordsman 3 moves from (6,-6,0) to (5,-5,0)"),
        (Attack(3, 4), "Swordsman 3 attacks Swordsman 4: Swordsman 3 loses 2 hp, Swordsman 4 dies"),
        (Attack(3, 1), "Swordsman 3 hits the miracle for 4, leaving 26 hp"),
        (Use(0, 3), "uses SalamanderShield on Swordsman 3: Swordsman 3 gains 3 hp"),
        (EndRound(), "ends the round"),
        (Surrender(), "surrenders"),
    ],
)
def test_actions_are_put_in_words(action, words):
    game = new_game("SalamanderShield")
    game.place(0, "Swordsman", 2, cell(6, -6))
    game.place(1, "Swordsman", 1, cell(7, -6))
    assert describe(game.to_state(), 0, as_message(game, action), game.after(action).to_state()) == words


def test_a_deck_is_put_in_words():
    assert describe(None, 1, init(1), None) == "chooses Swordsman, Archer, BlackBat and HolyLight"


def test_a_whole_game_is_described_and_fits_a_small_terminal():
    for step, (game, action) in enumerate(self_play(1)):
        assert describe(game.to_state(), game.camp, as_message(game, action), game.after(action).to_state())
        if step % 20 == 0:
            drawn = lines(game)
            assert len(drawn) == 20 and max(map(len, drawn)) <= 80
