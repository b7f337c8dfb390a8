"""Rates a run's entrants, by place or by score (docs/statistics.md). Like `results`, this only reads."""

import math
from typing import NamedTuple

from judger.runs.plan import BASELINES, GAUNTLET, SWISS
from judger.runs.results import Run
from judger.stats.comparison import Comparison
from judger.stats.pairs import ELO_LIMIT, MIN_SAMPLES
from judger.stats.shared_openings import variance_factors


class RunRating(NamedTuple):
    rating: float
    interval: tuple[float, float] | None
    distinct: int  # sets
    ranks: tuple[int, int]  # the plausible ones
    merit: float  # what ranks go by, outside a knockout
    against_baselines: float | None


def ratings(run: Run) -> dict[int, RunRating]:
    """Rate the entrants and the baselines, by id."""
    if run.is_by_score:
        return _by_score(run)
    return _of_comparison(run) if run.plan.criteria else _fitted(run)


def comparison(run: Run) -> Comparison:
    """Judge a run of `compare`, whose first entrant is the new bot."""
    assert run.plan.criteria
    new, old = (run.totals.results[bot.id] for bot in run.entrants)
    # Games in which both got nothing are left out.
    return run.ranking.judge(run.plan.criteria, run.totals.pairs, new.points, round(new.points + old.points))


def shares_of_points(run: Run, only_baselines: bool = False) -> dict[int, float]:
    rivals = {bot.id for bot in run.entrants if bot.is_baseline or not only_baselines}
    sums: dict[int, tuple[float, int]] = {}
    for (bot, rival), results in run.crosstable.items():
        if rival in rivals:
            points, games = sums.get(bot, (0, 0))
            sums[bot] = points + results.points, games + results.games
    return {bot: points / games for bot, (points, games) in sums.items()}


def _of_comparison(run: Run) -> dict[int, RunRating]:
    """Rate a comparison's two bots by its own interval, which allows for the way that it stopped."""
    found, (new, old) = comparison(run), run.entrants
    low, high = (end if abs(end) == ELO_LIMIT else end / 2 for end in found.interval or (0, 0))
    ranks = _ranks_of_two(run, found)
    return {
        bot.id: RunRating(elo, found.interval and (low, high), found.pairs.distinct, ranks[bot.id], elo, None)
        for bot, elo, low, high in ((new, found.lead / 2, low, high), (old, -found.lead / 2, -high, -low))
    }


def _ranks_of_two(run: Run, found: Comparison) -> dict[int, tuple[int, int]]:
    (new, old), (low, high) = run.entrants, found.interval or (0, 0)
    return {new.id: (1 + (high < 0), 2 - (low > 0)), old.id: (1 + (low > 0), 2 - (high < 0))}


def _fitted(run: Run) -> dict[int, RunRating]:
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
    ranks, against_baselines = fit.rank_ranges(entrants), shares_of_points(run, only_baselines=True)
    merits = shares_of_points(run) if run.format == BASELINES else fit.ratings
    return {
        id: RunRating(
            fit.ratings[id],
            fit.intervals[id] if fit.distinct_sets[id] >= MIN_SAMPLES else None,
            fit.distinct_sets[id],
            ranks.get(id, (0, 0)),
            merits.get(id, 0.0),
            against_baselines.get(id),
        )
        for id in ids
    }


def _by_score(run: Run) -> dict[int, RunRating]:
    from judger.stats.score_field import ScoreField

    sets, entrants = run.scores.sets, [bot.id for bot in run.entrants if not bot.is_baseline]
    if run.format == SWISS:  # whom a bot met is part of its luck
        sets = {bot: [one._replace(rivals=None) for one in own] for bot, own in sets.items()}
    field = ranked = ScoreField(sets, at_any_time=run.plan.is_sequential)
    if run.format == GAUNTLET:  # the challenger has had other rivals than the rest
        ranked = ScoreField(run.scores.leads_over(entrants[0]))
    ranks = _ranks_of_two(run, comparison(run)) if run.plan.criteria else ranked.rank_ranges(entrants)
    baselines = {bot.id for bot in run.entrants if bot.is_baseline}
    return {
        bot: RunRating(
            field.means[bot],
            field.intervals[bot],
            field.distinct_sets[bot],
            ranks.get(bot, (0, 0)),
            ranked.means[bot] if own else -math.inf,
            run.scores.mean_against(bot, baselines),
        )
        for bot, own in sets.items()
    }
