"""`judger logic` and real bots, under strict stand-ins for Saiblo's two public judgers."""

import json
import os
import select
import struct
import subprocess
import sys
from contextlib import ExitStack

import pytest

from judger_logic.diamond.referee import GAME as DIAMOND
from judger_logic.miracle.referee import GAME as MIRACLE
from judger_logic.stdio_wire import parse_start
from tests.support import JUDGER, ROOT


def read_exactly(process, count):
    data = b""
    while len(data) < count and (chunk := process.stdout.read(count - len(data))):
        data += chunk
    return data


class PublicJudger:
    """It has no clocks, drops an answer from a seat that is not listed, and reports a death at once."""

    def __init__(self, aborts, stack, game, bots, first):
        self.aborts = aborts  # on a message with no `state`, as the original does; the newer one ignores it
        self.listed, self.state = [], 0
        self.logic = self.start(stack, [*JUDGER, "logic", game])
        self.bots = [self.start(stack, [sys.executable, *bot]) for bot in bots]
        self.tell(player_list=[1] * len(bots), player_num=len(bots), replay="replay.json", **first)

    @staticmethod
    def start(stack, command):
        env = {name: value for name, value in os.environ.items() if not name.startswith("JUDGER_")}
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, env=env)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process

    def tell(self, **message):
        body = json.dumps(message).encode()
        self.logic.stdin.write(struct.pack(">i", len(body)) + body)

    def play(self):
        alive = {bot.stdout: seat for seat, bot in enumerate(self.bots)}
        while True:
            ready = select.select([self.logic.stdout, *alive], [], [], 60)[0]
            assert ready, "the match stalled"
            if self.logic.stdout in ready:
                if end := self.hear_logic(alive.values()):
                    assert self.logic.wait(60) == 0
                    return json.loads(end["end_info"]), json.loads(end["end_state"])
            elif not self.hear_bot(alive[ready[0]]):
                del alive[ready[0]]

    def hear_logic(self, alive):
        size, target = struct.unpack(">ii", read_exactly(self.logic, 8))
        body = read_exactly(self.logic, size)
        if target >= 0:
            if target in alive:
                self.bots[target].stdin.write(body)
            return None
        message = json.loads(body)
        if "state" not in message:
            assert not self.aborts, f"aborted on {message}"
        elif message["state"] == -1:
            return message
        elif message["state"] == 0:
            assert message.keys() == {"state", "time", "length"}
        else:
            assert message.keys() == {"state", "listen", "player", "content"}
            self.state, self.listed = message["state"], message["listen"]
        return None

    def hear_bot(self, seat):
        if not (header := read_exactly(self.bots[seat], 4)):
            report = {"player": seat, "state": self.state, "error": 0, "error_log": "runError"}
            self.tell(player=-1, content=json.dumps(report))
            return False
        text = read_exactly(self.bots[seat], int.from_bytes(header)).decode()
        if seat in self.listed:
            self.tell(player=seat, content=text, time=1)
        return True


def play(aborts, game, bots, **first):
    with ExitStack() as stack:
        return PublicJudger(aborts, stack, game, bots, first).play()


def sample(game, name):
    return [ROOT / "sample_bots" / game / name / "main.py"]


both_judgers = pytest.mark.parametrize("aborts", [True, False], ids=["original", "newer"])


@both_judgers
@pytest.mark.parametrize(
    ("game", "bot", "first"),
    [
        ("miracle", "idle", {}),
        ("diamond", "starter", {"config": "typed by the user"}),
        ("netroboter", "starter", {"config": {"rounds": 2}}),
    ],
    ids=["miracle", "diamond", "netroboter"],
)
def test_every_game_finishes(aborts, game, bot, first):
    scores, verdicts = play(aborts, game, [sample(game, bot)] * 2, **first)
    assert (list(scores), verdicts) == (["0", "1"], ["OK", "OK"])


@both_judgers
def test_a_crash_loses(aborts):
    bots = [sample("diamond", "starter"), ["-c", "import os; os.read(0, 999); os._exit(1)"]]
    assert play(aborts, "diamond", bots) == ({"0": 1, "1": 0}, ["OK", "RE"])


@pytest.mark.parametrize("config", [None, "", "{}", 7, [1], True, {"random_seed": None}])
def test_config_may_be_anything(config):
    assert parse_start(MIRACLE, {"player_list": [1, 1], "config": config}).options == {"opening": 0}


def test_a_seed_of_any_kind_repeats():
    firsts = [{"player_list": [1, 1], "config": {"random_seed": seed}} for seed in ("a", "a", 0.5, 7)]
    seeds = [parse_start(DIAMOND, first).seed for first in firsts]
    assert seeds[0] == seeds[1] != seeds[2] and seeds[3] == 7
