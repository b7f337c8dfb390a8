"""Backups, migrations, and the move to PostgreSQL."""

import os
import shutil
import sqlite3
import subprocess
import tarfile
import venv
from contextlib import closing
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client

from judger.api import read_run
from judger.errors import CallerError
from judger.server import database
from judger.server.accounts.models import Team
from judger.server.backup import write_backup
from judger.server.events.models import Event
from judger.server.in_force import open_contest
from judger.server.ladder.models import Match, Rules
from judger.server.record.models import Act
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
    upload,
    using,
)
from tests.server.test_workshop import Tab
from tests.support import ROOT

SAMPLES = [pytest.param(path, id=path.name) for path in sorted(BIDS.parent.glob("contest-*.tar.xz"))]


def check_is_whole():
    """What `play_a_contest` made is there, and the contest can go on."""
    ann, olga = person("ann-login"), organiser()
    first, final = ann.team.submissions.get(number=1), Event.objects.earliest("pk")
    assert ann.get(f"/submissions/{first.pk}/download").getvalue() == bot(6, "ANN")
    for address in (
        f"/games/{Match.objects.last().pk}/",
        f"/events/{final.key}/site/index.html",
    ):
        assert olga.get(address).status_code == 200
    assert [row.name for row in read_run(final.run).standings] == ["Ants", "Bees"]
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


def restart(contest):
    open_contest()
    assert not contest.config_notices
    run_ladder()


def house():
    return {name: (row["team"], row["version"], row["games"]) for name, row in leaderboard().items()}


@pytest.mark.parametrize("kind", ["game", "logic"])
def test_a_backup_depends_on_nothing_outside_itself(contest, kind):
    live = Path(shutil.copytree(BIDS, "live"))
    if kind == "logic":
        shutil.copy(ROOT / "docs/examples/nim_logic.py", live)
    for name, bid in (("easy", 1), ("hard", 5)):
        (live / f"{name}.py").write_bytes(bot(bid))
    venv.create(live / "venv", symlinks=True)
    (next(live.glob("venv/lib/*/site-packages")) / "needed.py").touch()
    shutil.move(live / "venv", "venv")
    change(
        **{"game": None, kind: "../live" if kind == "game" else "../live/nim_logic.py"},
        house_bots=["../live/easy.py,depth=2", f"The boss={live.absolute()}/hard.py"],
        python="../venv/bin/python",
        games_per_version=2,
    )
    open_contest()
    if kind == "game":
        run_ladder()
    before = Rules.current().key, Rules.current().game.hash, house()
    change(house_bots=["waits-for-a-restart.py"], seats=99)
    write_backup(Path("copy"))
    shutil.rmtree("venv")
    for file in live.glob("*.py"):
        file.write_text("edited")
    Path("elsewhere").mkdir()
    with using(shutil.move("copy", "elsewhere")) as copy:
        open_contest()
        assert not copy.config_notices
        assert (Rules.current().key, Rules.current().game.hash, house()) == before
        assert {team.name for team in Team.objects.filter(submissions__number=1)} >= {
            "easy,depth=2",
            "The boss",
        }
        assert Team.objects.count() == 4
        subprocess.run([Rules.current().settings().python, "-c", "import needed"], check=True)


def test_a_moved_folder_plays_on_without_the_files_of_its_game_and_house_bots(contest):
    shutil.copytree(BIDS, "bids")
    Path("easy.py").write_bytes(bot(1))
    change(game="../bids", house_bots=["../easy.py"])
    open_contest()
    connection.close()
    with using(shutil.copytree(contest.path, "elsewhere/contest"), os.environ.get("DATABASE_URL")) as moved:
        open_contest()
        run_ladder()
        assert leaderboard().keys() == {"easy"}
        assert ["its own cop" in notice.text for notice in moved.config_notices] == [True, True]


def test_a_renamed_house_bot_keeps_its_team_and_its_rating(contest):
    (contest.path / "easy.py").write_bytes(bot(1))
    (contest.path / "hard.py").write_bytes(bot(5))
    change(house_bots=["easy.py", "hard.py"], games_per_version=2)
    restart(contest)
    easy, hard = house()["easy"], house()["hard"]
    assert easy[2] > 0

    def listing(*words):
        change(house_bots=list(words))
        open_contest()
        assert not contest.config_notices
        return house()

    (contest.path / "easy.py").rename(contest.path / "simple.py")
    assert listing("simple.py", "hard.py") == {"simple": easy, "hard": hard}
    assert listing("hard=simple.py", "simple=hard.py") == {"hard": easy, "simple": hard}
    assert listing("simple.py", "hard.py") == {"simple": easy, "hard": hard}
    (team := Team.objects.get(name="hard")).name = "The boss"
    team.save()
    assert listing("simple.py", "hard.py") == {"simple": easy, "The boss": hard}
    (contest.path / "hard.py").rename(contest.path / "strong.py")
    assert listing("simple.py", "strong.py") == {"simple": easy, "The boss": hard}
    (contest.path / "strong.py").write_bytes(bot(6))
    restart(contest)
    assert house()["The boss"][:2] == (hard[0], 2)
    assert listing("simple.py", "Queen=strong.py")["Queen"][:2] == (hard[0], 2)


