"""Keeps what a season's users were told, and checks the contest's folder against it, by no server code."""

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from math import comb
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.server import count
from judger.runs.results import open_run

PER_BID = 100  # a score is so many times the bid, plus less than that of luck, so it tells which bot played
DIVISION = "first-years"
EVENTS: dict[str, dict[str, Any]] = {
    "sprint": {"format": "round robin", "games": 2, "division": DIVISION},
    "qualifier": {"format": "swiss", "games": 2, "rounds": 4},
    "final": {"format": "knockout", "games": 2, "after": "qualifier", "top": 16},
}


@dataclass
class Upload:
    team: int
    bid: int  # 0 if it is broken
    sent: datetime
    ended: datetime | None = None
    answer: dict[str, Any] | None = None


@dataclass
class Record:
    uploads: dict[str, Upload] = field(default_factory=dict)  # by their notes
    moments: dict[str, datetime] = field(default_factory=dict)
    division: set[int] = field(default_factory=set)  # its teams, at its event's moment
    challenges_sent: list[int] = field(default_factory=list)  # each one's team
    challenges_taken: list[int] = field(default_factory=list)
    games_seen: set[tuple[int, ...]] = field(default_factory=set)  # each one's id and scores
    listed_early: int = 0  # sets of events that were still hidden

    def summary(self, folder: Path) -> str:
        taken = [one for one in self.uploads.values() if one.answer]
        late = sum(
            timedelta(0) < moment - one.sent < timedelta(seconds=2)
            for one in taken
            for moment in self.moments.values()
        )
        games = [count(folder / "server.sqlite3", f"ladder_match WHERE event_log {op} ''") for op in "=>"]
        return (
            f"{len(taken)} uploads were acknowledged ({sum(not one.bid for one in taken)} broken, {late} "
            f"just before a moment) and {len(self.uploads) - len(taken)} cut off; "
            f"{len(self.challenges_taken)} challenges; "
            f"{games[0]:,} games on the ladder and {games[1]:,} in events"
        )


class _Stored(NamedTuple):
    """An upload that the server has."""

    received: datetime
    id: int
    team: int
    bid: int


def rows(database: Path, query: str) -> list[Any]:
    with closing(sqlite3.connect(database, timeout=60)) as reader:
        return reader.execute(query).fetchall()


def mistakes(record: Record, folder: Path) -> Iterator[str]:
    database, stored = folder / "server.sqlite3", list[_Stored]()
    yield from _of_uploads(record, folder, stored)
    active = rows(database, "SELECT team_id, id FROM submissions_submission WHERE is_active")
    due = _versions_at(stored, datetime.now(UTC))
    yield from _unlike("the active versions", active, [(one.team, one.id) for one in due])
    for key in EVENTS:
        yield from _of_event(record, folder, key, stored)
    yield from _of_games(record, folder, {one.id: one.bid for one in stored})
    yield from (f"a fault: {text}" for (text,) in rows(database, _FAULTS))


_FAULTS = "SELECT message FROM ladder_fault WHERE message NOT LIKE '%ended with status -9.'"


def _unlike(what: str, found: Any, due: Any) -> Iterator[str]:
    """Compare two collections, in which order does not count but repeats do."""
    extra, missing = Counter(found) - Counter(due), Counter(due) - Counter(found)
    if extra or missing:
        yield f"{what}: too many of {list(extra)[:5]}, and too few of {list(missing)[:5]}"


def _of_uploads(record: Record, folder: Path, stored: list[_Stored]) -> Iterator[str]:
    """Check every upload, and add it to `stored`."""
    columns = "note, id, number, received, team_id, state, upload, sha256"
    found = rows(folder / "server.sqlite3", f"SELECT {columns} FROM submissions_submission")
    taken = {note for note, one in record.uploads.items() if one.answer}
    yield from _unlike("uploads", [row[0] for row in found], taken | {row[0] for row in found})
    for note, id, number, text, team, state, file, sha256 in found:
        sent, received = record.uploads[note], datetime.fromisoformat(text).replace(tzinfo=UTC)
        stored.append(_Stored(received, id, sent.team, sent.bid))
        if team != sent.team or not sent.sent <= received <= (sent.ended or received):
            yield f"upload {id} is team {team}'s, of {received}, unlike {sent}"
        if sent.answer and (sent.answer["id"], sent.answer["number"]) != (id, number):
            yield f"upload {id} is v{number}, unlike {sent}"
        if state not in (("works", "same") if sent.bid else ("failed",)):
            yield f"upload {id} is in the state {state}, unlike {sent}"
        if hashlib.sha256((folder / "uploads" / file).read_bytes()).hexdigest() != sha256:
            yield f"upload {id} is damaged"
    working = [(one.team, one.bid) for one in stored if one.bid]
    states = {row[1]: row[5] for row in found}
    versions = [(one.team, one.bid) for one in stored if states[one.id] == "works"]
    yield from _unlike("the working versions", versions, set(working))
    # A bot that was sent again counts as a choice of the version that it is already.
    first = {(one.team, one.bid): one.id for one in stored if states[one.id] == "works"}
    stored[:] = [one._replace(id=first.get((one.team, one.bid), one.id)) for one in stored]


