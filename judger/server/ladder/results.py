"""Stores a set's games and counts them, in one transaction, or takes them out of the count again."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from math import inf
from pathlib import Path
from typing import NamedTuple

from django.db import connection, models, transaction
from django.utils import timezone

from judger.bots.cache import digest
from judger.match.spec import MatchRecord
from judger.runs.rules import head_to_head, outcome, repeat_key
from judger.server.contest import folder
from judger.server.durable import move_safely
from judger.server.ladder.models import GameSet, HeadToHead, Listing, Match, Meeting, Participation
from judger.server.submissions.models import Submission
from judger.stats import tally
from judger.text import one_line


class Played(NamedTuple):
    """One game of a set."""

    versions: Sequence[Submission]  # by seat
    result: MatchRecord
    log: Path


@transaction.atomic
def store(games: GameSet, played: Sequence[Played]) -> list[tally.PairTally]:
    """Store a set, and return what it adds to the tally. Logs reach the disk before their rows do."""
    fingerprint = _fingerprint(games, played) if games.is_rated else None
    if fingerprint and not GameSet.objects.filter(fingerprint=fingerprint).exists():
        games.fingerprint = fingerprint
    games.state = GameSet.State.DONE
    games.save()
    players = [_store_match(games, *match) for match in played]
    Participation.objects.bulk_create(player for match in players for player in match)
    Listing.objects.bulk_create(listing for match in players for listing in _listings(match))
    return _count(games, players, 1)


@transaction.atomic
def void(games: GameSet) -> list[tally.PairTally]:
    """Take a set out of the count and queue it again. Return the change to the tally, which is negative."""
    matches = games.matches.prefetch_related("players__version")
    meetings = _count(games, [list(match.players.all()) for match in matches], -1)
    games.state, games.fingerprint = GameSet.State.VOID, None
    games.save()
    GameSet.objects.create(
        rules=games.rules,
        versions=games.versions,
        seed=games.seed,
        challenger=games.challenger,
        created=games.created,
    )
    return meetings


def _fingerprint(games: GameSet, played: Sequence[Played]) -> str:
    has_openings = bool(games.rules.options.get("opening"))
    keys = (repeat_key([one.pk for one in versions], result, has_openings) for versions, result, _ in played)
    return digest(games.rules.key, *sorted("{} {} {}".format(*key) for key in keys))


def _store_match(
    games: GameSet, versions: Sequence[Submission], result: MatchRecord, log: Path
) -> list[Participation]:
    match = Match.objects.create(
        set=games, finished=timezone.now(), reason=one_line(result["reason"]), log_bytes=log.stat().st_size
    )
    move_safely(log, folder().log(match.pk))
    places = [player["place"] for player in result["players"]]
    return [
        Participation(
            match=match,
            seat=seat,
            version=versions[seat],
            place=player["place"],
            score=player["score"],
            verdict=one_line(player["verdict"], 20),
            result=outcome(places[seat], places),
        )
        for seat, player in enumerate(result["players"])
    ]


def _listings(players: Sequence[Participation]) -> Iterator[Listing]:
    """List a game for each team and each of its rivals. A team that has several seats goes by its best."""
    best_last = sorted(players, key=lambda player: player.place or inf, reverse=True)
    best = {player.version.team_id: player for player in best_last}
    for team, own in best.items():
        for rival, theirs in best.items():
            result = own.result if rival == team else head_to_head(own.place, theirs.place)
            yield Listing(team_id=team, rival_id=rival, result=result, match=own.match)


def _count(games: GameSet, players: Sequence[Sequence[Participation]], sign: int) -> list[tally.PairTally]:
    if not games.is_rated:
        return []
    places = [{player.version_id: player.place for player in match} for match in players]
    teams = {player.version_id: player.version.team_id for player in players[0]}
    meetings = []
    for bot, rival, *counts in tally.meetings_in(places, is_new=games.fingerprint is not None):
        meetings.append(met := tally.PairTally(bot, rival, *(sign * count for count in counts)))
        pair = {"rules_id": games.rules_id, "bot_id": bot, "rival_id": rival}
        _add(Meeting, pair, dict(zip(met._fields[2:], met[2:], strict=True)))
        for (team, wins), (other, losses) in permutations(
            [(teams[bot], met.wins), (teams[rival], met.losses)]
        ):
            pair = {"rules_id": games.rules_id, "team_id": team, "rival_id": other}
            _add(HeadToHead, pair, {"games": met.games, "wins": wins, "draws": met.draws, "losses": losses})
    return meetings


def _add(model: type[models.Model], key: Mapping[str, int], counts: Mapping[str, int]) -> None:
    """Add to the row, or make it. Both databases take this, and Django has no words for it."""
    table, values = model._meta.db_table, {**key, **counts}
    columns, sums = (
        ", ".join(f'"{name}"' for name in values),
        ", ".join(f'"{name}" = {table}."{name}" + excluded."{name}"' for name in counts),
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(values))}) "
            f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {sums}",
            list(values.values()),
        )
