import errno
import io
import os
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from judger.games import find_game
from judger.server.client import zipped
from judger.server.contest import RECEIVED
from judger.server.ladder.models import Fault, GameSet
from judger.server.running import open_contest
from judger.server.submissions import versions
from judger.server.submissions.models import Submission
from tests.server.live import bot
from tests.server.support import (
    change,
    leaderboard,
    organiser,
    pass_the_deadline,
    person,
    post_file,
    program,
    run_ladder,
    tried,
    upload,
)
from tests.support import judger


@pytest.fixture
def ann(contest):
    change(games_per_version=2)
    return person("ann", "Ants")


def active(browser):
    return browser.team.submissions.get(is_active=True).number


def test_the_starter_plays_as_it_is_downloaded(ann):
    starter = ann.get("/starter/python.zip").getvalue()
    version = tried(ann, starter, "mybot.zip")
    assert (version.state, version.is_active) == ("works", True)
    assert leaderboard()["Ants"]["games"] >= 2
    assert ann.get(f"/submissions/{version.pk}/download").getvalue() == starter


def bomb():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("main.py", bot(1))
        archive.writestr("weights", bytes(6 << 20))
    return content.getvalue()


def test_a_broken_upload_shows_its_cause_and_replaces_nothing(ann, contest):
    change(upload_mb=1)
    tried(ann, bot(3))
    broken = [
        ("main.py", b"def f(:\n", "SyntaxError"),
        ("main.py", bot(1, first="import nosuchpackage"), "lacks nosuchpackage"),
        ("main.py", bot(1, first="raise ValueError('<b>oh</b>')"), "ValueError: &lt;b&gt;oh"),
        ("main.py", bot("'many'"), "bid a number"),
        ("main.cpp", b"int main() { return nothing; }", "was not declared"),
        ("bot.zip", b"not a zip", "bot.zip cannot be unzipped"),
        ("bot.zip", zipped({"../../main.py": b"pass"}), "outside its folder"),
        ("bot.zip", bomb(), "more than 5 MB"),
    ]
    uploads = [upload(ann, content, name) for name, content, _ in broken]
    run_ladder()
    for version, (_, _, cause) in zip(uploads, broken, strict=True):
        page = ann.get(f"/submissions/{version.pk}/").text
        assert cause in page
        assert ">failed<" in page
        assert str(contest.path) not in page
        assert ann.post(f"/submissions/{version.pk}/activate").status_code == 400
    assert active(ann) == leaderboard()["Ants"]["version"] == 1
    assert not (Fault.objects.exists() or GameSet.objects.exclude(state="done").exists())


def test_an_earlier_version_returns_with_its_rating_however_it_is_asked_for(ann):
    first = tried(ann, bot(0))
    games = leaderboard()["Ants"]["games"]
    tried(ann, bot(9))
    assert active(ann) == 2
    ann.post(f"/submissions/{first.pk}/activate")
    assert (leaderboard()["Ants"]["version"], leaderboard()["Ants"]["games"]) == (1, games)
    again = tried(ann, bot(9))
    assert (again.state, active(ann)) == ("same", 2)


def test_the_latest_wish_wins_in_whatever_order_trials_end(ann):
    first, second, third = (upload(ann, bot(bid)) for bid in (1, 2, 3))
    first.hash, second.hash, third.hash = "abc"
    versions.accept(second)
    versions.accept(first)
    assert active(ann) == 2
    ann.post(f"/submissions/{first.pk}/activate")
    versions.accept(third)
    assert active(ann) == 1


def test_the_deadline_goes_by_receipt(ann, contest):
    first = tried(ann, bot(1))
    pass_the_deadline()
    in_time = contest.config.deadline - timedelta(microseconds=1)
    assert "after the deadline" in post_file(ann, bot(2)).text
    assert post_file(program(ann), bot(2), address="/api/submissions").status_code == 403
    ann.defaults[RECEIVED] = in_time  # it waited for a thread until after the deadline
    last = tried(ann, bot(3))
    del ann.defaults[RECEIVED]
    assert (last.number, last.is_active, last.received) == (2, True, in_time)
    assert "before the deadline" in ann.get(f"/submissions/{last.pk}/").text
    assert ann.post(f"/submissions/{first.pk}/activate").status_code == 403
    change(deadline=None, opens=timezone.now() + timedelta(days=1))
    assert "opens at" in post_file(ann, bot(2)).text


