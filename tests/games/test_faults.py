"""What a referee does wrong is the game's fault, and the conformance test finds it."""

import gzip
import json
import signal
import time
from itertools import repeat
from pathlib import Path

import pytest

from judger.conformance import stand_ins
from judger.conformance.board import find_browser
from judger.conformance.checks import check_game
from judger.errors import GameFault
from judger.games import built_in_names, code, commands, watch
from judger.games.new import write_new_game
from judger.match import log as log_writer
from judger.match.settings import make_settings
from judger.replay.logs import verify_log
from judger.replay.summary import headline
from judger.replay.timeline import load_timeline
from judger.replay.transcript import transcript
from judger_logic.matchlog import read_log
from tests.games.folders import NIM_BOT, game_with, nim, nim_logic, play
from tests.support import judger, judger_json, require


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return 1 / 0", r'(?s)raised ZeroDivisionError.*File "odd/referee.py", line 6'),
        ("sys.exit(0)", "raised SystemExit"),
        ("import os; os._exit(3)", r"called os._exit\(3\)"),
        ("try: print('hi')\nexcept Exception: pass", r'(?s)printed "hi".*line 6'),
        ("sys.stdout.buffer.write(b'hi')", "printed"),
        ("return [Finish([1, 0], '', summary={'a': 'x' * 10**6})]", "summary may hold"),
        ("return self.handle(event, now)", "RecursionError"),
        ("return []", "waits for nothing"),
        ("return [Listen(0, 9, optional=True)]", "waits for nothing"),
        ("return [Listen(0, 9, 1), Ignore(0)]", "waits for nothing"),
        ("return [SetTimer('t', 0)] if isinstance(event, Start) else []", "nothing after TimerEnded"),
        ("pass", "not a list of commands"),
        ("return Finish([0, 1], '')", "not a list of commands"),
        ("return ['go']", "not a command"),
        ("while True: yield Round(1)", "more than 100000 commands"),
        ("return [Send(2, 'x')]", "no seat 2"),
        ("return [Send(-1, 'x')]", "no seat -1"),
        ("return [Send(0, {})]", "text or bytes"),
        ("return [Send(0, 'é' * 500_000)]", "1000000 bytes"),
        ("return [Listen(0, 0, 1)]", "max_bytes"),
        ("return [Listen(0, 9, math.nan)]", "above 0"),
        ("return [SetTimer('t', -1)]", "0 or more"),
        ("return [Round('one')]", "numbered"),
        ("return [Refuse(0, 1, None)]", "must be text"),
        ("return [Show({})]", "json.dumps"),
        ("return [Show('{1: 2}')]", "json.dumps"),
        ("return [Show('0', seats={2: '0'})]", "no seat 2"),
        ("import numpy; return [Finish(numpy.array([1, numpy.nan]), '')]", "2 finite numbers"),
        ("loop = []; loop.append(loop); return [Finish([1, 0], '', summary={'a': loop})]", "JSON values"),
        ("return [Finish([1], '')]", "2 finite numbers"),
        ("return [Finish([1, math.nan], '')]", "2 finite numbers"),
        ("return [Finish(['1', '0'], '')]", "2 finite numbers"),
        ("return [Finish([1, 0], None)]", "reason"),
        ("return [Finish([1, 0], '', {0: 'IA'})]", "a pair"),
        ("return [Finish([1, 0], '', summary={'a': {1}})]", "JSON values"),
    ],
)
def test_a_wrong_referee_is_the_games_fault(body, words):
    with pytest.raises(GameFault, match=words) as fault:
        play(game_with(body), [], [])
    last = list(read_log("log.jsonl.gz"))[-1]
    assert (last["type"], last["by"], last["detail"]) == ("fault", "game", str(fault.value))


def test_an_endless_loop_is_ended(monkeypatch):
    monkeypatch.setattr(watch, "SECONDS_FOR_A_CALL", 1)
    with pytest.raises(GameFault, match=r"(?s)hangs.*sleep\(30\)"):
        play(game_with("import time; time.sleep(30)"), [], [])


def test_a_watch_that_stays_up_times_each_call_by_itself(monkeypatch):
    monkeypatch.setattr(watch, "SECONDS_FOR_A_CALL", 1)
    with watch.Watch():
        for _ in range(9):
            watch.run_watched("nap", ".", time.sleep, 0.25)
        watch.run_watched("nap", ".", signal.alarm, 0)  # as a library does after a timeout of its own
        with pytest.raises(GameFault, match="hangs"):
            watch.run_watched("nap", ".", time.sleep, 30)


@pytest.mark.parametrize(
    ("deed", "words"),
    [
        ("os.write(1, b'psst')", 'printed "psst'),
        ("print('psst')", 'printed "psst'),
        ("os._exit(3)", "_exit(3)"),
    ],
)
def test_a_game_is_watched_in_a_run_too(deed, words):
    game = game_with(f"import os; {deed}; return [Finish([1, 0], '')]")
    done = judger("compare", "--game", game, NIM_BOT, NIM_BOT, "--games", 2, "--sandbox", "none", status=1)
    assert words in done.stdout


