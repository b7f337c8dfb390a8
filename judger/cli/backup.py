import time
from pathlib import Path

import click

from judger.cli.extras import require_server
from judger.sandbox.shell import quoted
from judger.text import printable


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("out", metavar="[OUT]", required=False, type=click.Path(path_type=Path))
def command(folder: Path, out: Path | None) -> None:
    """Copy a contest, even while it runs.

    OUT is a new folder, by default DIR with the date and time. To restore it, serve it.

    \b
    Example:
      judger backup contest /mnt/backups/monday
    """
    require_server("backup")
    from judger.server.start import back_up

    out = out or Path(f"{folder.resolve()}-{time.strftime('%Y%m%d-%H%M%S')}")
    back_up(folder, out)
    click.echo(printable(f"Wrote {out}. To restore it:\n  judger serve {quoted(out)}"))
