"""A turn's own time, and the bank that pays for the rest."""

import json
import os
import struct
import subprocess
from pathlib import Path

import pytest

from judger.conformance.stand_ins import play_scripts
from judger.errors import GameFault
from judger.match.settings import make_settings
from judger_logic.bank import Bank
from judger_logic.matchlog import read_log
from tests.games.folders import NIM_BOT, game_with, nim_logic, play
from tests.support import JUDGER, judger, judger_json

# Seat 0 is told its bank in each of five turns.
TURNS = """
    if isinstance(event, Start):
        self.round = 0
    if isinstance(event, Failed) or self.round == 5:
        return [Finish([self.round, 0], "done")]
    self.round += 1
    bank = event.bank + {increment}
    return [SetBank(0, bank), Round(self.round), Send(0, str(bank)), Listen(0, 9, {seconds})]
"""
# It works for so many seconds of CPU in each turn, which a busy machine does not change.
WORKER = """
import time
for seconds in {}:
    input()
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
    print("done")
input()
"""


def match(work, *flags, seconds=1, increment=0):
    game = game_with(TURNS.format(seconds=seconds, increment=increment), "bank=4, framing='lines'")
    Path("worker.py").write_text(WORKER.format(work))
    return judger_json("match", "--game", game, "worker.py", "worker.py", "--time-scale", 0.1, *flags)


def records(log, kind):
    return [one for one in read_log(log) if one.get("type") == kind and one["seat"] == 0]


def test_a_bank_pays_only_for_the_overrun():
    bank = Bank(10)
    assert bank.begin_turn(2) == 12
    assert [bank.draw(used) for used in (1.5, 2.5, 2.5, 3.25)] == [10, 9.5, 9.5, 8.75]
    assert bank.begin_turn(0.1) == 8.85 and bank.draw(8.85) == 0
    assert bank.begin_turn(1) == 1 and bank.draw(1) == 0


def test_a_match_draws_on_the_bank_until_it_is_empty():
    result = match([0, 0, 0.25, 0, 9], "--out", "log.jsonl.gz")
    messages, clocks = records("log.jsonl.gz", "message"), records("log.jsonl.gz", "clock")
    left = round(4 - (messages[2]["used"] - 1), 4)
    assert [message["bank"] for message in messages] == [4, 4, left, left] and 0 < left < 3
    assert records("log.jsonl.gz", "send")[-1]["text"] == str(left)
    assert [clock["bank"] for clock in clocks] == pytest.approx([0.4, 0.4, left / 10, left / 10, 0])
    assert {clock["limit"] for clock in clocks[1:]} == {0.1}
    player = result["players"][0]
    assert player["verdict"] == "TLE" and f"the last {left / 10:g} s of its bank" in player["detail"]
    assert "Verified" in judger("replay", "log.jsonl.gz", "--verify").stdout

    Path("quick.py").write_text(WORKER.format([0] * 5))
    later = judger_json("match", "quick.py", "quick.py", "--from", "log.jsonl.gz", "--round", 4)
    assert [message["bank"] for message in records(later["log"], "message")] == [4, 4, left, left, left]
    assert "Verified" in judger("replay", later["log"], "--verify").stdout


def test_a_chess_clock_is_a_bank_with_an_increment():
    result = match([0, 0.05, 0, 0.05, 0], seconds=0, increment=2)
    bank = 4
    for message in records(result["log"], "message"):
        bank = round(bank + 2 - message["used"], 4)
        assert message["bank"] == bank
    assert result["players"][0]["verdict"] == "OK" and 4 < bank < 13.5


def test_debug_tells_the_referee_the_bank_with_a_new_move():
    body = """
        if isinstance(event, Start):
            return [SetBank(0, 7), Round(1), Send(0, "go"), Listen(0, 9, 5)]
        return [Finish([1, 0], f"{event.bank:g} s were left")]
    """
    play(game_with(body, "framing='lines'"), [b"old"], [])
    Path("bot.py").write_text("input(); print('new'); input()")
    assert (
        "7 s were left"
        in judger("debug", "bot.py", "log.jsonl.gz", "--seat", 0, "--round", 1, status=1).stdout
    )


def test_a_long_bank_does_not_stall_a_check_of_silence():
    game = game_with(TURNS.format(seconds=1, increment=0), "bank=100_000")
    result = play_scripts(make_settings(game), 1, [[b"a"], []], "log.jsonl.gz")
    assert result["players"][0]["verdict"] == "TLE"
    assert records("log.jsonl.gz", "message")[0]["bank"] == 100_000


def test_a_bank_cannot_be_set_below_zero():
    with pytest.raises(GameFault, match="`seconds` must be 0 or more"):
        play(game_with("return [SetBank(0, -1)]"), [], [])


def test_an_outside_logic_has_banks():
    nim_logic("bank = 2.5", prints_input=True)
    log = judger_json("match", "--game", "nimlogic", NIM_BOT, NIM_BOT)["log"]
    assert {message["bank"] for message in records(log, "message")} == {2.5}
    assert "'bank': 2500" in "".join(one.get("text", "") for one in read_log(log))


@pytest.mark.skipif(os.name == "nt", reason="`judger logic` is not for Windows")
def test_a_referee_keeps_its_bank_under_another_judger():
    game = game_with(TURNS.format(seconds=1, increment=0), "bank=4")
    said = [{"player_list": [1, 1]}, {"player": 0, "content": "a", "time": 2500}]
    frames = b"".join(struct.pack(">i", len(text := json.dumps(one))) + text.encode() for one in said)
    written = subprocess.run([*JUDGER, "logic", game], input=frames, capture_output=True, timeout=60).stdout
    assert b'"time": 5.0' in written and b"0000032.5" in written and b'"time": 3.5' in written
