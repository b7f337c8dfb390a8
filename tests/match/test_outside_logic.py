"""The logic protocol, with scripted logics that do what real ones do."""

import gzip
import json
import textwrap
from pathlib import Path

import pytest

from judger.bots.snapshot import find_source
from judger.errors import GameFault
from judger.match import logic_process
from judger.match.log import logic_replay_path
from judger.match.play import play_match
from judger.match.settings import MatchOptions
from judger.option_kinds import checked
from judger.replay.logs import verify_log
from judger.replay.terms import make_spec, match_terms
from judger_logic.matchlog import read_log, sent_bytes
from tests.sandboxes import each_backend, play_cleanly, printed
from tests.support import judger, judger_json

LOGIC = """
import json, os, struct, sys, time
def read():
    return json.loads(sys.stdin.buffer.read(struct.unpack(">i", sys.stdin.buffer.read(4))[0]))
def raw(target, body):
    sys.stdout.buffer.write(struct.pack(">ii", len(body), target) + body)
    sys.stdout.buffer.flush()
def say(**message):
    raw(-1, json.dumps(message).encode() + b"\\n")
def listen(state, *seats):
    say(state=state, listen=seats, player=[], content=[])
heard = []
def hear():
    heard.append(read())
    return heard[-1]
def end(*scores, **more):
    with open(start["replay"], "w") as replay:
        json.dump(heard, replay)
    say(state=-1, end_info=json.dumps(dict(enumerate(scores))), **more)
    sys.exit()
start = read()
"""
BOT = """
import os, sys, time
def send(*bodies):
    os.write(1, b"".join(len(body).to_bytes(4, "big") + body for body in bodies))
"""


def script(logic, *bots):
    Path("logic.py").write_text(LOGIC + textwrap.dedent(logic))
    for seat, bot in enumerate(bots):
        Path(f"bot{seat}.py").write_text(BOT + textwrap.dedent(bot))
    return ["--logic", "logic.py", *(f"bot{seat}.py" for seat in range(len(bots)))]


def play_files(logic, *bots, **choices):
    """Play in this process, where a test can shorten the judger's waits."""
    terms = match_terms(checked({"seed": 7, "logic": logic, **choices}, MatchOptions))
    return play_match(make_spec(terms, [find_source(bot) for bot in bots], "log"), overwrite=True)


def play(logic, *bots, **choices):
    """Return the result, and what the logic heard."""
    result = play_files(*script(logic, *bots)[1:], **choices)
    return result, json.loads(Path(logic_replay_path(result["log"])).read_text())


def verdicts(result):
    return [player["verdict"] for player in result["players"]]


def test_the_first_message():
    _, [start] = play("heard.append(start); end(0, 0, 0)", "", "", "")
    assert start.pop("replay")
    assert start == {"player_list": [1, 1, 1], "player_num": 3, "config": {"random_seed": 7}}


def test_early_answers_and_failures_are_held_in_order():
    logic = "time.sleep(0.3)\nfor state in (1, 5, 9):\n    listen(state, 0); hear()\nend(0, 1)"
    result, heard = play(logic, "send(b'one', b''); sys.exit(3)", "send(b'x'); sys.exit(4)")
    assert [message["content"] for message in heard[:2]] == ["one", ""]
    assert heard[2]["player"] == -1
    assert json.loads(heard[2]["content"]) == {"player": 0, "state": 9, "error": 0, "error_log": "runError"}
    assert verdicts(result) == ["RE", "OK"]


def test_leaving_after_the_last_answer_is_fine_while_others_think():
    logic = (
        "listen(1, 0, 1); hear(); hear(); time.sleep(0.2); say(action='request_end_state'); hear(); end(1, 1)"
    )
    result, heard = play(logic, "send(b'a')", "time.sleep(0.5); send(b'b')")
    assert heard[-1] == {"end_state": '["OK", "OK"]'}
    assert (verdicts(result), result["winner"]) == (["OK", "OK"], None)


@pytest.mark.parametrize("pause", ["time.sleep(1.5)", "import select; select.select([], [], [], 1.5)"])
def test_a_slow_logic_is_not_the_bots_fault(pause):
    result, _ = play(f"listen(1, 0); hear(); {pause}; end(1)", "send(b'a')")
    assert verdicts(result) == ["OK"]


def test_a_silent_bot_loses_to_a_logic_that_polls():
    logic = """
    import select
    say(state=0, time=0.2, length=9); listen(1, 0); hear(); raw(0, b'.')
    while not select.select([0], [], [], 0)[0]:
        time.sleep(0.01)
    hear(); end(0)
    """
    assert verdicts(play(logic, "send(b'a'); time.sleep(60)")[0]) == ["TLE"]


@pytest.mark.parametrize("bot", ["send(b'a')", "sys.exit(1)"])
def test_a_logic_that_hangs_blames_no_bot(bot, monkeypatch):
    monkeypatch.setattr(logic_process, "SILENCE_SECONDS", 0.3)
    with pytest.raises(GameFault, match="hangs"):
        play("listen(1, 0); hear(); time.sleep(60); end(1)", bot)
    assert list(read_log("log"))[-1]["by"] == "game"


def test_one_listen_can_bring_several_messages():
    _, heard = play("listen(1, 0); hear(); hear(); hear(); end(1)", "send(b'a', b'b', b'c'); time.sleep(9)")
    assert [message["content"] for message in heard] == ["a", "b", "c"]


