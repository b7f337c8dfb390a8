import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from judger.match.params import UnreadParams
from judger_sdk import diamond, miracle, netroboter
from judger_sdk.client import Client
from tests.support import judger_json


@pytest.mark.parametrize(
    ("given", "default", "value"),
    [
        (1, 0.6, 1.0), ("0.5", 0.6, 0.5), (3.0, 2, 3), ("-4", 2, -4), ("1e3", 2, 1000),
        ("False", True, False), (1, False, True), (True, False, True), (7, "a", "7"), ("x", "", "x"),
        ([1], None, [1]), (2**70 + 1, 0, 2**70 + 1),
    ],
)  # fmt: skip
def test_a_value_takes_the_type_of_its_default(monkeypatch, given, default, value):
    monkeypatch.setenv("JUDGER_PARAMS", json.dumps({"x": given}))
    assert repr(Client().param("x", default)) == repr(value)
    assert Client().param("other", default) is default


@pytest.mark.parametrize(
    ("given", "default"),
    [(2.5, 3), ("high", 0.6), ("nan", 0.6), (10**400, 0.6), (True, 3), (2, True), (None, 1)],
)
def test_a_value_that_does_not_fit_is_named(monkeypatch, given, default):
    monkeypatch.setenv("JUDGER_PARAMS", json.dumps({"x": given}))
    with pytest.raises(
        ValueError, match=re.escape(f"like its default {default}, but is {json.dumps(given)}.")
    ):
        Client().param("x", default)


@pytest.mark.parametrize("text", ["x=1", "[1]"])
def test_the_variable_must_hold_an_object(monkeypatch, text):
    monkeypatch.setenv("JUDGER_PARAMS", text)
    with pytest.raises(ValueError, match="must be a JSON object"):
        Client().param("x", 1)


@pytest.mark.parametrize("game", [diamond, miracle, netroboter])
def test_every_game_has_the_same_base(game):
    assert issubclass(game.AiClient, Client)
    assert (game.mark, game.note, game.param) == (Client.mark, Client.note, Client.param)


def test_a_bot_reads_its_limit_in_the_matchs_time_scale(monkeypatch):
    monkeypatch.setenv("JUDGER_TIME_SCALE", "100")
    client = Client()
    client.start_clock(3)
    assert 200 < client.time_left() <= client.time_limit() == 300


def test_the_judger_learns_what_was_never_read():
    bot = """
from judger_sdk.client import Client
from judger_sdk.connection import send_text
Client.param("depth", 1); send_text("a"); send_text("b")
print("no new line", end=""); Client.param("late", 1); send_text("c")
"""
    env = {**os.environ, "JUDGER_PARAMS": '{"depth":2,"late":3,"thraet":0.5}'}
    printed = subprocess.run([sys.executable, "-c", bot], env=env, capture_output=True, timeout=60).stderr
    assert printed.count(b"unread_params") == printed.count(b"default") == 2
    for size in (1, 7, 1000):
        unread = UnreadParams(env)
        for start in range(0, len(printed), size):
            unread.feed(printed[start : start + size])
        assert unread.names == ["thraet"]


@pytest.mark.parametrize(
    "printed", [b"hello\n", b'["secret"]}\n', b"[oops]}\n", b"[" * 9999 + b"]}\n"], ids=range(4)
)
def test_a_bot_cannot_put_its_own_words_in_the_result(printed):
    unread = UnreadParams({"JUDGER_PARAMS": '{"depth":2}'})
    unread.feed(b'@judger {"unread_params":' + printed)
    assert unread.names == []


def test_a_match_points_out_a_misspelt_parameter():
    Path("bot.py").write_text(
        "from judger_sdk.diamond import AiClient\n"
        "class Bot(AiClient):\n"
        "    def play(self): return self.simulator().legal_actions()[self.param('index', 0)]\n"
        "Bot().run()"
    )
    result = judger_json("match", "--game", "diamond", "bot.py,index=-1,indx=1", "bot.py,index=0")
    assert [player["unread_params"] for player in result["players"]] == [["indx"], []]
    assert [cell for _, cell, _ in diamond.Simulator.read_log(result["log"])][:2] == [12, 0]
