"""`judger debug`, with real bots and a real terminal."""

import os
import pty
import select
import subprocess
import termios
import textwrap
import time
from pathlib import Path

import pytest

from judger.replay.side import write_side
from tests.sandboxes import write_bot
from tests.support import BOTS, JUDGER, ROOT, judger, wait_until

IDLE = BOTS / "idle.py"
LOG = "log.jsonl.gz"
SUMMON = "print(self.summon('Swordsman', 1, self.get_summon_pos_by_camp(self.my_camp)[0]))"


def write_sdk_bot(play):
    body = textwrap.indent(textwrap.dedent(play), " " * 8)
    head = "from judger_sdk.miracle import *\nclass Bot(AiClient):\n    seen = []\n    def play(self):\n"
    Path("bot.py").write_text(f"{head}        self.seen.append(self.round)\n{body}\nBot().run()\n")
    return "bot.py"


@pytest.mark.parametrize("is_side", [False, True])
def test_a_changed_bot_plays_the_round_once_with_true_replies(is_side):
    judger("match", "sample:rush", write_sdk_bot("self.move(999, (0, 0, 0))"), "--seed", 1, "--out", "whole")
    write_side("whole", 1, "side")
    write_sdk_bot(f"""
    self.mark((0, 0, 0)); self.note("hidden")
    print("play", self.round, self.seen, self.get_units_by_camp(1))
    {SUMMON}
    {SUMMON}
    print("units", len(self.get_units_by_camp(1)))
    """)
    done = judger("debug", "bot.py", "side" if is_side else "whole", "--round", 7, status=1)
    note, *printed = done.stderr.splitlines()
    assert "first departs from the log in round 1" in note
    assert printed[:2] == ["play 7 [1, 3, 5, 7] []", "accepted"] and printed[3:] == ["units 1"]
    assert printed[2].startswith("refused")
    then, now = done.stdout.split("Round 7 now:")
    assert "999" in then and "+ summons" in now and "(refused: " in now and "The game goes on" in now


def test_a_fix_of_the_losing_round_is_shown_beside_the_crash():
    template = "if self.round == 4:\n    {}"
    judger("match", write_sdk_bot(template.format("1 / 0")), IDLE)
    write_sdk_bot(template.format("self.surrender()"))
    then, now = judger("debug", "bot.py", "--round", 4, status=1).stdout.split("Round 4 now:")
    assert "- RE: exited with status 1" in then and "crashed or left in round 4" in then
    assert "The game is lost: camp 0 surrendered in round 4" in now


def test_a_bot_that_now_crashes_earlier_still_gets_to_the_round():
    judger("match", write_sdk_bot(""), IDLE)
    write_sdk_bot("print(self.seen, 1 / (self.round - 2))")
    done = judger("debug", "bot.py", "--round", 6, status=1)
    assert "ZeroDivisionError" in done.stderr and "started again" in done.stderr and "[6] 0.25" in done.stderr
    assert "No difference in round 6" in done.stdout


def test_logged_parameters_apply_unless_others_are_given():
    bot = write_sdk_bot("print(self.param('a', 0), self.param('b', 0))")
    judger("match", f"{bot},a=1,b=2", IDLE)
    assert judger("debug", bot, "--round", 2).stderr == "1 2\n"
    assert judger("debug", f"{bot},b=5", "--round", 2).stderr == "1 5\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "bot"), [("miracle", "rush"), ("diamond", "search"), ("netroboter", "solver")]
)
def test_an_unchanged_bot_repeats_its_round_and_another_plays_it(game, bot):
    options = ["--option", "rounds=5"] * (game == "netroboter")
    judger("match", f"sample:{bot}", "sample:random", "--game", game, *options, "--seed", 1, "--out", LOG)
    write_side(LOG, 0, "side")
    for log in (LOG, "side"):
        assert "No difference in round 4" in judger("debug", f"sample:{bot}", log, "--round", 4).stdout
        done = judger("debug", "sample:random", log, "--seat", 0, "--round", 4, status=1)
        assert ("no true one can be had" in done.stdout) == ((game, log) == ("netroboter", "side"))