def test_a_broken_house_bot_is_reported_and_one_that_was_withdrawn_untried_never_plays(contest):
    change(house_bots=["easy.py", "unbuilt"], games_per_version=2)
    (contest.path / "unbuilt").mkdir()
    (contest.path / "unbuilt/bot.toml").write_text('build = "false"\nrun = "true"')
    for sources in ([b"def f(:"], [bot(2), b"def f(:"]):
        for source in sources:
            (contest.path / "easy.py").write_bytes(source)
            open_contest()
        run_ladder()
        assert {name: row["version"] for name, row in leaderboard().items()} == {"easy": 1}
    page = organiser().get("/organiser/").text
    assert "easy v1 plays, but failed its trial game. It crashed. SyntaxError" in page
    assert "unbuilt v1 does not play. It does not build." in page


def test_a_backup_replaces_nothing(contest):
    Path("taken").mkdir()
    for out in (Path("taken"), contest.path / "inside"):
        with pytest.raises(CallerError, match="needs a new folder"):
            write_backup(out)


def unpack(sample):
    with tarfile.open(sample) as archive:
        archive.extractall(filter="data")


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_stored_samples_still_open(database_url, sample):
    """Each is a backup by make_sample.py, in one format of the data. Never change one that is released."""
    unpack(sample)
    with using("contest", database_url):
        open_contest()
        assert Rules.objects.count() == 1  # so the ratings are kept
        check_is_whole()


def test_server_data_2_keeps_a_whole_season(database_url):
    unpack(BIDS.parent / "contest-2.tar.xz")
    with using("contest", database_url):
        open_contest()
        ann, states = person("ann-login"), Event.objects.order_by("pk").values_list("key", "state")
        assert list(states) == [("final", "hidden"), ("cup", "revealed"), ("next", "scheduled")]
        assert ann.get(f"/games/{Match.objects.filter(set__title='cup, round 1').last().pk}/log").getvalue()
        guests = ann.get("/api/leaderboard?division=guests").json()["standings"]
        assert [row["name"] for row in guests] == ["Ants"]
        assert "# DRAFT-OF-ANN" in Tab("ann-login").text()
        assert "NEWS-OF-OLGA" in ann.get("/").text
        assert "NEWS-OF-OLGA" in Act.objects.filter(who="olga").latest("pk").details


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


def _delete_rows(file):
    with closing(sqlite3.connect(file)) as db, db:
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            db.execute(f"DELETE FROM {table} WHERE '{table}' != 'django_migrations'")


def _replace_by_another_programs(file):
    file.unlink()
    with closing(sqlite3.connect(file)) as db:
        db.execute("CREATE TABLE notes (text)")


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize(
    ("harm", "said"),
    [
        (Path.unlink, "is missing"),
        (lambda file: file.write_bytes(b""), "is empty"),
        (lambda file: file.write_text("Some other file."), "is damaged"),
        (lambda file: os.truncate(file, 8192), "is damaged"),
        (lambda file: os.truncate(file, file.stat().st_size - 1), "is damaged"),
        (_delete_rows, "holds no contest"),
        (_replace_by_another_programs, "holds no contest"),
        (lambda file: shutil.copy("other.sqlite3", file), "of another contest"),
    ],
)
def test_a_harmed_sqlite_file_is_refused_and_the_way_out_is_given(templates, sample, harm, said):
    shutil.copy(templates / "played" / "server.sqlite3", "other.sqlite3")
    unpack(sample)
    harm(Path("contest/server.sqlite3"))
    with empty_database() as url:
        for where in {None, url}:
            with pytest.raises(CallerError, match=f"({said}|empty database).*serve a backup"):
                using("contest", where).__enter__()


@pytest.mark.parametrize("newer", [".last-upload", "events/2"])
def test_an_older_copy_of_the_database_is_refused_until_its_loss_is_accepted(played, newer):
    if newer == ".last-upload":
        upload(person("ann-login"), bot(7)).delete()
    else:
        (played.path / newer).mkdir()
    with pytest.raises(CallerError, match=f"is older than.*{newer} out of the folder"):
        database.prepare()
    (played.path / newer).rename("away")
    database.prepare()


def test_a_database_whose_tables_were_emptied_is_neither_served_nor_backed_up(played):
    call_command("flush", interactive=False, verbosity=0)
    for act in (database.prepare, lambda: write_backup(Path("copy"))):
        with pytest.raises(CallerError, match="serve a backup"):
            act()


def test_data_of_a_later_release_is_left_alone(contest):
    connection.cursor().execute(
        "INSERT INTO django_migrations (app, name, applied) VALUES ('ladder', '9999_later', '2030-01-01')"
    )
    with pytest.raises(CallerError, match="later judger"):
        database.prepare()
