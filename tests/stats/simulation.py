"""Seeded simulations of `compare`. `python -m tests.stats.simulation` prints the figures in the docs."""

import random
from statistics import mean

from judger.stats.comparison import Criteria, compare
from judger.stats.pairs import Pairs, expected_score


def pair_odds(style, elo):
    """The chance of each of a pair's five scores, for a bot that is `elo` ahead."""
    score = expected_score(elo)

    def two_games(first, second, draw=0.0):
        games = [(1 - game - draw / 2, draw, game - draw / 2) for game in (first, second)]
        return [
            sum(games[0][a] * games[1][b] for a in range(3) for b in range(3) if a + b == n) for n in range(5)
        ]

    edge = 0.8 * min(score, 1 - score)
    return {
        "no draws": two_games(score, score),
        "many draws": two_games(score, score, draw=1.5 * edge),
        "strong first seat": two_games(score + edge, score - edge),
        "the opening decides": [1 - score, 0, 0, 0, score],
    }[style]


STYLES = ("no draws", "many draws", "strong first seat", "the opening decides")


def draw_pairs(rng, odds, count, stops_at=lambda pairs: False):
    pairs = Pairs()
    while pairs.distinct < count and not stops_at(pairs):
        pairs = pairs.plus(rng.choices(range(5), odds)[0], is_new=True)
    return pairs


def points(pairs):
    return sum(number * count for number, count in enumerate(pairs.counts)) / 2


def comparisons(criteria, style, elo, runs, games=10_000):
    """The share of runs that say "better", the share whose interval holds `elo`, and their mean length."""
    rng, odds, found = random.Random(f"{style} {elo}"), pair_odds(style, elo), []
    for _ in range(runs):
        pairs = draw_pairs(
            rng, odds, games // 2, criteria.stops_at if criteria.sequential else lambda _: False
        )
        found.append(compare(criteria, pairs, points(pairs), 2 * pairs.distinct))
    return (
        mean(one.verdict == "better" for one in found),
        mean(one.interval[0] <= elo <= one.interval[1] for one in found),
        mean(2 * one.pairs.distinct for one in found),
    )


if __name__ == "__main__":
    for style in STYLES:
        print(style)
        for elo in (0, 10, 20):
            better, covered, games = comparisons(Criteria(), style, elo, runs=1000)
            print(f"  SPRT at {elo:+} Elo: better {better:.1%}, covered {covered:.1%}, {games:.0f} games")
        for games in (10, 20, 200):
            fixed = [
                comparisons(Criteria(sequential=False), style, elo, 1000, games)[1] for elo in (0, 100, 400)
            ]
            print(f"  {games} games: covered {min(fixed):.1%} to {max(fixed):.1%}")
