"""A name, a folder, a package or a logic becomes one game."""

import gzip
import json
import os
import pickle
import shutil
import zipfile
from itertools import repeat
from pathlib import Path

import pytest

from judger.errors import CallerError, GameFault
from judger.games import built_in_names, find_game, find_logic
from judger.games.new import write_new_game
from judger.games.stored import game_as_json, game_from_json
from judger.match.settings import make_settings
from judger.replay.logs import verify_log
from judger.replay.timeline import load_timeline
from tests.games.folders import NIM_BOT, game_with, nim, nim_logic, play
from tests.support import ROOT, judger, judger_json

OLD_RUN = ROOT / "tests/runs/data/run-format-1"
ONES = repeat(b"1")


@pytest.mark.parametrize("name", built_in_names())
def test_a_built_in_game_in_any_letter_case(name):
    Path(name).mkdir()  # as a folder of bots for it might be called
    game = find_game(name.upper())
    assert (game.name, game.version, game.copy) == (name, "1", None)
    assert game.has_board and game.rules_page and "starter" in game.samples


def test_a_game_is_plain_data_that_a_run_can_keep():
    write_new_game(Path("cycles"))
    game = find_game("cycles")
    assert pickle.loads(pickle.dumps(game)) == game
    kept = game.kept_in(Path("run"))
    shutil.rmtree("cycles")
    os.rename("run", "moved")
    stored = game_from_json(json.loads(json.dumps(game_as_json(kept))), Path("moved").resolve())
    assert stored._replace(folder=game.folder) == game
    assert play(stored, repeat(b"wait"), repeat(b"wait"), options={"rounds": 2})["rounds"] == 2
    assert not list(Path(game.folder).rglob("*.pyc"))


def test_only_a_game_that_says_so_has_the_same_deal():
    assert [name for name in built_in_names() if find_game(name).same_deal] == ["miracle"]
    assert not find_game(nim()).same_deal
    assert find_game(nim("open", "seats=range(2, 3)", "seats=range(2, 3), same_deal=True")).same_deal
    assert not find_logic(nim_logic()).same_deal
    assert find_logic(nim_logic("same_deal = true")).same_deal


def test_a_game_stored_before_same_deal_loads_without_it():
    game = find_game("miracle")
    stored = game_as_json(game)
    assert game_from_json(stored, Path()) == game
    del stored["same_deal"]
    old = game_from_json(stored, Path())
    assert (old.same_deal, old.identity) == (False, "miracle 1")


@pytest.mark.parametrize("forged", [{"name": "/tmp/x"}, {"name": ".."}, {"hash": "../x"}, {"hash": ""}])
def test_a_stored_game_cannot_point_elsewhere(forged):
    with pytest.raises(CallerError, match="damaged"):
        game_from_json(game_as_json(find_game("miracle")) | forged, Path())


def test_two_games_of_one_name_load_side_by_side():
    for parent, score in (("a", 1), ("b", 2)):
        Path(parent).mkdir()
        game_with("from .deep.score import SCORE\nreturn [Finish([SCORE, 0], '')]", folder=f"{parent}/odd")
        Path(parent, "odd/deep").mkdir()
        Path(parent, "odd/deep/score.py").write_text(f"SCORE = {score}")
    games = [find_game(f"{parent}/odd") for parent in "aba"]
    assert [play(game, [], [])["players"][0]["score"] for game in games] == [1, 2, 1]


@pytest.mark.parametrize(
    ("file", "changes_rules"),
    [
        *((name, True) for name in ("rules.py", "sdk.py", "maps/new.txt")),
        *((name, False) for name in ("view.py", "board.js", "rules.md", "samples/random/main.py")),
    ],
)
def test_the_version_follows_the_rules_alone(file, changes_rules):
    write_new_game(Path("cycles"))
    before = find_game("cycles")
    Path("cycles", file).parent.mkdir(exist_ok=True)
    with open(f"cycles/{file}", "a") as text:
        text.write("\n")
    assert (find_game("cycles").identity != before.identity) == changes_rules


def test_a_referee_may_keep_its_own_data_in_game_toml():
    Path(nim(), "game.toml").write_text("stones = 20")
    assert find_game("nim").kind == "game"


def test_an_old_log_verifies_with_a_logic_that_has_dotfiles():
    logic = shutil.copytree(next(OLD_RUN.glob("bots/dc0a*")), "logic")
    Path(logic, ".settings").write_text("kept in copies since format 2")
    assert verify_log(OLD_RUN / "logs/1v2-1.jsonl.gz", find_logic(logic)).status == "verified"


def test_a_view_that_the_referee_imports_is_part_of_the_rules():
    before = find_game(nim(old="class Nim", new="from . import view\nclass Nim")).version
    Path("nim/view.py").write_text("LIMIT = 4")
    assert find_game("nim").version != before


