"""Each test gets a contest of its own: in SQLite, or on the server whose URL is JUDGER_TEST_POSTGRESQL."""

import os
import shutil

import django
import pytest
from django.conf import settings

import judger.server.settings

settings.configure(**{key: value for key, value in vars(judger.server.settings).items() if key.isupper()})
settings.ALLOWED_HOSTS = ["testserver"]
settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
settings.WHITENOISE_AUTOREFRESH = True  # or else each new client reads all the static files
django.setup()

from tests.server import support  # noqa: E402


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    """A contest with only its house bots, and one in which teams have played."""
    folder = tmp_path_factory.mktemp("contests")
    with support.using(folder / "new"), support.seeded("new"):
        support.begin()
    shutil.copytree(folder / "new", folder / "played")
    with support.using(folder / "played"), support.seeded("played"):
        support.play_a_contest()
    return folder


@pytest.fixture(autouse=True)
def same_luck():
    with support.seeded("test"):
        yield


@pytest.fixture(autouse=True)
def shared_workers(monkeypatch):
    """Lets a worker outlast a test and its folder, since starting one costs more than most tests' games."""
    monkeypatch.setattr(
        "judger.workers.worker._surroundings", lambda: os.environ | {"PYTEST_CURRENT_TEST": ""}
    )


@pytest.fixture(scope="session")
def empty_tables(tmp_path_factory):
    """The URL of a migrated database, as copying one is far quicker than migrating another."""
    with support.empty_database() as url:
        if url:
            with support.using(tmp_path_factory.mktemp("tables") / "contest", url):
                pass
        yield url


@pytest.fixture
def database_url(monkeypatch, request, empty_tables):
    """Of an empty database, or None for SQLite. Servers that the test starts get it too."""
    monkeypatch.delenv("DATABASE_URL", raising=False)
    is_for_a_copy = "templates" in request.fixturenames
    with support.empty_database(empty_tables if is_for_a_copy else None) as url:
        if url:
            monkeypatch.setenv("DATABASE_URL", url)
        yield url


def _copy(template, url):
    shutil.copytree(template, "contest")
    with support.using(os.path.abspath("contest"), url) as folder:
        yield folder


@pytest.fixture
def contest(templates, database_url):
    yield from _copy(templates / "new", database_url)


@pytest.fixture
def played(templates, database_url):
    yield from _copy(templates / "played", database_url)
