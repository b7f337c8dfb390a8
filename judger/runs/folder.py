"""Opens a run's folder, to play in it or to read it."""

import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from judger.bots.files import OUTPUT_MARKER
from judger.errors import CallerError, parameter, writing_to
from judger.runs import database, disk, format1
from judger.runs.schedule import BOTS, LOGS, Fixture
from judger.runs.store import Store
from judger.runs.wording import plural
from judger.sandbox.disks import sync_folder
from judger.sandbox.locks import locked

RUNS_FOLDER = Path("judger-runs")
SITE, PRIVATE_SITE = "site", "private-site"  # in a run's folder

log = logging.getLogger(__name__)


def new_run_folder(kind: str) -> Path:
    return RUNS_FOLDER / f"{time.strftime('%Y%m%d-%H%M%S')}-{kind}-{os.urandom(2).hex()}"


def holds_run(folder: Path) -> bool:
    return os.path.isfile(folder / database.FILENAME)


@contextmanager
def claimed(folder: Path, own_file: str) -> Iterator[None]:
    """Make `folder`, or take it again if it has `own_file`, and keep other writers out."""
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if (found := set(os.listdir(folder)) - {OUTPUT_MARKER}) and own_file not in found:
            raise CallerError(
                f"{folder} holds other files and no run. Give {parameter('out')} a new or empty folder."
            )
        (folder / OUTPUT_MARKER).touch()
        if folder.parent == RUNS_FOLDER:
            (RUNS_FOLDER / OUTPUT_MARKER).touch()
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(folder / OUTPUT_MARKER, wait=False))
        except BlockingIOError:
            raise CallerError(
                f"{folder} is in use by another judger. "
                f"Wait for it to end, or choose another {parameter('out')}."
            ) from None
        yield


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Lock a run's folder and open its store for playing. An older format is brought up to date."""
    journal = disk.journal_mode(folder)
    with (
        claimed(folder, database.FILENAME),
        database.explaining_errors(folder),
        closing(database.connect(folder / database.FILENAME, "rwc")) as db,
    ):
        version = database.checked_version(db, folder)
        if version == 0:
            database.create(db)
        elif version == 1:
            with closing(_migrated(db, folder)) as new:
                new.backup(db)
        elif version < database.VERSION:
            db.execute(f"PRAGMA user_version = {database.VERSION}")
        if journal == "WAL":  # a commit then outlives this process without waiting for the disk
            db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        else:
            db.execute(f"PRAGMA journal_mode = {journal}")
        try:
            database.keep_checksum(db)
            store = Store(folder, db)
            _check_logs(store)
            for secrets in (BOTS, LOGS):
                (folder / secrets).mkdir(mode=0o700, exist_ok=True)
            sync_folder(folder)
            yield store
        finally:
            with suppress(sqlite3.Error):  # at rest it is one file, which opens in a read-only folder too
                db.rollback()
                db.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")


def copy_store(folder: Path) -> Store:
    """Make a private copy of the store as it is now, with today's tables. Close its `db` when done."""
    if not holds_run(folder):
        raise CallerError(f"{folder} holds no run. Name the folder of a comparison or a tournament.")
    with database.explaining_errors(folder), ExitStack() as on_failure:
        db = on_failure.enter_context(closing(database.connect()))
        # Not opened read-only, since that could not recover from a killed writer.
        with database.expecting_damage(folder), closing(database.connect(folder / database.FILENAME)) as file:
            file.backup(db)
        version = database.checked_version(db, folder)
        if version == 1:
            with closing(db):
                db = on_failure.enter_context(closing(_migrated(db, folder)))
        elif version == 0:
            database.create(db)
        on_failure.pop_all()
    return Store(folder, db)


def _migrated(old: sqlite3.Connection, folder: Path) -> sqlite3.Connection:
    with ExitStack() as on_failure:
        db = on_failure.enter_context(closing(database.connect()))
        database.create(db)
        database.keep_checksum(db)
        with database.expecting_damage(folder), db:
            format1.migrate(old, Store(folder, db))
        on_failure.pop_all()
    return db


def _check_logs(store: Store) -> None:
    """Forget the games whose logs did not survive, since nothing waits for the disk as games end."""
    lost = 0
    with store.db as db:
        if not (store.folder / LOGS).exists():  # no power cut does that, so its owner has
            db.execute("UPDATE matches SET log_checksum = NULL")
        for games in store.sets("EXISTS (SELECT 1 FROM matches WHERE set_id = id)"):
            for rotation, expected in db.execute(
                "SELECT rotation, log_checksum FROM matches WHERE set_id = ? AND log_checksum NOT NULL",
                [games.id],
            ).fetchall():
                path = store.folder / (fixture := Fixture(games, rotation)).log
                is_old = expected == format1.UNKNOWN_CHECKSUM
                if not (disk.is_whole_log(path) if is_old else disk.log_checksum(path) == expected):
                    store.forget(fixture)
                    lost += 1
    if lost:
        log.warning("Logs are missing or damaged, so %s will be played again.", plural(lost, "game"))
