import threading
import time
import webbrowser
from contextlib import suppress

import click

from judger.cli.match import match_spec
from judger.cli.options import Given, flags
from judger.match.settings import (
    MatchOptions,
)
from judger.replay.latest import remember_log
from judger.replay.summary import summary_lines
from judger.sandbox.shell import quoted
from judger.text import printable


@click.command()
@click.argument("bots", nargs=-1, metavar="[BOT]...")
@click.option("--seat", type=click.IntRange(0), default=0, metavar="N", help="Your seat.  [default: 0]")
@flags(MatchOptions, without=("logic",))
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The page's port.  [default: any free one]",
)
@click.option("--open/--no-open", "browse", default=True, help="Open a browser, or only print the address.")
def command(bots: tuple[str, ...], seat: int, given: Given, port: int, browse: bool) -> None:
    """Play against a bot by hand, in your browser.

    You have no clock, and you see the bot's marks and prints.

    \b
    Examples:
      judger play mybot
      judger play sample:search --seat 1 --opening
      judger play mybot --from lost.jsonl.gz --round 41 --seat 1
    """
    from judger.web.play import HumanSeat, PlayServer

    spec = match_spec(bots, given, people=[HumanSeat.player.name])
    table, log = HumanSeat(spec, seat), spec.log
    server = PlayServer(table, port)

    def invite() -> None:
        server.start()
        remember_log(log)
        click.echo(printable(f"Play at {server.address}\nThe log is {log}. Ctrl-C stops."))
        if browse:  # in a thread, as some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()

    result = table.play(invite, given.get("overwrite", False))
    with suppress(KeyboardInterrupt):
        click.echo("\n".join(summary_lines(result)))
        click.echo(printable(f"To watch it with nothing hidden:\n  judger replay {quoted(log)} --open"))
        click.echo("Press Ctrl-C when you are done with the page.")
        while True:
            time.sleep(0.2)  # `signal.pause` would miss a Ctrl-C that came just before it
