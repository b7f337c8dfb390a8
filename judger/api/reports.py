"""What is made of a run for other people: its site, and feedback for its entrants."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict, Unpack

from judger.api.options import checked
from judger.match.settings import PathLike
from judger.runs.export import write_csv
from judger.runs.folder import SITE
from judger.runs.marks import MARKS, mark_rows
from judger.runs.results import Run, open_run
from judger.runs.summary import RunResult, summary
from judger.runs.wording import plural
from judger.workers.pool import open_pool

log = logging.getLogger(__name__)


class ReportOptions(TypedDict, total=False):
    private: bool | None
    anonymise: bool | None
    feedback: PathLike | None
    jobs: int | None


@dataclass(frozen=True)
class Report:
    site: Path
    finished: bool  # the run is
    missing_replays: int
    key: Path | None  # the file that tells whose each alias is, if the public site hides names
    feedback: dict[str, Path]  # each entrant's folder, by name


def report(folder: PathLike, **options: Unpack[ReportOptions]) -> Report:
    """Write the site of the run in `folder`, and with `feedback`, a folder there for each entrant.

    `private` writes a site with the bots' secrets, beside the public one. `anonymise` hides the entrants'
    names, until a later call gives False.
    """
    given = checked(options, ReportOptions)
    with open_run(Path(folder)) as run:
        return write_report(run, summary(run), **given)


def clear_site(folder: Path, anonymise: bool | None) -> None:
    """For a run that is about to go on, whether or not it will write a site."""
    if anonymise is None and not (folder / SITE).exists():
        return  # without the wait for what writes pages
    from judger.web.site_folder import clear_secrets, writing_sites

    with writing_sites(folder):
        clear_secrets(folder, anonymise)


def write_report(
    run: Run,
    result: RunResult,
    private: bool = False,
    anonymise: bool | None = None,
    feedback: PathLike | None = None,
    jobs: int | None = None,
) -> Report:
    from judger.web.aliases import KEY, Aliases, drawn_aliases, is_anonymous
    from judger.web.feedback import feedback_folders, write_feedback
    from judger.web.site import write_site
    from judger.web.site_folder import clear_secrets, writing_sites

    with writing_sites(run.folder), open_pool(jobs) as pool:
        folders = feedback_folders(run, Path(feedback)) if feedback else {}
        clear_secrets(run.folder, anonymise)
        drawn = drawn_aliases(run)
        public = drawn if is_anonymous(run.folder) else Aliases()
        site, missing = write_site(run, result, private, Aliases() if private else public, drawn, pool)
        if folders:
            write_feedback(run, result, folders, public, pool)
        if run.is_finished and not run.plan.criteria and not (run.folder / MARKS).exists():
            write_csv(run.folder / MARKS, mark_rows(result))
    if not run.is_finished:
        log.warning(
            "The run is unfinished: it has %s of its %s.", f"{run.played:,}", plural(run.scheduled, "game")
        )
    if missing:
        log.warning("Logs are missing or damaged, so there is no replay of %s.", plural(missing, "game"))
    return Report(site, run.is_finished, missing, run.folder / KEY if public else None, folders)
