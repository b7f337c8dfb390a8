import sys
from pathlib import Path

import click

from judger.bots.snapshot import find_source
from judger.cli.options import Given, flags
from judger.match.logged import LoggedMatch
from judger.match.settings import GameOptions, LogOptions, named_game
from judger.replay.debug import debug_bot
from judger.replay.debuggers import NAMES, choose_debugger
from judger.replay.latest import newest_log
from judger.replay.logs import game_for


@click.command()
@click.argument("bot")
@click.argument("log", required=False, type=click.Path(path_type=Path))
@click.option(
    "--seat",
    type=click.IntRange(0),
    metavar="N",
    help="The seat that it plays.  [default: the one with the bot's name]",
)
@click.option("--round", type=int, metavar="N", help="Play this round again, and stop at breakpoint() there.")
@click.option(
    "--break",
    "breakpoints",
    multiple=True,
    metavar="PLACE",
    help="Stop at this FILE:LINE or function, in gdb or lldb. It may be repeated.",
)
@click.option(
    "--debugger", type=click.Choice(NAMES), help="Open this one, or wait for you to attach your own."
)
@flags(LogOptions)
@flags(GameOptions, "python")
def command(
    bot: str,
    log: Path | None,
    seat: int | None,
    round: int | None,
    breakpoints: tuple[str, ...],
    debugger: str | None,
    given: Given,
) -> None:
    """Have a bot play a logged match again, or debug it there.

    With --round it shows what the bot did in that round, and what it does now.
    Without, it reports the first action that differs from the log. The status
    is 1 if any does. The bot runs OUTSIDE the sandbox, with no clock. LOG
    defaults to the newest.

    \b
    Example:
      judger debug mybot.py --round 12
      judger debug mybot.cpp --round 12 --break mybot.cpp:40
    """
    original = LoggedMatch(log or newest_log())
    played = game_for(original.header, named_game(given))
    source = find_source(bot, played.samples if played else {})
    report = debug_bot(
        source, original, played, seat, round, given.get("python"), choose_debugger(debugger, breakpoints)
    )
    click.echo("\n".join(report.lines))
    sys.exit(0 if report.same else 1)
