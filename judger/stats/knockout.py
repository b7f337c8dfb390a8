"""Knockout brackets for two seats, with standard seeding and byes (docs/statistics.md)."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

Decider = Literal["games", "tie-break", "seeding", "bye"]  # what gave a duel its winner


class Duel(NamedTuple):
    """A side is None until it is known. A bye has a `first`, no `second`, and `first` as its winner."""

    first: int | None  # the better seed, once both are known
    second: int | None
    winner: int | None


def bracket(seeded: Sequence[int], winner_of: Callable[[int, int], int | None]) -> list[list[Duel]]:
    """Every round down to the final. `seeded` has the best first, and the best get the byes.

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


def duel_winner(first: int, second: int, leads: Sequence[int], pairs: int, cap: int) -> int | None:
    """`leads` has the first bot's wins less its losses for each pair so far, in the order of the schedule.

    After `pairs` pairs the leader wins. A level duel goes on a pair at a time, and at `cap` pairs it goes
    to `first`, the better seed. None asks for more pairs.
    """
    lead = 0
    for played, gained in enumerate(leads, 1):
        lead += gained
        if played >= pairs and (lead or played >= cap):
            return first if lead >= 0 else second
    return None


def knockout_ranks(rounds: Sequence[Sequence[Duel]]) -> dict[int, int]:
    """Bots that went out in the same round share a rank: 1, 2, 3, 3, 5... One still in has its worst."""
    ranks: dict[int, int] = {}
    for duels in rounds:
        ranks |= {bot: len(duels) + 1 for duel in duels for bot in duel[:2] if bot is not None}
    if rounds and (champion := rounds[-1][0].winner) is not None:
        ranks[champion] = 1
    return ranks
