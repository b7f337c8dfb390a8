"""The command `judger sources`."""

import os
from pathlib import Path

import click

from judger.api.contest import with_earlier
from judger.api.options import TournamentOptions
from judger.cli.options import Given, flags
from judger.errors import CallerError, writing_to
from judger.match.settings import LogOptions, game_options, make_settings
from judger.runs.results import open_run
from judger.runs.sources import plan_sources, write_sources
from judger.sandbox import choose_sandbox
from judger.sandbox.workspace import workspace
from judger.text import printable
from judger.workers.pool import open_pool


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("out", metavar="OUT.zip", type=click.Path(path_type=Path))
@click.option("--no-games", is_flag=True, help="Run no bot, and so compare no moves.")
@flags(LogOptions)
@flags(TournamentOptions, "sandbox", "python", "jobs")
def command(folder: Path, out: Path, no_games: bool, given: Given) -> None:
    """Pack a run's bots for a plagiarism checker.

    DIR is the --out folder of a tournament. Each bot also plays the same six
    games, and those that make the same moves are pointed out.

    \b
    Example:
      judger sources course sources.zip
    """
    if os.path.lexists(out) or not out.parent.is_dir():
        raise CallerError(f"{out} must be a new file, in a folder that exists. Choose another name.")
    with open_run(folder) as run:
        stored = run.settings._replace(sandbox="auto", python=None) if no_games else run.settings
    settings = make_settings(**with_earlier(game_options(given), stored, str(folder), is_dry_run=True))
    if not no_games:
        choose_sandbox(settings.sandbox)
    with workspace().folder() as scratch, open_pool(given.get("jobs")) as pool:
        plan = plan_sources(folder, settings, Path(scratch), plays=not no_games)
        if plan.probes:
            click.echo(f"Playing {len(plan.probes):,} games, to compare the bots' moves.", err=True)
        outcomes = dict(pool.perform(plan.probes.items()))
        with writing_to(out, "name"):
            hints = write_sources(plan, outcomes, out)
    click.echo(printable("\n".join([*hints, f"These are hints, and never a verdict. Wrote {out}"])))
