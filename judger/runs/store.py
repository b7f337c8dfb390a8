"""A run's rows: its bots, its sets and their games. `folder` opens one.

No game is thrown away for a new plan. `bots.position` and `sets.counted` say which of them count now.
Write inside `with store.db:`, which makes one transaction.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from judger.bots.params import params_json
from judger.bots.snapshot import Snapshot
from judger.errors import BuildFailed
from judger.games.stored import game_as_json, game_from_json
from judger.match.settings import Settings
from judger.match.spec import MatchRecord
from judger.runs.plan import Plan
from judger.runs.ranking import Encounter, Ranking
from judger.runs.rules import repeat_key, seat_score
from judger.runs.schedule import BOTS, Entrant, Fixture, ScheduledSet, Table, table_name
from judger.stats.comparison import Evidence
from judger.stats.scores import SeatScore
from judger.stats.tally import Places, meetings_in
from judger.text import printable
from judger_logic.referee import Map, Verdict

COUNTED = "sets.id = set_id AND counted >> rotation & 1"  # joins `sets` to the games that count
_MAP_OF = "map of set "  # and its id, in `meta`
# For `set_from`.
SET_COLUMNS = (
    f"id, bots, number, seed, round, counted, (SELECT value FROM meta WHERE name = '{_MAP_OF}' || id)"
)
_AT = "set_id = ? AND rotation = ?"
_SETS_AT_A_TIME = 100


class SetResult(NamedTuple):
    games: list[Places]  # those that count and are played
    is_new: bool  # whole, and unlike its table's earlier sets
    scores: dict[int, list[SeatScore]]  # of those games, by bot

    def beside(self, other: "SetResult") -> "SetResult":
        """Join the games that two bots played alone on one seed, as if they had met."""
        return SetResult(self.games + other.games, self.is_new or other.is_new, self.scores | other.scores)

    def encounter(self, bot: int) -> Encounter:
        """See the games between two bots from the side of `bot`."""
        own = self.scores.get(bot, [])
        rival = next((scores for id, scores in self.scores.items() if id != bot), [])
        for met in meetings_in(self.games[: len(own)]):
            lead = (met.wins - met.losses) * (1 if bot == met.bot else -1)
            return Encounter(lead, met.wins + met.draws + met.losses == 2, own, rival, self.is_new)
        return Encounter(0, False, own, rival, self.is_new)

    def added_to(self, evidence: Evidence, bot: int, ranking: Ranking) -> Evidence:
        """Add this pair, if it is whole, to what a comparison knows of `bot`."""
        return ranking.with_set(evidence, self.encounter(bot)) if len(self.games) == 2 else evidence


class Store:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self.db = db
        self._read_bots()

    # Settings and the plan.

    def get(self, name: str) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE name = ?", [name]).fetchone()
        return row and json.loads(row[0])

    def put(self, **values: object) -> None:
        for name, value in values.items():
            self.db.execute("REPLACE INTO meta VALUES (?, ?)", [name, json.dumps(value)])

    def settings(self) -> Settings:
        stored = self.get("settings")
        game = game_from_json(stored.pop("game"), self.folder.resolve() / BOTS)
        maps = tuple(Map(*one) for one in stored.pop("maps", ()))
        return Settings(game, maps=maps, **stored)

    def set_settings(self, settings: Settings, seed: int) -> None:
        stored = settings._asdict() | {"game": game_as_json(settings.game), "options": settings.all_options()}
        self.put(settings=stored, seed=seed, has_openings=bool(stored["options"].get("opening")))

    def plan(self) -> Plan | None:
        stored = self.get("plan")
        return Plan.from_json(stored) if stored else None

    def begin(self, plan: Plan, bots: Sequence[Entrant], failures: dict[int, BuildFailed]) -> None:
        """Store a new plan. From now on only these bots count, and only the sets that are scheduled again."""
        self.put(plan=plan.as_json(), is_finished=False)
        self.db.execute("UPDATE bots SET position = NULL")
        for position, bot in enumerate(bots):
            error = failures.get(bot.id)
            failure = error and json.dumps([error.summary, error.output, error.lacks_tool])
            self.db.execute(
                "UPDATE bots SET name = ?, is_baseline = ?, original = ?, position = ?, failure = ? "
                "WHERE id = ?",
                [bot.name, bot.is_baseline, json.dumps(bot.original), position, failure, bot.id],
            )
        if not self.has_games():  # the seed and the seats may then have changed
            self.db.execute("DELETE FROM sets")
            self.db.execute("DELETE FROM meta WHERE name LIKE ?", [f"{_MAP_OF}%"])
        self.db.execute("UPDATE sets SET counted = 0 WHERE counted")
        self.db.execute("DELETE FROM faults")
        self._read_bots()

    # Bots. `self.bots` has all that ever entered, by id.

    def add_bot(self, bot: Snapshot) -> Entrant:
        id, content = len(self.bots) + 1, [bot.hash, params_json(bot.params)]
        (duplicate,) = self.db.execute(
            "SELECT count(*) FROM bots WHERE hash = ? AND params = ?", content
        ).fetchone()
        self.db.execute(
            "INSERT INTO bots (id, name, hash, params, duplicate) VALUES (?, ?, ?, ?, ?)",
            [id, bot.name, *content, duplicate],
        )
        self.bots[id] = Entrant(id, bot.name, bot.hash, bot.params, duplicate)
        return self.bots[id]

    def entered(self) -> list[tuple[Entrant, BuildFailed | None]]:
        """List the present plan's bots in the order given, each with any reason why it cannot play."""
        rows = self.db.execute("SELECT id, failure FROM bots WHERE position NOT NULL ORDER BY position")
        return [(self.bots[id], failure and BuildFailed(*json.loads(failure))) for id, failure in rows]

    def _read_bots(self) -> None:
        rows = self.db.execute(
            "SELECT id, name, hash, params, duplicate, is_baseline, original FROM bots ORDER BY id"
        )
        self.bots: dict[int, Entrant] = {
            id: Entrant(
                id,
                name,
                hash,
                json.loads(params),
                duplicate,
                bool(is_baseline),
                json.loads(original or "null"),
            )
            for id, name, hash, params, duplicate, is_baseline, original in rows
        }

    # Sets.

    def schedule(
        self,
        table: Table,
        number: int,
        seed: int,
        rotations: Iterable[int],
        round: int | None = None,
        map: str | None = None,
    ) -> ScheduledSet:
        """Store a set, and which of its games count. A set that has a game already keeps its seed and map."""
        self.db.execute(
            "INSERT INTO sets (bots, number, seed, round, counted) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (bots, number) DO UPDATE SET round = excluded.round, counted = excluded.counted, "
            "seed = CASE WHEN EXISTS (SELECT 1 FROM matches WHERE set_id = sets.id) "
            "THEN seed ELSE excluded.seed END",
            [table_name(table), number, seed, round, sum(1 << rotation for rotation in rotations)],
        )
        games = next(self.sets("bots = ? AND number = ?", table_name(table), number))
        if (
            games.map == map
            or self.db.execute("SELECT 1 FROM matches WHERE set_id = ?", [games.id]).fetchone()
        ):
            return games
        self.put(**{f"{_MAP_OF}{games.id}": map})
        return games._replace(map=map)

    def sets(self, where: str = "counted", *values: object) -> Iterator[ScheduledSet]:
        """Yield sets in the order in which they were first scheduled. The store may be written meanwhile."""
        query = f"SELECT {SET_COLUMNS} FROM sets WHERE id > ? AND {where} ORDER BY id"
        last = 0
        while True:
            rows = self.db.execute(f"{query} LIMIT {_SETS_AT_A_TIME}", [last, *values]).fetchall()
            yield from (self.set_from(*row) for row in rows)
            if len(rows) < _SETS_AT_A_TIME:
                return
            last = rows[-1][0]

    def set_from(
        self, id: int, bots: str, number: int, seed: int, round: int | None, counted: int, map: str | None
    ) -> ScheduledSet:
        table = tuple(self.bots[int(bot)] for bot in bots.split("v"))
        rotations = tuple(n for n in range(len(table)) if counted >> n & 1)
        return ScheduledSet(id, table, number, seed, round, rotations, map and json.loads(map))

    def set_result(self, games: ScheduledSet) -> SetResult:
        places: dict[int, dict[int, int | None]] = {}
        scores: dict[int, list[SeatScore]] = {}
        for rotation, bot, place, score, verdict in self.db.execute(
            "SELECT rotation, bot, place, score, verdict FROM participants WHERE set_id = ?", [games.id]
        ):
            if rotation in games.rotations:
                places.setdefault(rotation, {})[bot] = place
                scores.setdefault(bot, []).append(seat_score(score, verdict))
        (is_first,) = self.db.execute(
            "SELECT NOT EXISTS (SELECT 1 FROM sets AS earlier INDEXED BY sets_by_sample WHERE counted "
            "AND bots = own.bots AND sample = own.sample AND number < own.number) "
            "FROM sets AS own WHERE id = ?",
            [games.id],
        ).fetchone()
        return SetResult(list(places.values()), len(places) == len(games.table) and bool(is_first), scores)

    # Games.

    def has_games(self) -> bool:
        return self.db.execute("SELECT 1 FROM matches").fetchone() is not None

    def has_played(self, bot: Entrant) -> bool:
        return self.db.execute("SELECT 1 FROM participants WHERE bot = ?", [bot.id]).fetchone() is not None

    def games_played(self) -> int:
        return int(self.db.execute(f"SELECT count(*) FROM matches JOIN sets ON {COUNTED}").fetchone()[0])

    def lowest_score(self, with_failures: bool = True) -> float:
        """Return the lowest score in the games that count, or 0 if none is below that."""
        query = f"SELECT min(score) FROM participants JOIN sets ON {COUNTED} WHERE ? OR verdict = ?"
        (lowest,) = self.db.execute(query, [with_failures, Verdict.OK]).fetchone()
        return min(seat_score(lowest or 0, Verdict.OK).value, 0)

    def result(self, fixture: Fixture) -> MatchRecord | None:
        row = self.db.execute(f"SELECT result FROM matches WHERE {_AT}", _key(fixture)).fetchone()
        return json.loads(row[0]) if row else None

    def is_over(self, fixture: Fixture) -> bool:
        """Tell whether a game is played or given up."""
        query = f"SELECT 1 FROM matches WHERE {_AT} UNION ALL SELECT 1 FROM faults WHERE {_AT}"
        return self.db.execute(query, _key(fixture) * 2).fetchone() is not None

    def record(self, fixture: Fixture, result: MatchRecord, log_checksum: int | None) -> None:
        seated = list(zip(fixture.seats, result["players"], strict=True))
        ids = [bot.id for bot in fixture.seats]
        sample = _short_hash(*repeat_key(ids, result, self.get("has_openings"), self.get("by_score")))
        text = json.dumps({**result, "log": fixture.log}, separators=(",", ":"))
        self.db.execute(
            "INSERT INTO matches VALUES (?, ?, ?, ?, ?)", [*_key(fixture), sample, log_checksum, text]
        )
        for seat, (bot, player) in enumerate(seated):
            self.db.execute(
                "INSERT INTO participants VALUES (?, ?, ?, ?, ?, ?, ?)",
                [
                    *_key(fixture),
                    seat,
                    bot.id,
                    float(player["score"]),
                    player["place"],
                    printable(player["verdict"]),
                ],
            )
        samples = self.db.execute("SELECT sample FROM matches WHERE set_id = ?", [fixture.set.id]).fetchall()
        if len(samples) == len(seated):
            self.db.execute(
                "UPDATE sets SET sample = ? WHERE id = ?", [_short_hash(sorted(samples)), fixture.set.id]
            )

    def forget(self, fixture: Fixture) -> None:
        for table in ("matches", "participants"):
            self.db.execute(f"DELETE FROM {table} WHERE {_AT}", _key(fixture))
        self.db.execute("UPDATE sets SET sample = NULL WHERE id = ?", [fixture.set.id])

    def give_up(self, fixture: Fixture, message: str) -> None:
        self.db.execute("INSERT INTO faults VALUES (?, ?, ?)", [*_key(fixture), json.dumps(message)])

    def faults(self) -> Iterator[tuple[Fixture, str]]:
        for set_id, rotation, message in self.db.execute(
            f"SELECT set_id, rotation, message FROM faults JOIN sets ON {COUNTED}"
        ):
            yield Fixture(next(self.sets("id = ?", set_id)), rotation), json.loads(message)


def _key(fixture: Fixture) -> tuple[int, int]:
    return fixture.set.id, fixture.rotation


def _short_hash(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:8], signed=True)
