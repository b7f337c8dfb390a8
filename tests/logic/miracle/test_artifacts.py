import pytest

from judger_sdk.miracle import Attack, Move, Summon, Use
from tests.logic.miracle.games import cell, new_game, pass_rounds, refused, wound


def status(game):
    return game.sides[0].artifact_state, game.sides[0].artifact_wait


def test_holy_light_heals_friends_within_two_and_adds_attack_until_the_end_of_round_three_after():
    game = new_game("HolyLight")
    units = [game.place(camp, "Swordsman", 2, cell(x, 3)) for camp, x in ((0, -3), (0, -2), (1, -4))]
    for unit in units:
        wound(game, unit, 1)
    game.apply(Use(0, cell(-5, 3)))
    assert [(game.units[unit].hp, game.units[unit].atk) for unit in units] == [(4, 6), (1, 4), (1, 4)]
    assert (game.sides[0].mana, game.sides[0].artifact_pos) == (6, cell(-5, 3))
    pass_rounds(game, 3)
    assert game.units[units[0]].atk == 6
    pass_rounds(game, 1)
    assert game.units[units[0]].atk == 4


def test_an_artifact_cools_in_its_owners_rounds():
    game = new_game("HolyLight")
    game.apply(Use(0, cell(0, 0)))
    assert status(game) == ("Cooling Down", 5)
    pass_rounds(game, 8)
    assert "1 more" in refused(game, Use(0, cell(0, 0)), "artifact not ready")
    pass_rounds(game, 2)
    assert status(game) == ("Ready", 0)


def test_an_artifact_needs_its_mana_and_its_owner():
    refused(new_game(mana=5), Use(0, cell(0, 0)), "not enough mana")
    refused(new_game(), Use(1, cell(0, 0)), "not yours")


@pytest.mark.parametrize(
    ("artifact", "target", "code"),
    [
        ("HolyLight", cell(-7, 7), "bad target"),
        ("HolyLight", cell(9, 0), "off the board"),
        ("HolyLight", 3, "bad target"),
        ("WindBlessing", cell(8, 8), "off the board"),
        ("SalamanderShield", cell(-4, 3), "bad target"),
        ("SalamanderShield", 3, "not yours"),
        ("SalamanderShield", 0, "no such unit"),
        ("InfernoFlame", cell(-9, 6), "off the board"),
        ("InfernoFlame", cell(-8, 7), "off the board"),
        ("InfernoFlame", cell(-1, 1), "abyss"),
        ("InfernoFlame", cell(-4, 3), "occupied"),
        ("InfernoFlame", cell(1, 3), "out of range"),
    ],
)
def test_each_artifact_has_its_own_targets(artifact, target, code):
    game = new_game(artifact)
    game.place(1, "Archer", 1, cell(-4, 3))
    refused(game, Use(0, target), code)


def test_salamander_shield_adds_hp_and_a_shield_that_cancels_one_blow_each_round():
    game = new_game("SalamanderShield")
    bearer = game.place(0, "Swordsman", 2, cell(-5, 3))
    archers = [game.place(1, "Archer", 2, cell(x, 3)) for x in (-2, -1)]
    game.apply(Use(0, bearer))
    assert (game.units[bearer].max_hp, game.sides[0].artifact_pos) == (7, cell(-5, 3))
    assert "in use" in refused(game, Use(0, bearer), "artifact not ready")
    pass_rounds(game, 1)
    seen = []
    for archer in archers:
        game.apply(Attack(archer, bearer))
        seen.append((game.units[bearer].hp, game.units[bearer].holy_shield))
    assert seen == [(7, False), (5, False)]
    pass_rounds(game, 1)
    assert game.units[bearer].holy_shield


def test_salamander_shield_cools_once_its_bearer_dies():
    game = new_game("SalamanderShield")
    bearer = game.place(0, "Swordsman", 1, cell(-5, 3))
    enemies = [game.place(1, "Swordsman", 3, cell(x, 3)) for x in (-6, -4)]
    game.apply(Use(0, bearer))
    pass_rounds(game, 1)
    game.apply(Attack(enemies[0], bearer))
    assert status(game) == ("In Use", 0)
    game.apply(Attack(enemies[1], bearer))
    assert status(game) == ("Cooling Down", 4)


def test_inferno_flame_burns_enemies_of_both_layers_within_two_and_leaves_an_inferno():
    game = new_game("InfernoFlame")
    game.place(1, "BlackBat", 3, cell(-4, 3))
    others = [game.place(camp, "Swordsman", 2, cell(x, 3)) for camp, x in ((1, -2), (1, -1), (0, -5))]
    game.apply(Use(0, cell(-4, 3)))
    assert [game.units[unit].hp for unit in others] == [2, 4, 4]
    assert game.kill_points == [3, 0]
    inferno = game.units[7]
    assert (inferno.card.type, inferno.atk, inferno.hp, inferno.ready) == ("Inferno", 8, 12, False)
    assert (game.sides[0].summoned, game.sides[0].mana, status(game)) == ((7,), 4, ("In Use", 0))


def test_inferno_flame_reaches_five_from_an_own_barrack():
    game = new_game("InfernoFlame")
    game.barracks = [-1, -1, 0, 1]
    refused(game, Use(0, cell(6, -5)), "out of range")
    refused(game, Use(0, cell(3, 4)), "out of range")
    game.apply(Use(0, cell(5, -5)))


def test_a_dead_inferno_scores_one_and_starts_the_cooling():
    game = new_game("InfernoFlame")
    game.apply(Use(0, cell(-4, 3)))
    wound(game, 3, 1)
    pass_rounds(game, 1)
    game.apply(Attack(game.place(1, "Archer", 1, cell(-1, 3)), 3))
    assert (game.kill_points, status(game)) == ([0, 1], ("Cooling Down", 6))


def test_wind_blessing_readies_friends_within_one_new_ones_too():
    game = new_game("WindBlessing")
    near, far = (game.place(0, "Swordsman", 1, cell(-4, y)) for y in (6, 5))
    game.apply(Move(near, cell(-6, 7)))
    game.apply(Move(far, cell(-5, 5)))
    game.apply(Summon("Archer", 1, cell(-6, 6)))
    game.apply(Use(0, cell(-7, 7)))
    assert [unit.ready for unit in game.units.values()] == [True, False, True]
    assert status(game) == ("Cooling Down", 12)
