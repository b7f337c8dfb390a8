"""The records that a match hands on, so that a tournament's site need not read the logs."""

import gzip
import shutil
from pathlib import Path

import pytest

import judger
from judger.bots.snapshot import find_source, take_snapshot
from judger.match import log
from judger.match.play import play_match
from judger.match.settings import make_settings
from judger.match.spec import MatchSpec
from judger.replay.timeline import load_timeline, timeline_of
from judger.web import payload, site_games
from judger_logic.matchlog import read_log
from tests.games.folders import NIM_BOT, game_with, nim_logic

NOISY = """
import sys
print("thinking", file=sys.stderr)
sys.stdout.buffer.write(b'\\0\\0\\0\\4"\\\\\\xc3\\xa9')
"""
ODD_VALUES = r"""
import enum, types
Word = enum.Enum("Word", {"NAP": "nap", "BAD": "bad move", "OVER": "it is over"}, type=str)
if isinstance(event, Start):
    return [Round(1), SetTimer(Word.NAP, 0)]
if isinstance(event, TimerEnded):
    sends = [Send(0, body) for body in ("\xe9\U0001f600", "\ud800", "\x7f\0", b"\xff", b"\xfe", Word.NAP)]
    return [*sends, Show("[1]", types.MappingProxyType({1: '"\xe9"'}), "[]"), Listen(1, 99, math.inf)]
summary = {1: (10**30, True), "verdict": Verdict.IA}
return [Refuse(1, Word.BAD, Word.BAD), Finish((True, 10**20), Word.OVER, {1: (Verdict.IA, "")}, summary)]
"""
SAME_POSITION = """
self.turn = getattr(self, "turn", 0) + 1
return [Show("[1]"), Send(0, "go"), Listen(0, 99, 9) if self.turn < 9 else Finish([0, 0], "")]
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("noisy.py").write_text(NOISY)


def handed_on(game, *bots):
    settings, calls = make_settings(game), []
    snapshots = tuple(take_snapshot(find_source(bot, settings.game.samples)) for bot in bots)
    play_match(MatchSpec(settings, snapshots, 1, "log.jsonl.gz", on_records=calls.append))
    return calls


def without_sends_and_seats_views():
    records = [record for record in read_log("log.jsonl.gz") if record.get("type") != "send"]
    return [record | {"seats": {}} if "seats" in record else record for record in records]


@pytest.mark.parametrize(
    ("game", "rival"), [("miracle", "sample:rush"), ("miracle", "noisy.py"), ("diamond", "sample:random")]
)
def test_they_are_those_of_the_log(game, rival):
    assert handed_on(game, "sample:random", rival) == [without_sends_and_seats_views()]


def assert_same_replay(game, kept):
    rules = make_settings(game).game
    staged, read = timeline_of(iter(kept), rules), load_timeline("log.jsonl.gz", rules)
    assert site_games.pack(staged, payload.EVERYONE) == site_games.pack(read, payload.EVERYONE)


def test_a_games_own_kinds_of_values_are_logged_and_shown_as_json_has_them():
    (kept,) = handed_on(game := game_with(ODD_VALUES), "noisy.py", "noisy.py")
    assert gzip.decompress(Path("log.jsonl.gz").read_bytes()).isascii()
    assert_same_replay(game, kept)
    assert kept == without_sends_and_seats_views()


def test_an_outside_logics_replay_is_the_same():
    (kept,) = handed_on(game := nim_logic("seats = 2"), str(NIM_BOT), str(NIM_BOT))
    assert kept == without_sends_and_seats_views()
    assert_same_replay(game, kept)


@pytest.mark.parametrize("views", ["", ", {}", ", {0: '[2]'}", ", {0: '[2]'}, '[3]'", ", None, '[1]'"])
def test_the_public_sees_the_same_of_a_position(views):
    Path(game := game_with(f"return [Show('[1]'{views}), Finish([0, 0], '')]"), "board.js").touch()
    assert_same_replay(game, *handed_on(game, "noisy.py", "noisy.py"))


def test_a_replay_that_must_be_trimmed_is_the_same(monkeypatch):
    monkeypatch.setattr(payload, "_ALLOWANCES", [payload._ALLOWANCES[0]._replace(line=2)])
    Path(game := game_with(SAME_POSITION), "board.js").touch()
    Path("chatty.py").write_text(r"import os; os.write(1, b'\0\0\0\1a' * 9)")
    assert_same_replay(game, *handed_on(game, "chatty.py", "chatty.py"))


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
