"""Aliases go on the seats, and change nothing that a game wrote."""

import re
import shutil
from pathlib import Path

import pytest

import judger
from judger.api import report
from judger.runs.folder import open_store
from judger.web.seating import Seating
from tests.web.test_site import contents

OLD_RUNS = Path(__file__).with_name("old_runs")  # played by 0.2.0, which told referees the names


def old_run(name):
    """Returns a copy of the run, and its game."""
    run = shutil.copytree(OLD_RUNS / name, Path("run"))
    return run, next(run.glob("bots/*/referee.py")).parent


def words(site):
    """Returns how the game's one sentence reads, on pages and in replays."""
    return set(re.findall(r"(?:seat \d|Bot \d+|\w+) summons (?:seat \d|Bot \d+|\w+)", contents(site)))


def test_a_name_that_the_game_also_uses_spoils_nothing():
    _, game = old_run("naming")
    Path("bot.py").write_text("input()")
    bots = {"Archer": "bot.py", "says": "bot.py"}
    judger.tournament(bots, game=game, options={"naming": 1}, games=2, jobs=1, site=True, out="new")
    assert "Archer (seat 0) wins" in contents(Path("new/site"))
    shutil.rmtree("new/logs")
    site = report("new", anonymise=True).site
    assert words(site) == {"seat 0 summons Archer", "N summons Archer"}
    assert '"says' in contents(site) and re.search(r"Bot \d+ \(seat 0\) wins", contents(site))
    assert "Archer (seat" not in contents(site)


def test_an_old_run_whose_referee_wrote_no_names_is_left_as_it_is():
    run, game = old_run("nameless")
    assert words(report(run, anonymise=True, game=game).site) == {"someone summons Archer"}
    shutil.rmtree(run / "logs")
    assert words(report(run).site) == {"someone summons Archer"}


def test_one_lost_log_of_an_old_run_spoils_no_other_game():
    run, game = old_run("nameless")
    with open_store(run) as store, store.db:
        store.db.execute("UPDATE matches SET result = json_set(result, '$.players[0].name', 'Archer')")
    (run / "logs/2v1-1.jsonl.gz").unlink()
    site = report(run, anonymise=True, game=game).site
    assert words(site / "games") == {"someone summons Archer"}


@pytest.mark.parametrize("lost", ["nothing", "logs", "game"])
def test_an_old_run_whose_referee_wrote_names_leaks_none(lost, monkeypatch, tmp_path):
    run, game = old_run("naming")
    assert "Ada Lovelace summons Archer" in contents(report(run, game=game).site)
    if lost == "logs":
        shutil.rmtree(run / "logs")
    if lost == "game":
        monkeypatch.setenv("JUDGER_CACHE", str(tmp_path / "cache"))
    with open_store(run) as store, store.db:  # its name today is not the one under which it played
        store.db.execute("UPDATE bots SET name = 'Ada' WHERE name = 'Ada Lovelace'")
    written = report(run, anonymise=True, feedback="out", jobs=1)
    assert written.missing_replays == 0 and "seat 0 summons Archer" in words(written.site)
    assert not re.search("Lovelace|milie", contents(written.site))
    assert "milie" not in contents(written.feedback["Ada"])


def test_a_name_in_an_old_reason_alone_is_found():
    run, game = old_run("naming-the-winner")
    assert words(report(run, anonymise=True, game=game).site) >= {"seat 0 summons Archer"}
    assert not re.search("Lovelace|milie", contents(run / "site"))


def test_written_names_go_only_where_they_are_whole_words():
    written = ["Li", "学生", "20231234", "1"]
    result = {"players": [{"place": 1, "score": 0}] * 4, "winner": None, "reason": ""}
    seating = Seating(result, "ABCD", written)
    assert seating.nameless("Li beat 学生 on Line 1") == "seat 0 beat seat 1 on Line 1"
    assert seating.nameless(r'"by\nLi"') == r'"by\nseat 0"'
    frame = '{"\\u5b66\\u751f": 20231234, "say": "by\\n20231234"}'
    assert seating._nameless_frame(frame) == '{"seat 1":20231234,"say":"by\\nseat 2"}'
