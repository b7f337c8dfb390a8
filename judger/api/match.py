"""One match, and its log."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from typing import Any, Unpack

from judger.api.bots import Bots, find_sources
from judger.api.options import MatchOptions, checked, game_options
from judger.bots.snapshot import take_snapshot
from judger.errors import CallerError, parameter
from judger.match.log import LOG_SUFFIX
from judger.match.settings import PathLike
from judger.match.spec import MatchSpec
from judger.replay.terms import check_not_a_bot, match_terms
from judger.runs.progress import warn_of_unread
from judger.sandbox.workspace import workspace
from judger.workers.pool import open_pool
from judger_logic import matchlog


@dataclass(frozen=True)
class PlayerResult:
    name: str
    score: float
    place: int | None  # from 1, shared by equal scores; None if it died before its first answer
    verdict: str
    detail: str
    logic_verdict: str | None
    time: float
    longest_clock: float
    memory_mb: float | None
    refusals: dict[str, int]
    unread_params: list[str]


@dataclass(frozen=True)
class MatchResult:
    game: str
    game_version: str | None
    seed: int
    sandbox: str
    winner: int | None  # the seat that has place 1 to itself
    reason: str
    rounds: int | None  # None in a run of format 1
    summary: dict[str, Any]
    players: list[PlayerResult]
    fingerprint: str
    log: str | None  # None if none was asked for

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Log:
    """docs/log-format.md describes the header and the records."""

    header: dict[str, Any]
    records: list[dict[str, Any]] = field(repr=False)
    result: MatchResult | None  # None if the match did not end


def play_match(bots: Bots, **options: Unpack[MatchOptions]) -> MatchResult:
    """Play one match between `bots`, in the order of their seats.

    The options are those of `judger match`: `game` or `logic`, `options`, `opening`, `seed`, `sandbox`,
    `time_scale`, `memory`, `python`, and `from_log` with `round`. The log is kept only if `out` names a
    file, which must be new unless `overwrite` is true. What a bot does wrong is in the result.
    """
    given = checked(options, MatchOptions)
    try:
        settings, seed, start = match_terms(
            given.get("seed"), given.get("from_log"), given.get("round"), **game_options(given)
        )
    except matchlog.LogError as error:
        raise CallerError(str(error)) from None
    sources = find_sources(bots, settings.game)
    settings.game.check_seats(len(sources))
    check_not_a_bot(out := given.get("out"), sources)
    if out and os.path.isfile(out) and not given.get("overwrite"):
        raise CallerError(
            f"{out} exists already. Choose another {parameter('out')}, or pass {parameter('overwrite')}."
        )
    snapshots = tuple(take_snapshot(source, sources) for source in sources)
    with ExitStack() as stack:
        log = os.path.abspath(out or f"{stack.enter_context(workspace().folder())}/match{LOG_SUFFIX}")
        pool = stack.enter_context(open_pool(1))
        ((_, outcome),) = pool.perform([(None, MatchSpec(settings, snapshots, seed, log, start))])
    if isinstance(outcome, Exception):
        raise outcome
    result = match_result(outcome, out)
    for player in result.players:
        warn_of_unread(player.name, player.unread_params)
    return result


def read_log(path: PathLike) -> Log:
    """A match's log, of any format so far. It runs no code."""
    try:
        header, *records = matchlog.read_log(path)
    except matchlog.LogError as error:
        raise CallerError(str(error)) from None
    ended = next((record["result"] for record in reversed(records) if record["type"] == "result"), None)
    return Log(header, records, ended and match_result(ended, path))


def match_result(plain: Mapping[str, Any], log: PathLike | None) -> MatchResult:
    def fields_of(kind: type, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: values.get(name) for name in kind.__annotations__}

    players = [PlayerResult(**fields_of(PlayerResult, player)) for player in plain["players"]]
    return MatchResult(**fields_of(MatchResult, {**plain, "players": players, "log": log and os.fspath(log)}))