def _versions_at(stored: list[_Stored], moment: datetime) -> list[_Stored]:
    return list({one.team: one for one in sorted(stored) if one.bid and one.received <= moment}.values())


def _of_event(record: Record, folder: Path, key: str, stored: list[_Stored]) -> Iterator[str]:
    database, terms, due = folder / "server.sqlite3", EVENTS[key], _versions_at(stored, record.moments[key])
    query = "SELECT id, entrants, standings FROM events_event WHERE key = '{}' AND state = 'revealed'"
    [(pk, entrants, standings)] = rows(database, query.format(key))
    if "division" in terms:
        due = [one for one in due if one.team in record.division]
    if "after" in terms:
        earlier = json.loads(rows(database, query.format(terms["after"]))[0][2])
        ratings = {row["team"]: (row["rank"], -row["rating"]) for row in earlier}
        last = sorted(ratings.values())[: terms["top"]][-1]
        entered = {version for _, version in json.loads(entrants)}  # of equals, the ladder's seeding decides
        due = [one for one in due if one.team in ratings and ratings[one.team] <= last]
        due = sorted(due, key=lambda one: (ratings[one.team], one.id not in entered))[: terms["top"]]
    bids = {f"team {one.team}": one.bid for one in due}
    yield from _unlike(f"{key}'s versions", [id for _, id in json.loads(entrants)], [one.id for one in due])
    with open_run(folder / "events" / str(pk)) as run:
        games = list(run.games())
    played = [tuple(int(one["score"]) for one in game.result["players"]) for game in games]
    seen = {
        (bot.name, score // PER_BID)
        for game, scores in zip(games, played, strict=True)
        for bot, score in zip(game.seats, scores, strict=True)
    }
    yield from _unlike(f"the bots that played {key}", seen, bids.items())
    pairings = {"round robin": comb(len(due), 2), "swiss": len(due) // 2 * terms.get("rounds", 0)}
    if len(games) != (wanted := terms["games"] * pairings.get(terms["format"], len(due) - 1)):
        yield f"{key} has {len(games)} games, and not {wanted}"
    yield from (f"{key} has no log of {game.id}" for game in games if not game.log.exists())
    yield from _unlike(f"{key}'s listed games", _scores(database, f"event = {pk}").values(), played)
    table = json.loads(standings)
    counted = Counter(bot.name for game in games for bot in game.seats)
    yield from _unlike(f"{key}'s standings", [(row["name"], row["games"]) for row in table], counted.items())
    if terms["format"] != "swiss" and bids.get(table[0]["name"]) != max(bids.values()):
        yield f"{key} was won by {table[0]['name']}, which does not bid the most"


_SEATS = (
    "ladder_participation JOIN ladder_match AS m ON m.id = match_id JOIN ladder_gameset AS s ON s.id = set_id"
)
_RATED = "event IS NULL AND challenger_id IS NULL"


def _scores(database: Path, which: str) -> dict[int, tuple[int, ...]]:
    scores: dict[int, tuple[int, ...]] = {}
    query = f"SELECT m.id, score FROM {_SEATS} WHERE {which} AND NOT is_secret ORDER BY seat"
    for id, score in rows(database, query):
        scores[id] = (*scores.get(id, ()), int(score))
    return scores


def _of_games(record: Record, folder: Path, bids: dict[int, int]) -> Iterator[str]:
    database = folder / "server.sqlite3"
    if lost := record.games_seen - {(id, *scores) for id, scores in _scores(database, "true").items()}:
        yield f"{len(lost)} of {len(record.games_seen)} games that were seen are gone, such as {min(lost)}"
    if record.listed_early:
        yield f"{record.listed_early} sets were listed before they were revealed"
    seats = rows(database, f"SELECT s.id, m.id, version_id, score, log_bytes, {_RATED} FROM {_SEATS}")
    done = rows(database, "SELECT id FROM ladder_gameset WHERE state = 'done'")
    yield from _unlike("the seats of sets", [seat[0] for seat in seats], [id for (id,) in done] * 4)
    for _, id, version, score, size, _ in seats:
        if score // PER_BID != bids[version]:
            yield f"game {id} has the score {score} for version {version}, which bids {bids[version]}"
        if size and (folder / "logs" / str(id // 1000) / f"{id}.jsonl.gz").stat().st_size != size:
            yield f"game {id} has another log"
    rated = [version for _, _, version, _, _, is_rated in seats if is_rated]
    met = rows(database, "SELECT bot_id, rival_id, games FROM ladder_meeting")
    yield from _unlike("rated games", [one for *pair, games in met for one in pair * games], rated)
    listed = rows(database, "SELECT match_id FROM ladder_listing WHERE team_id = rival_id")
    yield from _unlike("the teams' lists", [id for (id,) in listed], [seat[1] for seat in seats])
    asked = rows(database, "SELECT challenger_id FROM ladder_gameset WHERE challenger_id AND state = 'done'")
    sent, taken = Counter(record.challenges_sent), Counter(record.challenges_taken)
    if not taken <= (played := Counter(team for (team,) in asked)) <= sent:
        yield f"challenges: too many by {list(played - sent)}, and too few by {list(taken - played)}"
