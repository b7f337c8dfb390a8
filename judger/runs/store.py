"""Writes a run: claims its folder, enters its bots and records its games."""

import fcntl
import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from judger.bots.gather import OUTPUT_MARKER
from judger.bots.snapshot import Snapshot
from judger.errors import BuildFailed, CallerError, writing_to
from judger.match.spec import MatchResult, Settings, random_seed
from judger.runs import database
from judger.runs.schedule import BOTS, LOGS, Entrant, Fixture, Pairing
from judger.stats.comparison import Question
from judger.text import printable
from judger_logic.referee import Verdict

RUNS_FOLDER = Path("judger-runs")
_AT = "first = ? AND second = ? AND number = ?"


class Store:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self._db = db
        self._has_openings = False

    def settle(self, settings: Settings, seed: int | None) -> int:
        """Returns the run's seed. Once a game is played, other settings are refused."""
        known, fact = database.read_fact(self._db, "seed"), database.settings_as_fact(settings)
        if seed is None:
            seed = random_seed() if known is None else known
        if self._db.execute("SELECT 1 FROM games").fetchone():
            stored = database.settings_from_fact(database.read_fact(self._db, "settings"), self.folder)
            before, now = _as_flags(stored, known), _as_flags(settings, seed)
            if differing := [flag for flag in before | now if before.get(flag) != now.get(flag)]:
                flag = differing[0]
                raise CallerError(
                    f"The games in {self.folder} were played with {flag} {before.get(flag, 'unset')}, "
                    f"not {now.get(flag, 'unset')}. Keep to that, or choose another --out."
                )
        with self._db:
            database.write_fact(self._db, "settings", fact)
            database.write_fact(self._db, "seed", seed)
        self._has_openings = bool(fact["options"].get("opening"))
        return seed

    def last_format(self) -> str | None:
        plan = database.read_fact(self._db, "plan")
        return str(plan["format"]) if plan else None

    def last_hashes(self) -> dict[str, str]:
        """By name, the content of the bots that played in the last plan."""
        return dict(self._db.execute("SELECT name, hash FROM bots WHERE place NOT NULL AND failure IS NULL"))

    def enter(self, bots: Sequence[Snapshot]) -> list[Entrant]:
        """Find each bot's row by its content, or add one. Among twins, the name decides."""
        free = [
            Entrant(*row) for row in self._db.execute("SELECT id, name, hash, twin FROM bots ORDER BY id")
        ]
        named, entrants = {(bot.name, bot.hash) for bot in bots}, []
        with self._db:
            for bot in bots:
                twins = [row for row in free if row.hash == bot.hash]
                fitting = [row for row in twins if row.name == bot.name]
                fitting += [row for row in twins if (row.name, row.hash) not in named]
                if fitting:
                    free.remove(fitting[0])
                entrants.append(fitting[0]._replace(name=bot.name) if fitting else self._add_bot(bot))
        return entrants

    def plan(
        self,
        entrants: Sequence[Entrant],
        unbuilt: Mapping[Entrant, BuildFailed],
        pairings: Sequence[Pairing],
        games: int,
        format: str,
        question: Question | None,
    ) -> None:
        """From now on only these count. Other games stay, for a later plan that wants them."""
        with self._db:
            database.write_fact(
                self._db, "plan", {"format": format, "question": question and question._asdict()}
            )
            self._db.execute("UPDATE bots SET place = NULL")
            for place, entrant in enumerate(entrants):
                error = unbuilt.get(entrant)
                self._db.execute(
                    "UPDATE bots SET name = ?, place = ?, failure = ? WHERE id = ?",
                    [entrant.name, place, error and json.dumps([error.summary, error.output]), entrant.id],
                )
            self._db.execute("DELETE FROM faults")
            self._db.execute("DELETE FROM pairings")
            rows = ((*pairing.ids, games) for pairing in pairings)
            self._db.executemany("INSERT INTO pairings VALUES (?, ?, ?)", rows)

    def count_up_to(self, games: int) -> None:
        with self._db:
            self._db.execute("UPDATE pairings SET games = ?", [games])

    def points(self, fixture: Fixture) -> int | None:
        """The first bot's, or None if the game is yet to be played."""
        row = self._db.execute(f"SELECT points FROM games WHERE {_AT}", fixture.key).fetchone()
        return row[0] if row else None

    def pair(self, second_game: Fixture) -> tuple[int, bool] | None:
        """The first bot's points and whether no earlier pair was the same, once both games are played."""
        row = self._db.execute(
            f"SELECT points, {database.IS_NEW} FROM pairs WHERE {_AT}", second_game.key
        ).fetchone()
        return (row[0], bool(row[1])) if row else None

    def is_settled(self, fixture: Fixture) -> bool:
        """Played, or given up."""
        query = f"SELECT 1 FROM games WHERE {_AT} UNION ALL SELECT 1 FROM faults WHERE {_AT}"
        return self._db.execute(query, fixture.key * 2).fetchone() is not None

    def record(self, fixture: Fixture, result: MatchResult) -> int:
        """Call once the log is whole. Returns the first bot's points."""
        first_seat = fixture.number % 2
        points = 1 if result["winner"] is None else 2 * (result["winner"] == first_seat)
        verdicts = [result["players"][seat]["verdict"] for seat in (first_seat, 1 - first_seat)]
        # A forfeit can end a game before its opening is shown, and so before it is in the fingerprint.
        opening = result["seed"] if self._has_openings and verdicts != [Verdict.OK, Verdict.OK] else None
        sample = hashlib.sha256(f"{first_seat} {points} {opening} {result['fingerprint']}".encode()).digest()[
            :12
        ]
        text = json.dumps({**result, "log": fixture.log}, separators=(",", ":"))
        with self._db:
            self._db.execute(
                "INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [*fixture.key, points, *map(printable, verdicts), sample, text],
            )
            partner = fixture._replace(number=fixture.number ^ 1)
            if other := self._db.execute(
                f"SELECT points, sample FROM games WHERE {_AT}", partner.key
            ).fetchone():
                both = b"".join(sorted([sample, other[1]]))
                self._db.execute(
                    "INSERT INTO pairs VALUES (?, ?, ?, ?, ?)",
                    [*fixture.pairing.ids, fixture.number | 1, points + other[0], both],
                )
        return points

    def give_up(self, fixture: Fixture, message: str) -> None:
        with self._db:
            self._db.execute("INSERT INTO faults VALUES (?, ?, ?, ?)", [*fixture.key, json.dumps(message)])

    def _add_bot(self, bot: Snapshot) -> Entrant:
        (twin,) = self._db.execute("SELECT count(*) FROM bots WHERE hash = ?", [bot.hash]).fetchone()
        added = self._db.execute(
            "INSERT INTO bots (name, hash, twin) VALUES (?, ?, ?)", [bot.name, bot.hash, twin]
        )
        assert added.lastrowid
        return Entrant(added.lastrowid, bot.name, bot.hash, twin)


