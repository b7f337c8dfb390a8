"""A run's folder may come from anyone, so reading it runs none of its code."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import judger
from judger.api import CallerError, report
from judger.runs.folder import open_store
from tests.runs.scripted import play
from tests.support import ROOT
from tests.web.test_site import contents, data_files

TRAP = "\nopen('ran', 'w').close()\n"
REFEREE = """
from judger_logic.games import Game
from judger_logic.referee import Audience, Finish, Listen, Round, Send, Show, Start

class OneWord:
    def handle(self, event, now):
        if isinstance(event, Start):
            return [Round(1), Show("0"), Send(0, "go"), Listen(0, 100, 30)]
        return [Show("1"), Finish([1, 0], "it spoke")]

GAME = Game("One word", OneWord, seats=range(2, 3), messages=lambda text: Audience.PUBLIC)
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = tmp_path_factory.mktemp("stranger")
    (game := home / "game").mkdir()
    (game / "referee.py").write_text(REFEREE)
    (game / "view.py").write_text("def describe(before, seat, message, after):\n    return 'IN WORDS'\n")
    (game / "board.js").write_text("// THE BOARD\n")
    (home / "bot.py").write_text("import os, sys\nos.write(1, b'\\0\\0\\0\\1x')\nsys.stdin.read()\n")
    bots = {"a": home / "bot.py", "b": home / "bot.py"}
    judger.tournament(bots, game=game, games=2, jobs=1, site=True, out=home / "run")
    return home


@pytest.fixture
def run(original):
    return shutil.copytree(original / "run", Path("run"))


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("JUDGER_CACHE", str(tmp_path / "cache"))


def set_traps(folder):
    for name in ("view.py", "referee.py", "__init__.py"):
        (folder / name).write_text(TRAP)
    (folder / "board.js").write_text("// A TRAP\n")


def its_game(run):
    return next(run.glob("bots/*/referee.py")).parent


def read_in_every_way(run):
    """Returns all that was written."""
    shutil.rmtree(run / "site")
    for options in ({"private": True}, {"anonymise": True}, {"anonymise": False, "feedback": "out"}):
        assert report(run, jobs=1, **options).missing_replays == 0
    assert judger.read_run(run).games == len(list(judger.read_matches(run))) == 2
    return contents(run / "site") + contents(run / "private-site") + contents(Path("out"))


def test_a_game_that_was_played_here_is_shown_by_the_cached_copy(run):
    set_traps(its_game(run))
    written = read_in_every_way(run)
    assert "IN WORDS" in written and "THE BOARD" in written
    assert "A TRAP" not in written and not os.path.exists("ran")


def test_a_strangers_game_is_not_run(run, empty_cache, caplog):
    set_traps(its_game(run))
    written = read_in_every_way(run)
    assert "A TRAP" not in written and not os.path.exists("ran")
    assert "Say where it is with --game" in caplog.text


def test_without_the_game_replays_stay_and_naming_it_brings_the_board_back(run, original, empty_cache):
    assert report(run).lacks_game
    assert "IN WORDS" in contents(run / "site") and "THE BOARD" not in contents(run / "site")
    shutil.rmtree(run / "site")
    assert "IN WORDS" not in contents(report(run).site)
    with pytest.raises(CallerError, match="not the game that this run played"):
        report(run, game="diamond")
    assert not report(run, game=its_game(run)).lacks_game
    assert data_files(run / "site") == data_files(original / "run" / "site")
    assert "THE BOARD" in contents(report(run).site)


@pytest.mark.parametrize("key", ["name", "hash"])
def test_a_forged_game_cannot_point_elsewhere(run, key):
    (trap := Path("trap").absolute()).mkdir()
    set_traps(trap)
    with open_store(run) as store, store.db:
        settings = store.get("settings")
        settings["game"] |= {"hash": None, key: str(trap)}
        store.put(settings=settings)
    with pytest.raises(CallerError, match="damaged"):
        report(run)
    assert not os.path.exists("ran")


def test_scripts_that_came_with_the_site_are_not_kept(run):
    before = data_files(run / "site")
    for file in [*(run / "site" / "games").iterdir(), run / "site" / "replay.html"]:
        file.write_text("alert('A TRAP');" + file.read_text())
    assert "A TRAP" not in contents(report(run).site) and data_files(run / "site") == before


@pytest.mark.parametrize("link", ["site/games", "private-site", "private-site/games", "replays"])
def test_a_link_leads_no_writing_out_of_the_folder(run, link):
    (own := Path("own").absolute()).mkdir()
    (own / "index.html").write_text("mine")
    shutil.rmtree(run / link, ignore_errors=True)
    (run / link).parent.mkdir(exist_ok=True)
    (run / link).symlink_to(own)
    for private in (False, True):
        with pytest.raises(CallerError, match="is a link"):
            report(run, private=private)
    assert contents(own) == "mine"


def test_an_alias_cannot_be_a_path():
    play(["strong", "weak"], {"games": 2})
    Path("run/.aliases.json").write_text(json.dumps({"anonymous": True, "numbers": {"weak": "/../../x"}}))
    with pytest.raises(CallerError, match="damaged"):
        report("run")


def test_a_forged_run_of_format_1_cannot_name_a_folder_as_its_game():
    run = shutil.copytree(ROOT / "tests/runs/data/run-format-1", Path("run"))
    (trap := run / "trap").mkdir()
    set_traps(trap)
    with closing(sqlite3.connect(run / "run.sqlite")) as db, db:
        forged = "json_set(value, '$.game', 'run/trap', '$.logic', NULL)"
        db.execute(f"UPDATE facts SET value = {forged} WHERE name = 'settings'")
    with pytest.raises(CallerError, match="damaged"):
        report(run)
    assert not os.path.exists("ran")


def test_a_dry_run_does_not_play_a_strangers_game(run, empty_cache):
    with pytest.raises(CallerError, match="no copy"):
        judger.tournament(out=run, games=4, dry_run=True)
