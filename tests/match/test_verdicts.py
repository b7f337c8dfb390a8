"""Each bot in tests/bots, in both seats and in every back end."""

import shutil

import pytest

from tests.sandboxes import each_backend, play_cleanly, printed
from tests.support import BOTS, require

pytestmark = [each_backend, pytest.mark.parametrize("seat", [0, 1])]

SHORT = ["--time-scale", 0.2]
LONG = ["--time-scale", 20]
SMALL = ["--memory", 100, *LONG]

LOSERS = [
    ("exits_at_once.py", [], "RE", ["exited with status 1", "changed my mind"]),
    ("exits_mid_round.py", [], "RE", ["before the game was over", "that is enough"]),
    ("segfaults.py", [], "RE", ["Segmentation fault", 'File "segfaults.py", line 6']),
    ("syntax_error.py", [], "RE", ["SyntaxError"]),
    ("missing_import.py", [], "RE", ["No module named 'no_such_module'"]),
    ("sleeps.py", SHORT, "TLE", ["its limit is 0.6 s", "asleep"]),
    ("spins.py", SHORT, "TLE", ["its limit is 0.6 s"]),
    ("stalls_mid_frame.py", SHORT, "TLE", ["5 bytes into a message"]),
    ("illegal_for_ever.py", SHORT, "TLE", ["actions were refused", "99"]),
    ("prints_to_stdout.py", LONG, "OLE", ['printed "hi"', "stderr"]),
    ("negative_length.py", LONG, "OLE", ["negative length -5"]),
    ("length_over_limit.py", LONG, "OLE", ["1025 bytes; the limit is 1024"]),
    ("huge_length.py", LONG, "OLE", ["2147483647 bytes"]),
    ("never_reads.py", LONG, "TLE", ["8 MB of its input unread"]),
    ("fills_memory.py", SMALL, "MLE", ["100 MB"]),
    ("memory_error.py", SMALL, "MLE", ["100 MB", "MemoryError"]),
    ("bad_alloc.cpp", SMALL, "MLE", ["100 MB", "bad_alloc"]),
]


def play(backend, seat, bot, *options):
    bots = [BOTS / "idle.py"]
    bots.insert(seat, BOTS / bot)
    result = play_cleanly(backend, *bots, *options)
    assert result["players"][1 - seat]["verdict"] == "OK"
    return result, result["players"][seat]


@pytest.mark.parametrize(("bot", "options", "verdict", "words"), LOSERS, ids=[row[0] for row in LOSERS])
def test_it_loses_and_is_told_why(backend, seat, bot, options, verdict, words):
    require(bot.endswith(".py") or shutil.which("g++"), "g++ is not installed")
    result, player = play(backend, seat, bot, *options)
    assert (player["verdict"], player["score"], result["winner"]) == (verdict, 0, 1 - seat), player["detail"]
    for word in words:
        assert word in player["detail"]


def test_odd_messages_are_only_illegal_actions(backend, seat):
    _, player = play(backend, seat, "odd_messages.py")
    assert (player["verdict"], sum(player["refusals"].values())) == ("OK", 5)


def test_a_flood_of_stderr_keeps_its_start_and_end(backend, seat):
    result, player = play(backend, seat, "floods_stderr.py", *LONG)
    text = printed(result["log"], seat)
    assert player["verdict"] == "OK"
    assert text.startswith("the start\n") and text.endswith("the end\n")
    assert "bytes left out]" in text and len(text) < 200_000


@pytest.mark.parametrize("bot", ["leaves_children.py", "slow_import.py", "leaves_after_last_answer.py"])
def test_it_does_no_wrong(backend, seat, bot):
    result, player = play(backend, seat, bot, "--time-scale", 0.1 if bot == "slow_import.py" else 1)
    assert (player["verdict"], result["winner"]) == ("OK", 1), player["detail"]