def new_run_folder(kind: str) -> Path:
    return RUNS_FOLDER / f"{time.strftime('%Y%m%d-%H%M%S')}-{kind}-{os.urandom(2).hex()}"


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Make or reopen a run's folder, and keep other writers out. The lock ends with this process."""
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if (found := set(os.listdir(folder)) - {OUTPUT_MARKER}) and database.FILENAME not in found:
            raise CallerError(f"{folder} holds other files and no run. Give --out a new or empty folder.")
        lock = (folder / OUTPUT_MARKER).open("ab")
        if folder.parent == RUNS_FOLDER:
            (RUNS_FOLDER / OUTPUT_MARKER).touch()
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CallerError(
                f"{folder} is in use by another judger. Wait for it to end, or choose another --out."
            ) from None
        with database.writing(folder) as db:
            for secrets in (BOTS, LOGS):
                (folder / secrets).mkdir(mode=0o700, exist_ok=True)
            yield Store(folder, db)


def _as_flags(settings: Settings, seed: int) -> dict[str, object]:
    game = settings.game
    flags = {
        "--game": None if game.hash else game.name,
        "the logic whose version is" if game.is_logic else "the rules whose version is": game.version,
        **{f"the option `{name}` at": value for name, value in settings.all_options().items()},
        **{flag: getattr(settings, field) for field, flag in database.FLAGS.items()},
        "--seed": seed,
    }
    return {flag: value for flag, value in flags.items() if value is not None}
