"""Rates and ranks a run's entrants. Like `results`, this only reads."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from judger.bots.params import Params
from judger.runs.plan import BASELINES, SWISS
from judger.runs.results import Run
from judger.stats.comparison import Comparison, compare
from judger.stats.knockout import knockout_ranks
from judger.stats.pairs import ELO_LIMIT, MIN_SAMPLES
from judger.stats.shared_openings import variance_factors


@dataclass(frozen=True)
class Standing:
    rank: int | None  # from 1, and shared by equals; None for a baseline
    id: int  # as in the ids of games
    name: str
    hash: str
    games: int
    wins: int  # first places, alone or shared
    draws: int  # first places that every seat shared
    losses: int
    score: float  # its share of the points against each rival in each game, from 0 to 1
    rating: float  # Elo above the average entrant, or above the baselines if it met only them
    rating_low: float | None  # the 95% interval; None with too few distinct sets
    rating_high: float | None
    distinct_pairs: int  # sets, with more than two seats
    rank_best: int | None  # its plausible ranks; None for a baseline and in a knockout
    rank_worst: int | None
    baseline_score: float | None  # its score against the baselines alone, if it met any
    is_baseline: bool
    original: str | None  # the exact name of its hand-in
    params: Params
    failures: dict[str, int]  # games by verdict, other than OK


class _Rating(NamedTuple):
    elo: float
    low: float
    high: float
    distinct: int
    ranks: tuple[int, int]


def standings(run: Run) -> list[Standing]:
    """Rate and rank the entrants. The best comes first, and the baselines last."""
    ratings, failures = _of_comparison(run) if run.plan.criteria else _fitted(run), run.failures()
    scores, baseline_scores, rows = _scores(run, False), _scores(run, True), []
    for bot in run.entrants:
        rating, results = ratings[bot.id], run.totals.results[bot.id]
        is_sure = rating.distinct >= MIN_SAMPLES
        rows.append(
            Standing(
                rank=None,
                id=bot.id,
                name=bot.name,
                hash=bot.hash,
                games=results.games,
                wins=results.wins,
                draws=results.draws,
                losses=results.losses,
                score=scores.get(bot.id, 0.0),
                rating=rating.elo + 0.0,  # never -0.0
                rating_low=rating.low if is_sure else None,
                rating_high=rating.high if is_sure else None,
                distinct_pairs=rating.distinct,
                rank_best=None,
                rank_worst=None,
                baseline_score=None if bot.is_baseline else baseline_scores.get(bot.id),
                is_baseline=bot.is_baseline,
                original=bot.original,
                params=bot.params,
                failures=failures[bot.id],
            )
        )
    in_bracket = knockout_ranks(run.bracket)

    def merit(row: Standing) -> float:
        if in_bracket:
            return -in_bracket.get(row.id, 0)
        return row.score if run.format == BASELINES else row.rating

    merits = [merit(row) for row in rows if not row.is_baseline]

    def ranked(row: Standing) -> Standing:
        if row.is_baseline or in_bracket:
            return replace(row, rank=in_bracket.get(row.id))
        own = merit(row)
        rank = 1 + sum(other > own for other in merits)
        best, worst = (1, len(merits)) if row.rating_low is None else ratings[row.id].ranks
        return replace(row, rank=rank, rank_best=min(best, rank), rank_worst=max(worst, rank))

    rows.sort(key=lambda row: (row.is_baseline, -merit(row), -row.rating, -row.score, row.name))
    return list(map(ranked, rows))


def comparison(run: Run) -> Comparison:
    """Judge a run of `compare`, whose first entrant is the new bot."""
    assert run.plan.criteria
    new, old = (run.totals.results[bot.id] for bot in run.entrants)
    # Games in which both got nothing are left out.
    return compare(run.plan.criteria, run.totals.pairs, new.points, round(new.points + old.points))


def _scores(run: Run, only_baselines: bool) -> dict[int, float]:
    rivals = {bot.id for bot in run.entrants if bot.is_baseline or not only_baselines}
    sums: dict[int, tuple[float, int]] = {}
    for (bot, rival), results in run.crosstable.items():
        if rival in rivals:
            points, games = sums.get(bot, (0, 0))
            sums[bot] = points + results.points, games + results.games
    return {bot: points / games for bot, (points, games) in sums.items()}


def _of_comparison(run: Run) -> dict[int, _Rating]:
    """Rate a comparison's two bots by its own interval, which allows for the way that it stopped."""
    found, (new, old) = comparison(run), run.entrants
    low, high = (end if abs(end) == ELO_LIMIT else end / 2 for end in found.interval or (0, 0))
    return {
        bot.id: _Rating(elo, low, high, found.pairs.distinct, (1 + (high < 0), 2 - (low > 0)))
        for bot, elo, low, high in ((new, found.lead / 2, low, high), (old, -found.lead / 2, -high, -low))
    }


def _fitted(run: Run) -> dict[int, _Rating]:
    from judger.stats.fit import Fit

    ids, entrants = [bot.id for bot in run.entrants], [bot.id for bot in run.entrants if not bot.is_baseline]
    anchors = set(ids) - set(entrants) if run.format == BASELINES else entrants
    factors = variance_factors(run.totals.tally, run.shared_openings())
    fit = Fit(
        ids,
        run.totals.tally,
        anchors=anchors,
        against_anchors=run.format == BASELINES,
        swiss=run.format == SWISS,
        variance_factors=factors,
    )
    ranks = fit.rank_ranges(entrants)
    return {
        id: _Rating(fit.ratings[id], *fit.intervals[id], fit.distinct_sets[id], ranks.get(id, (0, 0)))
        for id in ids
    }
