import random
from pathlib import Path

import pytest

from judger_logic.matchlog import read_log
from judger_logic.netroboter.dealer import random_board
from judger_sdk.netroboter import Simulator, solve
from tests.logic.netroboter.example import PPR, SLIDES, aimed_at
from tests.support import judger, judger_json

RAW = """\
import os, sys, time
def send(text): os.write(1, len(text).to_bytes(4, "big") + text.encode())
def read(): return sys.stdin.buffer.read(int(sys.stdin.buffer.read(6))).decode()
"""
SDK = """\
import random
from judger_sdk.netroboter import *
random.seed(0)
class Bot(AiClient):
    {}
Bot().run()
"""


def play(*args, rounds):
    return judger_json("match", "--game", "netroboter", "--seed", 2, "--option", f"rounds={rounds}", *args)


def bot(name, source):
    Path(f"{name}.py").write_text(source)
    return f"{name}.py"


def column(result, key):
    return [player[key] for player in result["players"]]


def solves(position, moves):
    for move in moves:
        position = position.after(move)
    return position.is_solved


@pytest.mark.parametrize("token", SLIDES)
def test_the_solver_finds_the_known_lengths(token):
    moves = solve(aimed_at(token))
    assert len(moves) == len(SLIDES[token]) and solves(aimed_at(token), moves)


def plain_search(position, limit):
    layer, seen = [position], set()
    for depth in range(limit + 1):
        if any(one.is_solved for one in layer):
            return depth
        if depth == limit:
            break
        fresh = {tuple(n.robots.values()): n for one in layer for n in map(one.after, one.legal_actions())}
        layer = [one for key, one in fresh.items() if key not in seen]
        seen.update(fresh)
    return None


def test_the_solver_agrees_with_a_plain_search_on_made_boards():
    lengths = set()
    for seed in range(18):
        position = random_board(random.Random(seed))
        position.target = "ss" if seed % 3 == 0 else position.target
        moves = solve(position, max_moves=4)
        lengths.add(length := None if moves is None else len(moves))
        assert length == plain_search(position, 4)
    assert {None, 3, 4} <= lengths


def test_the_solver_gives_up_when_time_runs_out():
    assert solve(aimed_at("bt"), seconds=0) is None


def test_a_solver_alone_wins_every_round_on_into_a_new_board():
    result = play("sample:solver", "--time-scale", 30, rounds=19)
    assert (column(result, "score"), column(result, "refusals")) == ([19], [{}])
    assert Simulator.from_log(result["log"], 1).robots == Simulator.from_state(PPR).robots
    solved = Simulator.from_log(result["log"], 1, 7)
    assert solved.is_solved and Simulator.from_log(result["log"], 2).robots == solved.robots
    assert Simulator.from_log(result["log"], 18).board.walls != solved.board.walls
    with pytest.raises(LookupError, match="actions 0 to 7"):
        Simulator.from_log(result["log"], 1, 8)


def test_eight_bots_bid_at_once_and_the_log_verifies():
    twin = bot("twin", SDK.format("def think(self): self.chat('Hi, all!'); return solve(self.simulator())"))
    bluffer = bot("bluffer", SDK.format("def think(self): return self.simulator().legal_actions()[:1]"))
    quitter = bot("quitter", SDK.format("def think(self): return [0]\n    def take_turn(self, _): return []"))
    samples = ["sample:solver", "sample:starter", "sample:random", "sample:random"]
    result = play(twin, twin, bluffer, quitter, *samples, "--time-scale", 30, rounds=4)
    assert column(result, "verdict") == ["OK"] * 8
    assert column(result, "refusals") == [{}] * 8
    assert sum(column(result, "score")) == 4
    judger("replay", result["log"], "--verify")
    assert "slides" in judger("replay", result["log"]).stdout


def test_misbehaving_bots_get_their_verdicts_and_stop_nobody():
    bots = {
        "flood": "while True: send('CS_CHAT ' + 'a' * 200)",
        "crash": "read(); 1 / 0",
        "huge": "send('x' * 5000); time.sleep(99)",
    }
    result = play("sample:solver", *(bot(n, RAW + s) for n, s in bots.items()), "--time-scale", 30, rounds=3)
    assert column(result, "verdict") == ["OK", "OLE", "RE", "OLE"]
    assert column(result, "score") == [3, 0, 0, 0]
    assert sum(1 for _ in read_log(result["log"])) < 2500
    judger("replay", result["log"], "--verify")


def test_a_bot_that_never_bids_is_put_out():
    result = play(bot("mute", RAW + "send('CS_CHAT hi'); time.sleep(99)"), "--time-scale", 0.005, rounds=17)
    assert column(result, "verdict") == ["TLE"]
    assert result["reason"] == "no player was left in round 3"


def test_a_slow_starter_gets_its_first_round():
    slow = bot("slow", RAW + "time.sleep(1); send('CS_PRO 1'); time.sleep(99)")
    quick = bot("quick", RAW + "send('CS_PRO 9'); time.sleep(99)")
    records = read_log(play(quick, slow, "--time-scale", 0.02, rounds=1)["log"])
    turns = [r["text"] for r in records if r.get("text", "").startswith("SC_JOU")]
    assert turns[0] == 'SC_JOU "player 1"'
