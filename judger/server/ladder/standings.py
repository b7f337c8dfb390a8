"""The ladder process publishes its fit here, and every page and the API read it from here."""

import json
from functools import lru_cache
from math import inf
from typing import NamedTuple

from django.utils import timezone

from judger.server.accounts.models import Division, Membership
from judger.server.contest import Refused, config
from judger.server.ladder.models import Ratings, Rules
from judger.server.prepared import Prepared
from judger.server.submissions.models import Activation, active_versions
from judger.stats.ladder import is_provisional

_FITTED = Prepared(lambda: Ratings.objects.order_by("pk").values_list("fitted")[:1])
_ACTIVE = Prepared(
    lambda: active_versions().values_list("pk", "team", "team__name", "team__is_house", "number")
)
_TEAMS_IN = Prepared(
    lambda division: Membership.objects.filter(division=division, left=None).values_list("team")
)


class Rating(NamedTuple):
    """A version's rating as it is shown. It has none while it is provisional.

    It is in Elo, or a mean score if the rules rank by score.
    """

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
    mean_score: float | None  # its rating, if the rules rank by score


class Leaderboard:
    """The latest fit. A provisional version holds the place of its team's latest rated one."""

    def __init__(self, rules: Rules) -> None:
        self._by_score = rules.ranks_by_score
        fitted = tuple(_FITTED.values())
        self._by_version, self._by_team = _read(rules.pk, fitted, config().games_per_version)

    def rating(self, version: int) -> Rating:
        return self._by_version.get(version, _UNRATED)

    def strength(self, version: int, team: int) -> float:
        """Return what a version is ranked by, which is minus infinity if its team has no place yet."""
        rating = self.rating(version).rating
        return self._by_team.get(team, -inf) if rating is None else rating

    def standings(self, division: Division | None = None) -> tuple[LadderRow, ...]:
        """List the teams, the best first. In a division they have the same ratings, and ranks of its own."""
        active = _ACTIVE.values()
        if division:
            inside = {team for (team,) in _TEAMS_IN.values(division.pk)}
            active = [one for one in active if one[1] in inside]
        rows: list[LadderRow] = []
        rank, last = 0, inf
        active.sort(key=lambda one: (-self.strength(*one[:2]), one[1]))
        for version, team, name, is_house, number in active:
            strength, rating = self.strength(version, team), self.rating(version)
            rank, last = rank if strength == last else len(rows) + 1, strength
            place, mean = rank if strength > -inf else None, rating.rating if self._by_score else None
            rows.append(
                LadderRow(place, team, name, bool(is_house), number, *rating, rating.is_provisional, mean)
            )
        return tuple(rows)


_UNRATED = Rating(None, None, None, 0)


def division_named(name: str | None) -> Division | None:
    """Return the division that a request asks for, or None if it asks for all teams."""
    division = Division.named(name) if name else None
    if name and not division:
        raise Refused("There is no such division.", 404)
    return division


def publish(rules: Rules, by_version: dict[int, Rating], enough: int) -> None:
    by_team = {
        team: rating.rating
        for team, version in Activation.objects.values_list("version__team", "version")
        if (rating := by_version.get(version, _UNRATED)).rating is not None
        and not is_provisional(rating.games, enough)
    }
    stored = {"by_version": json.dumps(by_version), "by_team": json.dumps(by_team)}
    Ratings(pk=1, rules=rules, fitted=timezone.now(), **stored).save()


@lru_cache(maxsize=1)
def _read(rules: int, fitted: object, enough: int) -> tuple[dict[int, Rating], dict[int, float]]:
    stored = Ratings.objects.filter(rules=rules).values_list("by_version", "by_team").first()
    by_version, by_team = map(json.loads, stored or ("{}", "{}"))
    ratings = {
        int(version): Rating(None if is_provisional(games, enough) else rating, low, high, games)
        for version, (rating, low, high, games) in by_version.items()
    }
    return ratings, {int(team): rating for team, rating in by_team.items()}
