"""Bounds on logs, and bots that die before they answer."""

import gzip
import os
import random
import zlib
from itertools import count, repeat
from pathlib import Path

import pytest

from judger.conformance.stand_ins import CRASH
from judger.match import allowance
from judger.replay.logs import verify_log
from judger_logic import matchlog
from judger_logic.matchlog import LogError, read_log
from tests.games.folders import NIM_BOT, game_with, nim_logic, play
from tests.support import ROOT, judger_json

LOG = "log.jsonl.gz"
ASKS_AGAIN = """
if isinstance(event, Failed):
    return [Finish([0, 1], "out")]
return [Refuse(0, "no", "No")] * isinstance(event, Message) + [Send(0, REPLY), Listen(0, 2000, 60)]
"""


def noise():
    luck = random.Random(1)
    return (luck.randbytes(1000) for _ in count())


@pytest.fixture
def small_allowance(monkeypatch):
    monkeypatch.setattr(allowance, "MEGABYTES", 1)


@pytest.mark.parametrize(("messages", "reply"), [(noise(), "'?'"), (repeat(b"x"), "'?' * 50_000 + str(now)")])
def test_a_flood_is_ended_and_its_log_verifies(messages, reply, small_allowance):
    result = play(game_with(ASKS_AGAIN.replace("REPLY", reply)), messages, [])
    assert result["players"][0]["verdict"] == "OLE" and "filled 1 MB" in result["players"][0]["detail"]
    assert os.path.getsize(LOG) < 1.3 * 2**20
    assert verify_log(LOG).status == "verified"


def test_a_flood_of_an_outside_logic_is_ended(small_allowance):
    main = Path(nim_logic(), "main.py")
    patient = "while (answer := read())['player'] == seat:\n            write(state=1, listen=[0])"
    main.write_text(
        main.read_text().replace("answer = read()", patient).replace("time=1, length=16", "time=60")
    )
    assert play(None, noise(), [], logic="nimlogic")["players"][0]["verdict"] == "OLE"


def test_one_large_message_in_each_round_is_no_flood(small_allowance):
    body = """
    self.round = getattr(self, "round", 0) + 1
    return [Round(self.round), Listen(0, 2000, 60)] if self.round < 1500 else [Finish([1, 0], "")]
    """
    assert play(game_with(body), noise(), [])["players"][0]["verdict"] == "OK"


@pytest.mark.parametrize(
    "records",
    [
        b'{"t":0,"type":"round","number":1}\n' * 200_000,
        b'{"t":0,"type":"frame","text":"%s"}\n' % (b"x" * 100_000) + b'{"t":0,"type":"frame"}\n' * 1000,
    ],
    ids=["packed", "repeated"],
)
def test_a_small_log_that_unpacks_to_too_much_is_refused(records, monkeypatch):
    monkeypatch.setattr(matchlog, "MAX_BYTES", 1 << 20)
    with gzip.open(ROOT / "tests/replay/data/v1-diamond.jsonl.gz") as sample:
        Path(LOG).write_bytes(zlib.compress(sample.readline() + records, wbits=31))
    seen = []
    with pytest.raises(LogError, match="too large"):
        seen.extend(read_log(LOG))
    assert len(seen) < 100


@pytest.mark.parametrize(
    ("records", "words"),
    [
        (b'{"t":0,"type":"round","number":1}\n' * 2_200_000, "2,097,152 records"),
        (b'{"t":0,"type":"round","number":1,"x":[%s1]}\n' % (b"{}," * 800_000), "damaged: line 2"),
        (b'{"t":0,"type":"joined","seat":0,"name":"a","remote":true}\n' * 3000, "damaged: line 2048"),
    ],
    ids=["records", "structure", "seats"],
)
def test_a_log_that_would_fill_the_memory_is_refused(records, words):
    with gzip.open(ROOT / "tests/replay/data/v1-diamond.jsonl.gz") as sample:
        Path(LOG).write_bytes(zlib.compress(sample.readline() + records, 1, wbits=31))
    seen = []
    with pytest.raises(LogError, match=words):
        seen.extend(read_log(LOG))
    assert len(seen) < 50_000


def test_a_dead_bot_has_no_place_whatever_its_score():
    body = "return [Listen(0, 9, 1)] if isinstance(event, Start) else [Finish([5, 0], 'over')]"
    result = play(game_with(body), [CRASH], [])
    assert (result["winner"], [player["place"] for player in result["players"]]) == (1, [None, 1])
    assert verify_log(LOG).status == "verified"


@pytest.mark.parametrize("game", ["diamond", "miracle", "netroboter", "logic"])
def test_two_dead_bots_neither_win_nor_draw(game):
    Path("dead.py").write_text("import time; time.sleep(0.1); import not_installed")
    Path("later.py").write_text("import time; time.sleep(0.4); import not_installed")
    chosen = ["--logic", nim_logic()] if game == "logic" else ["--game", game]
    result = judger_json("match", *chosen, "dead.py", "later.py", "--out", LOG)
    assert result["winner"] is None
    assert [(player["verdict"], player["place"]) for player in result["players"]] == [("RE", None)] * 2
    assert verify_log(LOG).status == "verified"


def test_a_live_bot_that_was_never_asked_still_wins():
    Path("dead.py").write_text("import not_installed")
    result = judger_json("match", "--game", ROOT / "docs/examples/nim", "dead.py", NIM_BOT)
    assert (result["winner"], result["players"][1]["verdict"]) == (1, "OK")
