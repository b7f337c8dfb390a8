"""Seeded simulations of ranking by score. `python -m tests.stats.scores` prints the figures in the docs."""

import math
import random
from itertools import combinations
from statistics import fmean

from judger.stats.comparison import Criteria, compare_scores
from judger.stats.pairs import ELO_PER_LOGIT
from judger.stats.score_field import ScoreField
from judger.stats.scores import Leads, ScoredSet, SeatScore
from judger.stats.swiss import swiss_round
from judger.stats.tally import Tally

# The luck of one set. Each has a mean of 0 and a standard deviation of 1.
LUCK = {
    "normal": lambda rng: rng.gauss(0, 1),
    "poker": lambda rng: rng.choice((-1, 1)) * rng.choices((1, 10, 100), (80, 17, 3))[0] / math.sqrt(317.8),
    "lognormal": lambda rng: (rng.lognormvariate(0, 1) - math.exp(0.5)) / math.sqrt(math.e**2 - math.e),
    "disaster": lambda rng: (rng.gauss(0, 1) - 20 * (rng.random() < 0.05) + 1) / math.sqrt(20),
}


def alone(rng, luck, strengths, sets):
    """Bots that meet the same seeds, each of which is easy or hard for all."""
    seeds = [luck(rng) for _ in range(sets)]
    played = {
        bot: [ScoredSet(strength + seed + luck(rng) / 2, 1, True, n) for n, seed in enumerate(seeds)]
        for bot, strength in enumerate(strengths)
    }
    return played, strengths


def round_robin(rng, luck, strengths, sets):
    """One bot wins what the other loses. Each has `sets` in all."""
    played, rivals = {bot: [] for bot in range(len(strengths))}, len(strengths) - 1
    for bot, rival in combinations(played, 2):
        for n in range(sets // rivals):
            lead = strengths[bot] - strengths[rival] + luck(rng)
            played[bot].append(ScoredSet(lead, 2, True, (bot, rival, n), rival))
            played[rival].append(ScoredSet(-lead, 2, True, (bot, rival, n), bot))
    means = {bot: [strengths[bot] - strengths[one.rivals] for one in own] for bot, own in played.items()}
    return played, [fmean(own) for own in means.values()]


def swiss(rng, luck, strengths, sets):
    """The same, in one round for each set. The truth is the mean against all the others."""
    bots, tally = range(len(strengths)), Tally(2)
    played, seed = {bot: [] for bot in bots}, rng.random()
    for round in range(sets):
        for bot, rival in swiss_round(bots, tally, seed, round, by_rating=False):
            lead = strengths[bot] - strengths[rival] + luck(rng)
            tally.add([{bot: 1 + (lead < 0), rival: 1 + (lead > 0)}] * 2)
            played[bot].append(ScoredSet(lead, 2, True, (bot, rival, round)))
            played[rival].append(ScoredSet(-lead, 2, True, (bot, rival, round)))
    return played, [(own - fmean(strengths)) * len(bots) / (len(bots) - 1) for own in strengths]


def standings(format, style, sets, runs):
    """The shares of intervals that hold the true mean, and of ranges that hold the true rank."""
    rng, means, ranks = random.Random(f"{style} {sets}"), [], []
    for _ in range(runs):
        played, truth = format(rng, LUCK[style], [rng.gauss(0, 0.3) for _ in range(6)], sets)
        field = ScoreField(played)
        for bot, (best, worst) in field.rank_ranges(list(played)).items():
            low, high = field.intervals[bot]
            means.append(low <= truth[bot] <= high)
            ranks.append(best <= 1 + sum(other > truth[bot] for other in truth) <= worst)
    return fmean(means), fmean(ranks)


def comparisons(criteria, style, elo, runs, sets=5000):
    """The share of runs that say "better", the share whose interval holds the lead, and their mean length."""
    rng, found = random.Random(f"{style} {elo}"), []
    lead = math.sqrt(2) * math.tanh(elo / ELO_PER_LOGIT / 2)
    for _ in range(runs):
        leads = Leads()
        while leads.distinct < sets and not (criteria.sequential and criteria.stops_at(leads)):
            leads = leads.plus([SeatScore(lead + LUCK[style](rng))], [SeatScore(0)], True)
        found.append(compare_scores(criteria, leads))
    return (
        fmean(one.verdict == "better" for one in found),
        fmean(one.interval[0] <= lead <= one.interval[1] for one in found),
        fmean(2 * one.pairs.distinct for one in found),
    )


if __name__ == "__main__":
    for style in LUCK:
        print(style)
        for sets in (10, 20, 50):
            for format in (alone, round_robin, swiss):
                means, ranks = standings(format, style, sets, 500)
                print(f"  {format.__name__}, {sets} sets: covered {means:.1%}, ranks {ranks:.1%}")
        for sets in (10, 50, 100):
            better, covered, _ = comparisons(Criteria(sequential=False), style, 0, 1000, sets)
            print(f"  {2 * sets} games at +0: better {better:.1%}, covered {covered:.1%}")
        for elo in (0, 20):
            better, covered, games = comparisons(Criteria(), style, elo, 1000)
            print(f"  SPRT at {elo:+}: better {better:.1%}, covered {covered:.1%}, {games:.0f} games")
