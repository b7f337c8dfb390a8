"""Tables at which every bot meets every other about equally often (docs/statistics.md)."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from judger.stats.tally import TableIds


def round_robin(
    bots: Sequence[int], seats: int, times: int, earlier: Iterable[TableIds] = ()
) -> Iterator[TableIds]:
    """Yield one table for each set, until each two bots have shared at least `times`.

    At any moment all have played about as much. Raising `times` only adds tables at the end. When bots
    join a run, pass the tables that it has as `earlier`, and only what is missing follows.
    """
    if not 2 <= seats <= len(bots):
        raise ValueError(f"{len(bots)} bots cannot fill a table of {seats}")
    index = {bot: number for number, bot in enumerate(bots)}
    kept = [[index[bot] for bot in table] for table in earlier if all(bot in index for bot in table)]
    tables = _circle(len(bots), times, kept) if seats == 2 else _least_met(len(bots), seats, times, kept)
    return (tuple(bots[number] for number in sorted(table)) for table in tables)


def _circle(bots: int, times: int, earlier: list[list[int]]) -> Iterator[list[int]]:
    """Pair bots off across a ring of odd length. The one left over rests, or meets the last bot."""
    met = Counter(frozenset(table) for table in earlier)
    ring = bots - 1 + bots % 2
    for time in range(times):
        for turn in range(ring):
            tables = [[(turn + away) % ring, (turn - away) % ring] for away in range(1, ring // 2 + 1)]
            if ring < bots:
                tables.append([turn, ring])
            yield from (table for table in tables if met[frozenset(table)] <= time)


def _least_met(bots: int, seats: int, times: int, earlier: list[list[int]]) -> Iterator[list[int]]:
    """Start each table with two bots that have met least, and add those that have seen least of it."""
    rng = random.Random(0)  # breaks ties, as a fixed order would keep the same bots together
    met, played = np.zeros((bots, bots)), np.zeros(bots)
    np.fill_diagonal(met, np.inf)
    fewest = np.zeros(bots)  # each bot's meetings with the rival that it has met least

    def count(table: list[int]) -> None:
        met[np.ix_(table, table)] += 1
        played[table] += 1
        fewest[table] = met[table].min(axis=1)

    def cheapest(costs: "np.typing.NDArray[np.float64]") -> int:
        return int(rng.choice(np.flatnonzero(costs == costs.min()).tolist()))

    for table in earlier:
        count(table)
    while (least := fewest.min()) < times:
        table = [cheapest(np.where(fewest == least, played, np.inf))]
        table.append(cheapest(np.where(met[table[0]] == least, played, np.inf)))
        while len(table) < seats:
            table.append(cheapest(met[table].sum(axis=0) + played))
        count(table)
        yield table
