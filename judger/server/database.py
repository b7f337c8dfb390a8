"""Checks that a database is its folder's own, migrates it, and copies it between SQLite and PostgreSQL."""

import itertools
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import (
    DEFAULT_DB_ALIAS,
    DatabaseError,
    Error,
    OperationalError,
    connection,
    connections,
    transaction,
)
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from judger.errors import CallerError
from judger.server.contest import folder
from judger.server.durable import write_safely
from judger.server.events.models import Event
from judger.server.folder import ContestFolder
from judger.server.ladder.models import Rules
from judger.server.settings import sqlite
from judger.server.submissions.models import Submission

_ROWS_AT_A_TIME = 2000
_PAGE_BYTES = 4096
_WAY_OUT = (
    "Put the contest's own database back, or serve a backup of the contest. "
    "To begin a new contest, name a new folder."
)


def prepare() -> None:
    """Make the database ready to serve. If it is PostgreSQL, move the contest there from SQLite."""
    contest = folder()
    if connection.vendor == "sqlite":
        check_is_own()
        migrate(DEFAULT_DB_ALIAS)
        _pair(contest.in_sqlite)
        contest.in_postgresql.unlink(missing_ok=True)
        return
    is_moving = contest.database.exists() and not _has_rows(DEFAULT_DB_ALIAS, Rules)
    if not is_moving:
        check_is_own()
    migrate(DEFAULT_DB_ALIAS)
    if is_moving:
        with sqlite_file(contest.database) as source:
            _check_sqlite(source)
            migrate(source)
            logging.getLogger(__name__).info("Moving the contest from SQLite to PostgreSQL.")
            _pair(contest.in_postgresql)
            copy(source, DEFAULT_DB_ALIAS)
    _pair(contest.in_postgresql)
    if contest.database.exists():
        contest.database.rename(contest.database.with_suffix(".moved"))


def check_is_own() -> None:
    """Refuse a database that is damaged or is not the folder's own, since files and rows belong together."""
    contest = folder()
    if connection.vendor == "sqlite":
        if contest.in_postgresql.exists() and not contest.database.exists():
            raise CallerError(f"The contest in {contest.path} is kept in PostgreSQL. Set DATABASE_URL.")
        _check_sqlite(DEFAULT_DB_ALIAS)
    elif _has_rows(DEFAULT_DB_ALIAS, Rules) and _paired_id(contest.in_postgresql) != _database_id():
        raise CallerError(
            "DATABASE_URL names the database of another contest's folder. "
            "Name this folder's own, or an empty one for a new contest or a backup."
        )
    elif _has_begun() and _is_emptied(DEFAULT_DB_ALIAS):
        raise CallerError(f"DATABASE_URL names an empty database, and not that of {contest.path}. {_WAY_OUT}")
    else:
        _check_is_latest(DEFAULT_DB_ALIAS)


def _check_sqlite(alias: str) -> None:
    if problem := _sqlite_problem(alias):
        raise CallerError(f"{folder().database} {problem}. {_WAY_OUT}")
    _check_is_latest(alias)


def _check_is_latest(alias: str) -> None:
    """Refuse an older copy of the database, which lacks the folder's last upload or some of its events."""
    contest, newer = folder(), []
    if contest.last_upload.exists():
        upload = contest.last_upload.read_text("utf-8", "replace")
        if not Submission.objects.using(alias).filter(upload=upload).exists():
            newer.append(contest.last_upload)
    known = _event_numbers(alias)
    for run in sorted([*contest.finals.glob("*"), *contest.events.glob("*")]):
        if run.name.isdecimal() and run.is_dir() and int(run.name) not in known:
            newer.append(run)
    if newer:
        raise CallerError(
            f"The database is older than {contest.path}, and lacks some of its uploads or events. "
            "Put the latest one back, with any -wal file beside it, or serve a backup of the contest. "
            f"To go on without them, move {' and '.join(map(str, newer))} out of the folder."
        )


def _event_numbers(alias: str) -> set[int]:
    """Return the ids of the events. It works before the database is migrated, when they are finals."""
    numbers = set[int]()
    with connections[alias].cursor() as cursor:
        for table in {Event._meta.db_table, "finals_finals"} & {*cursor.db.introspection.table_names()}:
            cursor.execute(f"SELECT id FROM {table}")
            numbers |= {number for (number,) in cursor.fetchall()}
    return numbers


