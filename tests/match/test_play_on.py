"""`judger match --from LOG --round N`."""

import shutil
from itertools import takewhile
from pathlib import Path

import pytest

from judger.games import find_game
from judger.games.new import write_new_game
from judger.replay.logs import verify_log
from judger.replay.side import write_side
from judger_logic.matchlog import read_log
from tests.sandboxes import printed, write_bot
from tests.support import BOTS, ROOT, judger, judger_json, require

IDLE = BOTS / "idle.py"
NIM = ROOT / "docs/examples/nim_bot.py"
NIM_LOGIC = NIM.with_name("nim_logic.py")


def before_round(log, number):
    _, *records = read_log(log)
    earlier = takewhile(lambda record: record.get("number") != number, records)
    return [(one["type"], one["text"]) for one in earlier if one["type"] in ("message", "frame", "send")]


def play_on(number, *bots):
    result = judger_json("match", *bots, "--from", "old", "--round", number, "--out", "new", "--overwrite")
    assert before_round("new", number) == before_round("old", number)
    assert verify_log("new").status == "verified"
    assert [player["verdict"] for player in result["players"]] == ["OK"] * len(bots)
    return result


@pytest.mark.parametrize(
    ("game", "bots", "others"),
    [
        (["miracle", "--opening"], ["rush", "random"], ["idle", "rush"]),
        (["diamond"], ["random", "starter"], ["starter", "random"]),
        pytest.param(["cycles"], ["random", "seeker", "random"], ["seeker"] * 3, marks=pytest.mark.slow),
    ],
)
def test_the_same_bots_repeat_the_match_and_others_change_it(game, bots, others):
    write_new_game(Path("cycles"))
    bots, others = ([f"sample:{bot}" for bot in group] for group in (bots, others))
    old = judger_json("match", *bots, "--game", *game, "--seed", 3, "--out", "old")
    assert play_on(6, *bots)["fingerprint"] == old["fingerprint"]
    new = play_on(6, *others)
    assert new["fingerprint"] != old["fingerprint"] and new["seed"] == 3


@pytest.mark.slow
def test_a_bot_remembers_each_earlier_round_and_is_not_charged_for_them():
    judger("match", IDLE, IDLE, "--out", "old")
    bot = write_bot("""
    rounds = []
    while state["round"] < 8:
        rounds.append(state["round"])
        print("early", file=sys.stderr)
        while time.process_time() < 0.2 * len(rounds):
            pass
        wire.act(state, "move", mover=99, position=[0, 0, 0])
        assert wire.read() == state
        wire.act(state, "endround")
        state = wire.read()
    print(rounds, file=sys.stderr)
    """)
    player = play_on(8, bot, IDLE)["players"][0]
    assert printed("new") == "[0, 2, 4, 6]\n" and player["longest_clock"] < 0.6 and not player["refusals"]


def test_a_crash_is_undone_and_a_bot_that_dies_catching_up_starts_again():
    crash = "while state['round'] != {}:\n    wire.act(state, 'endround'); state = wire.read()\n1 / 0"
    judger("match", write_bot(crash.format(6)), IDLE, "--out", "old")
    assert play_on(6, write_bot(crash.format(2)), IDLE)["rounds"] == 100


@pytest.mark.slow
def test_a_netroboter_bot_of_another_name_gets_its_turns():
    settings = ["--game", "netroboter", "--option", "rounds=6", "--seed", 1]
    judger("match", "sample:random", "sample:random", *settings, "--out", "old")
    source = (find_game("netroboter").samples["solver"] / "main.py").read_text()
    Path("mine.py").write_text(source.replace("    def think", "    nickname = 'mine'\n\n    def think"))
    assert play_on(3, "mine.py", "sample:random")["players"][0]["score"] >= 3


@pytest.mark.slow
def test_a_cpp_bot_takes_over():
    require(shutil.which("g++"), "needs g++")
    judger("match", IDLE, IDLE, "--out", "old")
    assert play_on(10, "sample:starter_cpp", IDLE)["winner"] == 0


@pytest.mark.slow
def test_an_outside_logic_must_repeat_itself():
    judger("match", NIM, NIM, "--logic", NIM_LOGIC, "--seed", 1, "--out", "old")
    Path("timid.py").write_text(NIM.read_text().replace("pile % 4 or 1", "1"))
    assert play_on(4, "timid.py", NIM)["winner"] == 1
    dice = NIM_LOGIC.read_text().replace("{len(str(pile)):06}{pile}", "000032{pile}{noise()}")
    noise = "import random\ndef noise(): return ''.join(random.choices(' \\t\\n', k=30))\n"
    Path("dice.py").write_text(noise + dice)
    judger("match", "timid.py", "timid.py", "--logic", "dice.py", "--time-scale", 0.05, "--out", "dice")
    refused = judger("match", NIM, NIM, "--from", "dice", "--round", 2, "--out", "none", status=2)
    assert "does not repeat" in refused.stderr and not Path("none").exists()


@pytest.mark.slow
def test_what_cannot_work_is_refused():
    judger("match", IDLE, IDLE, "--out", "old")
    write_side("old", 0, "side")
    for arguments, words in {
        "--from old": "--round",
        "--round 3": "--from",
        "--from old --round 500": "rounds 0 to 99",
        "--from old --round 3 --seed 0": "Leave out --seed",
        "--from old --round 3 --no-opening": "Leave out --opening",
        "--from old --round 3 --game diamond": "not of diamond",
        "--from old --round 3 --out old --overwrite": "another --out",
        "--from side --round 3": "only one side",
    }.items():
        assert words in judger("match", IDLE, IDLE, *arguments.split(), status=2).stderr
