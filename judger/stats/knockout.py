"""Knockout brackets for two seats, with standard seeding and byes (docs/statistics.md)."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

Decider = Literal["games", "tie-break", "seeding", "bye"]  # what gave a duel its winner


class Duel(NamedTuple):
    """Two bots that meet in a knockout. A side is None until it is known, and a bye has no `second`."""

    first: int | None  # the better seed, once both are known
    second: int | None
    winner: int | None


def bracket(seeded: Sequence[int], winner_of: Callable[[int, int], int | None]) -> list[list[Duel]]:
    """Draw every round down to the final. `seeded` has the best first, and the best get the byes.

    `winner_of` is given the better seed first, and returns None while that duel is not decided.
    The winners of duels 2n and 2n + 1 meet in duel n of the next round.
    """
    seeds = [0]
    while len(seeds) < len(seeded):
        seeds = [side for seed in seeds for side in (seed, 2 * len(seeds) - 1 - seed)]
    sides = [seeded[seed] if seed < len(seeded) else None for seed in seeds]
    rounds: list[list[Duel]] = []
    while len(sides) > 1:
        duels = []
        for first, second in zip(sides[::2], sides[1::2], strict=True):
            if first is None or second is None:
                duels.append(Duel(first, second, None if rounds else first))
            else:
                better, worse = sorted((first, second), key=seeded.index)
                duels.append(Duel(better, worse, winner_of(better, worse)))
        rounds.append(duels)
        sides = [duel.winner for duel in duels]
    return rounds


def duel_winner(first: int, second: int, leads: Sequence[float], pairs: int, cap: int) -> int | None:
    """Decide a duel from `leads`, the first bot's lead in each pair so far.

    After `pairs` pairs the leader wins. A level duel goes on a pair at a time, and at `cap` pairs it goes
    to `first`, the better seed. None asks for more pairs.
    """
    for played in range(pairs, len(leads) + 1):
        if (lead := math.fsum(leads[:played])) or played >= cap:
            return first if lead >= 0 else second
    return None


def knockout_ranks(rounds: Sequence[Sequence[Duel]]) -> dict[int, int]:
    """Rank bots by the round in which they went out, as in 1, 2, 3, 3, 5. One still in has its worst rank."""
    ranks: dict[int, int] = {}
    for duels in rounds:
        ranks |= {bot: len(duels) + 1 for duel in duels for bot in duel[:2] if bot is not None}
    if rounds and (champion := rounds[-1][0].winner) is not None:
        ranks[champion] = 1
    return ranks
