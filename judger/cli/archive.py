"""The command `judger archive`."""

from pathlib import Path

import click

from judger.cli.extras import require_server
from judger.text import printable


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("out", metavar="OUT", type=click.Path(path_type=Path))
@click.option("--even-if-private", is_flag=True, help="Do it for a contest that only its users may see.")
def command(folder: Path, out: Path, even_if_private: bool) -> None:
    """Turn a contest into a static site.

    The site has the leaderboard, and each revealed event with its replays.
    OUT is a new folder, or an earlier archive. The server may be running.

    \b
    Example:
      judger archive contest season-2030
    """
    require_server("archive")
    from judger.server.start import opened

    with opened(folder):
        from judger.server.afterwards.archive import write_archive

        left_out = write_archive(out, even_if_private)
    lines = [f"{name} is left out, as it is not wholly revealed." for name in left_out]
    click.echo(printable("\n".join([*lines, f"The site, ready to publish, is at {out / 'index.html'}"])))
