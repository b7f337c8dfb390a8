import json
import os
import pty
import re
import subprocess
import sys
import textwrap
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

from judger_logic.matchlog import read_log
from judger_sdk.miracle import (
    AiClient,
    Attack,
    EndRound,
    IllegalAction,
    Move,
    Summon,
    Use,
    calculator,
    card,
    mark,
)
from judger_sdk.miracle.ai_client import NO_WAY
from judger_sdk.miracle.gameunit import Barrack
from judger_sdk.miracle.testing import play_round
from tests.logic.miracle.games import cell, new_game, self_play
from tests.support import ROOT, judger_json

IDLE = ROOT / "sample_bots/miracle/idle/main.py"


def playing(play):
    return type("Bot", (AiClient,), {"play": play})


def client_at(game):
    clients = []
    play_round(playing(lambda bot: clients.append(bot)), game.copy())
    return clients[0]


def test_an_action_tells_whether_it_was_accepted_and_why_not():
    game, outcomes = new_game(), []
    archer, enemy = game.place(0, "Archer", 1, cell(-5, 3)), game.place(1, "Swordsman", 1, cell(-3, 3))

    def play(bot):
        outcomes.append(bot.attack(archer, enemy))
        outcomes.append(bot.move(archer, [1, 1, 1]))
        outcomes.append(bot.move(np.int64(archer), np.array(cell(-6, 3))))
        outcomes.append(bot.perform(Summon("Archer", 1, cell(-6, 6))))
        assert bot.get_unit_by_id(archer).pos == cell(-6, 3)
        bot.perform(EndRound())
        outcomes.append(bot.use(0, cell(0, 0)))

    actions = play_round(playing(play), game, strict=False)
    assert actions == [Move(archer, cell(-6, 3)), Summon("Archer", 1, cell(-6, 6))]
    assert [bool(outcome) for outcome in outcomes] == [False, False, True, True, False]
    assert [outcome.code for outcome in outcomes] == ["out of range", "malformed", "", "", "round over"]
    assert outcomes[0].reason == "Archer 3 is 2 from its target; its range is 3-4."
    assert game.round == 1


def test_a_unit_test_fails_on_an_illegal_action_or_a_wait_and_stops_at_a_win():
    with pytest.raises(IllegalAction, match="No unit"):
        play_round(playing(lambda bot: bot.attack(3, 1)), new_game())
    with pytest.raises(RuntimeError, match="would time out"):
        play_round(playing(lambda bot: bot.update_game_info()), new_game())
    game = new_game()
    game.miracles[1] = 1
    game.place(0, "Swordsman", 1, cell(6, -6))
    assert play_round(playing(lambda bot: [bot.attack(3, 1), pytest.fail("played on")]), game) == [
        Attack(3, 1)
    ]
    assert game.winner == 0


def test_passing_a_unit_for_its_id_is_explained():
    game = new_game()
    game.place(0, "Archer", 1, cell(-5, 3))
    with pytest.raises(TypeError, match=r"by its \.id"):
        play_round(playing(lambda bot: bot.move(bot.map.units[0], cell(-5, 4))), game)


def test_the_state_has_the_original_names():
    game = new_game("SalamanderShield")
    game.apply(Summon("BlackBat", 2, cell(-6, 6)))
    game.apply(Use(0, 3))
    game.barracks[2], game.miracles[1] = 1, 17
    bot = client_at(game)
    assert vars(bot.map.units[0]) == dict(  # noqa: C408
        id=3, camp=0, type="BlackBat", cost=3, atk=2, max_hp=4, hp=4, atk_range=(0, 1), max_move=4,
        cool_down=3, pos=(-6, 6, 0), level=2, flying=True, atk_flying=True, agility=False, holy_shield=True,
        can_atk=False, can_move=False,
    )  # fmt: skip
    me = bot.players[0]
    assert vars(me.artifact[0]) == dict(  # noqa: C408
        id=0, camp=0, name="SalamanderShield", cost=6, max_cool_down=4, cool_down_time=0, state="In Use",
        target_type="Unit", last_used_pos=(-6, 6, 0),
    )  # fmt: skip
    assert (me.camp, me.mana, me.max_mana, me.new_summoned_id_list) == (0, 3, 12, [3])
    assert vars(me.creature_capacity[2]) == {"type": "BlackBat", "available_count": 2, "cool_down_list": []}
    assert (bot.map.miracles[1].hp, bot.map.miracles[1].max_hp, Barrack().camp) == (17, 30, -1)
    assert [len(bot.map.ground_obstacles), len(bot.map.flying_obstacles), len(bot.map.obstacles)] == [
        41,
        2,
        41,
    ]
    assert [bot.check_barrack(pos) for pos in ([0, -5, 5], (0, 5, -5), (0, 4, -4))] == [1, -1, -2]
    assert bot.get_summon_pos_by_camp(1)[4:6] == [(6, -8, 2), (0, -4, 4)]
    assert (bot.get_unit_by_pos([-6, 6, 0], True).id, bot.get_unit_by_pos((-6, 6, 0), False)) == (3, None)
    assert (card.VOLCANOGRAGON[3].cost, card.CARD_DICT["Priest"][1].available_count) == (9, 3)
    assert (card.INFERNO.atk, card.WINDBLESSING.cool_down, card.HOLYLIGHT.target_type) == (8, 12, "Pos")


