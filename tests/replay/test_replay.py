"""The log reader, the account, --verify and the terminal viewer."""

import gzip
import json
import os
import pty
import random
import select
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judger.replay.logs import verify_log
from judger.replay.timeline import load_timeline
from judger.replay.transcript import transcript
from judger_logic.matchlog import LogError, read_log
from tests.sandboxes import write_bot
from tests.support import BOTS, JUDGER, ROOT, judger, judger_json, wait_until

# Logs that released versions wrote. They must open for ever: never change or remove one.
STORED = Path(__file__).with_name("data")
SAMPLE = STORED / "v1-miracle.jsonl.gz"
IDLE = BOTS / "idle.py"


def records_of(path):
    return [json.loads(line) for line in gzip.decompress(Path(path).read_bytes()).splitlines()]


def save(records, path="log.jsonl.gz"):
    Path(path).write_bytes(gzip.compress("".join(json.dumps(r) + "\n" for r in records).encode(), 1))
    return path


@pytest.mark.parametrize("log", sorted(STORED.glob("*.gz")), ids=lambda log: log.name)
def test_stored_logs_open_whole(log):
    assert len(list(read_log(log))) == len(records_of(log))
    assert " wins, " in judger("replay", log).stdout
    logic = ["--logic", ROOT / "docs/examples/nim_logic.py"] * ("outside" in log.name)
    status = judger_json("replay", log, "--verify", *logic)["status"]
    assert status == ("unverifiable" if "side." in log.name and not logic else "verified")


def test_an_old_result_gets_places_and_rounds():
    *_, last = read_log(STORED / "v1-diamond.jsonl.gz")
    result = last["result"]
    assert (result["rounds"], result["game_version"]) == (12, "1")
    assert [player["place"] for player in result["players"]] == [1 + result["winner"], 2 - result["winner"]]


def test_replay_takes_the_newest_log_wherever_it_went():
    assert "judger match" in judger("replay", status=2).stderr
    judger("match", IDLE, IDLE, "--seed", 1)
    judger("match", IDLE, IDLE, "--seed", 2, "--out", "elsewhere/log")
    assert "seed 2" in judger("replay").stdout
    judger("match", IDLE, IDLE, "--seed", 3)
    assert "seed 3" in judger("replay").stdout


def test_the_account_shows_refusals_and_prints_as_text():
    body = r"""
    print("\x1b[2J[bold]hello", file=sys.stderr)
    wire.act(state, "move", mover="\x1b[31m", position=[0, 0, 0])
    wire.read()
    sys.exit("\x1b]0;title\x07")
    """
    played = judger("match", f"\x1b[1mx={write_bot(body)}", IDLE).stdout
    text = judger("replay").stdout
    assert "prints: \\x1b[2J[bold]hello" in text and "refused" in text and "\\x1b]0;title\\x07" in played


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"plain text", "not a match log"),
        (b"", "not a match log"),
        (gzip.compress(b'{"format":"judger-match","version":99}\n', mtime=0), "Upgrade judger"),
        (gzip.compress(b'{"format":"judger-match","version":1}\n', mtime=0), "damaged"),
    ],
)
def test_a_wrong_file_gets_a_clear_message(content, words):
    Path("file").write_bytes(content)
    assert words in judger("replay", "file", status=2).stderr


@settings(max_examples=25)
@given(st.integers(600, SAMPLE.stat().st_size))
def test_a_log_cut_anywhere_opens_as_far_as_it_goes(length):
    Path("cut").write_bytes(SAMPLE.read_bytes()[:length])
    records = list(read_log("cut"))
    assert records == list(read_log(SAMPLE))[: len(records)]
    assert "cut off" in list(transcript(load_timeline("cut")))[-1] or records[-1]["type"] == "result"
    assert verify_log("cut").status == "verified"


def test_a_log_cut_between_a_message_and_its_outcome_opens():
    records = records_of(SAMPLE)
    summon = next(i for i, record in enumerate(records) if "summon" in record.get("text", ""))
    assert "cut off" in list(transcript(load_timeline(save(records[: summon + 1]))))[-1]


def test_fuzzed_logs_open_or_are_called_damaged():
    rng = random.Random(5)
    whole = records_of(SAMPLE)
    third_round = [i for i, record in enumerate(whole) if record.get("type") == "round"][3]
    junk = [None, True, -1, 7, 10**400, 0.5, "", "{}", "[1]", '{"map":3}', [], {}, "result", "frame"]
    opened = 0
    for _ in range(200):
        records = json.loads(json.dumps(whole[:third_round] + whole[-1:]))
        victim = rng.choice([*records, records[0], records[-1]["result"], *records[-1]["result"]["players"]])
        victim[rng.choice(sorted(victim))] = rng.choice(junk)
        with suppress(LogError):
            opened += bool(list(transcript(load_timeline(save(records)))))
    assert 10 < opened < 190


@pytest.mark.parametrize("kind", ["frame", "message", "result", "dropped"])
def test_verify_names_the_first_difference(kind):
    records = records_of(SAMPLE)
    index = [
        i for i, record in enumerate(records) if record.get("type") == kind.replace("dropped", "message")
    ][-1]
    if kind == "frame":
        records[index]["text"] = records[index]["text"].replace('"barracks":[', '"barracks":[0,')
    elif kind == "message":
        records[index]["text"] = "{}"
    elif kind == "result":
        records[index]["result"]["winner"] ^= 1
    else:
        del records[index]
    line = index + 1 + (kind == "message")
    assert (
        f"first difference is at line {line} " in judger("replay", save(records), "--verify", status=1).stdout
    )


def test_html_never_replaces_another_file():
    shutil.copy(SAMPLE, "log")
    assert "not a page of ours" in judger("replay", "log", "--html", "log", status=2).stderr
    for _ in range(2):
        judger("replay", "log", "--html", "page.html")
    assert Path("log").read_bytes() == SAMPLE.read_bytes()


def test_keys_step_through_a_match_in_a_terminal():
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "COLUMNS": "130", "LINES": "40"}
    shown = bytearray()

    def shows(text):
        if select.select([ours], [], [], 0)[0]:
            shown.extend(os.read(ours, 1 << 16))
        return text.encode() in shown

    with subprocess.Popen([*JUDGER, "replay", SAMPLE], stdin=theirs, stdout=theirs, env=env) as viewer:
        try:
            steps = {"": "Round 0,", "\x1b[C": "summons", "jj": "Round 2,", "G": " wins, ", "t": "t board"}
            for keys, text in steps.items():
                os.write(ours, keys.encode())
                wait_until(lambda text=text: shows(text))
            os.write(ours, b"q")
            wait_until(lambda: shows("\x1b[?1049l") and viewer.poll() == 0)
        finally:
            viewer.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.parametrize(("played", "named"), [("unix", "windows"), ("windows", "unix")])
def test_a_log_verifies_with_a_game_whose_line_ends_git_has_changed(played, named):
    for system, end in (("unix", "\n"), ("windows", "\r\n")):
        Path(system, "nim").mkdir(parents=True)
        for path in (ROOT / "docs" / "examples" / "nim").glob("*.py"):
            Path(system, "nim", path.name).write_text(path.read_text(), newline=end)
    judger(
        "match", "--game", f"{played}/nim", *[ROOT / "docs" / "examples" / "nim_bot.py"] * 2, "--out", "log"
    )
    assert "Verified" in judger("replay", "log", "--game", f"{named}/nim", "--verify").stdout
    Path(named, "nim", "more.py").write_text("STONES = 1")
    assert "files differ" in judger("replay", "log", "--game", f"{named}/nim", "--verify", status=2).stderr
