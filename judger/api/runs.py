"""Comparisons and tournaments."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, Unpack, overload

from judger.api.bots import BotLike, Bots, find_sources
from judger.api.contest import RunRequest, tournament_request
from judger.api.match import MatchResult, match_result
from judger.api.options import CompareOptions, TournamentOptions
from judger.api.reports import prepare_site, write_report
from judger.bots.strangers import refuse_kept_copies
from judger.errors import CallerError, parameter
from judger.games import ResolvedGame
from judger.match.settings import game_options, make_settings
from judger.option_kinds import PathLike, among, checked
from judger.runs import database
from judger.runs.coordinator import Coordinator
from judger.runs.dry_run import DryRun, Estimate
from judger.runs.entries import Entry
from judger.runs.export import write_exports
from judger.runs.folder import copy_store, holds_run, open_store
from judger.runs.kept_maps import with_kept_maps
from judger.runs.plan import comparison_plan
from judger.runs.results import Run, open_run
from judger.runs.summary import ComparisonResult, RunResult, summary
from judger.runs.wording import plural
from judger.sandbox.workspace import workspace
from judger.web.payload import EVERYONE, ORGANISER
from judger.web.site_games import pack, stage, whole_timeline
from judger.workers.pool import open_pool

_BYTES_BESIDE_A_REPLAY = 3000  # a game's rows on the site's pages, and the rest of its file's last block

log = logging.getLogger(__name__)


def compare(new: BotLike, old: BotLike, **options: Unpack[CompareOptions]) -> ComparisonResult:
    """Tell whether `new` is better than `old`.

    It plays until a sequential test has the answer (`elo0`, `elo1`, `alpha`, `beta`, `max_games`), or else
    exactly `games`. It also takes `seed`, `jobs`, `scheduler`, `progress` and the game's options as in
    `play_match`. With `out`, the run is kept in that folder, and the same call resumes it.
    """
    given = checked(options, CompareOptions)
    chosen = with_kept_maps(game_options(given), given.get("out"))
    settings = make_settings(**chosen, usual_opening=True, own_bots="scheduler" not in given)
    plan = comparison_plan(
        settings.game, **among(given, "games", "max_games", "elo0", "elo1", "alpha", "beta")
    )
    sources = find_sources([new, old], settings.game)
    refuse_kept_copies(sources, given)
    entries = [Entry(bot.name, bot) for bot in sources]
    result = _play(RunRequest(settings, plan, entries), given)
    assert isinstance(result, ComparisonResult)
    return result


@overload
def tournament(
    bots: Bots = (), *, dry_run: Literal[False] = False, **options: Unpack[TournamentOptions]
) -> RunResult: ...
@overload
def tournament(
    bots: Bots = (), *, dry_run: Literal[True], **options: Unpack[TournamentOptions]
) -> Estimate: ...
def tournament(
    bots: Bots = (), *, dry_run: bool = False, **options: Unpack[TournamentOptions]
) -> RunResult | Estimate:
    """Play many bots against each other, and rate them.

    The options are those of `judger tournament`: `format`, `games`, `seats`, `rounds`, `tiebreaks`,
    `seeding`, `handins`, `baselines`, `add`, `seed`, `jobs`, `scheduler`, `progress`, and the game's as in
    `play_match`. With `out`, the run is kept in that folder, the same call resumes it, and `site=True`
    writes its site, with `private` and `anonymise` as in `report`. With `dry_run`, it only estimates what the
    run would take.
    """
    given = checked(options, TournamentOptions)
    if given.get("site") and not (given.get("out") or dry_run):
        raise CallerError(f"{parameter('site')} needs {parameter('out')}, the folder to write it in.")
    request = tournament_request(bots, given, dry_run)
    if dry_run:
        return _estimate(request, given)
    return _play(request, given)


@contextmanager
def open_tournament(bots: Bots = (), **options: Unpack[TournamentOptions]) -> Iterator[Coordinator]:
    """Open the tournament in `out`, for a caller that plays its jobs on a pool of its own."""
    given = checked(options, TournamentOptions)
    with _open(Path(given["out"]), tournament_request(bots, given), given) as coordinator:
        yield coordinator


def export_run(folder: PathLike) -> RunResult:
    """Write the CSV and JSON files of the run in `folder`, and return its results."""
    with open_run(Path(folder)) as run:
        write_exports(run, result := summary(run))
        return result


def read_run(folder: PathLike) -> RunResult:
    """Read the results so far of the run in `folder`, which may be finished, stopped or under way."""
    with open_run(Path(folder)) as run:
        return summary(run)


def read_matches(folder: PathLike) -> Iterator[MatchResult]:
    """Yield each game of the run in `folder`, one at a time."""
    with open_run(Path(folder)) as run:
        for game in run.games():
            yield match_result(game.result, game.log)


@contextmanager
def _open(folder: Path, request: RunRequest, given: Mapping[str, Any]) -> Iterator[Coordinator]:
    with open_store(folder) as store:
        has_public_site = bool(given.get("site") and not given.get("private"))
        if "out" in given:
            prepare_site(store.folder, given.get("anonymise"), will_write=has_public_site)
        after_game = stage if has_public_site else None
        yield Coordinator(store, given.get("seed"), *request, given.get("progress"), after_game)


def _play(request: RunRequest, given: Mapping[str, Any]) -> RunResult:
    out = given.get("out")
    with (
        nullcontext(out) if out else workspace().folder() as folder,
        open_pool(given.get("jobs"), given.get("scheduler")) as pool,
        _open(Path(folder), request, given) as coordinator,
    ):
        store = coordinator.store
        place = store.folder.absolute()
        with pool:  # no match may go on without the folder's lock
            coordinator.play(pool)
        if store.folder.absolute() != place:  # the caller has changed its working folder meanwhile
            store.folder = place
        result = summary(run := Run(store))
        if out:
            write_exports(run, result)
        if given.get("site"):
            write_report(run, result, request.settings.game, **among(given, "private", "jobs"))
    if result.faults:
        log.warning("%s could not be played, through no bot's fault.", plural(len(result.faults), "game"))
    return result if out else replace(result, out=None)


def _estimate(request: RunRequest, given: Mapping[str, Any]) -> Estimate:
    with (
        _scratch_copy(given.get("out")) as folder,
        open_store(folder) as store,
        open_pool(given.get("jobs"), given.get("scheduler")) as pool,
    ):
        in_site = partial(_bytes_in_site, request.settings.game, bool(given.get("private")))
        dry_run = DryRun(store, given.get("seed"), *request)
        return dry_run.estimate(pool, in_site if given.get("site") else lambda _log: 0)


def _bytes_in_site(game: ResolvedGame, private: bool, log: Path) -> int:
    timeline = whole_timeline(log, game)
    return _BYTES_BESIDE_A_REPLAY + (
        len(pack(timeline, ORGANISER if private else EVERYONE)) if timeline else 0
    )


@contextmanager
def _scratch_copy(out: PathLike | None) -> Iterator[Path]:
    """Make a temporary folder that knows which games the run in `out` has, if there is one."""
    with workspace().folder() as scratch:
        if out and holds_run(Path(out)):
            copy = database.connect(Path(scratch, database.FILENAME), "rwc")
            with closing(copy), closing(copy_store(Path(out)).db) as db:
                db.backup(copy)
        yield Path(scratch)
