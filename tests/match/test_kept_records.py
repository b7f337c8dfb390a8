"""The records that a match hands on, so that a tournament's site need not read the logs."""

import shutil
from pathlib import Path

import pytest

import judger
from judger.bots.snapshot import find_source, take_snapshot
from judger.match import log
from judger.match.play import play_match
from judger.match.settings import make_settings
from judger.match.spec import MatchSpec
from judger.web import site_games
from judger_logic.matchlog import read_log

NOISY = """
import sys
print("thinking", file=sys.stderr)
sys.stdout.buffer.write(b'\\0\\0\\0\\4"\\\\\\xc3\\xa9')
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("noisy.py").write_text(NOISY)


def handed_on(game, *bots):
    settings, calls = make_settings(game), []
    snapshots = tuple(take_snapshot(find_source(bot, settings.game.samples)) for bot in bots)
    play_match(MatchSpec(settings, snapshots, 1, "log.jsonl.gz", afterwards=calls.append))
    return calls


@pytest.mark.parametrize(
    ("game", "rival"), [("miracle", "sample:rush"), ("miracle", "noisy.py"), ("diamond", "sample:random")]
)
def test_they_are_those_of_the_log(game, rival):
    assert handed_on(game, "sample:random", rival) == [list(read_log("log.jsonl.gz"))]


def test_those_of_a_huge_log_are_not_held(monkeypatch):
    monkeypatch.setattr(log, "_MAX_KEPT", 2000)
    assert handed_on("diamond", "sample:random", "sample:random") == []
    assert list(read_log("log.jsonl.gz"))[-1]["type"] == "result"


def test_a_tournament_makes_the_same_site_without_reading_logs(monkeypatch):
    def data_files():
        return {path.name: path.read_bytes() for path in Path("run/site/games").iterdir()}

    with monkeypatch.context() as patch:
        patch.delattr(site_games, "load_timeline")
        judger.tournament(["sample:random", "sample:rush"], games=2, seed=1, out="run", site=True, jobs=1)
    staged = data_files()
    shutil.rmtree("run/site")
    judger.report("run")
    assert len(staged) == 2 and staged == data_files()
