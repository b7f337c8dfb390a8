"""The read-only way into a run's folder. It takes no lock, so it also works while the run is played.

    with open_run(folder) as run:
        table = standings(run)  # from judger.runs.standings, with the ratings and the crosstable
        for game in run.games():
            ...

All of it is about the current entrants and plan: the games of a changed or removed bot are left out.
"""

import json
import shlex
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from judger.match.spec import MatchResult, Settings
from judger.runs import database
from judger.runs.schedule import BOTS, Entrant, Fixture, Pairing
from judger.stats.comparison import Question
from judger.stats.pairs import Pairs
from judger.text import one_line


class Game(NamedTuple):
    id: str  # such as "1v2-7"; safe in a file name or a URL
    seats: tuple[Entrant, Entrant]
    result: MatchResult  # seed, winner, reason, players' scores and verdicts; a `detail` is a secret
    log: Path


class Unbuilt(NamedTuple):
    name: str
    summary: str
    output: str  # the compiler's, and the contestant's secret


class Fault(NamedTuple):
    """A game that the judger or the logic failed to play. It is not scored."""

    game: str
    message: str  # lines after the first may quote the logic's stderr


class Record(NamedTuple):
    """One bot's games against one rival."""

    wins: int = 0
    draws: int = 0
    losses: int = 0
    pairs: Pairs = Pairs()

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    def for_rival(self) -> "Record":
        return Record(self.losses, self.draws, self.wins, self.pairs.for_rival())


def _counted(table: str) -> str:
    return f"pairings CROSS JOIN {table} USING (first, second) WHERE number < pairings.games"


def _argument(name: str, folder: Path) -> str:
    """NAME=PATH, where the first `=` must be the one that ends the name."""
    return f"{one_line(name).replace('=', '_')}={folder}"


class Run:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self._db = db
        self.folder = folder
        self.settings = database.settings_from_fact(database.read_fact(db, "settings"), folder)
        self.seed: int = database.read_fact(db, "seed")
        plan = database.read_fact(db, "plan")
        self.format: str = plan["format"]  # "round robin", "gauntlet" or "compare"
        self.question = Question(**plan["question"]) if plan["question"] else None
        rows = db.execute(
            "SELECT id, name, hash, twin FROM bots WHERE place NOT NULL AND failure IS NULL ORDER BY place"
        )
        self.entrants = [Entrant(*row) for row in rows]  # those that built, in the order given
        self._by_id = {entrant.id: entrant for entrant in self.entrants}

    @cached_property
    def scheduled(self) -> int:
        return self._count("SELECT total(games) FROM pairings")

    @cached_property
    def played(self) -> int:
        return self._count(f"SELECT count(*) FROM {_counted('games')}")

    @cached_property
    def distinct_games(self) -> int:
        return self._count(
            f"SELECT count(*) FROM (SELECT DISTINCT first, second, sample FROM {_counted('games')})"
        )

    def games(self) -> Iterator[Game]:
        """Pairing by pairing, in the order of the schedule. They are read one at a time."""
        for first, second, number, text in self._db.execute(
            f"SELECT first, second, number, result FROM {_counted('games')} "
            "ORDER BY pairings.first, pairings.second, number"
        ):
            fixture, result = self._fixture(first, second, number), json.loads(text)
            for player, entrant in zip(result["players"], fixture.seats, strict=True):
                player["name"] = entrant.name
            yield Game(fixture.id, fixture.seats, result, self.folder / result["log"])

    @cached_property
    def crosstable(self) -> dict[tuple[int, int], Record]:
        """By the ids of a bot and its rival, both ways round. Bots that have not met are left out."""
        pairs: dict[tuple[int, int], Pairs] = {}
        for first, second, points, is_new in self._db.execute(
            f"SELECT first, second, points, {database.IS_NEW} FROM {_counted('pairs')} "
            "ORDER BY pairings.first, pairings.second, number"
        ):
            pairs[first, second] = pairs.get((first, second), Pairs()).plus(points, is_new)
        table = {}
        for first, second, wins, draws, losses in self._db.execute(
            "SELECT first, second, sum(points = 2), sum(points = 1), sum(points = 0) "
            f"FROM {_counted('games')} GROUP BY pairings.first, pairings.second"
        ):
            table[first, second] = Record(wins, draws, losses, pairs.get((first, second), Pairs()))
            table[second, first] = table[first, second].for_rival()
        return table

    def failures(self) -> dict[int, dict[str, int]]:
        """By each entrant's id, how often it got each verdict other than OK."""
        counts: dict[int, dict[str, int]] = {entrant.id: {} for entrant in self.entrants}
        for side in ("first", "second"):
            for bot, verdict, count in self._db.execute(
                f"SELECT {side}, {side}_verdict, count(*) FROM {_counted('games')} "
                f"AND {side}_verdict != 'OK' GROUP BY 1, 2"
            ):
                counts[bot][verdict] = counts[bot].get(verdict, 0) + count
        return counts

    def unbuilt(self) -> list[Unbuilt]:
        rows = self._db.execute(
            "SELECT name, failure FROM bots WHERE place NOT NULL AND failure NOT NULL ORDER BY place"
        )
        return [Unbuilt(name, *json.loads(failure)) for name, failure in rows]

    def faults(self) -> list[Fault]:
        rows = self._db.execute(f"SELECT first, second, number, message FROM {_counted('faults')}")
        return [Fault(self._fixture(*key).id, json.loads(message)) for *key, message in rows]

    def match_command(self, game: Game, folder: Path | None = None) -> str:
        """The shell command that plays `game` again, if the run is in `folder` or else where it is now."""
        bots, settings = (folder or self.folder) / BOTS, self.settings
        words = ["judger", "match", "--seed", str(game.result["seed"])]
        copy = settings.game.copy
        words.append("--logic" if settings.game.is_logic else "--game")
        words.append(_argument(copy.name, bots / copy.hash) if copy else settings.game.name)
        for name, value in settings.options.items():
            words += ["--option", f"{name}={value}"]
        for field, flag in database.FLAGS.items():
            if (setting := getattr(settings, field)) != Settings._field_defaults[field]:
                words += [flag, str(setting)]
        if any(entrant.name.startswith("-") for entrant in game.seats):
            words.append("--")
        return shlex.join([*words, *(_argument(bot.name, bots / bot.hash) for bot in game.seats)])

    def _fixture(self, first: int, second: int, number: int) -> Fixture:
        return Fixture(Pairing(self._by_id[first], self._by_id[second]), number)

    def _count(self, query: str) -> int:
        return int(self._db.execute(query).fetchone()[0])


@contextmanager
def open_run(folder: Path) -> Iterator[Run]:
    """Raises `CallerError` for a folder that holds no run, a damaged one or one from a newer judger."""
    with database.reading(folder) as db:
        yield Run(folder, db)
