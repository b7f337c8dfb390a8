from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from judger.bots.snapshot import find_source, take_snapshot, tell_apart
from judger.cli.options import Given, ask_about_own_bots, flags
from judger.errors import JudgerError
from judger.games import built_in_names
from judger.match.settings import (
    CONDITIONS,
    MatchOptions,
    game_options,
    make_settings,
)
from judger.match.spec import MatchRecord, choose_seed
from judger.network.limits import TABLES
from judger.network.server import Hosting, HostServer
from judger.replay.latest import LOG_FOLDER
from judger.replay.summary import headline
from judger.sandbox.machine import require_linux
from judger.sandbox.shell import quoted
from judger.text import one_line, printable

_MOST_PLAYERS_LISTED = 16
_HELP = f"""Serve games over TCP, and log each.

GAME is a game's name or folder.

\b
Example:
  judger host {built_in_names()[0]} --port 7341 --bot sample:random
"""


@click.command(help=_HELP)
@click.argument("game")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=7341,
    metavar="N",
    help="0 picks a free one.  [default: 7341]",
)
@click.option(
    "--listen",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="0.0.0.0 lets other machines in.  [default: 127.0.0.1]",
)
@click.option("--bot", "bots", multiple=True, metavar="BOT", help="Seat this bot, sandboxed, in every game.")
@click.option(
    "--seats", type=int, metavar="N", help="Wait for N players, bots included.  [default: the fewest]"
)
@click.option(
    "--tables",
    type=click.IntRange(1, 256),
    default=TABLES,
    metavar="N",
    help=f"Games at a time.  [default: {TABLES}]",
)
@click.option(
    "--games", type=click.IntRange(min=1), metavar="N", help="Stop after N games.  [default: never]"
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default=LOG_FOLDER,
    metavar="DIR",
    help=f"Where the logs go.  [default: {LOG_FOLDER}/]",
)
@flags(MatchOptions, "seed", "options", "maps", *CONDITIONS)
def command(
    game: str,
    port: int,
    listen: str,
    bots: tuple[str, ...],
    seats: int | None,
    tables: int,
    games: int | None,
    out: Path,
    given: Given,
) -> None:
    require_linux("host", or_macos=True)
    if bots:
        ask_about_own_bots(given)
    chosen = game_options(given) | {"own_bots": True}
    settings = make_settings(game, **chosen)
    sources = tell_apart([find_source(bot, settings.game.samples) for bot in bots])
    hosting = Hosting(
        settings,
        make_settings(settings.game, **chosen, usual_opening=settings.game.varies_rematches),
        [take_snapshot(source, sources) for source in sources],
        choose_seed(given.get("seed")),
        out,
        seats,
        games,
        tables,
    )
    with closing(HostServer(hosting, _Printer(), listen, port)) as server:
        click.echo(printable(f"Hosting {settings.game.name} on {server.address}"))
        click.echo(f"Join with:  judger join {server.address}    Stop with Ctrl-C.")
        server.serve()


class _Printer:
    def began(self, game: int, names: Sequence[str]) -> None:
        click.echo(one_line(f"Game {game} begins: {', '.join(names)}"))

    def remark(self, game: int | None, text: str) -> None:
        click.echo(one_line(f"Game {game}: {text}" if game else text, 300))

    def ended(self, game: int, outcome: MatchRecord | JudgerError) -> None:
        if isinstance(outcome, JudgerError):
            click.echo(printable(f"Game {game} failed: {outcome}"), err=True)
            return
        self.remark(game, headline(outcome))
        for player in outcome["players"][:_MOST_PLAYERS_LISTED]:
            if cause := player["detail"].partition("\n")[0]:
                click.echo(one_line(f"  {player['name']}: {player['verdict']}, {cause}"))
        click.echo(printable(f"  judger replay {quoted(outcome['log'])}"))
