"""One match, and its log."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from typing import Any, Unpack

from judger.api.bots import Bots, find_sources
from judger.bots.strangers import refuse_kept_copies
from judger.errors import CallerError
from judger.match.log import LOG_SUFFIX, log_exists
from judger.match.settings import MatchOptions
from judger.option_kinds import PathLike, checked
from judger.replay.terms import make_spec, match_terms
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
    map: str | None  # its name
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
    """A match's log. docs/log-format.md describes the header and the records."""

    header: dict[str, Any]
    records: list[dict[str, Any]] = field(repr=False)
    result: MatchResult | None  # None if the match did not end


def play_match(bots: Bots, **options: Unpack[MatchOptions]) -> MatchResult:
    """Play one match between `bots`, in the order of their seats.

    The options are those of `judger match`: `game` or `logic`, `options`, `maps`, `opening`, `seed`,
    `sandbox`, `time_scale`, `memory`, `python`, and `from_log` with `round`. The log is kept only if
    `out` names a file, which must be new unless `overwrite` is true. What a bot does wrong is in the result.
    """
    given = checked(options, MatchOptions)
    try:
        terms = match_terms(given)
    except matchlog.LogError as error:
        raise CallerError(str(error)) from None
    sources, out = find_sources(bots, terms.settings.game), given.get("out")
    refuse_kept_copies(sources, given)
    terms.settings.game.check_seats(len(sources))
    with ExitStack() as stack:
        log = os.path.abspath(out or f"{stack.enter_context(workspace().folder())}/match{LOG_SUFFIX}")
        spec = make_spec(terms, sources, log)
        if os.path.isfile(log) and not given.get("overwrite"):  # a worker would replace it
            raise log_exists(os.fspath(out or log))
        ((_, outcome),) = stack.enter_context(open_pool(1)).perform([(None, spec)])
    if isinstance(outcome, Exception):
        raise outcome
    result = match_result(outcome, out)
    for player in result.players:
        warn_of_unread(player.name, player.unread_params)
    return result


def read_log(path: PathLike) -> Log:
    """Read a match's log, of any format so far. It runs no code."""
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
