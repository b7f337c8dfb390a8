import pytest

from judger_sdk.miracle import Attack, Move, Summon
from tests.logic.miracle.games import cell, new_game, pass_rounds, refused

HOME = cell(-6, 6)


def test_a_summon_takes_mana_and_a_copy_and_is_listed():
    game = new_game()
    game.apply(Summon("Archer", 2, HOME))
    side = game.sides[0]
    assert (side.mana, side.stock("Archer").free, side.summoned) == (8, 2, (3,))
    assert (game.units[3].atk, game.units[3].hp, game.units[3].pos) == (2, 3, HOME)


def test_unit_ids_count_up_across_both_camps():
    game = new_game()
    game.apply(Summon("Archer", 1, HOME))
    pass_rounds(game, 1)
    game.apply(Summon("Archer", 1, cell(6, -6)))
    assert [(unit.id, unit.camp) for unit in game.units.values()] == [(3, 0), (4, 1)]


def test_a_new_unit_is_not_ready_until_its_next_round():
    game = new_game()
    game.apply(Summon("Archer", 1, HOME))
    assert "was summoned in this round" in refused(game, Move(3, cell(-5, 5)), "not ready")
    pass_rounds(game, 2)
    game.apply(Move(3, cell(-5, 5)))


@pytest.mark.parametrize(
    ("action", "code"),
    [
        (Summon("Priest", 1, HOME), "not in deck"),
        (Summon("Inferno", 1, HOME), "not in deck"),
        (Summon("archer", 1, HOME), "not in deck"),
        (Summon("Archer", 0, HOME), "no such level"),
        (Summon("Archer", -1, HOME), "no such level"),
        (Summon("Archer", 4, HOME), "no such level"),
        (Summon("Archer", 3, HOME), "not enough mana"),
        (Summon("Archer", 1, cell(6, -6)), "not a spawn point"),
        (Summon("Archer", 1, cell(0, -4)), "not a spawn point"),
    ],
)
def test_a_summon_needs_the_card_the_mana_and_a_spawn_point(action, code):
    refused(new_game(mana=5), action, code)


def test_a_summon_needs_a_free_copy():
    game = new_game()
    for y in (6, 7, 8):
        game.apply(Summon("Archer", 1, cell(-6, y)))
    refused(game, Summon("Archer", 1, cell(-7, 6)), "no free copy")


def test_a_cell_holds_one_unit_in_each_layer():
    game = new_game()
    game.apply(Summon("Archer", 1, HOME))
    game.apply(Summon("BlackBat", 1, HOME))
    assert "Archer 3 is already on the ground" in refused(game, Summon("Swordsman", 1, HOME), "occupied")
    assert "BlackBat 4 is already in the air" in refused(game, Summon("BlackBat", 1, HOME), "occupied")


def test_a_ground_unit_takes_a_barrack_at_the_start_of_any_round_and_it_stays_taken():
    game = new_game()
    walker = game.place(0, "Swordsman", 1, cell(1, -5))
    game.apply(Move(walker, cell(0, -5)))
    assert game.barracks == [-1, -1, -1, -1]
    pass_rounds(game, 1)
    assert game.barracks == [-1, -1, 0, -1]
    pass_rounds(game, 1)
    game.apply(Move(walker, cell(1, -5)))
    pass_rounds(game, 2)
    game.apply(Summon("Archer", 1, cell(0, -4)))
    game.place(1, "Swordsman", 1, cell(0, -5))
    pass_rounds(game, 1)
    assert game.barracks == [-1, -1, 1, -1]


def test_a_flyer_takes_no_barrack():
    game = new_game()
    game.place(0, "BlackBat", 1, cell(0, -5))
    pass_rounds(game, 2)
    assert game.barracks == [-1, -1, -1, -1]


def test_a_move_goes_one_to_steps_cells():
    game = new_game()
    unit = game.place(0, "Swordsman", 1, cell(-4, 3))
    refused(game, Move(unit, cell(-4, 3)), "occupied")
    assert (
        refused(game, Move(unit, cell(0, 3)), "too far")
        == "Swordsman 3 is 4 from (0,3,-3); it moves at most 3."
    )
    game.apply(Move(unit, cell(-1, 3)))
    assert game.units[unit].pos == cell(-1, 3)


@pytest.mark.parametrize("target", [cell(-7, 7), cell(-8, 7), cell(-9, 6)])
def test_no_unit_enters_a_miracle_or_leaves_the_board(target):
    game = new_game()
    refused(game, Move(game.place(0, "BlackBat", 1, HOME), target), "off the board")


def test_only_flyers_enter_or_cross_the_abyss():
    game = new_game()
    walker, flyer = (game.place(0, name, 1, cell(-1, 2)) for name in ("Swordsman", "BlackBat"))
    refused(game, Move(walker, cell(0, 1)), "abyss")
    refused(game, Move(walker, cell(2, -1)), "no path")
    assert Move(flyer, cell(0, 1)) in game.legal_actions()
    game.apply(Move(flyer, cell(2, -1)))


def test_a_friend_of_the_same_layer_blocks_and_one_of_the_other_does_not():
    for friend, passes in (("Archer", False), ("BlackBat", True)):
        game = new_game()
        unit = game.place(0, "Swordsman", 1, cell(-4, 3))
        game.place(0, friend, 1, cell(-3, 3))
        assert (Move(unit, cell(-1, 3)) in game.legal_actions()) == passes


def test_a_move_may_end_beside_an_enemy_of_its_layer_but_not_pass():
    game = new_game()
    unit = game.place(0, "Swordsman", 1, cell(-4, 3))
    game.place(1, "Archer", 1, cell(-2, 4))
    refused(game, Move(unit, cell(-1, 3)), "no path")
    game.apply(Move(unit, cell(-2, 3)))


def test_a_move_may_end_on_an_enemy_of_the_other_layer_but_not_pass():
    game = new_game()
    unit = game.place(0, "Swordsman", 1, cell(-4, 3))
    game.place(1, "BlackBat", 1, cell(-2, 3))
    refused(game, Move(unit, cell(-1, 3)), "no path")
    assert Move(unit, cell(-1, 2)) in game.legal_actions(), "beside it is no hindrance"
    game.apply(Move(unit, cell(-2, 3)))


def test_the_starting_cell_never_stops_a_unit():
    game = new_game()
    unit = game.place(0, "Swordsman", 1, cell(-4, 3))
    for name, pos in (("Archer", cell(-5, 3)), ("Archer", cell(-5, 4)), ("BlackBat", cell(-4, 3))):
        game.place(1, name, 1, pos)
    game.apply(Move(unit, cell(-1, 3)))


def test_moving_or_attacking_ends_readiness():
    game = new_game()
    mover, attacker = (game.place(0, "Swordsman", 3, cell(-4, y)) for y in (3, 4))
    enemy = game.place(1, "Priest", 3, cell(-3, 3))
    game.apply(Move(mover, cell(-3, 2)))
    refused(game, Attack(mover, enemy), "not ready")
    game.apply(Attack(attacker, enemy))
    refused(game, Move(attacker, cell(-5, 4)), "not ready")


def test_only_ones_own_living_units_act():
    game = new_game()
    refused(game, Move(game.place(1, "Archer", 1, HOME), cell(-5, 5)), "not yours")
    refused(game, Move(99, cell(-5, 5)), "no such unit")
