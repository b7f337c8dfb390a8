"""Every byte is under some budget, and failed uploads are in nobody's way."""

import secrets
import shutil

import pytest

from judger.bots.cache import cache_folder
from judger.bots.pack import zipped
from judger.server.events.models import Event
from judger.server.ladder.models import Match
from judger.server.process import disk
from judger.server.status import Status
from judger.server.submissions import versions
from judger.server.submissions.models import Submission
from tests.server.live import bot
from tests.server.support import (
    change,
    hold_event,
    organiser,
    passed,
    person,
    post_file,
    run_ladder,
    upload,
)


@pytest.fixture
def ann(contest):
    change(games_per_version=2, team_disk_mb=1)
    return person("ann", "Ants")


def test_one_team_cannot_fill_the_disk(ann):
    assert [post_file(ann, bytes(400_000)).status_code for _ in range(3)] == [302, 302, 413]
    assert post_file(person("bob", "Bees"), bytes(400_000)).status_code == 302


def test_only_the_active_version_stays_unpacked_and_built_and_only_within_the_budget(ann, contest):
    own = f"# {secrets.token_hex()}"  # other tests share the cache
    large_build = b'build = "head -c 2000000 /dev/zero >junk"\nrun = "python main.py"'
    for files in (
        {"main.py": bot(1, first=own)},
        {"main.py": bot(2, first=own)},
        {"main.py": bot("1/0", first=own)},
        {"main.py": bot(3, first=own), "weights": bytes(2 << 20)},
        {"main.py": bot(4, first=own), "bot.toml": large_build},
    ):
        upload(ann, zipped(files), "bot.zip")
    run_ladder()
    first, second, _, unpacked, built = uploads = list(ann.team.submissions.order_by("number"))
    assert "unpacks to more than 1 MB" in unpacked.problem
    assert "built, it takes more than 1 MB" in built.problem

    def kept():
        unpacked = [one for one in uploads if (contest.bots / one.hash).exists()]
        assert unpacked == [one for one in uploads if any(cache_folder("builds").glob(f"{one.hash}*"))]
        return unpacked

    assert kept() == [second]
    ann.post(f"/submissions/{first.pk}/activate")
    change(games_per_version=6)
    run_ladder()
    assert kept() == [first]


def test_failed_uploads_make_room_for_the_next(ann):
    works = passed(upload(ann, bytes(300_000)))
    oldest, newer = upload(ann, bytes(300_000)), upload(ann, bytes(300_000))
    for version in (oldest, newer):
        versions.reject(version, "It crashed.")
    assert post_file(ann, bytes(800_000)).status_code == 413
    upload(ann, bytes(300_000))
    assert [one.file.exists() for one in (works, oldest, newer)] == [True, False, True]
    assert "removed to make room" in ann.get(f"/submissions/{oldest.pk}/").text
    assert ann.get(f"/submissions/{oldest.pk}/download").status_code == 410
    organiser().post(f"/organiser/uploads/{oldest.pk}/again")
    assert Submission.objects.get(pk=oldest.pk).state == "failed"


def test_failures_lock_a_team_out_only_if_they_are_many_and_only_for_minutes(ann):
    change(uploads_per_hour=2)
    for _ in range(20):
        versions.reject(upload(ann, b"?"), "It crashed.")
    reply = post_file(ann, bot(1))
    assert (reply.status_code, "in 5 minutes" in reply.text) == (429, True)


def test_events_count_against_the_log_budget_and_stop_when_they_fill_it(played):
    (Event.objects.get().run / "padding").write_bytes(bytes(1 << 20))
    change(log_budget_mb=1)
    event = hold_event("second")
    assert (event.state, "all of the 1 MB" in event.problem) == ("stopped", True)
    assert not Match.objects.filter(log_bytes__gt=0).exists()
    assert Status.read().log_bytes > 1 << 20
    change(log_budget_mb=2)
    organiser().post("/organiser/events/second/change", {"change": "resume"})
    run_ladder()
    assert Event.objects.last().state == "hidden"


def test_the_caches_disk_is_watched(contest, monkeypatch):
    usage = shutil.disk_usage(contest.path)._replace(total=10**12, free=10**11)
    for full, is_low in ((None, False), (cache_folder("builds"), True), (contest.path, True)):
        monkeypatch.setattr(
            shutil, "disk_usage", lambda path, full=full: usage._replace(free=0) if path == full else usage
        )
        assert disk.is_disk_low() == is_low
