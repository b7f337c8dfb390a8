"""All that ratings need to know of any number of games: a few whole numbers for each two bots that met."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from operator import add
from typing import NamedTuple

# One game: each bot's place, by its id. Lower is better, and equal places draw. None gets nothing:
# it loses to every bot with a place, and against another None it neither wins, draws nor loses.
Places = Mapping[int, int | None]
TableIds = tuple[int, ...]  # the ids of bots that play a set together


class PairTally(NamedTuple):
    """The games that two bots shared, from the side of the lower id. Every count simply adds up."""

    bot: int
    rival: int
    games: int  # with those in which both got nothing
    wins: int
    draws: int
    losses: int
    sets: int  # whole ones, repeats included
    distinct: int
    lead: int  # wins less losses, over the whole sets
    lead_squared: int  # the same, with each set's squared


class Tally:
    """The meetings of each two bots. A store can build it in one pass, or keep them as rows."""

    def __init__(self, seats: int, meetings: Iterable[PairTally] = ()) -> None:
        self.seats = seats
        self.meetings: dict[tuple[int, int], PairTally] = {}  # by the two ids, the lower first
        for meeting in meetings:
            self._count(meeting)

    def add(self, games: Sequence[Places], is_new: bool = True) -> None:
        """Count one set, or as much of it as was played. A set that repeats an earlier one is not new."""
        for meeting in meetings_in(games, is_new):
            self._count(meeting)

    def _count(self, meeting: PairTally) -> None:
        key = meeting.bot, meeting.rival
        if earlier := self.meetings.get(key):
            meeting = PairTally(*key, *map(add, earlier[2:], meeting[2:]))
        self.meetings[key] = meeting


def meetings_in(games: Sequence[Places], is_new: bool = True) -> list[PairTally]:
    """List what one set adds to a tally. With fewer games than seats, it counts only in the score."""
    if not games:
        return []
    whole = int(len(games) == len(games[0]))
    places = {bot: [math.inf if (at := game[bot]) is None else at for game in games] for bot in games[0]}
    meetings = []
    for bot, rival in combinations(sorted(places), 2):
        wins = draws = losses = 0
        for own, other in zip(places[bot], places[rival], strict=True):
            wins += own < other
            draws += own == other != math.inf
            losses += own > other
        lead = whole * (wins - losses)
        meetings.append(
            PairTally(bot, rival, len(games), wins, draws, losses, whole, whole * is_new, lead, lead**2)
        )
    return meetings
