"""The rules that tournaments, tuning and the ladder share: seats, seeds, maps, repeats and results.

A set is one game for each rotation of a table's seats. All of this is pure. `stats` goes on from places
to ratings.
"""

import random
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple, TypeVar

from judger.match.spec import MatchRecord, derive_seed
from judger.stats.scores import SeatScore
from judger_logic.referee import Verdict, winners_of

SeatOutcome = Literal["win", "draw", "loss"]
_LARGEST_SCORE = 1e50  # so that sums of cubes stay finite
_Player = TypeVar("_Player")


# Who sits where, and with which seed.


def rotations(ring: Sequence[_Player]) -> list[tuple[_Player, ...]]:
    """List the ways to turn `ring`, which give each player each seat once."""
    return [(*ring[turn:], *ring[:turn]) for turn in range(len(ring))]


def seatings(table: Sequence[_Player], set_seed: int) -> list[tuple[_Player, ...]]:
    """List who sits where in each game of a set."""
    ring = list(table)
    if len(ring) > 2:  # rotation alone would always put the same bot after another
        luck = random.Random(set_seed)
        ring.sort(key=lambda _: luck.random())
    return rotations(ring)


def game_seed(set_seed: int, rotation: int, same_deal: bool) -> int:
    """Return the seed of one game of a set.

    Without `same_deal`, it gives away neither the set's seed nor another game's.
    """
    return set_seed if same_deal else derive_seed(set_seed, f"game {rotation}")


def shared_seed(run_seed: int, number: int) -> int:
    """Return the seed of set `number`, from 0, where all meet the same seeds, as they do with one seat."""
    return derive_seed(run_seed, f"set {number}")


# Which map a set plays.


def nth_map(maps: Sequence[str], number: int) -> str | None:
    """Return the map of set `number`, from 0, where all meet the same maps in turn."""
    return maps[number % len(maps)] if maps else None


def least_played_map(
    maps: Sequence[str], seats: int, of_pairings: Mapping[str, int], of_players: Mapping[str, int]
) -> str | None:
    """Choose a table's next map: the one that its pairings have played least, and then its players.

    Both count the sets on each map, summed over the table's pairings or over its players. With more than two
    seats the players come first, as no choice could be even for every pairing.
    """
    first, second = (of_players, of_pairings) if seats > 2 else (of_pairings, of_players)
    return min(maps, key=lambda map: (first.get(map, 0), second.get(map, 0)), default=None)


class MapShares:
    """Counts who has played which map, for `least_played_map`."""

    def __init__(self, maps: Sequence[str]) -> None:
        self._maps = maps
        self._played: dict[frozenset[Hashable], Counter[str]] = {}  # by pairing, and by player

    def next_for(self, players: Sequence[Hashable]) -> str | None:
        def total(size: int) -> Counter[str]:
            played = (self._played.get(frozenset(group), Counter()) for group in combinations(players, size))
            return sum(played, Counter())

        return least_played_map(self._maps, len(players), total(2), total(1)) if self._maps else None

    def count(self, players: Sequence[Hashable], map: str | None) -> None:
        if map is not None:
            for group in (*combinations(players, 1), *combinations(players, 2)):
                self._played.setdefault(frozenset(group), Counter())[map] += 1


# Which game is a repeat.


class RepeatKey(NamedTuple):
    """Two games are the same if these are equal. Two sets are the same if their games are."""

    places: list[tuple[int, int | None]]  # each seat's player and place
    opening: int | None
    fingerprint: str


def repeat_key(
    players: Sequence[int], result: MatchRecord, has_openings: bool, by_score: bool = False
) -> RepeatKey:
    """Return what tells a game from others. `players` are the ids of those in its seats."""
    places = [(id, player["place"]) for id, player in zip(players, result["players"], strict=True)]
    # A forfeit can end a game before its opening is shown, and so before it is in the fingerprint.
    is_forfeit = any(player["verdict"] != Verdict.OK for player in result["players"])
    moves = result["fingerprint"]
    if by_score:
        moves += f" scoring {[float(player['score']) for player in result['players']]}"
    if result.get("map"):
        moves += f" on {result['map']}"
    return RepeatKey(places, result["seed"] if is_forfeit and has_openings else None, moves)


# What a score counts as.


def seat_score(score: float, verdict: str) -> SeatScore:
    """Return a seat's score as `stats.scores` takes it. Every verdict but OK is a failure."""
    return SeatScore(float(min(max(score, -_LARGEST_SCORE), _LARGEST_SCORE)), failed=verdict != Verdict.OK)


# How places become wins, draws and losses.


def outcome(place: int | None, places: Sequence[int | None]) -> SeatOutcome:
    """Tell how a game went for the seat with `place`. A shared first place wins, unless all share it."""
    if place != 1:
        return "loss"
    return "win" if winners_of(places) else "draw"


def head_to_head(place: int | None, rival_place: int | None) -> SeatOutcome:
    """Tell whether a seat finished ahead of a rival. One that has no place loses, whatever the rival did."""
    if place is None or (rival_place is not None and rival_place < place):
        return "loss"
    return "draw" if place == rival_place else "win"


class Results(NamedTuple):
    """A count of wins, draws and losses."""

    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    def plus(self, place: int | None, places: Sequence[int | None]) -> "Results":
        """Count one more game, in which this bot had `place` and all the seats had `places`."""
        went = outcome(place, places)
        return Results(
            self.wins + (went == "win"), self.draws + (went == "draw"), self.losses + (went == "loss")
        )
