from pathlib import Path

import click

from judger.text import printable
from judger.web.site import write_site


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--private",
    is_flag=True,
    help="Keep the bots' prints, notes, marks, tracebacks and compiler output. Do not publish such a site.",
)
def command(folder: Path, private: bool) -> None:
    """Write a run's standings and replays as a static site.

    DIR is the --out folder of a tournament or a comparison, finished or not.
    The site goes to DIR/site. It opens from there, or from any web server.

    \b
    Example:
      judger report contest
    """
    index = write_site(folder, private) / "index.html"
    kind = "private site, with the bots' secrets," if private else "site, ready to publish,"
    click.echo(printable(f"The {kind} is at {index}"))
