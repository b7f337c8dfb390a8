"""The ladder process publishes its fit here, and every page and the API read it from here."""

import json
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.utils import timezone

from judger.server.ladder.models import Ratings, Rules
from judger.server.submissions.models import active_versions
from judger.stats.fit import Fit
from judger.stats.ladder import ladder_rating
from judger.stats.pairs import MIN_SAMPLES

UNPLAYED = 0  # a version with no games is in every fit, and stands for those that came after it


class Rating(NamedTuple):
    rating: float = 0
    low: float | None = None
    high: float | None = None
    games: int = 0


class Standing(NamedTuple):
    rank: int
    team: int
    name: str
    is_house: bool
    version: int  # its number
    rating: float
    low: float | None
    high: float | None
    games: int


class Board(NamedTuple):
    standings: tuple[Standing, ...]
    ratings: dict[int, Rating]  # of every version, by its id


def publish(rules: Rules, fit: Fit, enough: int) -> None:
    rows = {}
    for version, games in fit.games.items():
        rating = round(ladder_rating(fit, version, enough), 1)
        rows[version] = Rating(rating, games=games)
        if fit.distinct_sets[version] >= MIN_SAMPLES:
            low, high = (round(end, 1) for end in fit.intervals[version])
            rows[version] = Rating(rating, min(low, rating), high, games)
    Ratings(pk=1, rules=rules, fitted=timezone.now(), by_version=json.dumps(rows)).save()


def board(rules: Rules) -> Board:
    ratings = _ratings(rules.pk, Ratings.objects.values_list("fitted", flat=True).first())
    unplayed = ratings.get(UNPLAYED, Rating())
    active = active_versions().values_list("pk", "team_id", "team__name", "team__is_house", "number")
    rated = [(ratings.get(pk, unplayed), about) for pk, *about in active]
    standings: list[Standing] = []
    for rating, about in sorted(rated, key=lambda row: (-row[0].rating, row[1][0])):
        is_level = standings and standings[-1].rating == rating.rating
        standings.append(
            Standing._make((standings[-1].rank if is_level else len(standings) + 1, *about, *rating))
        )
    return Board(tuple(standings), ratings)


@lru_cache(maxsize=1)
def _ratings(rules: int, fitted: datetime | None) -> dict[int, Rating]:
    text = Ratings.objects.filter(rules=rules).values_list("by_version", flat=True).first()
    return {int(version): Rating(*row) for version, row in json.loads(text or "{}").items()}
