"""Stores a set's games and counts them, in one transaction, or takes them out of the count again."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, permutations
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from django.db import connection, models, transaction
from django.utils import timezone

from judger.bots.cache import digest
from judger.match.spec import MatchRecord
from judger.runs.rules import head_to_head, outcome, repeat_key, seat_score
from judger.server.contest import folder
from judger.server.durable import move_safely
from judger.server.ladder import failures
from judger.server.ladder.models import (
    GameSet,
    HeadToHead,
    Listing,
    MapResults,
    Match,
    Meeting,
    Participation,
    Result,
)
from judger.server.submissions.models import Submission
from judger.stats import tally
from judger.stats.scores import SeatScore
from judger.text import one_line
from judger_logic.referee import Verdict


class Played(NamedTuple):
    """One game of a set."""

    versions: Sequence[Submission]  # by seat
    result: MatchRecord
    log: Path


class SetResults(NamedTuple):
    """How a stored set went. Each version has a score and a place for each of its games."""

    scores: dict[int, list[SeatScore]]
    places: dict[int, list[int | None]]
    is_new: bool
    seed_number: int | None


@transaction.atomic
def store(games: GameSet, played: Sequence[Played]) -> list[tally.PairTally]:
    """Store a set, and return what it adds to the tally. Logs reach the disk before their rows do."""
    fingerprint = _fingerprint(games, played) if games.is_rated or games.comparison_id else None
    if fingerprint and not GameSet.objects.filter(fingerprint=fingerprint).exists():
        games.fingerprint = fingerprint
    games.state = GameSet.State.DONE
    games.save()
    players = [_store_match(games, *match) for match in played]
    is_side_by_side = games.event is None and [len(match) for match in players] == [1, 1]
    if is_side_by_side:  # each played the same seed alone
        [one], [other] = players
        one.result, other.result = _by_score(one, other), _by_score(other, one)
    Participation.objects.bulk_create(player for match in players for player in match)
    Listing.objects.bulk_create(
        listing
        for match in players
        for listing in listings(
            games, match[0].match, [*players[0], *players[1]] if is_side_by_side else match
        )
    )
    return _count(games, players, 1)


@transaction.atomic
def void(games: GameSet) -> list[tally.PairTally]:
    """Take a set out of the count and queue it again. Return the change to the tally, which is negative."""
    matches = games.matches.prefetch_related("players__version")
    meetings = _count(games, [list(match.players.all()) for match in matches], -1)
    games.state, games.fingerprint = GameSet.State.VOID, None
    games.save()
    if games.seed_number is None:  # the ladder itself plays any of its own seeds that a version lacks
        GameSet.objects.create(
            rules=games.rules,
            versions=games.versions,
            seed=games.seed,
            challenger=games.challenger,
            created=games.created,
            map=games.map,
        )
    return meetings


def read_sets(players: models.QuerySet[Participation]) -> Iterator[SetResults]:
    """Read the results of these seats, set by set, in the order in which they were stored."""
    of_set = ("match__set", "match__set__fingerprint", "match__set__seed_number")
    rows = players.order_by("match_id", "seat").values_list(*of_set, "version", "score", "verdict", "place")
    for (_, fingerprint, seed_number), seats in groupby(rows.iterator(), key=lambda row: row[:3]):
        found = SetResults({}, {}, fingerprint is not None, seed_number)
        for *_, version, score, verdict, place in seats:
            found.scores.setdefault(version, []).append(seat_score(score, verdict))
            found.places.setdefault(version, []).append(place)
        yield found


def _fingerprint(games: GameSet, played: Sequence[Played]) -> str:
    has_openings = bool(games.rules.options.get("opening"))
    keys = (
        repeat_key([one.pk for one in versions], result, has_openings, games.rules.ranks_by_score)
        for versions, result, _ in played
    )
    among = f"comparison {games.comparison_id}" if games.comparison_id else games.rules.key
    return digest(among, *sorted("{} {} {}".format(*key) for key in keys))


def _store_match(
    games: GameSet, versions: Sequence[Submission], result: MatchRecord, log: Path
) -> list[Participation]:
    match = Match(set=games, finished=timezone.now(), reason=one_line(result["reason"]), log_bytes=0)
    match.is_secret = games.seed_number is not None
    if games.event is None:
        match.log_bytes = log.stat().st_size
        match.save()
        move_safely(log, match.log)
    else:
        match.event_log = str(log.relative_to(folder().path))
        match.save()
    places = [player["place"] for player in result["players"]]
    players = []
    for seat, record in enumerate(result["players"]):
        player = Participation(
            match=match,
            seat=seat,
            version=versions[seat],
            place=record["place"],
            score=record["score"],
            verdict=one_line(record["verdict"], 20),
            result=outcome(places[seat], places) if len(places) > 1 else "",
        )
        if player.verdict != Verdict.OK and games.event is None:
            player.failure_kind = failures.note(games, player, record["detail"])
        players.append(player)
    return players


def _by_score(own: Participation, theirs: Participation) -> Result:
    """Compare two games of one seat. As in a mean score, a failure does not escape a negative score."""
    lowest = min(own.score, theirs.score)
    first, second = (seat_score(one.score, one.verdict).counted(lowest) for one in (own, theirs))
    if first == second:
        return Result.DRAW
    return Result.WIN if first > second else Result.LOSS


def listings(games: GameSet, match: Match, players: Sequence[Participation]) -> Iterator[Listing]:
    """List a game for each team and each of its rivals.

    A team that has several seats goes by its best, and in a comparison by the new version.
    """
    best_last = sorted(players, key=lambda player: player.place or inf, reverse=True)
    best = {player.version.team_id: player for player in best_last}
    if games.comparison:
        seated = (one for one in players if one.match is match)
        best = {games.comparison.team_id: min(seated, key=lambda one: one.version_id != games.versions[0])}
    for team, own in best.items():
        for rival, theirs in best.items():
            shared_a_game = rival != team and own.match is theirs.match
            yield Listing(
                team_id=team,
                rival_id=None if match.is_secret else rival,
                version=own.version,
                kind=games.kind,
                result=head_to_head(own.place, theirs.place) if shared_a_game else own.result,
                match=match,
            )


def _count(games: GameSet, players: Sequence[Sequence[Participation]], sign: int) -> list[tally.PairTally]:
    if not games.is_rated:
        return []
    for player in chain.from_iterable(players):
        key = {"rules_id": games.rules_id, "version_id": player.version_id, "map": games.map}
        wins, draws, losses = (sign * (player.result == result) for result in Result)
        _add(
            MapResults,
            key,
            {"games": sign, "wins": wins, "draws": draws, "losses": losses, "score": sign * player.score},
        )
        if player.verdict != Verdict.OK:
            failures.count(games, player, sign)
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


def _add(model: type[models.Model], key: Mapping[str, Any], counts: Mapping[str, float]) -> None:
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
