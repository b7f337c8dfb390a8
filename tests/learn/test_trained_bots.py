"""A model sees in a real match what it saw in training, and the documented example learns."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

from judger import learn
from judger_logic.miracle import learning
from judger_sdk import diamond, miracle
from tests.support import ROOT, judger, judger_json, require

DECK = ("SalamanderShield", ["Priest", "Swordsman", "BlackBat"])
# It chooses by a checksum of all that it sees, so one wrong number leads to another game.
BOT = """
import zlib
from judger_logic.{game} import learning
from judger_sdk.{game} import AiClient

def choose(position):
    legal = sorted(learning.legal_indices(position))
    seen = [*learning.observe(position, position.camp), *legal]
    return legal[zlib.crc32(str(seen).encode()) % len(legal)]

class Bot(AiClient):
    artifacts, creatures = [{deck[0]!r}], {deck[1]}

    def play(self):
        if {game!r} == "diamond":
            return choose(self.simulator())
        while index := choose(position := self.simulator()):
            self.perform(learning.action_at(position, index))

Bot().run()
"""


@pytest.mark.parametrize("game", [pytest.param("miracle", marks=pytest.mark.slow), "diamond"])
def test_a_bot_in_the_sandbox_sees_what_the_environment_shows(game):
    Path("bot.py").write_text(BOT.format(game=game, deck=DECK))
    flags, settings = (["--opening"], {"decks": [DECK, DECK]}) if game == "miracle" else ([], {})
    result = judger_json(
        "match", "--game", game, "bot.py", "bot.py", "--seed", 7, "--out", "log.jsonl.gz", *flags
    )
    env = learn.env(game, **settings)
    env.reset(seed=7)
    simulator = miracle.Simulator if game == "miracle" else diamond.Simulator
    for position, action, _ in simulator.read_log("log.jsonl.gz"):
        seen = env.last()[0]
        legal = np.flatnonzero(seen["action_mask"]).tolist()
        index = legal[zlib.crc32(str(seen["observation"].tolist() + legal).encode()) % len(legal)]
        assert index == (learning.index_of(position, action) if game == "miracle" else action)
        env.step(index)
    assert env.terminations["player_0"]
    assert env.rewards["player_0"] == {0: 1, 1: -1, None: 0}[result["winner"]]


@pytest.mark.slow
def test_the_example_learns_and_its_bot_wins_and_packs():
    require(shutil.which("c++"), "needs a C++ compiler")
    shutil.copytree(ROOT / "docs/examples/train", "mybot")
    command = [sys.executable, "mybot/train.py", "--updates", "60"]
    report = subprocess.check_output(command, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    won, games = re.findall(r"won (\d+)% of (\d+) games", report)[-1]
    assert int(won) >= 90 and int(games) >= 100, report

    untrained = learn.batch("miracle", 128, decks=[runpy.run_path("mybot/policy.py")["DECK"], None])
    untrained.reset(seed=0)
    rewards = np.array([untrained.step(untrained.random_actions()).rewards[:, 0] for _ in range(2000)])
    assert rewards[rewards != 0].mean() < 0.4  # so the deck alone wins less than 70%

    judger("pack", "mybot", "--out", "mybot.zip")
    matches = [["mybot.zip", "sample:random"], ["sample:random", "mybot"]]
    assert [judger_json("match", *bots, "--opening", "--seed", 1)["winner"] for bots in matches] == [0, 1]

    # On its own: with NumPy, but with no installed judger.
    shutil.unpack_archive("mybot.zip", "alone")
    (libraries := Path("libraries").resolve()).mkdir()
    for folder in Path(np.__file__).parent.parent.glob("numpy*"):
        (libraries / folder.name).symlink_to(folder)
    position = miracle.Simulator.from_seed(1)
    sent = "".join(f"{len(text):06}{text}" for text in ('{"camp":0}', position.to_state())).encode()
    replies = subprocess.check_output(
        [sys.executable, "-S", "alone/main.py"], input=sent, env={"PYTHONPATH": libraries}
    )
    first_action = replies[4 + int.from_bytes(replies[:4]) :]
    assert json.loads(first_action[4 : 4 + int.from_bytes(first_action[:4])])["operation_type"] != "init"
