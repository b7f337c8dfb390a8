"""Rates and ranks a run's entrants. Like `results`, this only reads."""

from dataclasses import dataclass, replace

from judger.bots.params import Params
from judger.runs.ratings import ratings, shares_of_points
from judger.runs.results import Run
from judger.runs.rules import Results
from judger.stats.knockout import knockout_ranks


@dataclass(frozen=True)
class Standing:
    rank: int | None  # from 1, and shared by equals; None for a baseline
    id: int  # as in the ids of games
    name: str
    hash: str
    games: int
    wins: int  # first places, alone or shared; with one seat, there are no wins, draws or losses
    draws: int  # first places that every seat shared
    losses: int
    score: float  # its share of the points against each rival in each game, from 0 to 1
    rating: float  # Elo above the average entrant, or the baselines if it met only them; or `mean_score`
    rating_low: float | None  # the 95% interval; None with too few distinct sets
    rating_high: float | None
    distinct_pairs: int  # sets, with more than two seats
    rank_best: int | None  # its plausible ranks; None for a baseline and in a knockout
    rank_worst: int | None
    baseline_score: float | None  # its `score`, or `mean_score`, against the baselines alone, if it met any
    is_baseline: bool
    original: str | None  # the exact name of its hand-in
    params: Params
    failures: dict[str, int]  # games by verdict, other than OK
    mean_score: float | None = None  # if the game is ranked by score, and it has played


def standings(run: Run) -> list[Standing]:
    """Rate and rank the entrants. The best comes first, and the baselines last."""
    rated, failures, scores, rows = ratings(run), run.failures(), shares_of_points(run), []
    for bot in run.entrants:
        rating, games = rated[bot.id], run.totals.results[bot.id].games
        results = run.totals.results[bot.id] if run.plan.seats > 1 else Results()
        low, high = rating.interval or (None, None)
        rows.append(
            Standing(
                rank=None,
                id=bot.id,
                name=bot.name,
                hash=bot.hash,
                games=games,
                wins=results.wins,
                draws=results.draws,
                losses=results.losses,
                score=scores.get(bot.id, 0.0),
                rating=rating.rating + 0.0,  # never -0.0
                rating_low=low,
                rating_high=high,
                distinct_pairs=rating.distinct,
                rank_best=None,
                rank_worst=None,
                baseline_score=None if bot.is_baseline else rating.against_baselines,
                is_baseline=bot.is_baseline,
                original=bot.original,
                params=bot.params,
                failures=failures[bot.id],
                mean_score=rating.rating + 0.0 if run.is_by_score and games else None,
            )
        )
    in_bracket = knockout_ranks(run.bracket)

    def merit(row: Standing) -> float:
        return -in_bracket.get(row.id, 0) if in_bracket else rated[row.id].merit

    merits = [merit(row) for row in rows if not row.is_baseline]

    def ranked(row: Standing) -> Standing:
        if row.is_baseline or in_bracket:
            return replace(row, rank=in_bracket.get(row.id))
        own = merit(row)
        rank = 1 + sum(other > own for other in merits)
        best, worst = (1, len(merits)) if row.rating_low is None else rated[row.id].ranks
        return replace(row, rank=rank, rank_best=min(best, rank), rank_worst=max(worst, rank))

    rows.sort(key=lambda row: (row.is_baseline, -merit(row), -row.rating, -row.score, row.name))
    return list(map(ranked, rows))
