from pathlib import Path

import click

from judger.cli.extras import require_server
from judger.cli.options import Choices, as_keywords, settings_options
from judger.errors import CallerError
from judger.match.settings import python_path
from judger.text import printable


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    show_default=True,
    help="The port to listen on. 0 picks a free one.",
)
@click.option(
    "--listen",
    default="127.0.0.1",
    metavar="ADDRESS",
    show_default=True,
    help="0.0.0.0 lets other machines in.",
)
@click.option("--address", metavar="URL", help="Where contestants reach it, if through a proxy.")
@click.option(
    "--seats", type=int, metavar="N", help="Bots in a game.  [default: the fewest that the game takes]"
)
@settings_options()
@click.option(
    "--jobs",
    type=click.IntRange(1, 4096),
    metavar="N",
    help="Matches at a time.  [default: one for each core]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
@click.option("--new-organiser", is_flag=True, help="Print a link that creates another organiser.")
def command(
    folder: Path,
    port: int,
    listen: str,
    address: str | None,
    seats: int | None,
    choices: Choices,
    jobs: int | None,
    scheduler: str | None,
    new_organiser: bool,
) -> None:
    """Run a contest: sign-up, uploads and a live ladder.

    The first run makes DIR. The game, its settings and the address are kept in DIR/contest.toml.

    \b
    Example:
      judger serve contest
    """
    if choices.sandbox == "none":
        raise CallerError("A server runs strangers' code, so it refuses --sandbox none.")
    given = as_keywords(choices) | {"python": python_path(choices.python), "address": address, "seats": seats}
    require_server()
    from judger.server.start import serve

    try:
        serve(
            folder,
            {name: value for name, value in given.items() if value not in (None, {})},
            listen=listen,
            port=port,
            jobs=jobs,
            scheduler=scheduler,
            new_organiser=new_organiser,
            say=lambda text: click.echo(printable(text)),
        )
    except (KeyboardInterrupt, SystemExit):  # Ctrl-C and SIGTERM are how a server ends
        click.echo("Stopped.")
