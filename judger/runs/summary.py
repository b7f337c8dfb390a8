"""A run's results as objects. Their fields are the keys of the JSON (docs/tournaments.md)."""

from dataclasses import asdict, dataclass
from typing import Any

from judger.runs.progress import SequentialTest, sequential_test
from judger.runs.ratings import comparison
from judger.runs.results import Run, Unbuilt, UnscoredGame
from judger.runs.rules import Results
from judger.runs.splits import ByEnding, BySeat, Loss, Splits, splits
from judger.runs.standings import Standing, standings
from judger.runs.wording import why_no_interval
from judger.stats.comparison import ComparisonVerdict, only_repeats
from judger.stats.knockout import Decider, Duel
from judger.stats.pairs import Pairs
from judger_logic.referee import OptionValue


@dataclass(frozen=True)
class CrosstableCell:
    name: str
    rival: str
    wins: int
    draws: int
    losses: int
    mean_score: float | None  # of `name` in those games, if the game is ranked by score


@dataclass(frozen=True)
class MapResult:
    """How one bot did on one map."""

    map: str
    name: str
    games: int
    wins: int
    draws: int
    losses: int
    mean_score: float | None


@dataclass(frozen=True)
class DuelResult:
    """A duel of a knockout. A side is None until it is known, and a bye has no `second`."""

    first: str | None
    second: str | None
    winner: str | None
    wins: int  # of `first`
    draws: int
    losses: int
    decided_by: Decider | None


@dataclass(frozen=True)
class RunResult:
    game: str
    game_version: str
    format: str
    seats: int
    seed: int
    out: str | None  # None if no folder was asked for
    scheduled_games: int
    games: int
    distinct_games: int
    finished: bool
    standings: list[Standing]
    crosstable: list[CrosstableCell]
    bracket: list[list[DuelResult]]  # a knockout's rounds
    rests: list[list[str]]  # who rests in each Swiss round
    did_not_build: list[Unbuilt]
    faults: list[UnscoredGame]
    rank_by: str  # "place" or "score"
    lowest_score: float | None  # if it is ranked by score: the lowest of any game, or else 0
    lowest_ok_score: float | None  # the same without failures
    options: dict[str, OptionValue]
    maps: list[str]  # their names
    by_map: list[MapResult]  # for each map in turn, in the order of the standings

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class ComparisonResult(RunResult):
    """The results of `compare`, from the new bot's side."""

    new: str
    old: str
    verdict: ComparisonVerdict
    lead: float  # in Elo, or in mean score if the game is ranked by that
    lead_low: float | None
    lead_high: float | None
    elo: float | None  # the same three, but None if the game is ranked by score
    elo_low: float | None
    elo_high: float | None
    why_no_interval: str | None
    pairs: list[int]  # how many scored 0, 1/2, 1, 3/2 and 2 points; empty if it is ranked by score
    distinct_pairs: int
    only_repeats: bool
    sprt: SequentialTest | None
    by_seat: list[BySeat]
    by_ending: list[ByEnding]
    shortest_losses: list[Loss]


def summary(run: Run) -> RunResult:
    """Gather a run's results. For a run of `compare`, they are a `ComparisonResult`."""
    names: dict[int | None, str] = {bot.id: bot.name for bot in run.entrants}

    def duel_result(duel: Duel) -> DuelResult:
        first, second, winner = map(names.get, duel)
        results = run.crosstable.get((duel.first or 0, duel.second or 0), Results())
        return DuelResult(first, second, winner, *results, run.decided_by(duel))

    table, maps = standings(run), sorted(one.name for one in run.settings.maps)
    by_rival = run.scores.by_rival if run.is_by_score else {}
    result = RunResult(
        game=run.settings.game.name,
        game_version=run.settings.game.version,
        format=run.format,
        seats=run.plan.seats,
        seed=run.seed,
        out=str(run.folder),
        scheduled_games=run.scheduled,
        games=run.played,
        distinct_games=run.distinct_games,
        finished=run.is_finished,
        standings=table,
        crosstable=[
            CrosstableCell(names[bot], names[rival], *results, by_rival.get((bot, rival)))
            for (bot, rival), results in sorted(run.crosstable.items())
        ],
        bracket=[list(map(duel_result, duels)) for duels in run.bracket],
        rests=[[bot.name for bot in resting] for resting in run.rests],
        did_not_build=run.unbuilt(),
        faults=run.faults(),
        rank_by=run.ranking.name,
        lowest_score=run.scores.lowest if run.is_by_score else None,
        lowest_ok_score=run.scores.lowest_ok if run.is_by_score else None,
        options=run.settings.all_options(),
        maps=maps,
        by_map=_by_map(run, maps, table),
    )
    if not run.plan.criteria:
        return result
    found, (new, old) = comparison(run), run.entrants
    low, high = found.interval or (None, None)
    elo, elo_low, elo_high = (None, None, None) if run.is_by_score else (found.lead, low, high)
    own = splits(run)[new.id] if run.plan.seats > 1 else Splits()
    return ComparisonResult(
        **vars(result),
        new=new.name,
        old=old.name,
        verdict=found.verdict,
        lead=found.lead,
        lead_low=low,
        lead_high=high,
        elo=elo,
        elo_low=elo_low,
        elo_high=elo_high,
        why_no_interval=None if found.interval else why_no_interval(found.pairs.distinct, run.played),
        pairs=list(found.pairs.counts) if isinstance(found.pairs, Pairs) else [],
        distinct_pairs=found.pairs.distinct,
        only_repeats=only_repeats(found.pairs),
        sprt=sequential_test(found.criteria, found.pairs),
        by_seat=own.by_seat,
        by_ending=own.by_ending,
        shortest_losses=own.shortest_losses,
    )


def _by_map(run: Run, maps: list[str], table: list[Standing]) -> list[MapResult]:
    means, rows = run.scores.by_map if run.is_by_score else {}, []
    for map in maps:
        for row in table:
            if results := run.totals.by_map.get((map, row.id)):
                record = results if run.plan.seats > 1 else Results()
                rows.append(MapResult(map, row.name, results.games, *record, means.get((map, row.id))))
    return rows