@pytest.mark.parametrize("seed", range(4))
def test_the_queries_agree_with_the_rules(seed):
    for step, (game, _) in enumerate(self_play(seed)):
        if step % 60:
            continue
        bot = client_at(game)
        for unit in bot.map.units:
            piece, layers = game.units[unit.id], calculator.reachable(unit, bot.map)
            assert (len(layers), layers[0]) == (unit.max_move + 1, [unit.pos])
            assert sorted(chain(*layers[1:])) == [move.position for move in game.moves_of(piece)]
            for steps, layer in enumerate(layers):
                assert not layer or len(calculator.path(unit, layer[-1], bot.map)) == steps + 1
            hit = [other.id for other in (*bot.map.miracles, *bot.map.units) if bot.can_attack(unit, other)]
            assert hit == [attack.target for attack in game.attacks_of(piece)]
        if uses := [action.target for action in game.legal_actions() if isinstance(action, Use)]:
            artifact = bot.players[game.camp].artifact[0]
            targets = [*bot.map.units, *calculator.all_pos_in_map()]
            allowed = [getattr(t, "id", t) for t in targets if bot.can_use_artifact(artifact, t, game.camp)]
            assert allowed == [use for use in uses if isinstance(use, int) or calculator.in_map(use)]


def test_an_id_or_a_numpy_integer_will_do_for_a_target_and_a_mark(capsys):
    game = new_game("SalamanderShield")
    friend, enemy = game.place(0, "Archer", 1, cell(-6, 6)), game.place(1, "Archer", 1, cell(6, -6))
    bot = client_at(game)
    answers = [bot.can_use_artifact(card.SALAMANDERSHIELD, n, 0) for n in (friend, np.int64(friend), enemy)]
    assert answers == [True, True, False]
    mark(np.int64(7))
    mark(np.array([1, -1, 0]))
    assert re.findall(r'"mark":(.*?),"label"', capsys.readouterr().err) == ["7", "[1,-1,0]"]


def test_distances_count_both_ends_and_go_round_the_abyss_and_enemies():
    game = new_game()
    game.place(1, "Swordsman", 1, cell(-4, 3))
    bot = client_at(game)
    assert [bot.get_distance_on_ground(cell(-5, 3), cell(-3, 3), camp) for camp in (0, 1)] == [4, 3]
    assert bot.get_distance_on_ground(cell(-5, 3), cell(-4, 3), 0) == 2
    assert bot.get_distance_in_sky(cell(-2, 2), cell(2, -2), 0) == 5
    assert bot.get_distance_on_ground(cell(-2, 2), cell(2, -2), 0) == 7
    assert bot.get_distance_in_sky(cell(-7, 7), cell(7, -7), 0) == 15
    assert bot.get_distance_on_ground(cell(-2, 2), cell(0, 0), 0) == NO_WAY


def test_searches_on_plain_lists():
    origin, east = (0, 0, 0), [cell(x, 0) for x in range(3)]
    around = [calculator.cube_neighbor(origin, direction) for direction in range(6)]
    assert around == [cell(1, 0), cell(1, -1), cell(0, -1), cell(-1, 0), cell(-1, 1), cell(0, 1)]
    assert calculator.cube_reachable([0, 0, 0], 2, [], around) == [[origin], around, []]
    assert calculator.search_path(origin, east[2], [], []) == east
    assert len(calculator.search_path(origin, east[2], [], [[1, 0, -1]])) == 4
    assert calculator.search_path(origin, east[2], around, []) is False
    assert calculator.search_path(origin, cell(50, 0), [], []) is False
    assert len(calculator.all_pos_in_map()) == 281
    assert {cell(9, 0), cell(-7, 7), cell(-8, 7)} < set(calculator.MAPBORDER())


def test_an_old_bot_ports_by_its_imports_and_may_print_anywhere():
    Path("old.py").write_text(
        textwrap.dedent("""
        import ctypes, json, os
        print("at import")
        from judger_sdk.miracle import calculator, card, gameunit, mark
        from judger_sdk.miracle.ai_client import AiClient, send_opt

        class AI(AiClient):
            def choose_cards(self):
                self.artifacts = ["WindBlessing"]
                self.creatures = ["Priest", "Archer", "BlackBat"]
                self.init()

            def play(self):
                os.write(1, b"to the descriptor\\n")
                ctypes.CDLL(None).write(1, b"native\\n", 7)
                mark((0, 0, 0), "centre")
                print(self.summon("Priest", 3, (0, 0, 0)), 0 < self.time_left() <= 3 * 50)
                if self.round < 4:
                    self.end_round()
                else:
                    send_opt(json.dumps({"player": 1, "round": self.round, "operation_type": "surrender"}))

        player = AI()
        player.choose_cards()
        while True:
            player.update_game_info()
            player.play()
        """)
    )
    result = judger_json("match", "sample:idle", "old.py", "--time-scale", 50)
    assert result["reason"] == "camp 1 surrendered in round 5"
    assert (result["players"][1]["verdict"], result["players"][1]["refusals"]) == (
        "OK",
        {"not enough mana": 3},
    )
    printed = "".join(record["text"] for record in read_log(result["log"]) if record.get("type") == "stderr")
    assert printed.startswith("at import\nto the descriptor\nnative\n@judger")
    assert "refused (not enough mana): A level 3 Priest costs 7 mana; you have 2. True" in printed


def test_a_bot_ends_quietly_with_its_input():
    done = subprocess.run([sys.executable, IDLE], input=b'000010{"camp":1}', capture_output=True, timeout=60)
    assert (done.returncode, done.stderr, json.loads(done.stdout[4:])["operation_type"]) == (0, b"", "init")


def test_a_bot_explains_itself_in_a_terminal():
    keyboard, terminal = pty.openpty()
    done = subprocess.run([sys.executable, IDLE], stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert "judger match" in done.stderr and "Traceback" not in done.stderr


def test_importing_the_sdk_leaves_stdout_alone_and_the_rules_unloaded():
    code = "import sys, judger_sdk.miracle; print('judger_logic.miracle.rules' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
