"""The SQLite file of a run: its tables, its version, and how damage to it is found.

SQLite does not notice a changed byte within a row. So triggers keep the sum of every row's checksum, in the
same transaction as the row, and the sum is checked whenever a run is opened.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from judger.errors import CallerError, JudgerError, JudgerFault
from judger.runs.schedule import LOGS

FILENAME = "run.sqlite"
VERSION = 3  # it has the tables of 2, whose reader would give all the games of a set one seed
_APPLICATION_ID = int.from_bytes(b"jdgr")
_TABLES = ("meta", "bots", "sets", "matches", "participants", "faults")
# A file's schema is compared with this as text, so a change to either needs a new VERSION.
_SCHEMA = f"""
BEGIN;
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- JSON, such as the settings and the plan
CREATE TABLE bots (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, hash TEXT NOT NULL, params TEXT NOT NULL,
    duplicate INTEGER NOT NULL, is_baseline INTEGER NOT NULL DEFAULT 0,
    original TEXT,  -- JSON: the name of its hand-in
    position INTEGER,  -- in the order given; NULL once it is changed or left out
    failure TEXT,  -- JSON: the summary and output of a failed build
    UNIQUE (hash, params, duplicate)
);
CREATE TABLE sets (
    id INTEGER PRIMARY KEY,
    bots TEXT NOT NULL,  -- their ids, as in 1v2
    number INTEGER NOT NULL, seed INTEGER NOT NULL, round INTEGER,
    counted INTEGER NOT NULL,  -- a bit for each rotation that the present plan wants
    sample INTEGER,  -- once all are played: equal for sets of the same games
    UNIQUE (bots, number)
);
CREATE INDEX sets_by_sample ON sets (bots, sample, number) WHERE sample NOT NULL;
CREATE INDEX sets_by_round ON sets (round) WHERE round NOT NULL;
CREATE TABLE matches (
    set_id INTEGER, rotation INTEGER,
    sample INTEGER NOT NULL,  -- equal for the same seats, opening, moves and places
    log_checksum INTEGER,  -- NULL once the logs are thrown away
    result TEXT NOT NULL,  -- JSON, as from `judger match --json`
    PRIMARY KEY (set_id, rotation)
);
CREATE TABLE participants (
    set_id INTEGER, rotation INTEGER, seat INTEGER,
    bot INTEGER NOT NULL, score NOT NULL, place INTEGER, verdict TEXT NOT NULL,
    PRIMARY KEY (set_id, rotation, seat)
) WITHOUT ROWID;
CREATE TABLE faults (set_id INTEGER, rotation INTEGER, message TEXT NOT NULL, PRIMARY KEY (set_id, rotation));
CREATE TABLE checksum (total INTEGER NOT NULL);
INSERT INTO checksum VALUES (0);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""
_OF_THE_DISK = ("FULL", "IOERR", "CANTOPEN", "READONLY", "BUSY", "LOCKED", "PERM", "PROTOCOL")


def connect(path: Path | None = None, mode: str = "rw") -> sqlite3.Connection:
    """Open the database at `path`, or else a temporary one that goes when it is closed."""
    # Not `as_uri`, since SQLite refuses the host that it gives a Windows network drive.
    address = f"file:{quote(os.fsencode(path.resolve()))}?mode={mode}" if path else ""
    db = sqlite3.connect(address, timeout=30, uri=True, check_same_thread=False)
    db.create_function("crc", -1, lambda *row: zlib.crc32(ascii(row).encode()), deterministic=True)
    return db


def create(db: sqlite3.Connection) -> None:
    db.executescript(_SCHEMA)


def keep_checksum(db: sqlite3.Connection) -> None:
    """Add the triggers that keep the checksum up to date. Call this before writing."""
    db.execute("PRAGMA recursive_triggers = ON")  # or REPLACE would skip them
    for table in _TABLES:
        new, old = (_checksum(db, table, f"{row}.") for row in ("NEW", "OLD"))
        for event, change in (("INSERT", f"+ {new}"), ("DELETE", f"- {old}"), ("UPDATE", f"+ {new} - {old}")):
            db.execute(
                f"CREATE TEMP TRIGGER {table}_{event} AFTER {event} ON main.{table} "
                f"BEGIN UPDATE checksum SET total = total {change}; END"
            )


def checked_version(db: sqlite3.Connection, folder: Path) -> int:
    """Return the file's format, or 0 if it is blank. Refuse one that is damaged, newer or not ours."""
    with expecting_damage(folder):
        db.execute("PRAGMA cache_size = -256")  # kilobytes; it also bounds a sort's memory
        application, version = (_one(db, f"PRAGMA {name}") for name in ("application_id", "user_version"))
        if not application and not _schema(db):
            if (folder / LOGS).exists():  # which is made only once the tables are
                raise ValueError
            return 0
        if application != _APPLICATION_ID:
            raise CallerError(
                f"{folder / FILENAME} is damaged, or is no run of judger's. Choose another folder."
            )
        if version > VERSION:
            raise CallerError(
                f"The run in {folder} has format {version}, newer than the {VERSION} that this judger reads. "
                "Upgrade judger to open it."
            )
        if _one(db, "PRAGMA integrity_check(1)") != "ok" or not (version == 1 or _is_intact(db, version)):
            raise ValueError
    return int(version)


@contextmanager
def explaining_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        if _is_of_the_disk(error):
            raise JudgerFault(
                f"Cannot use {folder / FILENAME}: {error}. Check that its disk has space and can be "
                "written to, then try again."
            ) from None
        if type(error) is sqlite3.DatabaseError:
            raise _damaged(folder) from None
        raise


@contextmanager
def expecting_damage(folder: Path) -> Iterator[None]:
    """Report nearly any exception as damage, while reading what is not checked yet."""
    try:
        yield
    except Exception as error:
        if isinstance(error, JudgerError) or _is_of_the_disk(error):
            raise
        raise _damaged(folder) from None


def _damaged(folder: Path) -> CallerError:
    return CallerError(f"{folder / FILENAME} is damaged. Restore it from a backup, or choose another folder.")


def _is_of_the_disk(error: Exception) -> bool:
    return any(word in getattr(error, "sqlite_errorname", "") for word in _OF_THE_DISK)


def _is_intact(db: sqlite3.Connection, version: object) -> bool:
    with closing(connect()) as blank:
        create(blank)
        if version not in (2, VERSION) or _schema(db) != _schema(blank):
            return False
    sums = (f"(SELECT coalesce(sum({_checksum(db, table)}), 0) FROM {table})" for table in _TABLES)
    return bool(_one(db, f"SELECT (SELECT total FROM checksum) = {' + '.join(sums)}"))


def _checksum(db: sqlite3.Connection, table: str, row: str = "") -> str:
    columns = (row + name for _, name, *_ in db.execute(f"PRAGMA table_info({table})"))
    return f"crc({', '.join(columns)})"


def _schema(db: sqlite3.Connection) -> set[object]:
    return set(db.execute("SELECT type, name, tbl_name, sql FROM sqlite_master"))


def _one(db: sqlite3.Connection, query: str) -> Any:
    return db.execute(query).fetchone()[0]
