"""Writes what a run gives to other people: its site, and feedback for its entrants."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from judger.api.gradebooks import filled_gradebook, save_gradebook
from judger.api.options import ReportOptions
from judger.errors import CallerError, parameter
from judger.games import ResolvedGame, game_at_hand
from judger.match.settings import named_game
from judger.option_kinds import PathLike, among, checked
from judger.runs.export import write_csv
from judger.runs.folder import SITE
from judger.runs.grading import FilledGradebook
from judger.runs.marks import MARKS, mark_rows
from judger.runs.results import Run, open_run
from judger.runs.schedule import BOTS
from judger.runs.summary import RunResult, summary
from judger.runs.wording import plural
from judger.text import one_line
from judger.workers.pool import open_pool

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    """What `report` wrote."""

    site: Path
    finished: bool  # whether the run is
    missing_replays: int
    key: Path | None  # the file that tells whose each alias is, if the public site hides names
    feedback: dict[str, Path]  # each entrant's folder or zip, by name
    lacks_game: bool = False  # so new replays show no board, and no moves in words
    gradebook: FilledGradebook | None = None
    old_gradebook: Path | None = None  # its copy, if the file has changed


def report(folder: PathLike, **options: Unpack[ReportOptions]) -> Report:
    """Write the site of the run in `folder`, and with `feedback`, a folder or zip there for each entrant.

    `private` writes a site with the bots' secrets, beside the public one. `anonymise` hides the entrants'
    names, until a later call gives False. No code in `folder` is run: replays are shown by a built-in game,
    one that this user has named before, or the one that `game` or `logic` names. `marks_into` fills in a
    gradebook (docs/afterwards.md).
    """
    given = checked(options, ReportOptions)
    filled = filled_gradebook(Path(folder), given)
    with open_run(Path(folder)) as run:
        others = among(given, "private", "anonymise", "feedback", "jobs")
        written = write_report(run, summary(run), named_game(given), **others)
    copy = save_gradebook(Path(given["marks_into"]), filled.content) if filled else None
    return replace(written, gradebook=filled, old_gradebook=copy)


def prepare_site(folder: Path, anonymise: bool | None, will_write: bool = False) -> None:
    """Prepare the public site of a run that is about to go on, so that a refusal comes before the games."""
    if anonymise is None and not (folder / SITE).exists():
        return  # without the wait for what writes pages
    from judger.web.site_folder import prepare_public_site, writing_sites

    with writing_sites(folder):
        prepare_public_site(folder, anonymise, will_write)


def write_report(
    run: Run,
    result: RunResult,
    named: ResolvedGame | None = None,
    private: bool = False,
    anonymise: bool | None = None,
    feedback: PathLike | None = None,
    jobs: int | None = None,
) -> Report:
    """Do the work of `report` on an open run. `named` is its game, if the caller has named or played it."""
    from judger.web.aliases import KEY, public_aliases
    from judger.web.feedback import feedback_places, write_feedback
    from judger.web.site import write_site
    from judger.web.site_folder import prepare_public_site, writing_sites

    rules = _trusted_game(run, named)
    with writing_sites(run.folder), open_pool(jobs) as pool:
        folders = feedback_places(run, Path(feedback)) if feedback else {}
        prepare_public_site(run.folder, anonymise, will_write=not private)
        public = public_aliases(run, rules)
        aliases = replace(public, hides_names=False) if private else public
        site, missing = write_site(run, result, rules, private, aliases, pool)
        if folders:
            write_feedback(run, result, folders, public, pool, rules)
        if run.is_finished and not run.plan.criteria and not (run.folder / MARKS).exists():
            write_csv(run.folder / MARKS, mark_rows(result))
    if not run.is_finished:
        log.warning(
            "The run is unfinished: it has %s of its %s.", f"{run.played:,}", plural(run.scheduled, "game")
        )
    if missing:
        log.warning("Logs are missing or damaged, so there is no replay of %s.", plural(missing, "game"))
    key = run.folder / KEY if public else None
    return Report(site, run.is_finished, missing, key, folders, lacks_game=rules is None)


def _trusted_game(run: Run, named: ResolvedGame | None) -> ResolvedGame | None:
    """Find the game whose code may show a run's replays, by the rule that logs follow."""
    stored = run.settings.game
    kind = stored.kind
    if named is None:
        found = game_at_hand(stored.name, stored.hash, kind)
        if found is None:
            log.warning(
                "This run's %s, %s, is not on this machine, so replays lack its board and its words. "
                "Say where it is with --%s.%s",
                kind,
                one_line(stored.name, 60),
                kind,
                f" If you trust the run, its copy is {run.folder / BOTS / stored.hash}"
                if stored.hash
                else "",
            )
        return found
    # Other rules might make public what these kept secret. A built-in game shows its older logs too.
    if not (named.identity == stored.identity or (named.is_built_in and named.name == stored.name)):
        raise CallerError(
            f"{named.name} is not the {kind} that this run played, {stored.name}: its rules differ. "
            f"Name that one with {parameter(kind)}."
        )
    return named._replace(title=stored.title)
