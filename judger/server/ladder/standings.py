"""The ladder process publishes its fit here, and every page and the API read it from here."""

import json
from datetime import datetime
from functools import lru_cache
from math import inf
from typing import NamedTuple

from django.utils import timezone

from judger.server.contest import config
from judger.server.ladder.models import Ratings, Rules
from judger.server.submissions.models import Activation, active_versions
from judger.stats.fit import Fit
from judger.stats.ladder import is_provisional, ladder_rating
from judger.stats.pairs import MIN_SAMPLES


class Rating(NamedTuple):
    """A version's rating as it is shown. It has none while it is provisional."""

    rating: float | None
    low: float | None
    high: float | None
    games: int

    @property
    def is_provisional(self) -> bool:
        return self.rating is None


class LadderRow(NamedTuple):
    """A team on the leaderboard, with the `Rating` of its active version."""

    rank: int | None  # None until the team has had a version that is not provisional
    team: int
    name: str
    is_house: bool
    version: int  # its number
    rating: float | None
    low: float | None
    high: float | None
    games: int
    is_provisional: bool


class Leaderboard:
    """The latest fit. A provisional version holds the place of its team's latest rated one."""

    def __init__(self, rules: Rules) -> None:
        fitted = Ratings.objects.values_list("fitted", flat=True).first()
        self._by_version, self._by_team = _read(rules.pk, fitted, config().games_per_version)

    def rating(self, version: int) -> Rating:
        return self._by_version.get(version, _UNRATED)

    def strength(self, version: int, team: int) -> float:
        """Return what a version is ranked by, which is minus infinity if its team has no place yet."""
        rating = self.rating(version).rating
        return self._by_team.get(team, -inf) if rating is None else rating

    def standings(self) -> tuple[LadderRow, ...]:
        active = active_versions().values_list("pk", "team_id", "team__name", "team__is_house", "number")
        rows: list[LadderRow] = []
        rank, last = 0, inf
        for version in sorted(active, key=lambda version: (-self.strength(*version[:2]), version[1])):
            strength, rating = self.strength(*version[:2]), self.rating(version[0])
            rank, last = rank if strength == last else len(rows) + 1, strength
            rows.append(
                LadderRow(rank if strength > -inf else None, *version[1:], *rating, rating.is_provisional)
            )
        return tuple(rows)


_UNRATED = Rating(None, None, None, 0)


def publish(rules: Rules, fit: Fit, enough: int) -> None:
    by_version = {}
    for version, games in fit.games.items():
        rating = ladder_rating(fit, version, enough)
        by_version[version] = Rating(rating, None, None, games)
        if fit.distinct_sets[version] >= MIN_SAMPLES:
            low, high = fit.intervals[version]
            low = low if is_provisional(games, enough) else min(low, rating)  # the bar reaches its dot
            by_version[version] = Rating(rating, low, high, games)
    by_team = {
        team: by_version[version].rating
        for team, version in Activation.objects.values_list("version__team", "version")
        if not is_provisional(fit.games.get(version, 0), enough)
    }
    stored = {"by_version": json.dumps(by_version), "by_team": json.dumps(by_team)}
    Ratings(pk=1, rules=rules, fitted=timezone.now(), **stored).save()


@lru_cache(maxsize=1)
def _read(rules: int, fitted: datetime | None, enough: int) -> tuple[dict[int, Rating], dict[int, float]]:
    stored = Ratings.objects.filter(rules=rules).values_list("by_version", "by_team").first()
    by_version, by_team = map(json.loads, stored or ("{}", "{}"))
    ratings = {
        int(version): Rating(None if is_provisional(games, enough) else rating, low, high, games)
        for version, (rating, low, high, games) in by_version.items()
    }
    return ratings, {int(team): rating for team, rating in by_team.items()}
