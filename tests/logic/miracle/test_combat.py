from judger_sdk.miracle import Attack, Move
from tests.logic.miracle.games import cell, new_game, pass_rounds, refused, wound


def hps(game, *ids):
    return [game.units[unit].hp if unit in game.units else None for unit in ids]


def test_range_has_a_near_and_a_far_end():
    game = new_game()
    archer = game.place(0, "Archer", 1, cell(-5, 3))
    close, good, far = (game.place(1, "Swordsman", 2, cell(x, 3)) for x in (-3, -1, 0))
    reason = refused(game, Attack(archer, close), "out of range")
    assert reason == "Archer 3 is 2 from its target; its range is 3-4."
    refused(game, Attack(archer, far), "out of range")
    game.apply(Attack(archer, good))
    assert hps(game, archer, good) == [2, 3], "a Swordsman cannot strike back from there"


def test_hitting_a_flyer_needs_anti_air_and_so_does_striking_back():
    game = new_game()
    swordsman = game.place(0, "Swordsman", 2, cell(-4, 3))
    bat = game.place(1, "BlackBat", 1, cell(-3, 3))
    refused(game, Attack(swordsman, bat), "no anti-air")
    pass_rounds(game, 1)
    game.apply(Attack(bat, swordsman))
    assert hps(game, swordsman, bat) == [3, 1]


def test_friends_and_the_own_miracle_are_no_targets():
    game = new_game()
    one, other = (game.place(0, "Swordsman", 1, cell(-6, y)) for y in (6, 7))
    refused(game, Attack(one, other), "own target")
    refused(game, Attack(one, 0), "own target")
    refused(game, Attack(one, 2), "no such unit")


def test_a_unit_strikes_back_even_when_the_blow_kills_it_and_it_is_not_ready():
    game = new_game()
    big, small = game.place(0, "Swordsman", 3, cell(-4, 3)), game.place(1, "Swordsman", 2, cell(-3, 3))
    game.units[small] = game.units[small]._replace(ready=False)
    game.apply(Attack(big, small))
    assert hps(game, big, small) == [2, None]
    assert game.kill_points == [2, 0]


def test_a_dead_unit_cools_for_its_owners_rounds_and_then_its_copy_is_free():
    game = new_game()
    game.apply(Attack(game.place(0, "Swordsman", 3, cell(-4, 3)), game.place(1, "Swordsman", 1, cell(-3, 3))))
    seen = []
    for _ in range(4):
        seen.append(game.sides[1].stock("Swordsman")[1:])
        pass_rounds(game, 1)
    assert seen == [(5, (2,)), (5, (1,)), (5, (1,)), (6, ())]


def test_splash_hits_enemy_ground_units_two_from_the_dragon_and_one_from_the_target():
    game = new_game()
    dragon = game.place(0, "VolcanoDragon", 1, cell(-5, 3))
    game.place(0, "Priest", 1, cell(-6, 3))
    target = game.place(1, "Priest", 3, cell(-3, 3))
    splashed = game.place(1, "Swordsman", 3, cell(-3, 2))
    spared = [
        game.place(1, "Swordsman", 3, cell(-4, 3)),  # 1 from the dragon
        game.place(1, "Swordsman", 3, cell(-2, 3)),  # 3 from the dragon
        game.place(1, "Swordsman", 3, cell(-3, 1)),  # 2 from the target
        game.place(0, "Swordsman", 3, cell(-4, 4)),
        game.place(1, "BlackBat", 3, cell(-4, 4)),
    ]
    game.apply(Attack(dragon, target))
    assert hps(game, target, splashed) == [6 - 4, 6 - 3], "the Priest's bonus is on the blow alone"
    assert hps(game, *spared) == [6, 6, 6, 6, 2]


def test_there_is_no_splash_from_striking_back_or_hitting_a_miracle():
    game = new_game()
    dragon = game.place(0, "VolcanoDragon", 3, cell(5, -5))
    attacker, bystander = (
        game.place(1, "FrostDragon", 3, cell(7, -6)),
        game.place(1, "Archer", 3, cell(7, -5)),
    )
    game.apply(Attack(dragon, 1))
    pass_rounds(game, 1)
    game.apply(Attack(attacker, dragon))
    assert hps(game, attacker, bystander) == [3, 4]


def test_all_damage_lands_before_anyone_dies():
    game = new_game()
    dragon = game.place(0, "VolcanoDragon", 1, cell(-5, 3))
    priest = game.place(1, "Priest", 1, cell(-3, 2))
    target = game.place(1, "FrostDragon", 1, cell(-3, 3))
    game.apply(Attack(dragon, target))
    assert hps(game, priest, dragon) == [None, 5 - 4], "the dead Priest's bonus was on the blow back"
    assert game.units[target].atk == 3


def test_the_dead_join_the_cooling_list_in_id_order():
    game = new_game()
    dragon = game.place(0, "VolcanoDragon", 3, cell(-5, 3))
    wound(game, game.place(1, "Swordsman", 3, cell(-3, 2)), 1)
    game.apply(Attack(dragon, game.place(1, "Swordsman", 1, cell(-3, 3))))
    assert game.sides[1].stock("Swordsman").cooling == (3, 2)


def test_each_other_friendly_priest_adds_one_attack_within_its_own_radius():
    game = new_game()
    small, large = game.place(0, "Priest", 1, cell(-5, 3)), game.place(0, "Priest", 2, cell(-2, 3))
    friend, enemy = game.place(0, "Archer", 1, cell(-4, 3)), game.place(1, "Archer", 1, cell(-3, 3))
    assert [game.units[unit].atk for unit in (small, large, friend, enemy)] == [1, 0, 3, 1]
    refused(game, Attack(large, enemy), "no attack")


def test_the_priests_bonus_depends_only_on_where_units_stand():
    game = new_game()
    priest, friend = game.place(0, "Priest", 1, cell(-5, 3)), game.place(0, "Archer", 1, cell(-4, 3))
    game.apply(Move(priest, cell(-7, 3)))
    assert game.units[friend].atk == 1
    game.apply(Move(friend, cell(-5, 3)))
    assert game.units[friend].atk == 2


def test_priests_heal_at_the_end_of_their_own_round_and_heals_add_up_to_max_hp():
    game = new_game()
    priest = game.place(0, "Priest", 3, cell(-5, 3))
    game.place(0, "Priest", 1, cell(-5, 4))
    friend, nearly_well, enemy = (
        game.place(camp, "Swordsman", 3, cell(-4, y)) for camp, y in ((0, 3), (0, 4), (1, 2))
    )
    for unit, hp in ((priest, 1), (friend, 1), (nearly_well, 5), (enemy, 1)):
        wound(game, unit, hp)
    for _ in range(2):
        pass_rounds(game, 1)
        assert hps(game, priest, friend, nearly_well, enemy) == [3, 3, 6, 1]
