import shlex
from contextlib import closing
from itertools import count
from pathlib import Path

import click

from judger.bots.snapshot import find_source, take_snapshot, tell_apart
from judger.cli.options import SEED, Choices, settings_from, settings_options
from judger.games import built_in_names
from judger.match.spec import derive_seed, random_seed
from judger.network.server import Server
from judger.replay.latest import LOG_FOLDER, new_log_path, prepare_log_folder, remember_log
from judger.replay.summary import headline
from judger.text import one_line, printable

_HELP = f"""Serve games over TCP, one after another, and log each.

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
    "--games", type=click.IntRange(min=1), metavar="N", help="Stop after N games.  [default: never]"
)
@click.option("--seed", type=SEED, metavar="N", help="Fix the games' seeds.  [default: random]")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default=LOG_FOLDER,
    metavar="DIR",
    help=f"Where the logs go.  [default: {LOG_FOLDER}/]",
)
@settings_options("option", "sandbox", "time_scale", "memory", "python")
def command(
    game: str,
    port: int,
    listen: str,
    bots: tuple[str, ...],
    games: int | None,
    seed: int | None,
    out: Path,
    choices: Choices,
) -> None:
    settings = settings_from(choices._replace(game=game))
    sources = tell_apart([find_source(bot, settings.game.samples) for bot in bots])
    snapshots = [take_snapshot(source, sources) for source in sources]
    prepare_log_folder(out)  # to fail now, and not at the first game
    with closing(Server(settings, snapshots, listen, port)) as server:
        click.echo(printable(f"Hosting {settings.game.name} on {server.door.address}"))
        click.echo(f"Join with:  judger join {server.door.address}    Stop with Ctrl-C.")
        for number in range(1, games + 1) if games else count(1):
            names = server.wait_for_players()
            click.echo(one_line(f"Game {number} begins: {', '.join(names)}"))
            seed = random_seed() if seed is None else seed
            log = new_log_path(names, out)
            remember_log(log)
            result = server.play(settings, seed, log)
            click.echo(printable(f"{headline(result)}\n  judger replay {shlex.quote(log)}"))
            seed = derive_seed(seed, "next game")
            settings = settings_from(choices, settings.game, usual_opening=settings.game.varies_rematches)
        server.door.see_everyone_off()
