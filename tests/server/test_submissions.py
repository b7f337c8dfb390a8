import errno
import io
import os
import sqlite3
import tarfile
import zipfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from judger.bots.pack import zipped
from judger.bots.snapshot import find_source, read_source
from judger.games import find_game
from judger.server.accounts.models import Team
from judger.server.contest import RECEIVED
from judger.server.in_force import open_contest
from judger.server.ladder.models import Fault, GameSet, Listing, Participation, Rules
from judger.server.status import Status
from judger.server.submissions import versions
from judger.server.submissions.models import Submission, versions_at
from judger.server.submissions.unpack import fingerprint
from tests.server.live import bot
from tests.server.support import (
    change,
    ladder,
    leaderboard,
    organiser,
    pass_the_deadline,
    passed,
    person,
    post_file,
    program,
    run_ladder,
    tried,
    upload,
    using,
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
    assert (
        "choosing v2, which keeps its rating. v2 is active now." in ann.get(f"/submissions/{again.pk}/").text
    )
    assert program(ann).get(f"/api/submissions/{again.pk}").json()["active"] == 2


def test_one_file_is_one_version_however_it_is_sent(ann):
    Path("mybot").mkdir()
    Path("mybot/main.py").write_bytes(bot(1))
    Path("a#b.py").write_bytes(bot(1))
    ways = [
        (zipped(read_source(find_source(path))), "bot.zip") for path in ("mybot", "mybot/main.py", "a#b.py")
    ]
    ways += [
        (bot(1), "main (1).py"),
        (zipped({"x/main.py": bot(1), "x/empty/": b"", "__MACOSX/x/._main.py": b"?"}), "x.zip"),
        (zipped({"src/player.py": bot(1)}), "x.zip"),
    ]
    first = tried(ann, bot(1))
    Submission.objects.update(fingerprint="")  # as in server data 1
    for content, name in ways:
        upload(ann, content, name)
    run_ladder()
    assert first.repeats.count() == len(ways)


def test_bots_that_are_run_differently_are_not_the_same():
    files = {"a.py": b"1", "b.py": b"2"}
    runs = [b'run = "python a.py"', b'run = "python b.py"', b'run = "python a.py -x"']
    runs.append(b'run = "python a.py"\nframing = "lines"')
    assert len({fingerprint(files | {"bot.toml": run}) for run in runs}) == 4


def test_a_bot_with_helpers_is_the_same_under_another_name():
    def named(main, helper):
        return fingerprint({main: b"1", helper: b"2", "bot.toml": f'run = "python {main}"'.encode()})

    assert named("easy.py", "lib.py") == named("simple.py", "lib.py") != named("easy.py", "other.py")


def test_an_organiser_tries_a_bot_before_the_opening_and_off_the_leaderboard(ann):
    change(opens=timezone.now() + timedelta(days=1))
    before, olga, oleg = leaderboard(), organiser(), person("oleg", "Owls", is_organiser=True)
    assert "Try a bot" in olga.get("/submissions/").text
    good, bad = post_file(olga, bot(1)).url, post_file(oleg, b"1/0", address="/submissions/?try").url
    sent = post_file(program(olga), bot(1), address="/api/submissions").json()
    assert post_file(oleg, bot(1)).status_code == 403
    assert post_file(ann, bot(1), address="/submissions/?try").status_code == 403
    run_ladder()
    assert "It passed its trial" in olga.get(good).text
    assert "ZeroDivisionError" in oleg.get(bad).text
    sent = program(olga).get(f"/api/submissions/{sent['id']}").json()
    assert (sent["state"], sent["is_active"], sent["is_only_tried"]) == ("works", False, True)
    assert leaderboard() == before
    assert ann.get(good).status_code == ann.get(f"/teams/{Team.for_trials().pk}/").status_code == 404
    assert ann.get(f"/games/?team={Team.for_trials().pk}").status_code == 404
    for address in ("/games/", "/organiser/again/", "/organiser/people/", "/admin/accounts/team/"):
        assert "&#x27; trials" not in olga.get(address).text


@pytest.mark.slow
def test_endless_builds_give_way_to_other_uploads(ann, monkeypatch):
    monkeypatch.setattr("judger.server.process.builds._FIRST_TURN_SECONDS", 1)
    for number, team in enumerate(["Ants", "Ants", "Bees", "Cats"]):
        manifest = f'build = "sleep {1000 + number}"\nrun = "true"'
        upload(person(team, team), zipped({"bot.toml": manifest.encode()}), "bot.zip")
    good = [upload(browser, bot(1)).pk for browser in (person("dee", "Dogs"), ann)]
    with ladder(builders=2) as running:
        while Submission.objects.filter(pk__in=good, state="waiting"):
            running.turn(0.1)
    assert Submission.objects.filter(pk__in=good, is_active=True).count() == 2
    assert Submission.objects.filter(state="waiting", is_delayed=False).count() == 4


@pytest.mark.slow
def test_a_trial_overtakes_a_slow_game(ann, monkeypatch):
    change(time_scale=100)
    open_contest()
    passed(upload(person("bob", "Bees"), bot(1, first="time.sleep(1000)")))
    Submission.objects.filter(team__is_house=True).update(is_active=False)
    Submission.objects.filter(team__name="sample:random").update(is_active=True)
    with ladder() as running:
        while not Status.read().busy:
            running.turn(0.05)
        monkeypatch.setattr("judger.server.process.loop._LONGEST_WAIT_FOR_A_TRIAL", 0)
        version = upload(ann, bot(2))
        while Submission.objects.get(pk=version.pk).state == "waiting":
            running.turn(0.05)
    assert (active(ann), Rules.current().pk in GameSet.objects.values_list("rules", flat=True)) == (1, False)


def test_server_data_1_gets_its_history(database_url):
    with tarfile.open(Path(__file__).parent / "data" / "contest-1.tar.xz") as sample:
        sample.extractall(filter="data")
    with closing(sqlite3.connect("contest/server.sqlite3")) as old, old:
        # Ann's v2 works after all, and she goes back to v1 in 2100. Game 1 gets a third seat.
        old.execute("UPDATE submissions_submission SET state = 'works' WHERE state = 'failed'")
        old.execute("UPDATE accounts_team SET chose_at = '2100-01-01 00:00:00' WHERE name = 'Ants'")
        for table in ("participation", "listing"):
            old.execute(f"UPDATE ladder_{table} SET result = 'draw' WHERE match_id < 3")
        old.execute(
            "INSERT INTO ladder_participation (match_id, seat, version_id, place, score, verdict, result) "
            "VALUES (1, 2, 1, 3, 0, 'OK', 'loss')"
        )
    with using("contest", database_url):
        ants = Submission.objects.filter(team__name="Ants").order_by("number")
        moments = [*(one.received for one in ants), datetime(2100, 1, 1, tzinfo=UTC)]
        assert [versions_at(at).get(team__name="Ants").number for at in moments] == [1, 2, 1]
        results = Participation.objects.filter(match__lt=3).values_list("result", flat=True)
        assert list(results) == ["win", "win", "loss", "draw", "draw"]
        assert Listing.objects.filter(match__lt=3, result="win").count() == 2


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