def test_an_outside_logic_judges_the_new_move():
    examples = ROOT / "docs/examples"
    bot = examples / "nim_bot.py"
    judger("match", bot, bot, "--logic", examples / "nim_logic.py", "--seed", 1)
    Path("bad.py").write_text(bot.read_text().replace("pile % 4 or 1", "(pile % 4 or 1) if pile > 13 else 9"))
    assert "The game is lost" in judger("debug", "bad.py", "--seat", 0, "--round", 7, status=1).stdout


@pytest.mark.slow
def test_a_pause_in_a_terminal_costs_no_time_and_lines_can_be_edited():
    template = f"self.mark((0, 0, 0))\n{{}}\nif self.time_left() > 0.1:\n    {SUMMON}"
    judger("match", write_sdk_bot(template.format("")), IDLE, "--time-scale", 0.5)
    write_sdk_bot(template.format("breakpoint()"))
    ours, theirs = pty.openpty()
    modes, shown = termios.tcgetattr(theirs), bytearray()

    def shows(text, times=1):
        if select.select([ours], [], [], 0)[0]:
            shown.extend(os.read(ours, 1 << 16))
        return shown.count(text.encode()) >= times

    command, env = [*JUDGER, "debug", "bot.py", "--round", "4"], {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env) as debug:
        try:
            wait_until(lambda: shows("(Pdb) "))
            time.sleep(1.6)
            # Home and the up arrow.
            for prompts, keys in enumerate(["1000 + self.round\x01p \n", "\x1b[A\n"], start=1):
                os.write(ours, keys.encode())
                wait_until(lambda prompts=prompts: shows("1004\r\n", prompts) and shown.endswith(b"(Pdb) "))
            os.write(ours, b"c\n")
            wait_until(lambda: shows("No difference in round 4"))
            assert debug.wait() == 0 and b"@judger" not in shown and termios.tcgetattr(theirs) == modes
        finally:
            debug.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.slow
def test_debug_stops_in_the_chosen_round_and_finds_the_first_difference():
    template = """
    import random
    while True:
        if {0}:
            {1}
        wire.act(state, "endround", luck=random.random())
        state = wire.read()
    """
    judger("match", IDLE, write_bot(template.format(False, "pass")))
    assert "all 51 actions" in judger("debug", "bot.py").stdout
    write_bot(template.format(True, "breakpoint()"))
    done = judger("debug", "bot.py", "--round", 13, input="p 'now', state['round']\nc\n")
    assert "('now', 13)" in done.stderr and done.stderr.count(str(Path("bot.py").resolve())) == 1
    assert "Traceback" not in judger("debug", "bot.py", input="q\n", status=130).stderr
    write_bot(template.format("state['round'] > 20", "wire.act(state, 'surrender')"))
    report = judger("debug", "bot.py", status=1).stdout
    assert "Round 21" in report and "surrender" in report


def test_debug_feeds_on_a_bot_that_waits_where_the_log_has_an_action():
    judger("match", write_bot(""), IDLE)
    write_bot("""
    while wire.read()["round"] < 4:
        pass
    breakpoint()
    """)
    done = judger("debug", "bot.py", "--round", 4, input="c\n", status=1)
    assert "(Pdb)" in done.stderr and "departs from the log in round 0" in done.stderr
    assert "waits for a message" in judger("debug", "bot.py", status=1).stdout
    refused = judger("debug", "bot.py", "--round", 3, status=2)
    assert "does not play in round 3" in refused.stderr and "--round 2 or 4" in refused.stderr


def test_debug_brings_a_crash_back():
    judger("match", write_bot("1 / 0"), IDLE)
    done = judger("debug", "bot.py", status=1)
    assert "ZeroDivisionError" in done.stderr and "exited with status 1" in done.stdout
    assert "--seat" in judger("debug", BOTS / "spins.py", status=2).stderr
