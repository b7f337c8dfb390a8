"""Tries bots before a tournament."""

from pathlib import Path
from typing import Unpack

from judger.api.bots import Bots, find_sources
from judger.api.options import CheckOptions
from judger.bots.handins import read_handins
from judger.bots.snapshot import Snapshot, Source, take_snapshot, tell_apart
from judger.conformance.trial import CheckResult, try_bots
from judger.errors import CallerError, parameter
from judger.match.settings import game_options, make_settings
from judger.option_kinds import checked
from judger.runs.plan import ROUND_ROBIN, tournament_plan
from judger.workers.pool import open_pool


def check(bots: Bots = (), **options: Unpack[CheckOptions]) -> CheckResult:
    """Build each of `bots` and `handins`, and let it play one short game against itself.

    It also takes `seats`, `jobs`, and the game's options as in `play_match`.
    """
    given = checked(options, CheckOptions)
    settings = make_settings(**game_options(given), usual_opening=True, own_bots="handins" not in given)
    seats = tournament_plan(settings.game, ROUND_ROBIN, seats=given.get("seats")).seats
    sources = find_sources(bots, settings.game)
    handins = read_handins(Path(given["handins"])) if "handins" in given else []
    if not (sources or handins):
        raise CallerError(f"Name the bots to check, or give {parameter('handins')}.")
    names = tell_apart([*(Source(one.name, Path()) for one in handins), *sources])
    found = [*(one.bot or str(one.problem) for one in handins), *(_copy(bot, sources) for bot in sources)]
    with open_pool(given.get("jobs")) as pool:
        return try_bots(pool, settings, seats, [(a.name, b) for a, b in zip(names, found, strict=True)])


def _copy(source: Source, others: list[Source]) -> Snapshot | str:
    try:
        return take_snapshot(source, others)
    except CallerError as error:
        return str(error)
