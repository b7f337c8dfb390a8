"""`import judger`, as scripts and notebooks use it."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import judger
from tests.runs.runs import digit_bot, digit_game
from tests.support import ROOT, judger_json


def python(code):
    Path("script.py").write_text(code)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stderr
    return done


def has_as_attributes(found, plain):
    if isinstance(plain, list):
        return all(has_as_attributes(*two) for two in zip(found, plain, strict=True))
    if isinstance(plain, dict) and not isinstance(found, dict):
        return all(has_as_attributes(getattr(found, key), value) for key, value in plain.items())
    return found == plain


def test_importing_it_loads_nothing_else():
    done = python("import sys, judger; print([name for name in sys.modules if 'judger' in name])")
    assert done.stdout == "['judger']\n"
    assert {"play_match", "compare", "tournament", "read_log", "read_run"} <= set(dir(judger))


def test_a_match_has_the_keys_of_the_json_and_its_log_reads_back():
    digit_game()
    bots = [digit_bot("high", 9), Path(digit_bot("low", 1))]
    plain = judger_json("match", *bots, "--logic", "digits", "--seed", 3, "--out", "cli.gz")
    assert has_as_attributes(judger.read_log("cli.gz").result, plain)
    result = judger.play_match(bots, logic="digits", seed=np.int64(3), out="api.gz")
    assert (result.fingerprint, result.players[result.winner].name) == (plain["fingerprint"], "high")
    assert judger.read_log("api.gz").result == result and result.as_json().keys() == plain.keys()
    with pytest.raises(judger.CallerError, match="Choose another `out`, or pass `overwrite`"):
        judger.play_match(bots, logic="digits", out="api.gz")
    with pytest.raises(judger.CallerError, match="not a match log"):
        judger.read_log("high")


def test_threads_play_at_once_and_leave_nothing():
    digit_game()
    digit_bot("high", 9), digit_bot("low", 1)
    before, seen = sorted(os.listdir()), []
    with ThreadPoolExecutor(3) as threads:
        match = threads.submit(judger.play_match, ["high", "low"], logic="digits")
        run = threads.submit(judger.tournament, {"a": "high", "b": "low"}, logic="digits", games=2, jobs=1)
        two = threads.submit(
            judger.compare, "high", "low", logic="digits", games=4, jobs=1, progress=seen.append
        )
    assert (match.result().winner, match.result().log) == (0, None)
    assert [(row.name, row.wins) for row in run.result().standings] == [("a", 2), ("b", 0)]
    assert (two.result().games, two.result().out) == (4, None)
    assert [(one.games, one.scheduled_games, one.results["high"].wins) for one in seen] == [
        (n, 4, n) for n in range(5)
    ]
    assert judger.play_match(["low", "high"], logic="digits").winner == 1
    assert sorted(os.listdir()) == before


def test_a_run_stays_in_its_folder_when_the_caller_moves():
    digit_game()
    bots, run = [digit_bot("high", 9), digit_bot("low", 1)], Path("run").absolute()
    result = judger.compare(
        *bots, logic="digits", games=2, out="run", progress=lambda _: os.chdir(run / "logs")
    )
    assert result.out == str(run) and (run / "standings.csv").exists()


def test_a_run_has_the_keys_of_the_json_and_reads_back():
    bots = [digit_bot("high", 9), digit_bot("low", 1)]
    plain = judger_json("compare", *bots, *digit_game(), "--max-games", 2, "--out", "run")
    assert has_as_attributes(judger.read_run("run"), plain)
    assert judger.compare(*bots, logic="digits", max_games=2, out="run") == judger.read_run("run")
    stored = json.loads(Path("run/results.json").read_text())["matches"]
    for match, kept in zip(judger.read_matches("run"), stored, strict=True):
        assert match.log == f"run/{kept['log']}" and judger.read_log(match.log).result == match


def test_parameters_reach_the_bot_and_its_command_and_an_unread_one_is_pointed_out(caplog):
    Path("bot.py").write_text(
        "from judger_sdk.params import param\nimport sys\nprint(param('depth', 1), file=sys.stderr)\n"
        + (ROOT / "sample_bots/diamond/random/main.py").read_text()
    )
    Path("bot").mkdir()  # the name in the command must not be taken for this
    new = judger.Bot("bot.py", params={"depth": 3, "dpeth": "a,b"})
    result = judger.compare(new, "bot.py", game="Diamond", games=2, out="run")
    assert caplog.messages == [f"{result.new} has never read its parameter dpeth. Check the spelling."]
    assert result.new == 'bot,depth=3,dpeth="a,b"'
    played = json.loads(Path("run/results.json").read_text())["matches"][0]
    command = played["command"].replace("judger match", f"{sys.executable} -m judger match --out again.gz")
    subprocess.run(command, shell=True, check=True, capture_output=True)
    again = judger.read_log("again.gz")
    assert sorted((player["params"] for player in again.header["players"]), key=len) == [{}, new.params]
    assert again.result.fingerprint == played["fingerprint"]


BOTS = ["sample:idle", "sample:idle"]


def test_numbers_may_be_numpys_and_paths_may_start_at_home(monkeypatch):
    monkeypatch.setenv("HOME", os.path.abspath("home"))
    bot = judger.Bot(BOTS[0], params={"a": np.float32(0.5), "b": np.int64(2), "c": np.True_})
    result = judger.play_match([bot, BOTS[1]], options={"opening": np.int64(1)}, out="~/match.gz")
    assert result.players[0].name == "idle,a=0.5,b=2,c=true"
    assert judger.read_log("home/match.gz").header["options"] == {"opening": 1}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: judger.play_match("sample:idle"), "as a list"),
        (lambda: judger.play_match([1, 2]), "1 is not a bot"),
        (lambda: judger.play_match(BOTS * 2), "takes 2 bots, not 4"),
        (lambda: judger.play_match(BOTS, seed="7"), "`seed` must be a whole number"),
        (lambda: judger.play_match(BOTS, from_log="lost.gz", round=3), "Cannot read lost.gz"),
        (lambda: judger.play_match(BOTS, out="a\0"), "`out` must be a path"),
        (lambda: judger.play_match(BOTS, round=3), "`round` needs `from_log`"),
        (lambda: judger.play_match(BOTS, options={"openign": 1}), "has no option `openign`"),
        (lambda: judger.compare(*BOTS, games=0), "`games` must be a whole number from 1"),
        (lambda: judger.compare(*BOTS, games=4, alpha=0.1), "`games` turns off the test"),
        (lambda: judger.compare(*BOTS, alpha=float("nan")), "`alpha` must be a number"),
        (lambda: judger.compare(*BOTS, progress=True), "`progress` must be a function"),
        (lambda: judger.tournament(BOTS * 2, seats=3, out="run"), "takes 2 bots, not 3"),
        (
            lambda: judger.tournament(["sample:random"] * 2, game="netroboter", seats=3),
            "takes 3 to 1000 bots, not 2",
        ),
        (lambda: judger.tournament(BOTS, format="ladder"), "`format` must be round-robin"),
        (lambda: judger.tournament(BOTS, format="knockout", rounds=3), "`rounds` is only for"),
        (lambda: judger.tournament(add=BOTS, out="run"), "`add` needs `out`"),
        (lambda: judger.tournament(BOTS, site=True), "`site` needs `out`"),
        (lambda: judger.read_run("."), "holds no run"),
    ],
)
def test_a_wrong_call_names_no_flag_and_makes_no_folder(call, message):
    with pytest.raises(judger.CallerError, match=message) as error:
        call()
    assert "--" not in str(error.value) and os.listdir() == []


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="Did you mean `time_scale`"):
        judger.play_match(BOTS, timescale=2)
    with pytest.raises(TypeError, match="`seats` is not an option"):
        judger.compare(*BOTS, seats=2)


@pytest.mark.slow
def test_the_documented_examples_work_as_one_script_with_no_guard():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    done = python("\n".join(blocks))
    assert len(blocks) >= 5 and "Traceback" not in done.stderr
    assert sorted(os.listdir()) == ["cup", "first.jsonl.gz", "script.py"]
