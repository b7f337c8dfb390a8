"""Shares the rules' maps evenly between sets, and reads a version's results on each."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from django.db.models import Count

from judger.runs.rules import least_played_map
from judger.server.ladder.models import GameKind, GameSet, Listing, MapResults, Rules
from judger.server.prepared import Prepared
from judger.server.submissions.models import Submission


def next_map(rules: Rules, versions: Sequence[Submission], playing: Sequence[GameSet]) -> str:
    """Choose the map of a rated set. `playing` has the rated sets that are not stored yet."""
    if len(rules.map_names) < 2:
        return "".join(rules.map_names)
    of_pairings, of_players = Counter[str](), Counter[str]()  # in games
    for name, count in MapResults.objects.filter(rules=rules, version__in=versions).values_list(
        "map", "games"
    ):
        of_players[name] += count
    for older, newer in combinations(sorted(versions, key=lambda version: version.pk), 2):
        shared = Listing.objects.filter(  # of the newer, which has fewer to read
            version=newer,
            rival=older.team_id,
            kind=GameKind.RATED,
            match__players__version=older,
            match__set__rules=rules,
            match__set__state=GameSet.State.DONE,
        )
        of_pairings.update(dict(shared.values_list("match__set__map").annotate(Count("pk"))))
    for games in playing:
        seated = sum(version.pk in games.versions for version in versions)
        of_players[games.map] += rules.seats * seated
        of_pairings[games.map] += rules.seats * seated * (seated - 1) // 2
    return least_played_map(rules.map_names, rules.seats, of_pairings, of_players) or ""


_BY_MAP = Prepared(
    lambda rules, version: MapResults.objects.filter(rules=rules, version=version, games__gt=0).order_by(
        "map"
    )
)


def results_by_map(rules: Rules, version: int) -> list[MapResults]:
    return _BY_MAP.all(rules.pk, version)
