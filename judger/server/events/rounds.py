"""Works out what a finished run shows after each of its rounds. It needs no Django, so a worker can do it.

A round's view is made from a copy of the run in which the later games do not count, so it cannot depend
on them.
"""

import json
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from judger.games import ResolvedGame
from judger.runs.folder import copy_store
from judger.runs.plan import KNOCKOUT, SWISS
from judger.runs.ranking import ranking_for
from judger.runs.results import Run, open_run
from judger.runs.rules import Results, seat_score
from judger.runs.schedule import Entrant, table_name, table_of
from judger.runs.standings import Standing, standings
from judger.runs.store import Store
from judger.runs.wording import round_name, why_won
from judger.server.durable import flush_tree, write_safely
from judger.server.process.tasks import bytes_in
from judger.stats.knockout import Duel
from judger.stats.scores import SeatScore, mean_score

_FOLDER = "rounds"
_MOST_ROUNDS = 100  # a longer Swiss tournament is revealed all at once
_TOP_TABLES = 4


class CardSide(TypedDict):
    name: str  # empty until it is known
    seed: int | None
    figure: str  # its wins, or its mean score; empty until the games are revealed
    is_out: bool


class Card(TypedDict):
    """The bots at one table in one round."""

    key: str  # for `games_at`; empty if it has no games
    sides: list[CardSide]
    note: str


class Column(TypedDict):
    title: str
    cards: list[Card]


class RoundView(TypedDict):
    """All that is shown of a run once some of its rounds are revealed."""

    title: str
    is_bracket: bool
    columns: list[Column]  # a knockout's rounds, or else the top tables of this round and of the next
    measure: str  # what the standings' figures are
    standings: list[dict[str, Any]]


class WrittenEvent(NamedTuple):
    standings: list[dict[str, Any]]  # the best first
    rounds: int
    faults: int
    size: int


def write_event(run: Path, feedback: Path, game: ResolvedGame, jobs: int) -> WrittenEvent:
    """Write a finished run's tables, site, feedback and rounds."""
    from judger.api.reports import report  # slow to import
    from judger.api.runs import export_run

    faults = len(export_run(run).faults)
    folders = report(run, feedback=feedback, jobs=jobs, game=game).feedback
    rounds = write_rounds(run)
    flush_tree(run)
    rows = [
        row | {"feedback": row["name"] in folders and folders[row["name"]].name}
        for row in view_of(run, rounds)["standings"]
    ]
    return WrittenEvent(rows, rounds, faults, bytes_in(run))


def write_rounds(folder: Path) -> int:
    """Write the view for each number of revealed rounds, from none to all. Return how many rounds it has."""
    with open_run(folder) as run:
        swiss = run.plan.rounds if run.format == SWISS and run.plan.rounds <= _MOST_ROUNDS else 0
        rounds = len(run.bracket) or swiss or 1
        tables = _Tables(run, rounds)
    with closing((store := copy_store(folder)).db):
        for revealed in range(rounds, -1, -1):
            _forget_after(store, revealed, rounds)
            _write(folder / _FOLDER / f"{revealed}.json", tables.view(Run(store), revealed))
    _write(folder / _FOLDER / "games.json", tables.shown)
    return rounds


def round_of(played_in: int | None, rounds: int) -> int:
    """Return the round with which a set is revealed. Games against baselines come with the last."""
    return min(played_in or rounds, rounds)


def _forget_after(store: Store, revealed: int, rounds: int) -> None:
    if revealed < rounds:
        store.db.execute("UPDATE sets SET counted = 0 WHERE round IS NULL OR round > ?", [revealed])


def view_of(run: Path, revealed: int) -> RoundView:
    view: RoundView = _read(run / _FOLDER / f"{revealed}.json")
    return view


def games_at(run: Path, card: str) -> list[str]:
    """List the ids of a card's games. How many there are can tell its result, so this is the presenter's."""
    return list(_read(run / _FOLDER / "games.json").get(card, []))


def _write(file: Path, value: object) -> None:
    write_safely(file, [json.dumps(value).encode()])


def _read(file: Path) -> Any:
    return _parsed(file, file.stat().st_mtime_ns)


@lru_cache(maxsize=8)  # a whole hall asks for the same one
def _parsed(file: Path, changed: int) -> Any:
    return json.loads(file.read_bytes())


class _Table(NamedTuple):
    bots: list[Entrant]
    games: list[str]
    results: dict[int, Results]
    scores: dict[int, list[SeatScore]]


