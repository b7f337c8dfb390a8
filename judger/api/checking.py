"""Tries bots before a tournament."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from judger.api.bots import Bots, find_sources
from judger.api.options import CheckOptions
from judger.bots.handins import read_handins
from judger.bots.portability import server_problems
from judger.bots.snapshot import Snapshot, Source, read_copy, take_snapshot, tell_apart
from judger.bots.strangers import refuse_kept_copies
from judger.conformance.trial import CheckResult, Tried, try_bots
from judger.errors import CallerError, parameter
from judger.match.settings import game_options, make_settings
from judger.option_kinds import checked
from judger.runs.plan import ROUND_ROBIN, tournament_plan
from judger.sandbox.machine import IS_LINUX
from judger.workers.pool import open_pool

_MOST_PROBLEMS = 10


def check(bots: Bots = (), **options: Unpack[CheckOptions]) -> CheckResult:
    """Build each of `bots` and `handins`, and let it play one short game against itself.

    On Windows and macOS, a bot also fails for what its source shows will not work on Linux.
    It also takes `seats`, `jobs`, and the game's options as in `play_match`.
    """
    given = checked(options, CheckOptions)
    settings = make_settings(**game_options(given), usual_opening=True, own_bots="handins" not in given)
    seats = tournament_plan(settings.game, ROUND_ROBIN, seats=given.get("seats")).seats
    sources = find_sources(bots, settings.game)
    refuse_kept_copies(sources, given)
    handins = read_handins(Path(given["handins"])) if "handins" in given else []
    if not (sources or handins):
        raise CallerError(f"Name the bots to check, or give {parameter('handins')}.")
    names = tell_apart([*(Source(one.name, Path()) for one in handins), *sources])
    found = [*(one.bot or str(one.problem) for one in handins), *(_copy(bot, sources) for bot in sources)]
    with open_pool(given.get("jobs")) as pool:
        result = try_bots(pool, settings, seats, [(a.name, b) for a, b in zip(names, found, strict=True)])
    return result if IS_LINUX else replace(result, entrants=list(map(_as_on_linux, result.entrants, found)))


def _as_on_linux(tried: Tried, bot: Snapshot | str) -> Tried:
    """Add to a laptop's trial what would fail on a server."""
    if isinstance(bot, str) or not (problems := server_problems(read_copy(bot))):
        return tried
    notes = [tried.problem, "It will fail on a Linux server.", *problems[:_MOST_PROBLEMS]]
    return replace(tried, ok=False, problem=" ".join(filter(None, notes)))


def _copy(source: Source, others: list[Source]) -> Snapshot | str:
    try:
        return take_snapshot(source, others)
    except CallerError as error:
        return str(error)
