from pathlib import Path

import click

from judger.api.options import TournamentOptions, WorkerOptions
from judger.cli.extras import require_server
from judger.cli.options import Given, flags
from judger.errors import CallerError
from judger.match.settings import GameOptions, game_options
from judger.option_kinds import among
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
@flags(TournamentOptions, "seats")
@flags(GameOptions)
@flags(WorkerOptions)
@click.option("--new-organiser", is_flag=True, help="Print a link that creates another organiser.")
def command(
    folder: Path, port: int, listen: str, address: str | None, given: Given, new_organiser: bool
) -> None:
    """Run a contest: sign-up, uploads and a live ladder.

    The first run makes DIR. The game, its settings and the address are kept in DIR/contest.toml.

    \b
    Example:
      judger serve contest
    """
    if given.get("sandbox") == "none":
        raise CallerError("A server runs strangers' code, so it refuses --sandbox none.")
    changes = game_options(given) | among(given, "seats") | ({} if address is None else {"address": address})
    require_server("serve")
    from judger.server.start import serve

    try:
        serve(
            folder,
            changes,
            listen=listen,
            port=port,
            jobs=given.get("jobs"),
            scheduler=given.get("scheduler"),
            new_organiser=new_organiser,
            say=lambda text: click.echo(printable(text)),
        )
    except (KeyboardInterrupt, SystemExit):  # Ctrl-C and SIGTERM are how a server ends
        click.echo("Stopped.")
