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
    """Write a run's site, feedback and marks.

    DIR is the --out folder of a tournament or a comparison, finished or not.
    The site goes to DIR/site. It opens from there, or from any web server.
    No code in DIR is run, so it may come from anyone.

    \b
    Example:
      judger report contest
      judger report course --anonymise --feedback feedback
      judger report course --marks-into grades.csv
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
    if filled := written.gradebook:
        lines.append(filled.headline)
        for heading, names in filled.lists.items():
            lines += [f"{heading}:", *(f"  {name}" for name in names)]
        file, copy = given["marks_into"], written.old_gradebook
        lines.append(f"Import {file}. The file as it was is {copy}" if copy else f"{file} is unchanged.")
    click.echo(printable("\n".join(lines)))