def _sqlite_problem(alias: str) -> str | None:
    contest = folder()
    # These come before connecting, which would make the file and throw its side files away.
    if not contest.database.exists():
        return "is missing" if _has_begun() else None
    if not (size := contest.database.stat().st_size):
        return "is empty" if _has_begun() else None
    # SQLite misses a cut within the last page. After a crash, its write-ahead log may hold the rest.
    is_cut = size % _PAGE_BYTES and not Path(f"{contest.database}-wal").exists()
    try:
        is_whole = not is_cut and _pragma(alias, "quick_check(1)") == "ok"
    except OperationalError:  # the disk's fault, and not the file's
        raise
    except DatabaseError:
        is_whole = False
    if not is_whole:
        return "is damaged"
    if not _has_begun():
        return None
    if _is_emptied(alias):
        return "holds no contest"
    if paired := _paired_id(contest.in_sqlite):
        is_own = paired == _database_id(alias)
    else:  # a folder of format 1 has only its uploads to tell by
        uploads = {str(path.relative_to(contest.uploads)) for path in contest.uploads.glob("*/*/[!.]*")}
        named = Submission.objects.using(alias).values_list("upload", flat=True)
        is_own = not uploads or not uploads.isdisjoint(named)
    return None if is_own else "is the database of another contest"


def _pragma(alias: str, name: str) -> str:
    with connections[alias].cursor() as cursor:
        return str(cursor.execute(f"PRAGMA {name}").fetchone()[0])


def _has_begun() -> bool:
    """Tell whether the folder shows that its database has held a contest."""
    contest = folder()
    return any(place.exists() for place in (contest.last_good, contest.uploads, contest.logs))


def _is_emptied(alias: str) -> bool:
    return not _has_rows(alias, Rules) or (folder().logs.exists() and not _has_rows(alias, Submission))


def _has_rows(alias: str, model: type[Rules | Submission]) -> bool:
    """Tell whether the model has any rows. It works before the database is migrated."""
    tables = connections[alias].introspection.table_names()
    return model._meta.db_table in tables and model.objects.using(alias).exists()


def _database_id(alias: str = DEFAULT_DB_ALIAS) -> bytes:
    """Return when the database was first migrated, which tells it from any other and survives a dump."""
    moments = MigrationRecorder(connections[alias]).migration_qs.values_list("applied", flat=True)
    return str(min((moment.timestamp() for moment in moments), default="")).encode()


def _paired_id(mark: Path) -> bytes | None:
    return mark.read_bytes() if mark.exists() else None


def _pair(mark: Path, alias: str = DEFAULT_DB_ALIAS) -> None:
    if _paired_id(mark) != _database_id(alias):
        write_safely(mark, [_database_id(alias)])


def migrate(alias: str) -> None:
    if is_outdated(alias):
        call_command("migrate", database=alias, verbosity=0)


def is_outdated(alias: str) -> bool:
    """Tell whether the database has migrations to come. One of a newer format is refused."""
    executor = MigrationExecutor(connections[alias])
    applied = {key for key in executor.loader.applied_migrations if key[0] != "finals"}  # events took over
    if unknown := applied - (executor.loader.disk_migrations or {}).keys():
        if not _has_rows(alias, Rules):
            raise CallerError(f"The database belongs to another program, with its {min(unknown)[0]} tables.")
        raise CallerError("A later judger has used this contest. Upgrade to it again, or restore a backup.")
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def merge_side_files() -> None:
    """Move all that SQLite's side files hold into its main file, even if another program has that open."""
    if connection.vendor == "sqlite":
        with suppress(Error):  # on a full disk they stay, and nothing is lost
            _pragma(DEFAULT_DB_ALIAS, "wal_checkpoint(TRUNCATE)")


def back_up_to(backup: ContestFolder) -> None:
    """Copy the database as of one moment into a new folder, as an SQLite file of today's format."""
    check_is_own()
    if not _has_rows(DEFAULT_DB_ALIAS, Rules):
        raise CallerError(f"{folder().path} has no contest in its database yet. Serve it first.")
    if connection.vendor == "sqlite":
        connection.cursor().execute("VACUUM INTO %s", [str(backup.database)])
    elif is_outdated(DEFAULT_DB_ALIAS):
        raise CallerError("An earlier judger wrote this database. Back it up with that, or serve it first.")
    with sqlite_file(backup.database) as target:
        migrate(target)
        if connection.vendor != "sqlite":
            copy(DEFAULT_DB_ALIAS, target)
        _pair(backup.in_sqlite, target)


@contextmanager
def sqlite_file(path: Path) -> Iterator[str]:
    """Open a second database, and yield the name that Django knows it by."""
    alias = "other"
    connections.settings[alias] = connections.configure_settings({DEFAULT_DB_ALIAS: sqlite(path)})[
        DEFAULT_DB_ALIAS
    ]
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]


def copy(source: str, target: str) -> None:
    """Copy every row of the contest as of one moment, into an empty database."""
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
