"""With no sandbox and no /proc, verdicts are still true, nothing is left, and nobody's code runs unasked."""

import secrets
import zipfile
from pathlib import Path

import psutil
import pytest

from tests.laptop.laptops import processes_with
from tests.sandboxes import write_bot
from tests.support import wait_until

DEEDS = {
    "sleeper": ("time.sleep(100)", "TLE", "mostly asleep"),
    "spinner": ("while True: pass", "TLE", "ran out of time"),
    "crash": ("1 / 0", "RE", "ZeroDivisionError: division by zero"),
    "hog": ("hoard = b'x' * (400 << 20); time.sleep(1)", "MLE", "more than its 250 MB"),
}
ANSWERS_ONCE = 'wire.act(state, "endround"); state = wire.read()\n'


@pytest.mark.parametrize("name", DEEDS)
def test_verdicts(laptop, name):
    deed, verdict, words = DEEDS[name]
    players = laptop.judger_json("match", write_bot(ANSWERS_ONCE + deed), "sample:idle", "--memory", 250)[
        "players"
    ]
    assert [player["verdict"] for player in players] == [verdict, "OK"]
    assert words in players[0]["detail"]
    assert ("asleep" in players[0]["detail"]) == (name == "sleeper")


def leaves_a_child(mark, then=""):
    child = f"import time; time.sleep(200) # {mark}"
    return write_bot(f"import subprocess\nsubprocess.Popen([sys.executable, '-c', {child!r}])\n{then}")


@pytest.mark.parametrize(
    ("command", "how"), [("match", "Ctrl-C"), ("compare", "Ctrl-C"), ("compare", "killed")]
)
def test_no_process_outlives_the_judger(laptop, command, how):
    bot = leaves_a_child(mark := secrets.token_hex(8), "time.sleep(200)")
    jobs = ["--jobs", 1] * (command == "compare")
    own = f"out-{secrets.token_hex(8)}"
    with laptop.at_a_terminal(
        command, bot, "sample:idle", "--time-scale", 60, "--out", own, *jobs
    ) as terminal:
        wait_until(lambda: (terminal.text, processes_with(mark))[1], 200)
        if how == "Ctrl-C":
            terminal.type("\x03")
            assert terminal.status() == 130
            assert "Traceback" not in terminal.text
        else:
            max(processes_with(own), key=lambda process: len(psutil.Process.parents(process))).kill()
        wait_until(lambda: (terminal.text, not processes_with(mark))[1])


def test_no_process_outlives_its_match(laptop):
    laptop.judger("match", leaves_a_child(mark := secrets.token_hex(8)), "sample:idle")
    wait_until(lambda: not processes_with(mark), 10)


def test_a_script_is_refused_until_a_person_has_answered_once(new_laptop):
    words = ["match", "--game", "diamond", "sample:random", "sample:random"]
    assert "--sandbox none" in new_laptop.judger(*words, status=1).stderr
    with new_laptop.at_a_terminal(*words) as terminal:
        terminal.expect("[y/N]")
        terminal.type("y\r")
        assert terminal.status() == 0
    assert new_laptop.judger_json(*words)["sandbox"] == "none"


def test_hand_ins_always_need_the_flag(laptop):
    with zipfile.ZipFile("export.zip", "w") as export:
        for name in ("one", "two"):
            export.writestr(f"{name}/main.py", f"open({laptop.path('ran')!r}, 'w') # {name}")
    words = ["--handins", "export.zip", "--game", "diamond"]
    run = ["tournament", *words, "--out", "run", "--games", 2, "--jobs", 1, "--no-site"]
    for refused in (["check", *words], run):
        assert "--sandbox none" in laptop.judger(*refused, status=1).stderr
    assert not Path("ran").exists()
    laptop.judger(*run, "--sandbox", "none")
    Path("ran").unlink()
    assert "--sandbox none" in laptop.judger("tournament", "--out", "run", "--games", 4, status=2).stderr
    assert "--sandbox none" in laptop.judger("match", "run/bots/*", "--game", "diamond", status=1).stderr
    assert not Path("ran").exists()
