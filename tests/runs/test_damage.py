"""Power cuts, flipped bytes and network disks."""

import os
import random
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

import judger
from judger.runs.results import open_run
from tests.runs.scripted import Scripted, play
from tests.runs.test_tuning import write_darts

DATA = Path(__file__).parent / "data"


def test_a_game_whose_log_did_not_survive_is_played_again(caplog):
    whole = play(["strong", "weak"], {"games": 6})
    gone, empty, zeroed, *_ = logs = sorted(Path("run/logs").iterdir())
    before = [log.read_bytes() for log in logs]
    gone.unlink()
    empty.write_bytes(b"")
    zeroed.write_bytes(bytes(zeroed.stat().st_size))
    assert play(["strong", "weak"], {"games": 6}, again := Scripted()) == whole
    assert set(again.tries) == {gone.name, empty.name, zeroed.name}
    assert [log.read_bytes() for log in logs] == before and "3 games will be played again" in caplog.text


def test_logs_that_were_thrown_away_on_purpose_are_not_missed():
    play(["strong", "weak"], {"games": 4})
    shutil.rmtree("run/logs")
    for games in (6, 8):
        assert play([], {"games": games}, more := Scripted())["games"] == games and more.tries.total() == 2


def everything(folder):
    with open_run(Path(folder)) as run:
        return judger.read_run(folder), list(run.games()), run.settings


def flips(count):
    """Changes a byte of run/run.sqlite for each turn: all of the header, and others that are in use."""
    path, luck = Path("run/run.sqlite"), random.Random(1)
    sound = path.read_bytes()
    used = [place for place, byte in enumerate(sound) if byte or place % 4096 < 12]
    for place in [*range(108), *luck.sample(used, count)]:
        changed = sound[place] ^ luck.choice([1, 2, 3, 32, 128, 255])
        path.write_bytes(sound[:place] + bytes([changed]) + sound[place + 1 :])
        yield place


@pytest.mark.parametrize("count", [20, pytest.param(1500, marks=pytest.mark.slow)])
def test_a_flipped_byte_gets_a_message_or_changes_nothing(count):
    plan = {"format": "knockout", "games": 4}
    result = play(["strong", "weak", "third"], plan)
    sound, refused = everything("run"), 0
    for place in flips(count):
        try:
            assert everything("run") == sound, place
        except judger.JudgerError:
            refused += 1
        try:
            assert play(["strong", "weak", "third"], plan, again := Scripted()) == result and not again.tries
        except judger.JudgerError as error:
            assert "run" in str(error)
    assert refused > count / 2


@pytest.mark.slow
def test_a_flipped_byte_in_format_1_never_changes_the_standings():
    def standings():
        return [
            (row.id, row.wins, row.draws, row.losses, row.rating) for row in judger.read_run("run").standings
        ]

    shutil.copytree(DATA / "run-format-1", "run")
    sound = standings()
    for place in flips(300):
        try:
            assert standings() == sound, place
        except judger.JudgerError as error:
            assert "run" in str(error)


def mounted(monkeypatch, kind, options):
    Path("my disk").mkdir()
    here = os.getcwd()
    Path("mounts").write_text(f"/dev/a / ext4 rw 0 0\nfar:/home {here}/my\\040disk {kind} {options} 0 0\n")
    monkeypatch.setattr("judger.sandbox.disks._MOUNTS", Path("mounts"))


@pytest.mark.parametrize(("kind", "options"), [("nfs", "rw,nolock"), ("cifs", "nobrl"), ("fuse.sshfs", "rw")])
def test_a_network_disk_without_locks_is_refused(monkeypatch, kind, options):
    mounted(monkeypatch, kind, options)
    with pytest.raises(judger.CallerError, match="network file system"):
        play(["strong", "weak"], {"games": 2}, out="my disk/run")
    assert not os.listdir("my disk") and play(["strong", "weak"], {"games": 2}, out="my disk 2")["games"] == 2


def test_a_network_disk_with_locks_gets_a_journal_that_needs_no_shared_memory(monkeypatch):
    mounted(monkeypatch, "nfs4", "rw,local_lock=none")
    modes = set()

    def look(progress):
        with closing(sqlite3.connect("my disk/run/run.sqlite")) as db:
            modes.update(db.execute("PRAGMA journal_mode").fetchone())
        assert judger.read_run("my disk/run").games == progress.games

    assert play(["strong", "weak"], {"games": 4}, out="my disk/run", progress=look)["games"] == 4
    assert modes == {"delete"}


@pytest.mark.parametrize(
    ("stored", "words"),
    [({"sandbox": "none"}, "`sandbox` none"), ({"python": sys.executable}, "`python` /.*")],
)
def test_a_dry_run_takes_no_risky_setting_from_a_folder(stored, words):
    play(["strong", "weak"], {"games": 2, **stored})
    with pytest.raises(judger.CallerError, match=f"{words}. Give that again"):
        judger.tournament(out="run", dry_run=True)
    assert judger.tournament(out="run", dry_run=True, **stored).games_left == 0


def test_a_dry_run_runs_no_game_that_only_the_folder_has(monkeypatch):
    write_darts()
    play(["strong", "weak"], {"games": 2, "game": "darts"})
    monkeypatch.setenv("JUDGER_CACHE", str(Path("another cache").resolve()))
    with pytest.raises(judger.CallerError, match="of which this machine has no copy"):
        judger.tournament(out="run", dry_run=True)
