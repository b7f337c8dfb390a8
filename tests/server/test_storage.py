"""Backups, migrations, and the move to PostgreSQL."""

import tarfile
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client

from judger.api import read_run
from judger.errors import CallerError
from judger.games import find_game
from judger.server import database
from judger.server.backup import write_backup
from judger.server.finals.models import Finals
from judger.server.ladder.models import Match
from judger.server.running import open_contest
from tests.server.live import BIDS, bot
from tests.server.support import (
    change,
    check_counts,
    empty_database,
    leaderboard,
    organiser,
    person,
    run_ladder,
    tried,
    using,
)


def check_is_whole():
    """What `play_a_contest` made is there, and the contest can go on."""
    ann, olga = person("ann-login"), organiser()
    first = ann.team.submissions.get(number=1)
    assert ann.get(f"/submissions/{first.pk}/download").getvalue() == bot(6, "ANN")
    for address in (
        f"/games/{Match.objects.last().pk}/",
        f"/finals/{Finals.objects.get().pk}/site/index.html",
    ):
        assert olga.get(address).status_code == 200
    assert [row.name for row in read_run(Finals.objects.get().run).standings] == ["Ants", "Bees"]
    assert leaderboard()["Ants"]["games"] > 0
    assert tried(ann, bot(7)).number == leaderboard()["Ants"]["version"] == 3
    check_counts()


def test_a_backup_is_restored_by_serving_it(played):
    before = Client().get("/api/games").json(), leaderboard()
    write_backup(Path("copy"))
    played.path.rename("lost")
    with empty_database() as url, using("copy", url):
        assert (Client().get("/api/games").json(), leaderboard()) == before
        check_is_whole()
    assert Path("copy").stat().st_mode & 0o077 == 0


def test_a_backup_plays_on_without_the_files_of_its_house_bots(contest):
    (contest.path / "easy.py").write_bytes(bot(1))
    change(house_bots=["easy.py"])
    open_contest(find_game(BIDS))
    write_backup(Path("copy"))
    with using("copy"):
        open_contest(find_game(BIDS))
        run_ladder()
        assert leaderboard().keys() == {"easy"}


def test_a_backup_replaces_nothing(contest):
    Path("taken").mkdir()
    for out in (Path("taken"), contest.path / "inside"):
        with pytest.raises(CallerError, match="needs a new folder"):
            write_backup(out)


def test_the_stored_sample_still_opens(database_url):
    """It is a backup of `play_a_contest`, as the first release of the server wrote it. Never change it."""
    with tarfile.open(Path(__file__).parent / "data" / "contest-1.tar.xz") as sample:
        sample.extractall(filter="data")
    with using("contest", database_url):
        check_is_whole()


def test_every_change_to_the_models_has_a_migration(contest):
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)


def test_a_folder_is_never_paired_with_the_wrong_database(played, database_url):
    if database_url:
        with pytest.raises(CallerError, match="Set DATABASE_URL"), using(played.path):
            pass
        with pytest.raises(CallerError, match="another contest"), using("other", database_url):
            pass
        with empty_database() as url, using("other", url):
            pass
        with pytest.raises(CallerError, match="another contest"), using("other", database_url):
            pass
        with (
            pytest.raises(CallerError, match="an empty database"),
            empty_database() as url,
            using(played.path, url),
        ):
            pass
    else:
        connection.close()
        played.database.unlink()
        with pytest.raises(CallerError, match="is missing"):
            database.prepare()


def test_data_of_a_later_release_is_left_alone(contest):
    connection.cursor().execute(
        "INSERT INTO django_migrations (app, name, applied) VALUES ('ladder', '9999_later', '2030-01-01')"
    )
    with pytest.raises(CallerError, match="later judger"):
        database.prepare()
