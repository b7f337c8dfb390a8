"""The read-only way into a run's folder. It takes no lock, so it also works while the run is played.

    with open_run(folder) as run:
        table = standings(run)  # from judger.runs.standings
        for game in run.games():
            ...

All of it is about the present entrants and plan: the games of a changed or removed bot are left out.
"""

import json
import math
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, starmap
from pathlib import Path
from typing import NamedTuple

from judger.bots.params import spell_params
from judger.errors import CallerError
from judger.match.settings import CONDITIONS
from judger.match.spec import MatchRecord
from judger.runs import database
from judger.runs.folder import copy_store
from judger.runs.formats import duel_sets, knockout_bracket
from judger.runs.kept_maps import kept_map
from judger.runs.plan import GAUNTLET, KNOCKOUT, SWISS
from judger.runs.ranking import BY_SCORE, ranking_for
from judger.runs.rules import Results
from judger.runs.run_scores import RunScores
from judger.runs.schedule import BOTS, Entrant, Fixture, Table
from judger.runs.store import COUNTED, SET_COLUMNS, SetResult, Store
from judger.sandbox.shell import command_line
from judger.stats.comparison import Evidence
from judger.stats.knockout import Decider, Duel
from judger.stats.tally import Places, Tally
from judger.text import one_line


class PlayedGame(NamedTuple):
    id: str  # such as "1v2-7"; safe in a file name or a URL
    seats: Table
    result: MatchRecord  # the seed and each `detail` are secrets; `rounds` is None for a game of format 1
    log: Path
    round: int | None  # of a Swiss tournament or a knockout
    played_as: list[str]  # the seats' names at the time, which the game's own words may hold


@dataclass(frozen=True)
class Unbuilt:
    name: str
    summary: str
    output: str  # the compiler's, and the contestant's secret
    original: str | None  # the exact name of its hand-in
    lacks_tool: bool  # this machine has no compiler for it


@dataclass(frozen=True)
class UnscoredGame:
    """A game that the judger or the game's own code failed to play. It is not scored."""

    game: str
    message: str  # lines after the first may quote a logic's stderr


class Totals(NamedTuple):
    tally: Tally
    results: dict[int, Results]  # by id
    by_map: dict[tuple[str, int], Results]  # by a map's name and an id
    pairs: Evidence  # in a comparison, the new bot's
    scheduled: int


