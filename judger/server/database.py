"""Brings the database up to date, and copies a contest between SQLite and PostgreSQL."""

import itertools
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from judger.errors import CallerError
from judger.server.contest import folder
from judger.server.durable import write_safely
from judger.server.ladder.models import Rules
from judger.server.settings import sqlite

_ROWS_AT_A_TIME = 2000


def prepare() -> None:
    """Files and rows belong together, so a folder is never paired with another contest's database."""
    contest = folder()
    check_is_named()
    migrate(DEFAULT_DB_ALIAS)
    if connection.vendor == "sqlite":
        contest.in_postgresql.unlink(missing_ok=True)
        return
    is_empty = not Rules.objects.exists()
    if not is_empty and not is_its_own():
        raise CallerError("DATABASE_URL names the database of another contest's folder. Name an empty one.")
    if is_empty and contest.uploads.exists() and not contest.database.exists():
        raise CallerError(f"DATABASE_URL names an empty database, and not that of {contest.path}.")
    write_safely(contest.in_postgresql, [_birth()])
    if contest.database.exists():
        if is_empty:
            logging.getLogger(__name__).info("Moving the contest from SQLite to PostgreSQL.")
            with sqlite_file(contest.database) as source:
                copy(source, DEFAULT_DB_ALIAS)
        contest.database.rename(contest.database.with_suffix(".moved"))


def is_its_own() -> bool:
    """Whether the PostgreSQL database is the one that this folder was paired with."""
    mark = folder().in_postgresql
    return mark.exists() and mark.read_bytes() == _birth()


def _birth() -> bytes:
    """When it was first migrated. That tells it from any other, and survives a dump and a new URL."""
    moments = MigrationRecorder(connection).migration_qs.values_list("applied", flat=True)
    return str(min(moments).timestamp()).encode()


def check_is_named() -> None:
    if connection.vendor == "sqlite" and not folder().database.exists():
        if folder().in_postgresql.exists():
            raise CallerError(f"The contest in {folder().path} is kept in PostgreSQL. Set DATABASE_URL.")
        if folder().uploads.exists():
            raise CallerError(f"{folder().database} is missing. Restore the contest from a backup.")


def migrate(alias: str) -> None:
    executor = MigrationExecutor(connections[alias])
    if executor.loader.applied_migrations.keys() - (executor.loader.disk_migrations or {}).keys():
        raise CallerError("A later judger has used this contest. Upgrade to it again, or restore a backup.")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", database=alias, verbosity=0)


@contextmanager
def sqlite_file(path: Path) -> Iterator[str]:
    """A second database, up to date, by the name that Django knows it."""
    alias = "other"
    connections.settings[alias] = connections.configure_settings({DEFAULT_DB_ALIAS: sqlite(path)})[
        DEFAULT_DB_ALIAS
    ]
    try:
        migrate(alias)
        yield alias
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]


def copy(source: str, target: str) -> None:
    """Every row of the contest as of one moment, into an empty database."""
    models = [
        model for app in (*settings.OWN_APPS, "sessions") for model in apps.get_app_config(app).get_models()
    ]
    with transaction.atomic(source), transaction.atomic(target):
        if connections[source].vendor == "postgresql":
            connections[source].cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        for model in models:
            rows = model._base_manager.using(source).order_by().iterator(_ROWS_AT_A_TIME)
            while some := list(itertools.islice(rows, _ROWS_AT_A_TIME)):
                model._base_manager.using(target).bulk_create(some)
        for statement in connections[target].ops.sequence_reset_sql(no_style(), models):
            connections[target].cursor().execute(statement)