@pytest.mark.parametrize("target", ["teach.stones", "teach.stones.referee:GAME"])
def test_an_installed_game(target):
    nim("site/teach/stones")
    Path("site/teach-1.dist-info").mkdir()
    Path("site/teach-1.dist-info/METADATA").write_text("Name: teach\nVersion: 1\n")
    Path("site/teach-1.dist-info/entry_points.txt").write_text(f"[judger.games]\nstones = {target}\n")
    env = {**os.environ, "PYTHONPATH": os.path.abspath("site")}
    result = judger_json("match", "--game", "Stones", NIM_BOT, NIM_BOT, "--seed", 1, env=env)
    assert (result["game"], result["winner"]) == ("stones", 0)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("class Nim:", "class Nim", "SyntaxError"),
        ("class Nim:", "import view\nclass Nim:", "with a dot"),
        ("class Nim:", "print('hi')\nclass Nim:", 'printed "hi"'),
        ("GAME =", "game =", "no `GAME"),
        ("range(2, 3)", "2", "`seats` must be a range"),
        ("range(2, 3)", "range(2, 3), lends=['../x']", "not in its folder"),
        ("range(2, 3)", "range(2, 3), options={'a': 1}", "`options` must look like"),
    ],
)
def test_a_game_that_does_not_load_is_at_fault(old, new, words):
    with pytest.raises(GameFault, match=words):
        find_game(nim(old=old, new=new))


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"game": "mircale"}, "no game mircale"),
        ({"game": "."}, "not a game's folder"),
        ({"game": "diamond", "logic": "x"}, "`game` and `logic`"),
        ({"options": {"openning": 1}}, "no option `openning`"),
        ({"options": {"opening": 2}}, "from 0 to 1"),
        ({"options": {"opening": "1"}}, "goes from 0 to 1"),
        ({"options": {"opening": 0.5}}, "whole numbers or words"),
        ({"game": "diamond", "opening": True}, "no option `opening`"),
        ({"time_scale": float("nan")}, "`time_scale` must be a number"),
        ({"memory": 1.5}, "`memory` must be a whole number"),
        ({"sandbox": "jail"}, "`sandbox` must be one of"),
    ],
)
def test_wrong_settings_are_refused_without_flags(choices, words):
    with pytest.raises(CallerError, match=words) as refusal:
        make_settings(**choices)
    assert "--" not in str(refusal.value)


def test_a_log_runs_no_code_that_it_names(monkeypatch):
    play(nim(), ONES, ONES)
    assert load_timeline("log.jsonl.gz").steps[2].caption == "takes 1"
    trap = nim("trap", "class Nim", f"open({os.path.abspath('sprung')!r}, 'w')\nclass Nim")
    Path(trap, "main.py").write_text("input()")
    as_logic = find_logic(trap)  # a stranger's program, which so far has been trusted only in the sandbox
    first, *rest = gzip.decompress(Path("log.jsonl.gz").read_bytes()).splitlines(keepends=True)
    for game, key in [("./trap", None), ("trap", os.path.abspath(trap)), ("trap", as_logic.hash)]:
        header = json.loads(first) | {"game": game, "game_hash": key}
        Path("forged").write_bytes(gzip.compress(b"".join([json.dumps(header).encode(), b"\n", *rest])))
        assert load_timeline("forged").game is None
        with pytest.raises(CallerError, match="Say where it is"):
            verify_log("forged")
    assert not Path("sprung").exists()


def test_a_log_verifies_by_the_rules_that_played_it():
    play(nim(), ONES, ONES)
    nim(old="20 +", new="30 +")
    assert verify_log("log.jsonl.gz").status == "verified"
    with pytest.raises(CallerError, match="its files differ"):
        verify_log("log.jsonl.gz", find_game("nim"))


def test_a_logic_declares_itself():
    toml = """title = "Stones"
    seats = [2, "3"]
    openings = true
    options.size = { default = 9, min = 5, max = 19 }
    """
    game = find_game(nim_logic(b"\xef\xbb\xbf" + toml.replace("\n", "\r\n").encode()))
    assert (game.title, game.seats, game.kind) == ("Stones", range(2, 4), "logic")
    assert game == find_logic("nimlogic")
    assert make_settings(game, usual_opening=True).all_options() == {"size": 9, "opening": 1}
    with pytest.raises(CallerError, match="no option `sise`"):
        make_settings(game, options={"sise": 9})
    assert make_settings(logic=nim_logic(folder="bare"), options={"any": 1}).all_options() == {"any": 1}


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("seat = 2", "`seat` is not a key"),
        ("seats = [4, 2]", "least and the most"),
        ("seats = " + "9" * 400, "15 digits"),
        ("seats = " + "9" * 5000, "game.toml"),
        ("options.size = 9", "must look like"),
        ("frames = true", "private"),
        ("title = ", "not valid TOML"),
        (b"title = '\xff'", "not UTF-8"),
    ],
    ids=range(8),
)
def test_a_wrong_declaration_is_explained(toml, words):
    with pytest.raises(CallerError, match=words):
        find_logic(nim_logic(toml))


@pytest.mark.slow
def test_a_new_game_serves_its_designer_and_its_students():
    judger("new-game", "cycles")
    assert "exists already" in judger("new-game", "cycles", status=2).stderr
    judger("new", "mybot", "--game", "./cycles")
    Path("nosy.py").write_text("import judger_game.rules, judger_game.referee")
    result = judger_json("match", "--game", "./cycles", "mybot", "sample:seeker", "nosy.py", "--seed", 1)
    assert [player["verdict"] for player in result["players"]] == ["OK", "OK", "RE"]
    assert "No module named 'judger_game.referee'" in result["players"][2]["detail"]
    assert "▓▓▓" in judger("replay").stdout
    judger("pack", "mybot", "--game", "./cycles")
    packed = {name for name in zipfile.ZipFile("mybot.zip").namelist() if name.startswith("judger_game/")}
    assert packed == {"judger_game/rules.py", "judger_game/sdk.py"}
    elsewhere = {**os.environ, "JUDGER_CACHE": os.path.abspath("other cache")}
    assert "with --game" in judger("replay", result["log"], env=elsewhere).stderr
    assert "Verified" in judger("replay", result["log"], "--verify", "--game", "cycles", env=elsewhere).stdout


@pytest.mark.slow
def test_changed_rules_are_never_pooled():
    run = ["tournament", "--game", nim(), f"a={NIM_BOT}", f"b={NIM_BOT}", "--games", 2, "--out", "run"]
    judger(*run, "--jobs", 1)
    nim(old="20 +", new="30 +")
    assert "version" in judger(*run, status=2).stderr
