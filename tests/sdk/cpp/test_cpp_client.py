"""Bots that use the C++ simulator and parameters."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from judger.replay.timeline import load_timeline
from tests.sdk.cpp.driver import HERE, build
from tests.support import ROOT, judger_json, require


@pytest.fixture(scope="module", autouse=True)
def _compiler():
    require(shutil.which("g++"), "g++ is not installed")


@pytest.fixture(scope="module")
def planner(tmp_path_factory):
    return build(tmp_path_factory.mktemp("cpp") / "planner", HERE / "planner.cpp")


def read_params(planner, text):
    done = subprocess.run([planner, "params"], env={"JUDGER_PARAMS": text}, capture_output=True, timeout=60)
    return done.returncode, re.sub("@judger .*\n", "", done.stderr.decode()).strip()


def test_a_bot_plays_the_simulators_actions_and_learns_why_others_were_refused(planner):
    bot = f"{planner},threat=0.25,depth=5"
    result = judger_json("match", bot, "sample:random", "--opening", "--seed", 3, "--time-scale", 2)
    assert result["players"][0]["verdict"] == "OK"
    assert set(result["players"][0]["refusals"]) == {"not enough mana", "not a spawn point", "malformed"}
    rounds = [output for (_, seat), output in load_timeline(result["log"]).seat_rounds.items() if seat == 0]
    assert "".join(output.prints for output in rounds).splitlines() == [
        "6 0.25 5",
        "refused (not enough mana): That creature costs more mana than you have.",
        "not a spawn point",
        "malformed",
        "round over",
    ]


@pytest.mark.parametrize(
    ("given", "printed"),
    [
        ({}, "0.6 3 0 0 calm"),
        ({"threat": 2, "depth": 4.0, "deep": True, "seed": 2**63 - 1}, f"2 4 1 {2**63 - 1} calm"),
        ({"threat": "-1e-2", "depth": "7", "deep": "FALSE", "style": 1.5}, "-0.01 7 0 0 1.5"),
        ({"other": [{"a": "]}"}, 1], "style": 'a"\\\n, é神😀'}, '0.6 3 0 0 a"\\\n, é神😀'),
    ],
)
def test_a_parameter_takes_the_type_of_its_default(planner, given, printed):
    assert read_params(planner, json.dumps(given)) == (0, printed)


@pytest.mark.parametrize(
    "given",
    [{"depth": 2.5}, {"depth": 2**40}, {"threat": "nan"}, {"threat": ""}, {"threat": True}, {"deep": 2}],
)
def test_a_parameter_of_the_wrong_kind_is_named(planner, given):
    status, printed = read_params(planner, json.dumps(given))
    assert (status, f"The parameter {next(iter(given))} must be" in printed) == (1, True)


@pytest.mark.parametrize("text", ["[]", "{", '{"a":', '{"a":"\\u12', '{"a":1 "b":2}'])
def test_parameters_that_are_no_object_are_refused(planner, text):
    status, printed = read_params(planner, text)
    assert (status, printed.startswith("JUDGER_PARAMS must be a JSON object")) == (1, True)


def test_the_judger_is_told_which_parameters_are_still_unread(planner):
    env = {"JUDGER_PARAMS": '{"threat": 1, "depht": 2}'}
    done = subprocess.run([planner], env=env, input=b'000010{"camp":0}', capture_output=True, timeout=60)
    assert done.stderr.splitlines() == [
        b'@judger {"param":"threat","default":0.6,"whole":false}',
        b'@judger {"unread_params":["depht"]}',
    ]


@pytest.mark.slow
def test_the_searching_sample_beats_the_python_one():
    for seat, bots in enumerate(
        [("sample:search_cpp", "sample:search"), ("sample:search", "sample:search_cpp")]
    ):
        result = judger_json("match", *bots, "--opening", "--seed", 1)
        assert (result["winner"], result["players"][seat]["refusals"]) == (seat, {})


@pytest.mark.slow
def test_the_simulators_examples_in_the_docs_play():
    bot, program = [part.split("```")[0] for part in (ROOT / "docs/cpp.md").read_text().split("```cpp")[2:4]]
    Path("bot.cpp").write_text(bot)
    result = judger_json("match", "bot.cpp", "sample:random", "--seed", 1)
    assert (result["players"][0]["verdict"], result["players"][0]["refusals"]) == ("OK", {})
    Path("playout.cpp").write_text(program)
    printed = subprocess.check_output([build(Path("playout").resolve(), "playout.cpp")], text=True)
    assert " wins in round " in printed
