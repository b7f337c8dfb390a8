"""The command `judger report`."""

from pathlib import Path

import click

from judger.api import report
from judger.api.options import ReportOptions
from judger.cli.options import Given, flags
from judger.cli.progress import showing_progress
from judger.runs.wording import plural
from judger.text import printable


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@flags(ReportOptions)
def command(folder: Path, given: Given) -> None:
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
        written = report(folder, **given)
    if given.get("private"):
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
        lines.append(f"The feedback for {plural(len(written.feedback), 'entrant')} is in {given['feedback']}")
    click.echo(printable("\n".join(lines)))
