"""The command `judger report`."""

from pathlib import Path
from typing import Any

import click

from judger.api import report
from judger.cli.progress import showing_progress
from judger.cli.runs import count_option
from judger.runs.wording import plural
from judger.text import printable

anonymise_option = click.option(
    "--anonymise/--no-anonymise",
    default=None,
    help="Show aliases on the site in place of names.  [default: as last time, or else names]",
)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--feedback", metavar="OUT", help="Also write each entrant's private feedback in OUT.")
@anonymise_option
@click.option(
    "--private",
    is_flag=True,
    help="Write DIR/private-site instead, with the bots' prints, tracebacks and compiler output.",
)
@click.option("--game", metavar="GAME", help="The run's game, if it has not been played here.")
@click.option("--logic", metavar="PATH", help="The run's outside logic, if it has not been played here.")
@count_option("jobs", "Processes that write replays.  [default: one for each core]")
def command(folder: Path, **flags: Any) -> None:
    """Write a run's site, and feedback for its entrants.

    DIR is the --out folder of a tournament or a comparison, finished or not.
    The site goes to DIR/site. It opens from there, or from any web server.
    No code in DIR is run, so it may come from anyone.

    \b
    Example:
      judger report contest
      judger report course --anonymise --feedback feedback
    """
    with showing_progress():
        written = report(folder, **flags)
    if flags["private"]:
        kind = "private site, with the bots' secrets,"
    elif not written.finished:
        kind = "site of the games so far"
    elif written.lacks_game:
        kind = "site, without the game's board,"
    else:
        kind = "site, without some replays," if written.missing_replays else "site, ready to publish,"
    lines = [f"The {kind} is at {written.site / 'index.html'}"]
    if written.key:
        lines.append(f"The public site shows aliases. Keep their key private: {written.key}")
    if written.feedback:
        lines.append(f"The feedback for {plural(len(written.feedback), 'entrant')} is in {flags['feedback']}")
    click.echo(printable("\n".join(lines)))
