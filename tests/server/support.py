"""Contests in this process, where a test turns the ladder by hand. They go the same way each time."""

import gzip
import io
import os
import random
import re
import secrets
import zipfile
from base64 import b64decode
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

import dj_database_url
import psycopg
from django.conf import settings
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connections
from django.test import Client
from django.utils import timezone

from judger.games import find_game
from judger.match.settings import SEED_BITS
from judger.server import database
from judger.server.accounts.models import Team, Token, User
from judger.server.contest import folder
from judger.server.events import schedule as events
from judger.server.folder import ContestFolder
from judger.server.in_force import open_contest
from judger.server.ladder.models import GameSet, HeadToHead, Match, Meeting, Participation, Rules
from judger.server.process import loop, sets
from judger.server.settings import sqlite
from judger.server.submissions import versions
from judger.server.submissions.models import Submission
from judger.stats import tally
from tests.server.live import BIDS, bot

POSTGRESQL = os.environ.get("JUDGER_TEST_POSTGRESQL")
PASSWORD = "correct horse"


@contextmanager
def empty_database(like=None):
    """Has the tables of the database whose URL is `like`, or none."""
    if not POSTGRESQL:
        yield None
        return
    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(POSTGRESQL, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2] if like else 'DEFAULT'}")
        try:
            yield f"{POSTGRESQL.rpartition('/')[0]}/{name}"
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def using(path, url=None):
    before = settings.CONTEST, connections.settings["default"]
    contest = ContestFolder(Path(path))
    contest.create()
    chosen = dj_database_url.parse(url) if url else sqlite(contest.database)
    _switch(contest, connections.configure_settings({"default": chosen})["default"])
    try:
        database.prepare()
        yield contest
    finally:
        _switch(*before)


def _switch(contest, chosen):
    connections["default"].close()
    del connections["default"]
    settings.CONTEST, connections.settings["default"] = contest, chosen
    cache.clear()


def begin():
    change(game=str(BIDS), games_per_version=4)
    open_contest(find_game(BIDS))
    run_ladder()


def change(**values):
    folder().change_config(values)


@contextmanager
def seeded(seed):
    """Fixes the ladder's choices, and the seeds of its sets, of challenges and of events."""
    luck = random.Random(seed)
    with ExitStack() as stack:
        for module in ("process.sets", "ladder.games", "events.schedule"):
            stack.enter_context(
                patch(f"judger.server.{module}.random_seed", lambda: luck.getrandbits(SEED_BITS))
            )
        yield


@contextmanager
def ladder(builders=1):
    """It fits at every look, and has one worker, so that work ends in the order in which it began."""
    with (
        patch.multiple(sets, _SHORTEST_WAIT_TO_FIT=0, _SHARE_FOR_FITTING=1e9),
        patch("judger.server.process.builds._BUILDERS", builders),
        patch.multiple(loop, _MOST_ASIDE=1, _LONGEST_WAIT_FOR_A_TRIAL=1e9, _LONGEST_WAIT_FOR_PRACTICE=1e9),
        closing(loop.Loop(Rules.current(), 1)) as running,
    ):
        yield running


def step(running):
    """Unlike a turn, it looks before every choice, and no game overtakes a build. False if it had no work."""
    running.look()
    running.give_work()
    while running.has_tasks_aside:
        running.collect_aside(1)
        running.look()
        running.give_work()
    was_busy = running.is_busy
    running.collect(0.05 * was_busy)
    running.report()
    return was_busy


def run_ladder():
    """Runs the ladder until it rests."""
    with ladder() as running:
        while step(running):
            pass


def person(name, team=None, **fields):
    """A browser in which that user has signed in."""
    team = team and Team.objects.get_or_create(name=team)[0]
    user = User.objects.get_or_create(username=name, defaults={"team": team, **fields})[0]
    browser = Client()
    browser.force_login(user)
    browser.user, browser.team = user, user.team
    return browser


def organiser():
    return person("olga", is_organiser=True)


def assistant():
    return person("asha", is_assistant=True)


def program(browser):
    """A client of the API, with a token of that user's."""
    return Client(headers={"Authorization": f"Bearer {Token.issue(browser.user)}"})


def post_file(browser, content, name="main.py", address="/submissions/", **fields):
    return browser.post(address, {"file": SimpleUploadedFile(name, content), **fields})


def upload(browser, content, name="main.py", **fields):
    reply = post_file(browser, content, name, **fields)
    assert reply.status_code == 302, reply.text
    return browser.team.submissions.latest("number")


def tried(browser, content, name="main.py"):
    version = upload(browser, content, name)
    run_ladder()
    return Submission.objects.get(pk=version.pk)


def passed(version):
    """Ends an upload's trial well, without playing it."""
    version.hash = version.sha256
    versions.accept(version)
    return version


def leaderboard():
    return {row["name"]: row for row in Client().get("/api/leaderboard").json()["standings"]}


def revealed(content):
    """With all that is packed in it: archives, logs, and the viewer's data."""
    parts = [content]
    if content.startswith(b"\x1f\x8b"):
        parts.append(revealed(gzip.decompress(content)))
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts += [revealed(archive.read(name)) for name in archive.namelist()]
    # Only at the start of a word, as a random CSRF token may hold these letters.
    parts += [revealed(b64decode(packed)) for packed in re.findall(rb"\bH4sI[\w+/=]+", content)]
    return b"".join(parts)


def pass_the_deadline():
    change(deadline=timezone.now() - timedelta(microseconds=1))


def schedule(key, **terms):
    """Puts an event in contest.toml, by default one whose moment has just passed."""
    change(events={key: {"at": timezone.now(), "games": 2} | terms})
    events.follow()
    events.close_entries(timezone.now())
    return events.current(key)


def hold_event(key, **terms):
    schedule(key, **terms)
    run_ladder()
    return events.current(key)


def play_a_contest():
    """Each secret names its owner. Ann's v2 fails its trial, and the event is hidden."""
    ann, bob = person("ann-login", "Ants"), person("bob-login", "Bees")
    upload(ann, bot(6, "ANN"), note="NOTE-OF-ANN")
    upload(ann, b"raise KeyError('TRACEBACK-OF-ANN')")
    upload(bob, bot(4, "BOB"))
    run_ladder()
    ann.post(f"/teams/{bob.team.pk}/challenge")
    run_ladder()
    hold_event("final")


def check_counts():
    """Every stored game counts exactly once, and has its log."""
    rules, counted = Rules.current(), tally.Tally(Rules.current().seats)
    games = Counter()
    for one in GameSet.objects.filter(state="done", rules=rules).prefetch_related(
        "matches__players__version"
    ):
        matches = [list(match.players.all()) for match in one.matches.all()]
        assert [len(match) for match in matches] == [rules.seats] * rules.seats
        if one.is_rated:
            places = [{player.version_id: player.place for player in match} for match in matches]
            counted.add(places, one.fingerprint is not None)
            games.update({player.version.team_id: rules.seats * (rules.seats - 1) for player in matches[0]})
    rows = Meeting.objects.filter(rules=rules, games__gt=0).values_list(*tally.PairTally._fields)
    assert set(rows) == set(counted.meetings.values())
    for team, count in games.items():
        assert sum(HeadToHead.objects.filter(rules=rules, team=team).values_list("games", flat=True)) == count
    assert Participation.objects.count() >= 2 * Match.objects.count()
    for match in Match.objects.filter(log_bytes__gt=0):
        assert folder().log(match.pk).stat().st_size == match.log_bytes