class _Tables:
    """Holds who met in each round, and makes views of that."""

    def __init__(self, run: Run, rounds: int) -> None:
        self._rounds, self._ranking = rounds, ranking_for(run.settings.game, run.plan.seats)
        self._by_score = run.settings.game.ranks_by_score(run.plan.seats)
        self._bots = {bot.id: bot for bot in run.entrants}
        self._seeds = {bot.id: seed for seed, bot in enumerate(run.entrants, 1) if not bot.is_baseline}
        self._tables: dict[int, dict[str, _Table]] = {round: {} for round in range(1, rounds + 1)}
        self.shown: dict[str, list[str]] = {}  # the games of each card that some view has
        for game in run.games():
            if all(bot.id in self._seeds for bot in game.seats):
                bots, players = table_of(game.seats), game.result["players"]
                tables = self._tables[round_of(game.round, rounds)]
                table = tables.setdefault(table_name(bots), _Table(list(bots), [], {}, {}))
                table.games.append(game.id)
                places = [player["place"] for player in players]
                for bot, player in zip(game.seats, players, strict=True):
                    table.results[bot.id] = table.results.get(bot.id, Results()).plus(player["place"], places)
                    table.scores.setdefault(bot.id, []).append(seat_score(player["score"], player["verdict"]))

    def view(self, run: Run, revealed: int) -> RoundView:
        """Make the view of `run`, in which only the revealed games count."""
        is_over, is_bracket = revealed == self._rounds, run.format == KNOCKOUT
        rows = standings(run) if is_over or (revealed and not is_bracket) else []
        if is_bracket:
            columns = [self._duels(run, round, revealed) for round in range(1, self._rounds + 1)]
        else:
            places = {row.id: place for place, row in enumerate(rows)} or self._seeds
            coming = [round for round in (revealed, revealed + 1) if round in self._tables]
            columns = [self._top_tables(round, revealed, places) for round in coming]
        drawn = [{"name": self._bots[id].name, "rank": None, "games": 0, "figure": ""} for id in self._seeds]
        title = columns[revealed - 1]["title"] if is_bracket else f"Round {revealed} of {self._rounds}"
        return {
            "title": "Results" if is_over else title if revealed else "The draw",
            "is_bracket": is_bracket,
            "columns": columns,
            "measure": self._ranking.title,
            "standings": list(map(self._row, rows)) or drawn,
        }

    def _row(self, row: Standing) -> dict[str, Any]:
        shown = {"name": row.name, "rank": row.rank, "rating": row.rating, "games": row.games}
        return shown | {"figure": self._ranking.figure(row.rating) if row.games else ""}

    def _duels(self, run: Run, round: int, revealed: int) -> Column:
        def card(duel: Duel) -> Card:
            made = self._card(round, revealed, [duel.first, duel.second], duel.winner)
            decider = run.decided_by(duel)
            made["note"] = "bye" if decider == "bye" else why_won(decider)
            return made

        duels = run.bracket[round - 1]
        return {"title": round_name(len(duels)), "cards": list(map(card, duels))}

    def _top_tables(self, round: int, revealed: int, places: dict[int, int]) -> Column:
        tables = [
            sorted((places[bot.id], bot.id) for bot in one.bots) for one in self._tables[round].values()
        ]
        cards = [self._card(round, revealed, [id for _, id in one]) for one in sorted(tables)[:_TOP_TABLES]]
        title = f"Round {round}" if self._rounds > 1 else "At the top"
        return {"title": title if round <= revealed else "Next", "cards": cards}

    def _card(self, round: int, revealed: int, ids: list[int | None], winner: int | None = None) -> Card:
        name = table_name(table_of(self._bots[id] for id in ids if id)) if all(ids) else ""
        key, table = name and f"{round}-{name}", self._tables[round].get(name)
        if table:
            self.shown[key] = table.games
        sides: list[CardSide] = [
            {
                "name": self._bots[id].name if id else "",
                "seed": self._seeds.get(id or 0),
                "figure": self._figure(table, id) if id and table and round <= revealed else "",
                "is_out": bool(winner) and id != winner,
            }
            for id in ids
        ]
        return {"key": key, "sides": sides, "note": ""}

    def _figure(self, table: _Table, bot: int) -> str:
        if self._by_score:
            lowest = min(score.value for scores in table.scores.values() for score in scores)
            return self._ranking.figure(mean_score(table.scores[bot], lowest))
        return str(table.results[bot].wins)
