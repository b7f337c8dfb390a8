import pytest

from judger_logic.miracle.board import GRID
from judger_sdk.miracle import Attack, EndRound, IllegalAction, Move, Simulator, Summon, Surrender, Use
from tests.logic.miracle.games import cell, new_game, pass_rounds, refused, self_play


def test_maximum_mana_grows_in_rounds_0_and_3_of_every_4_up_to_12():
    game, seen = Simulator(), []
    while game.winner is None:
        seen.append(game.sides[game.camp].mana)
        pass_rounds(game, 1)
    assert seen[:9] == [2, 2, 2, 3, 3, 3, 3, 4, 4]
    assert (seen.index(12), max(seen), len(seen)) == (39, 12, 100)


def test_mana_and_the_list_of_new_units_are_renewed_only_in_the_own_round():
    game = Simulator()
    game.apply(Summon("Archer", 1, cell(-6, 6)))
    pass_rounds(game, 1)
    assert (game.sides[0].mana, game.sides[0].summoned) == (0, (3,))
    pass_rounds(game, 1)
    assert (game.sides[0].mana, game.sides[0].summoned) == (2, ())


def test_ending_the_round_leaves_units_ready():
    game = new_game()
    unit = game.place(0, "Archer", 1, cell(-4, 3))
    pass_rounds(game, 1)
    assert game.units[unit].ready


def test_both_camps_gain_copies_in_rounds_50_and_75():
    game = new_game(creatures=("Swordsman", "Priest", "FrostDragon"))
    for rounds, copies in ((49, [6, 3, 3]), (1, [7, 4, 4]), (24, [7, 4, 4]), (1, [8, 4, 5])):
        pass_rounds(game, rounds)
        assert [[stock.free for stock in side.stocks] for side in game.sides] == [copies, copies]


def test_the_game_ends_when_a_miracle_falls_and_overkill_scores_nothing():
    game = new_game()
    game.miracles, game.kill_points = [28, 1], [5, 7]
    game.apply(Attack(game.place(0, "Swordsman", 3, cell(6, -6)), 1))
    assert (game.final_scores, game.miracles, game.legal_actions()) == ((30005, 2007), [28, 0], [])
    refused(game, EndRound(), "game over")


@pytest.mark.parametrize(("kills", "scores"), [([4, 4], (4, 5)), ([5, 4], (5, 4))])
def test_after_round_99_points_decide_and_camp_1_wins_a_tie(kills, scores):
    game = new_game()
    game.kill_points = kills
    pass_rounds(game, 100)
    assert game.final_scores == scores


def test_a_camp_that_surrenders_scores_0_and_the_other_gains_1():
    game = new_game()
    game.miracles = [27, 1]
    game.apply(Surrender())
    assert game.final_scores == (0, 3001)


@pytest.mark.parametrize("seed", range(6))
def test_the_listed_actions_are_exactly_those_that_are_accepted(seed):
    def accepted(game, action):
        try:
            game.after(action)
        except IllegalAction:
            return False
        return True

    for step, (game, _) in enumerate(self_play(seed)):
        if step % 150 != 100:
            continue
        ids, own = range(game.next_id), [unit.id for unit in game.units.values() if unit.camp == game.camp]
        deck = [stock.type for stock in game.sides[game.camp].stocks]
        tries = [EndRound(), *(Use(game.camp, target) for target in (*GRID, *ids))]
        tries += [Move(unit, pos) for unit in own for pos in GRID]
        tries += [Attack(unit, target) for unit in game.units for target in ids]
        tries += [Summon(name, level, pos) for name in deck for level in (1, 2, 3) for pos in GRID]
        listed = game.legal_actions()
        assert sorted(map(repr, listed)) == sorted(repr(action) for action in tries if accepted(game, action))
