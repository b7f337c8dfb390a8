"""Counts each version's failures as its games are stored, so that a page reads only a few rows."""

from collections import Counter
from typing import NamedTuple

from django.db.models import F, QuerySet

from judger.bots.cache import digest
from judger.runs.failure_kinds import failure_kind
from judger.server.ladder.models import FailureCount, GameSet, Participation, Rules
from judger.server.prepared import Prepared
from judger.text import printable

_MOST_KINDS = 50  # for a version; any more are counted together
_COUNTED = Prepared(lambda rules, version: _rows(rules, version).filter(times__gt=0))


class VersionFailures(NamedTuple):
    """How a version has failed in its rated games."""

    times: int
    by_verdict: list[tuple[str, int]]  # the commonest first
    example: FailureCount | None  # the commonest kind that has a game to show


def note(games: GameSet, player: Participation, detail: str) -> str:
    """Keep a failure as the example of its kind, unless its game is secret. Return the kind."""
    own, kind = _rows(games.rules_id, player.version_id), digest(failure_kind(player.verdict, detail))
    if not own.filter(kind=kind).exists() and own.count() >= _MOST_KINDS:
        kind = ""
    example = {} if player.match.is_secret else {"match": player.match, "detail": printable(detail)}
    FailureCount.objects.update_or_create(
        rules_id=games.rules_id, version=player.version, verdict=player.verdict, kind=kind, defaults=example
    )
    return kind


def count(games: GameSet, player: Participation, sign: int) -> None:
    """Add a failure that was noted to the count, or take it out."""
    row = _rows(games.rules_id, player.version_id).filter(verdict=player.verdict, kind=player.failure_kind)
    row.update(times=F("times") + sign)


def report(rules: Rules, version: int) -> VersionFailures:
    rows = _COUNTED.all(rules.pk, version)
    by_verdict = Counter[str]()
    for row in rows:
        by_verdict[row.verdict] += row.times
    # The row of no kind may count many kinds, so it is the last resort.
    example = max(
        (row for row in rows if row.match_id), key=lambda row: (bool(row.kind), row.times), default=None
    )
    return VersionFailures(by_verdict.total(), by_verdict.most_common(), example)


def _rows(rules: int, version: int) -> QuerySet[FailureCount]:
    return FailureCount.objects.filter(rules=rules, version=version)
