"""A bot written for the original SDK finds each of its names here, with the same values."""

import inspect
from itertools import chain

import pytest

from judger_sdk.miracle import ai_client, calculator, card, gameunit
from tests.logic.miracle.games import cell, new_game
from tests.sdk.miracle.test_client import client_at

UNIT = """id camp type cost atk max_hp hp atk_range max_move cool_down pos level flying atk_flying agility
holy_shield can_atk can_move"""
CARD = """type level cost atk max_hp min_atk_range max_atk_range max_move cool_down flying atk_flying agility
holy_shield available_count"""


def values(thing, names):
    return [getattr(thing, name) for name in names.split()]


@pytest.mark.parametrize(
    ("owner", "calls"),
    [
        (ai_client, "read_opt() send_opt(text)"),
        (
            ai_client.AiClient,
            """choose_cards() init() play() update_game_info() summon(_type,level,position)
            move(mover,position) attack(attacker,target) use(artifact,target) end_round()
            get_unit_by_pos(pos,flying) get_unit_by_id(unit_id) get_units_by_camp(unit_camp)
            get_summon_pos_by_camp(camp) check_barrack(pos) can_attack(attacker,target)
            can_use_artifact(artifact,target,camp) get_distance_on_ground(pos_a,pos_b,camp)
            get_distance_in_sky(pos_a,pos_b,camp)""",
        ),
        (
            calculator,
            """cube_distance(a,b) cube_neighbor(pos,dir) in_map(pos) all_pos_in_map() path(unit,dest,_map)
            reachable(unit,_map) units_in_range(pos,dist,_map,camp,flyingIncluded,onlandIncluded) MAPBORDER()
            search_path(start,to,obstacles,obstructs) cube_reachable(start,movement,obstacles,obstructs)
            get_obstacles_by_unit(unit,_map) get_obstructs_by_unit(unit,_map)""",
        ),
        (card, "get_creature_data(name) get_artifact_data(name)"),
    ],
    ids=["ai_client", "AiClient", "calculator", "card"],
)
def test_functions_take_the_same_keywords(owner, calls):
    for call in calls.split():
        name = call.partition("(")[0]
        keywords = [word for word in inspect.signature(getattr(owner, name)).parameters if word != "self"]
        assert f"{name}({','.join(keywords)})" == call


def test_creature_cards():
    lists = values(card, "ARCHER SWORDSMAN BLACKBAT PRIEST VOLCANOGRAGON FROSTDRAGON")
    assert {levels[1].type: levels for levels in lists} == card.CARD_DICT
    assert len(card.CARD_DICT) == 6 and "Inferno" not in card.CARD_DICT
    assert values(card.ARCHER[3], CARD) == ["Archer", 3, 6, 3, 4, 3, 4, 3, 4, False, True, False, False, 5]
    assert values(card.INFERNO, CARD) == ["Inferno", 1, 8, 8, 12, 0, 1, 3, 999, False, True, False, False, 0]
    assert [level.available_count for level in card.get_creature_data("Priest")] == [3, 4, 4]
    assert card.get_creature_data("BlackBat") == card.BLACKBAT[1:]


def test_artifact_cards():
    cards = values(card, "HOLYLIGHT SALAMANDERSHIELD INFERNOFLAME WINDBLESSING")
    assert [values(one, "name cost cool_down target_type") for one in cards] == [
        ["HolyLight", 6, 5, "Pos"],
        ["SalamanderShield", 6, 4, "Unit"],
        ["InfernoFlame", 8, 6, "Pos"],
        ["WindBlessing", 8, 12, "Pos"],
    ]
    assert all(isinstance(one, card.Artifact) and card.get_artifact_data(one.name) is one for one in cards)


def test_the_data_file():
    assert card.CREATURE_DATA is card.DATA["UnitData"] and card.ARTIFACT_DATA is card.DATA["Artifacts"]
    assert card.DATA["CreatureCapacityLevelUpTurn"] == [51, 76]
    wanted = {
        "Priest": {
            "heal": [1, 1, 1],
            "atk_up": [1, 1, 1],
            "heal_range": [2, 3, 3],
            "atk_up_range": [2, 3, 3],
        },
        "VolcanoDragon": {"splash_damage": [3, 4, 5], "self_range": 2, "target_range": 1},
        "HolyLight": {"affect_range": 2, "atk_up": 2, "effect_rounds": 4},
        "SalamanderShield": {"hp_up": 3},
        "InfernoFlame": {"affect_range": 2, "summon": "Inferno"},
        "WindBlessing": {"affect_range": 1},
    }
    data = card.CREATURE_DATA | card.ARTIFACT_DATA
    assert {name: {key: data[name][key] for key in keys} for name, keys in wanted.items()} == wanted


def test_names_by_their_codes():
    assert values(gameunit, "UNIT_TYPE ARTIFACT_NAME ARTIFACT_STATE ARTIFACT_TARGET") == [
        ["Archer", "Swordsman", "BlackBat", "Priest", "VolcanoDragon", "Inferno", "FrostDragon"],
        ["HolyLight", "SalamanderShield", "InfernoFlame", "WindBlessing"],
        ["Ready", "In Use", "Cooling Down"],
        ["Pos", "Unit"],
    ]


def test_the_parts_of_the_map():
    board = gameunit.Map()
    assert list(vars(gameunit.Unit())) == UNIT.split()
    assert values(board.barracks[2], "pos camp summon_pos_list") == [
        cell(0, -5), -1, [cell(0, -4), cell(-1, -4), cell(-1, -5)]
    ]  # fmt: skip
    assert values(board.miracles[1], "id camp max_hp hp pos") == [1, 1, 30, 30, cell(7, -7)]
    assert board.miracles[0].summon_pos_list[:2] == [cell(-8, 6), cell(-7, 6)]
    assert values(board.obstacles[-1], "type pos allow_flying allow_ground") == [
        "Miracle", cell(7, -7), False, False
    ]  # fmt: skip


def test_what_hinders_a_unit_and_who_is_near():
    game = new_game()
    game.place(0, "Swordsman", 1, cell(-5, 3))
    game.place(1, "Archer", 1, cell(-3, 3))
    game.place(1, "BlackBat", 1, cell(-5, 4))
    board = client_at(game).map
    unit = board.units[0]
    obstacles = calculator.get_obstacles_by_unit(unit, board)
    obstructs = calculator.get_obstructs_by_unit(unit, board)
    assert {cell(-3, 3), cell(0, 0), cell(7, -7), cell(9, 0)} < set(obstacles)
    assert not {cell(-5, 3), cell(-5, 4)} & set(obstacles)
    assert set(obstructs) == {cell(-5, 4), *(calculator.cube_neighbor(cell(-3, 3), n) for n in range(6))}
    layers = calculator.cube_reachable(unit.pos, unit.max_move, obstacles, obstructs)
    assert sorted(chain(*layers[1:])) == [move.position for move in game.moves_of(game.units[3])]
    assert [one.id for one in calculator.units_in_range(unit.pos, 1, board)] == [3, 5]
    assert [one.id for one in calculator.units_in_range(unit.pos, 2, board, 1, flyingIncluded=False)] == [4]


def test_a_unit_and_a_piece_answer_to_the_same_names():
    game = new_game()
    game.place(0, "Archer", 2, cell(-5, 3))
    game.place(1, "BlackBat", 3, cell(5, -3))
    names = UNIT + " card ready"
    for unit in client_at(game).map.units:
        assert values(unit, names) == values(game.units[unit.id], names)