def test_the_log_of_a_game_that_kills_its_worker_has_the_rounds_before():
    game = game_with("""
        if isinstance(event, Start):
            return [Round(1), Show("[1]"), Round(2), SetTimer("end", 0)]
        __import__("os").kill(__import__("os").getpid(), 9)
    """)
    judger("compare", "--game", game, NIM_BOT, NIM_BOT, "--games", 2, "--out", "run", status=1)
    _header, *records = read_log(min(Path("run/logs").iterdir()))
    assert [record["type"] for record in records] == ["round", "frame"]


def test_a_game_that_hangs_as_it_is_imported_is_ended(monkeypatch):
    monkeypatch.setattr(code, "SECONDS_TO_IMPORT", 1)
    with pytest.raises(GameFault, match=r"(?s)hangs.*sleep\(30\)"):
        make_settings(nim(old="class Nim", new="__import__('time').sleep(30)\nclass Nim"))


@pytest.mark.parametrize("write", ["os.write(1, b'psst' * 99_999)", "os.system('echo psst')"])
def test_writing_around_sys_stdout_is_printing_too(write):
    game = game_with(f"import os; {write}; return [Finish([1, 0], '')]")
    done = judger("match", "--game", game, NIM_BOT, NIM_BOT, "--json", "--sandbox", "none", status=1)
    assert 'printed "psst' in done.stderr and not done.stdout.startswith("psst")


@pytest.mark.parametrize(
    ("view", "words"),
    [
        ("def draw(frame): return ['abc']", "A line is a list of"),
        ("def describe(*_): print('hi')", 'printed "hi"'),
        ("def draw(frame): __import__('time').sleep(30)", "hangs"),
    ],
)
def test_a_wrong_view_is_the_games_fault(view, words, monkeypatch):
    monkeypatch.setattr(watch, "SECONDS_FOR_A_CALL", 2)
    Path(nim(), "view.py").write_text(view)
    play("nim", repeat(b"1"), repeat(b"2"))
    with pytest.raises(GameFault, match=words):
        list(transcript(load_timeline("log.jsonl.gz")))


def test_listening_for_ever_to_a_dead_bot_is_ended(monkeypatch):
    monkeypatch.setattr(commands, "MAX_FAILURES_IN_A_ROW", 50)
    with pytest.raises(GameFault, match="listens for ever"):
        play(game_with("return [Listen(0, 9, 1)]"), [stand_ins.CRASH], [])


def test_a_game_cannot_write_a_log_that_readers_refuse(monkeypatch):
    monkeypatch.setattr(log_writer, "MAX_BYTES", 17 << 20)
    body = "return [Round(1), Send(0, 'x' * 50_000), Listen(0, 9, 1)]"
    with pytest.raises(GameFault, match="sends too much"):
        play(game_with(body), repeat(b"1"), [])
    assert list(read_log("log.jsonl.gz"))[-1]["type"] == "fault"


def test_a_fault_has_status_1_and_the_replay_names_the_game():
    game = nim(old="self.turn += 1", new="self.turn += x")
    assert "NameError" in judger("match", "--game", game, NIM_BOT, NIM_BOT, status=1).stderr
    shown = judger("replay").stdout
    assert "as the game failed" in shown and 'File "nim/referee.py"' in shown


def test_scores_may_be_truth_values():
    result = play(game_with("return (Finish([False, True], ''),)"), [], [])
    assert [(repr(one["score"]), one["place"]) for one in result["players"]] == [("0", 2), ("1", 1)]


def test_scores_may_be_numpys_floats():
    play(game_with("import numpy; return [Finish(list(numpy.array([0.5, 2.0])), '')]"), [], [])
    players = list(read_log("log.jsonl.gz"))[-1]["result"]["players"]
    assert [(one["score"], one["place"]) for one in players] == [(0.5, 2), (2.0, 1)]