def test_what_is_refused_is_not_stored(ann, contest):
    change(upload_mb=1, uploads_per_hour=2)
    assert post_file(ann, bytes(2**20 + 1)).status_code == 413
    assert post_file(ann, b"").status_code == 400
    assert post_file(program(ann), bot(1), address="/api/submissions", params="what").status_code == 400
    assert [post_file(ann, bot(1)).status_code for _ in range(3)] == [302, 302, 429]
    assert post_file(person("bob", "Bees"), bot(1)).status_code == 302
    assert len(list(contest.uploads.rglob("*.*"))) == 3


@pytest.mark.parametrize(
    "name", ["../../secret.key", "a\\b.py", "é" * 200 + ".py", ".py", "<i>.py", "a\n.py"]
)
def test_a_files_name_stays_a_name(ann, contest, name):
    version = upload(ann, bot(1), name, note="<i>\0")
    assert version.file.read_bytes() == bot(1)
    assert version.file.resolve().parents[2] == contest.uploads
    assert "<i>" not in ann.get(f"/submissions/{version.pk}/").text


def test_an_upload_that_the_disk_does_not_take_is_not_acknowledged(ann, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert post_file(ann, bot(1)).status_code == 503
    assert post_file(program(ann), bot(1), address="/api/submissions").status_code == 503
    assert not ann.team.submissions.exists()


def test_a_fault_of_ours_delays_an_upload_and_never_rejects_it(ann, contest):
    version, bob = upload(ann, bot(1)), person("bob", "Bees")
    version.file.write_bytes(b"damaged on the disk")
    assert tried(bob, bot("'break'")).state == "waiting"
    assert Submission.objects.filter(state="waiting", is_delayed=True).count() == 2
    assert "still counts" in ann.get(f"/submissions/{version.pk}/").text
    assert "the referee broke" in str(Fault.objects.values_list("message")[::1])
    version.file.write_bytes(bot(1))
    assert tried(bob, bot(2)).is_active
    assert active(ann) == 1


def test_an_upload_that_meets_only_faults_is_held_for_the_organiser(ann, monkeypatch):
    monkeypatch.setattr("judger.server.process.trials._TRIES", 1)
    olga, version = organiser(), upload(ann, bot(1))
    version.file.write_bytes(b"damaged on the disk")
    run_ladder()
    assert "Tell the organiser" in ann.get(f"/submissions/{version.pk}/").text
    assert "Ants v1</a>." in olga.get("/organiser/").text
    pass_the_deadline()
    assert "held: Ants v1" in olga.post("/organiser/finals/", {"format": "swiss", "house": "entrants"}).text
    version.file.write_bytes(bot(1))
    olga.post(f"/organiser/uploads/{version.pk}/again")
    run_ladder()
    assert active(ann) == 1


def test_a_failed_upload_that_is_tried_again_keeps_its_turn(ann):
    failed, later = upload(ann, bot(1)), upload(ann, bot(2))
    versions.reject(failed, "The bots' Python lacks numpy.")
    for version in (failed, later):
        organiser().post(f"/organiser/uploads/{version.pk}/again")
    run_ladder()
    assert (Submission.objects.get(pk=failed.pk).state, active(ann)) == ("works", 2)


def test_one_team_cannot_fill_the_disk(ann):
    change(team_disk_mb=1)
    assert [post_file(ann, bytes(400_000)).status_code for _ in range(3)] == [302, 302, 413]
    assert post_file(person("bob", "Bees"), bytes(400_000)).status_code == 302


def test_a_bot_can_read_nothing_of_the_server(ann, contest):
    rival = tried(person("bob", "Bees"), bot(1))
    paths = [contest.database, contest.key_file, contest.config_file, rival.file, contest.log(1)]
    paths += [next((contest.bots / rival.hash).iterdir())]
    reading = f"""
for path in {[str(path) for path in paths]}:
    try:
        open(path).close()
    except OSError:
        continue
    sys.exit("it read " + path)
assert "DATABASE_URL" not in os.environ
"""
    assert tried(ann, bot(1, first=reading)).output == ""
    assert active(ann) == 1


def test_contestants_get_what_a_game_lends_and_the_rest_only_if_it_is_shared(ann):
    judger("new-game", "mygame")
    open_contest(find_game(Path("mygame")))
    starter = zipfile.ZipFile(io.BytesIO(ann.get("/starter/python.zip").getvalue()))
    assert starter.namelist() == ["mybot/judger_game/rules.py", "mybot/judger_game/sdk.py", "mybot/main.py"]
    assert ann.get("/game.zip").status_code == 404
    change(share_game=True)
    assert "--game ./mygame" in ann.get("/rules/").text
    zipfile.ZipFile(io.BytesIO(ann.get("/game.zip").getvalue())).extractall("home")
    assert find_game(Path("home/mygame")).hash == find_game(Path("mygame")).hash
