"""Swiss pairing by rating (docs/statistics.md)."""

import math
import random
from collections.abc import Sequence

from judger.stats.fit import Fit
from judger.stats.tally import TableIds, Tally

_DOUBT = 200.0  # Elo: the noise that is added to the rating of a bot with one even game
_REMATCH = 3.0  # a rival that was met once is as good as a new one this many places further off


def swiss_round(
    bots: Sequence[int], earlier: Tally, seed: int, number: int, by_rating: bool = True
) -> list[TableIds]:
    """Seat the tables of round `number`, given all the rounds before it. Each plays one set.

    Bots that are left over rest, and those are the ones that have played most. Without `by_rating`,
    rivals are drawn by lot.
    """
    if len(bots) < earlier.seats:
        raise ValueError(f"{len(bots)} bots cannot fill a table of {earlier.seats}")
    rng, fit = random.Random(f"swiss {seed} {number}"), Fit(bots, earlier)
    waiting = sorted(bots, key=lambda bot: (fit.games[bot], rng.random()))
    del waiting[len(bots) - len(bots) % earlier.seats :]
    # Whole Elo, so that another machine's rounding gives the same tables.
    waiting.sort(
        key=lambda bot: rng.gauss(round(fit.ratings[bot]), _DOUBT / math.sqrt(1 + fit.even_games[bot])),
        reverse=number % 2 == 0,  # the last table takes what is left, so the two ends take turns
    )
    if not by_rating:
        waiting.sort()
        random.Random(f"lots {seed} {number}").shuffle(waiting)
    tables = []
    while waiting:
        table = [waiting.pop(0)]
        while len(table) < earlier.seats:
            table.append(waiting.pop(_next_seat(table, waiting, earlier)))
        tables.append(tuple(table))
    return tables


def _next_seat(table: list[int], waiting: list[int], earlier: Tally) -> int:
    """Find the nearest bot in `waiting`, counting those that have met the table as further off."""
    best, lowest = 0, math.inf
    for distance, bot in enumerate(waiting):
        if distance >= lowest:
            break
        meetings = (earlier.meetings.get((min(bot, other), max(bot, other))) for other in table)
        cost = distance + _REMATCH * sum(meeting.games for meeting in meetings if meeting) / earlier.seats
        if cost < lowest:
            best, lowest = distance, cost
    return best
