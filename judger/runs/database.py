"""The SQLite file of a run: its tables, its version, and how it is opened.

Rows are never rewritten for a new plan. `bots.place` and `pairings.games` say which of them count now.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from judger.bots.snapshot import Snapshot
from judger.errors import CallerError, JudgerFault
from judger.games import ResolvedGame, find_game
from judger.games.find import describe_logic
from judger.match.spec import Settings
from judger.runs.schedule import BOTS

FILENAME = "run.sqlite"
VERSION = 1
FLAGS = {"sandbox": "--sandbox", "time_scale": "--time-scale", "memory_mb": "--memory", "python": "--python"}
_APPLICATION_ID = int.from_bytes(b"jdgr")
_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- settings, seed and plan, as JSON
CREATE TABLE bots (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, hash TEXT NOT NULL, twin INTEGER NOT NULL,
    place INTEGER,  -- on the command line; NULL once it is changed or left out
    failure TEXT,  -- JSON: the summary and output of a failed build
    UNIQUE (hash, twin)
);
CREATE TABLE pairings (
    first INTEGER, second INTEGER,
    games INTEGER NOT NULL,  -- those with a lower number count
    PRIMARY KEY (first, second)
);
CREATE TABLE games (
    first INTEGER, second INTEGER, number INTEGER,
    points INTEGER NOT NULL,  -- the first bot's: 2 for a win, 1 for a draw
    first_verdict TEXT NOT NULL, second_verdict TEXT NOT NULL,
    sample BLOB NOT NULL,  -- equal for the same seats, opening, moves and outcome
    result TEXT NOT NULL,  -- JSON, as from `judger match --json`
    PRIMARY KEY (first, second, number)
);
CREATE TABLE pairs (
    first INTEGER, second INTEGER,
    number INTEGER,  -- that of its second game
    points INTEGER NOT NULL, sample BLOB NOT NULL,
    PRIMARY KEY (first, second, number)
) WITHOUT ROWID;
CREATE INDEX pairs_by_sample ON pairs (first, second, sample, number);
CREATE TABLE faults (
    first INTEGER, second INTEGER, number INTEGER,
    message TEXT NOT NULL,  -- JSON
    PRIMARY KEY (first, second, number)
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""
# A column for a row of `pairs`.
IS_NEW = """NOT EXISTS (
    SELECT 1 FROM pairs AS earlier INDEXED BY pairs_by_sample
    WHERE earlier.first = pairs.first AND earlier.second = pairs.second
    AND earlier.sample = pairs.sample AND earlier.number < pairs.number
)"""


@contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """Sees the run as it was at one moment, even while it is being played."""
    if not (folder / FILENAME).is_file():
        raise CallerError(f"{folder} holds no run. Name the --out folder of a comparison or a tournament.")
    with _connect(folder, "rw") as db:  # not "ro", which could not recover from a killed writer
        db.executescript("PRAGMA query_only = ON; BEGIN")
        if _is_blank(db, folder) or read_fact(db, "plan") is None:
            raise CallerError(f"The run in {folder} has not begun. Give its command again.")
        yield db


@contextmanager
def writing(folder: Path) -> Iterator[sqlite3.Connection]:
    with _connect(folder, "rwc") as db:
        is_blank = _is_blank(db, folder)
        # A commit then outlives this process without waiting for the disk.
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        if is_blank:
            db.executescript(_SCHEMA)
        try:
            yield db
        finally:
            with suppress(sqlite3.Error):  # at rest it is one file, which opens in a read-only folder too
                db.rollback()
                db.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")


def read_fact(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
    return row and json.loads(row[0])


def write_fact(db: sqlite3.Connection, name: str, value: Any) -> None:
    db.execute("REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])


def settings_as_fact(settings: Settings) -> dict[str, Any]:
    return settings._asdict() | {"game": settings.game.as_json(), "options": settings.all_options()}


def settings_from_fact(fact: dict[str, Any], folder: Path) -> Settings:
    others = {key: value for key, value in fact.items() if key not in ("game", "logic")}
    if isinstance(stored := fact["game"], dict):
        return Settings(ResolvedGame.from_json(stored, folder.resolve() / BOTS), **others)
    if logic := fact["logic"]:  # format 1 has a name, and a logic's hash
        return Settings(describe_logic(Snapshot(stored, logic, str(folder / BOTS / logic))), **others)
    return Settings(find_game(stored)._replace(version="1"), **others)


@contextmanager
def _connect(folder: Path, mode: str) -> Iterator[sqlite3.Connection]:
    path = folder / FILENAME
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", timeout=30, uri=True)) as db:
            db.execute("PRAGMA cache_size = -256")  # kilobytes; it also bounds a sort's memory
            yield db
    except sqlite3.OperationalError as error:
        raise JudgerFault(
            f"Cannot use {path}: {error}. Check that its disk has space and can be written to, "
            "then give the same command again."
        ) from None
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:
            raise
        raise CallerError(f"{path} is damaged: {error}. Restore it, or choose another folder.") from None


def _is_blank(db: sqlite3.Connection, folder: Path) -> bool:
    """Raises `CallerError` for a file that is neither blank nor one that we can read."""
    if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        return True
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise CallerError(f"{folder / FILENAME} is not a run of judger's. Choose another folder.")
    if (version := db.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
        raise CallerError(
            f"The run in {folder} has format {version}, newer than the {VERSION} that this judger reads. "
            "Upgrade judger to open it."
        )
    return False