def test_only_a_higher_state_restarts_the_clock_and_a_timeout_leaves_the_bot_alive():
    logic = """
    say(state=0, time=1, length=10)
    listen(1, 0); hear()
    while len(heard) < 50 and heard[-1]["player"] == 0:
        listen(2); raw(0, b"."); listen(2, 0); hear()
    listen(3, 0); hear()
    end(0, end_state='["OK"]')
    """
    bot = "send(b'up')\nwhile os.read(0, 1):\n    time.sleep(0.1); send(b'late')"
    result, (_, *on_one_clock, timeout, last) = play(logic, bot)
    times = [message["time"] for message in on_one_clock]
    assert times == sorted(times) and 300 <= times[-1] <= 1000
    assert json.loads(timeout["content"])["error_log"] == "timeOutError"
    assert last["content"] == "late"
    assert (result["players"][0]["verdict"], result["players"][0]["logic_verdict"]) == ("TLE", "OK")


def test_the_logic_is_told_the_games_milliseconds_without_the_start():
    logic = "listen(1, 0); hear(); listen(2, 0); raw(0, b'.'); hear(); end(0)"
    work = "end = time.process_time() + 0.2\nwhile time.process_time() < end: pass\n"
    _, heard = play(logic, work + "send(b'a'); os.read(0, 1)\n" + work + "send(b'b')", time_scale=20)
    assert heard[0]["time"] == 0 and 5 <= heard[1]["time"] < 100


def test_the_length_limit_is_2048_until_the_logic_sets_one():
    logic = "listen(1, 0); hear(); say(state=0, time=3, length=9000); listen(2, 1); hear(); end(0, 1)"
    result, heard = play(logic, "send(b'x' * 2049)", "send(b'x' * 9000)")
    assert json.loads(heard[0]["content"])["error"] == 2
    assert verdicts(result) == ["OLE", "OK"]


def test_bytes_pass_untouched_and_bad_utf8_is_replaced():
    logic = r"raw(0, b'\xff\x00'); say(state=1, listen=[0], player=[0], content=['é']); hear(); end(1)"
    result, [heard] = play(logic, "send(sys.stdin.buffer.read(4))")
    assert heard["content"] == "\ufffd\0é"
    [message] = [record for record in read_log(result["log"]) if record.get("type") == "message"]
    assert sent_bytes(message) == b"\xff\x00\xc3\xa9"


def test_scores_and_verdicts_pass_through():
    logic = """say(watch="frame"); end(-0.5, -2, end_state='["OK", "STLE"]')"""
    result, _ = play(logic, "input()", "input()")
    assert ([player["score"] for player in result["players"]], result["winner"]) == ([-0.5, -2], 0)
    assert verdicts(result) == ["OK", "STLE"]


@each_backend
def test_it_writes_in_its_own_copy_and_closes_its_replay_late(backend):
    logic = """
    assert not os.path.exists("state.txt") and open("map.txt").read() == "plain"
    open("state.txt", "w").close()
    replay = open(start["replay"], "w")
    replay.write("r" * 5_000_000)
    say(state=-1, end_info='{"0": 1}')
    replay.write("end")
    replay.close()
    time.sleep(60)
    """
    Path("map.txt").write_text("plain")
    for _ in range(2):
        result = play_cleanly(backend, *script(logic, ""))
        assert Path(logic_replay_path(result["log"])).read_text().endswith("rend")
    assert not Path("state.txt").exists()


@pytest.mark.parametrize(
    ("logic", "words"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("listen(1, 0); sys.exit()", "before the game was over"),
        ("print('debug'); time.sleep(60)", 'printed "debug"'),
        ("raw(-1, b'{oops'); time.sleep(60)", "{oops"),
        ("listen(1, 7); time.sleep(60)", "no seat 7"),
        ("say(state=-1, end_info='{}')", "a score for each"),
        pytest.param("while True: listen(1, 1); read()", "listens for ever", marks=pytest.mark.slow),
    ],
)
def test_a_broken_logic_is_our_failure(logic, words):
    arguments = script(logic, "input()", "")
    done = judger("match", *arguments, "--json", "--out", "log", "--time-scale", 0.5, status=1)
    assert words in done.stderr and done.stdout == ""
    assert "not judged" in judger("replay", "log").stdout
    assert "has no result" in judger("replay", "log", "--json", status=2).stderr


@pytest.mark.slow
def test_our_own_game_plays_the_same_as_an_outside_logic():
    Path("logic.py").write_text(
        "from judger_logic.miracle.referee import GAME\nfrom judger_logic.stdio import serve\nserve(GAME)\n"
    )
    for name in ("a", "b"):
        judger("new", name)
    inside = judger_json("match", "a", "b", "--seed", 3)
    outside = judger_json("match", "a", "b", "--seed", 3, "--logic", "logic.py")
    assert [player["score"] for player in outside["players"]] == [p["score"] for p in inside["players"]]
    assert printed(outside["log"]) == printed(inside["log"])
    assert "Verified" in judger("replay", outside["log"], "--verify").stdout


@pytest.mark.parametrize(("old", "new"), [(b'"verdict":"IA"', b'"verdict":"OK"'), (b'"send"', b'"frame"')])
def test_verify_sees_a_changed_verdict_or_a_missing_send(old, new):
    result, _ = play("""raw(0, b"x"); listen(1, 0); hear(); end(1, end_state='["IA"]')""", "send(b'a')")
    log = Path(result["log"])
    log.write_bytes(gzip.compress(gzip.decompress(log.read_bytes()).replace(old, new)))
    assert "first difference" in judger("replay", log, "--verify", status=1).stdout


def test_a_logic_that_ignores_the_seed_is_unverifiable():
    play("raw(0, os.urandom(8)); listen(1, 0); hear(); end(1)", "send(b'a')")
    assert verify_log("log").status == "unverifiable"
