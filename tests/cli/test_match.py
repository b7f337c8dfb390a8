import gzip
import os
from pathlib import Path

import pytest

from judger.cli import COMMANDS
from judger_logic.matchlog import read_log
from tests.sandboxes import printed, write_bot
from tests.support import BOTS, judger, judger_json

IDLE = BOTS / "idle.py"


def test_the_result_and_the_header():
    result = judger_json("match", "sample:rush", "sample:idle", "--seed", 7)
    assert (result["game"], result["seed"], result["winner"]) == ("miracle", 7, 0)
    assert [(p["name"], p["verdict"], p["detail"]) for p in result["players"]] == [
        ("rush", "OK", ""),
        ("idle", "OK", ""),
    ]
    assert all(player["time"] > 0 and player["memory_mb"] > 1 for player in result["players"])
    header = next(read_log(result["log"]))
    assert (header["version"], header["seed"], header["sandbox"]) == (3, 7, result["sandbox"])
    assert len({player["hash"] for player in header["players"]}) == 2


def test_a_seed_repeats_a_match():
    first, again, other = (
        judger_json("match", "sample:rush", "sample:random", "--seed", seed)["fingerprint"]
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_bot_never_learns_the_seed():
    bot = write_bot("print(os.environ, sys.argv, file=sys.stderr)")
    result = judger_json("match", bot, bot, "--seed", 123456789)
    seen = [printed(result["log"], seat) for seat in (0, 1)]
    assert "JUDGER_SEED" in seen[0] and "123456789" not in "".join(seen) and seen[0] != seen[1]


def test_without_a_sandbox_a_bot_spoils_only_its_own_copy():
    bot = write_bot("assert not os.path.exists('mess')\nopen('mess', 'w').close()")
    players = judger_json("match", bot, bot, "--sandbox", "none")["players"]
    assert [player["verdict"] for player in players] == ["OK", "OK"] and not Path("mess").exists()


def test_a_log_is_never_overwritten_unasked():
    Path("log").write_text("precious")
    assert "--overwrite" in judger("match", IDLE, IDLE, "--out", "log", status=2).stderr
    assert Path("log").read_text() == "precious"
    judger("match", IDLE, IDLE, "--out", "log", "--overwrite")
    assert gzip.decompress(Path("log").read_bytes()).count(b'"type":"round"') == 100


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_a_full_disk_is_our_failure():
    done = judger("match", IDLE, IDLE, "--out", "/dev/full", "--json", status=1)
    assert "No space left" in done.stderr and done.stdout == ""


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nobody.py", IDLE], "no file or folder nobody.py"),
        (["sample:nobody", IDLE], "Its samples are: idle"),
        ([IDLE], "takes 2 bots, not 1"),
        ([IDLE, IDLE, "--option", "speed=3"], "no option `speed`"),
        ([IDLE, IDLE, "--time-scale", "nan"], "must be a number"),
        ([IDLE, IDLE, "--out", "."], "Cannot write the log"),
        ([IDLE, IDLE, "--out", IDLE], "is one of the bots"),
        ([IDLE, IDLE, "--logic", "nowhere"], "no file or folder nowhere"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(arguments, words):
    assert words in judger("match", *arguments, status=2).stderr


@pytest.mark.parametrize("place", ["file/inside", "x" * 300], ids=["file in the way", "too long"])
def test_a_place_that_cannot_be_written_is_a_wrong_call(place):
    Path("file").touch()
    for call in (
        ["new"],
        ["pack", IDLE, "--out"],
        ["match", IDLE, IDLE, "--out"],
        ["tournament", IDLE, IDLE, "--out"],
        ["replay", BOTS.parent / "replay/data/v1-diamond.jsonl.gz", "--html"],
    ):
        assert "Choose another" in judger(*call, place, status=2).stderr


def test_the_winners_score_comes_first():
    assert "(seat 1) wins, 1 to 0" in judger("match", BOTS / "exits_at_once.py", IDLE).stdout


def test_every_round_has_its_clock():
    records = read_log(judger_json("match", IDLE, IDLE)["log"])
    assert sum(record.get("type") == "clock" for record in records) == 2 + 100


def test_new_loses_nothing():
    judger("new", "bot")
    Path("bot/main.py").write_text("mine")
    assert "exists already" in judger("new", "bot", status=2).stderr
    assert Path("bot/main.py").read_text() == "mine"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_has_an_example(name):
    assert f"judger {name}" in judger(name, "--help").stdout.partition("Example")[2]