@pytest.mark.parametrize(
    "scores", ["list(np.array([1, 2]))", "np.array([1, 2], np.uint8)", "np.float32([1, 2])"]
)
def test_numpys_values_serve_anywhere_in_a_command(scores):
    body = f"""
    import numpy as np
    zero, one = np.arange(2)
    if isinstance(event, Start):
        return [
            Round(one), Send(zero, np.str_("go")), Show("0", seats={{np.True_: "1"}}), Ignore(np.True_),
            SetTimer("t", np.int32(9)), Listen(zero, np.int16(9), np.float32(1), optional=np.False_),
        ]
    summary = {{"won": np.True_, "grid": np.eye(2, dtype=int), "by seat": {{one: [np.float16(0.5)]}}}}
    return [Refuse(zero, "a", "b"), Finish({scores}, "over", {{zero: ("IA", "no")}}, summary, {{one: "Al"}})]
    """
    json.dumps(play(game_with(body), [b"1"], []))
    result = list(read_log("log.jsonl.gz"))[-1]["result"]
    assert [(one["score"], one["verdict"]) for one in result["players"]] == [(1, "IA"), (2, "OK")]
    assert repr(result["summary"]) == "{'won': True, 'grid': [[1, 0], [0, 1]], 'by seat': {'1': [0.5]}}"
    assert verify_log("log.jsonl.gz").status == "verified"


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ([2, 1, 2, 1], "stand-in 0 (seat 0) and stand-in 2 (seat 2) win, 2 to 2 to 1 to 1: over."),
        ([1, 2, 1], "stand-in 1 (seat 1) wins, 2 to 1 to 1: over."),
        ([2, 2, 2], "No winner, 2 to 2 to 2: over."),
        ([1] * 6 + [0], ", stand-in 2 (seat 2) and 3 others win, "),
    ],
)
def test_a_shared_first_place_is_a_win_unless_every_seat_shares_it(scores, words):
    game = game_with(f"return [Finish({scores}, 'over')]")
    assert words in headline(play(game, *[[]] * len(scores)))
    assert words in "".join(transcript(load_timeline("log.jsonl.gz")))


def test_a_referee_knows_only_seats_but_an_older_log_verifies_with_its_names():
    game = game_with("return [Send(0, event.players[1].name), Finish([0, 1], event.players[1].name)]")
    result = play(game, [], [])
    assert (result["reason"], result["players"][1]["name"]) == ("seat 1", "stand-in 1")
    log = Path(result["log"])
    assert verify_log(log).status == "verified"
    older = gzip.decompress(log.read_bytes()).replace(b'"hides_names":true,', b"")
    log.write_bytes(gzip.compress(older.replace(b'"seat 1"', b'"stand-in 1"')))
    assert verify_log(log).status == "verified"


def failed_checks(game):
    return {check.name: check.problem for check in check_game(make_settings(game)).checks if not check.ok}


@pytest.mark.parametrize(
    ("old", "new", "check", "words"),
    [
        ('event.text not in ["1", "2", "3"][: self.pile]', "not 0 < int(event.text) < 4", "garbage", "Value"),
        ("not isinstance(event, Message) or ", "", "crash", "AttributeError"),
        ("{seat: (", "{1 // (1 - seat): (", "silence", "seat 1 falls silent"),
        ("event.seed % 10", "int(__import__('os').urandom(2).hex(), 16) % 99", "repeats", "second run"),
        ("Round(self.turn),", "Round(self.turn), Show(str(hash('a'))),", "repeats", "another process"),
        ("return self._ask()", "return [Send(0, str(event.seed)), *self._ask()]", "told", "holds the seed"),
        ("return self._ask()", "return [Finish([0, 0], f'deal {event.seed}')]", "secret", "the seed"),
        ("gave no move", "said {event[1]}", "secret", "own words"),
        ("Show(pile)", "Show('[]')", "view", "TypeError"),
        ("self.pile -= int(event.text)", "pass", "ends", "does not end"),
        pytest.param(", seconds=1", "", "silence", "waits for ever", marks=pytest.mark.slow),
    ],
)
def test_the_conformance_test_finds(old, new, check, words, monkeypatch):
    monkeypatch.setattr(stand_ins, "MAX_EVENTS", 500)
    failed = failed_checks(nim(old=old, new=new))
    assert any(check in name and words in problem for name, problem in failed.items()), failed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("board.js", "registerBoard({", "registerBoard({{", "SyntaxError"),
        ("board.js", "registerBoard({", "void ({", "never calls"),
        ("board.js", "registerBoard({", "registerBoard({ get x() { nothing },", "nothing is not"),
        ("menu.py", "heard[-1]", "heard[99]", "IndexError"),
    ],
)
def test_the_conformance_test_runs_the_board_and_the_menu(file, old, new, words):
    require(find_browser(), "needs chromium on PATH")
    write_new_game(Path("new"))
    path = Path("new", file)
    path.write_text(path.read_text().replace(old, new))
    (problem,) = failed_checks("new").values()
    assert words in problem


@pytest.mark.slow
def test_check_reports_and_sets_the_status():
    report = judger_json("check", "--game", nim())
    assert report["ok"] and len(report["checks"]) == 8
    broken = nim(old="not isinstance(event, Message) or ")
    assert "FAIL  it survives a crash" in judger("check", "--game", broken, status=1).stdout


@pytest.mark.slow
@pytest.mark.parametrize("game", [*built_in_names(), "new", "logic"])
def test_our_own_games_conform(game):
    write_new_game(Path("new"))
    nim_logic("seats = 2", "logic")
    assert failed_checks(game) == {}