class Run:
    def __init__(self, store: Store) -> None:
        if not (plan := store.plan()):
            raise CallerError(f"The run in {store.folder} has not begun. Start it again.")
        self._store = store
        self.folder = store.folder
        self.settings = store.settings()
        self.seed: int = store.get("seed")
        self.plan = plan
        self.format = plan.format
        self.ranking = ranking_for(self.settings.game, plan.seats)
        # Those that built, with any baselines, in the order given. That is also a knockout's seeding.
        self.entrants = [bot for bot, failure in store.entered() if not failure]

    @cached_property
    def scheduled(self) -> int:
        """The number of games that are planned, with those of rounds that are still to be paired."""
        planned = 0 if self._store.get("is_finished") else self._store.get("planned_games") or 0
        return max(self.totals.scheduled, planned)

    @cached_property
    def played(self) -> int:
        return self._store.games_played()

    @property
    def is_finished(self) -> bool:
        return bool(self._store.get("is_finished")) and self.played == self.scheduled

    @property
    def referee_knew_names(self) -> bool:
        """Whether the game's own words may hold names, which judger 0.2.0 told to a game folder's referee."""
        game = self.settings.game
        return not (game.is_built_in or game.kind == "logic" or self._store.get("hides_names"))

    @cached_property
    def distinct_games(self) -> int:
        query = f"SELECT count(DISTINCT matches.sample) FROM matches JOIN sets ON {COUNTED}"
        return int(self._store.db.execute(query).fetchone()[0])

    def games(self) -> Iterator[PlayedGame]:
        """Yield the played games one at a time, table by table."""
        for *row, rotation, text in self._store.db.execute(
            f"SELECT {SET_COLUMNS}, rotation, result "
            f"FROM sets CROSS JOIN matches ON {COUNTED} ORDER BY bots, number, rotation"
        ):
            fixture, result = Fixture(self._store.set_from(*row), rotation), json.loads(text)
            played_as = [player["name"] for player in result["players"]]
            for player, bot in zip(result["players"], seats := fixture.seats, strict=True):
                player["name"] = bot.name
            yield PlayedGame(
                fixture.id, seats, result, self.folder / fixture.log, fixture.set.round, played_as
            )

    @cached_property
    def totals(self) -> Totals:
        tally, results = Tally(self.plan.seats), {bot.id: Results() for bot in self.entrants}
        pairs, scheduled = self.ranking.no_evidence, 0
        by_map: dict[tuple[str, int], Results] = {}
        halves: dict[int, SetResult] = {}  # of pairs with one seat, by their number
        for games in self._store.sets():
            scheduled += len(games.rotations)
            played = self._store.set_result(games)
            tally.add(played.games, played.is_new)
            for places in played.games:
                for bot, place in places.items():
                    results[bot] = results[bot].plus(place, all_places := list(places.values()))
                    if games.map:
                        by_map[games.map, bot] = by_map.get((games.map, bot), Results()).plus(
                            place, all_places
                        )
            if self.plan.criteria:
                if self.plan.seats == 1 and halves.setdefault(games.number, played) is not played:
                    played = played.beside(halves.pop(games.number))
                pairs = played.added_to(pairs, self.entrants[0].id, self.ranking)
        return Totals(tally, results, by_map, pairs, scheduled)

    @cached_property
    def scores(self) -> RunScores:
        return RunScores(self._store, (bot.id for bot in self.entrants), self.format == SWISS)

    @property
    def is_by_score(self) -> bool:
        return self.ranking is BY_SCORE

    def shared_openings(self) -> Iterator[Iterator[list[Places]]]:
        """Yield the games of each set, in a group for each seed. It is empty if no sets share one."""
        if self.format == GAUNTLET or any(bot.is_baseline for bot in self.entrants):
            rows = self._store.db.execute(f"SELECT {SET_COLUMNS} FROM sets WHERE counted ORDER BY seed")
            for _, sets in groupby(starmap(self._store.set_from, rows), lambda games: games.seed):
                yield (self._store.set_result(games).games for games in sets)

    @cached_property
    def crosstable(self) -> dict[tuple[int, int], Results]:
        """How often a bot finished ahead of, level with and behind a rival, by their ids either way round.

        Bots that have not met are left out. A game in which both died unheard is a loss for each.
        """
        table = {}
        for (bot, rival), met in self.totals.tally.meetings.items():
            table[bot, rival] = Results(met.wins, met.draws, met.games - met.wins - met.draws)
            table[rival, bot] = Results(met.losses, met.draws, met.games - met.losses - met.draws)
        return table

    @cached_property
    def bracket(self) -> list[list[Duel]]:
        """A knockout's rounds, with bots by their ids. It is empty for other formats."""
        seeded = [bot for bot in self.entrants if not bot.is_baseline]
        return (
            knockout_bracket(self._store, self.plan, seeded, self.ranking) if self.format == KNOCKOUT else []
        )

    @cached_property
    def rests(self) -> list[list[Entrant]]:
        """The entrants that rest in each Swiss round that is paired. It is empty for other formats."""
        if self.format != SWISS:
            return []
        seated: dict[int | None, set[int]] = {}
        for games in self._store.sets("counted AND round NOT NULL"):
            seated.setdefault(games.round, set()).update(bot.id for bot in games.table)
        return [
            [bot for bot in self.entrants if not bot.is_baseline and bot.id not in seated[round]]
            for round in range(1, len(seated) + 1)
        ]

    def decided_by(self, duel: Duel) -> Decider | None:
        """Tell why a duel has its winner, if it has one yet."""
        first, second, winner = duel
        if not (first and second and winner):
            return "bye" if winner else None
        sets = [self._store.set_result(one).encounter(first) for one in duel_sets(self._store, first, second)]
        if not math.fsum(self.ranking.duel_leads(sets, self.plan.sets)):
            return "seeding"
        return "tie-break" if len(sets) > self.plan.sets else "games"

    def failures(self) -> dict[int, dict[str, int]]:
        """Count, by each entrant's id, how often it got each verdict other than OK."""
        counts: dict[int, dict[str, int]] = {bot.id: {} for bot in self.entrants}
        for bot, verdict, count in self._store.db.execute(
            f"SELECT bot, verdict, count(*) FROM participants JOIN sets ON {COUNTED} "
            "WHERE verdict != 'OK' GROUP BY 1, 2 ORDER BY 1, 2"
        ):
            counts[bot][verdict] = count
        return counts

    def unbuilt(self) -> list[Unbuilt]:
        entered = self._store.entered()
        return [
            Unbuilt(bot.name, error.summary, error.output, bot.original, error.lacks_tool)
            for bot, error in entered
            if error
        ]

    def faults(self) -> list[UnscoredGame]:
        return [UnscoredGame(fixture.id, message) for fixture, message in self._store.faults()]

    def faulty_tables(self) -> list[Table]:
        """List the bots of each game among the `faults`."""
        return [fixture.set.table for fixture, _ in self._store.faults()]

    def match_command(self, game: PlayedGame, folder: Path | None = None) -> str:
        """Return the shell command that plays `game` again, with the run in `folder` or where it is now."""
        bots, settings = (folder or self.folder) / BOTS, self.settings
        words = ["judger", "match", "--seed", str(game.result["seed"])]
        copy = settings.game.copy
        words.append(f"--{settings.game.kind}")
        words.append(_argument(copy.name, bots / copy.hash) if copy else settings.game.name)
        for name, value in settings.options.items():
            words += ["--option", f"{name}={value}"]
        if map := game.result.get("map"):
            words += ["--map", str(kept_map(folder or self.folder, map))]
        for name, value in settings.values_of(CONDITIONS).items():
            if value != CONDITIONS[name].default:
                words += [CONDITIONS[name].flag, str(value)]
        if any(bot.name.startswith("-") for bot in game.seats):
            words.append("--")
        words += [_argument(bot.name, bots / bot.hash) + spell_params(bot.params) for bot in game.seats]
        return command_line(words)


@contextmanager
def open_run(folder: Path) -> Iterator[Run]:
    """Read the run as it is at this moment. Raises `CallerError` if it is missing, damaged or too new."""
    store = copy_store(folder)
    with closing(store.db), database.explaining_errors(folder):
        yield Run(store)


def _argument(name: str, folder: Path) -> str:
    """Spell a bot as NAME=PATH, with nothing in the name that could be taken for its end or a parameter."""
    return f"{re.sub('[=,]', '_', one_line(name))}={folder}"
