import sys
from pathlib import Path

import click

from judger.bots.snapshot import find_source
from judger.cli.options import Choices, log_game_options, named_game, settings_options
from judger.errors import CallerError
from judger.match.settings import python_path
from judger.replay.debug import debug_bot, rounds_of
from judger.replay.latest import newest_log
from judger.replay.logs import game_for
from judger_logic.matchlog import read_log


@click.command()
@click.argument("bot")
@click.argument("log", required=False, type=click.Path(path_type=Path))
@click.option("--seat", type=click.IntRange(0), metavar="N", help="[default: the seat with the bot's name]")
@click.option("--round", "stop_in", type=int, metavar="N", help="Stop at breakpoint() only in this round.")
@log_game_options
@settings_options("python")
def command(
    bot: str,
    log: Path | None,
    seat: int | None,
    stop_in: int | None,
    game: str | None,
    logic: str | None,
    choices: Choices,
) -> None:
    """Feed a bot a logged match, so that breakpoint() works.

    The bot runs OUTSIDE the sandbox, with no clock. The command reports the
    first action that differs from the log, and then exits with status 1.
    LOG defaults to the newest.

    \b
    Example:
      judger debug mybot.py --round 12
    """
    log = log or newest_log()
    records = read_log(log)
    header = next(records)
    played = game_for(header, named_game(game, logic))
    source = find_source(bot, played.samples if played else {})
    names = [player["name"] for player in header["players"]]
    if "seat" in header and seat not in (None, header["seat"]):
        raise CallerError(f"{log} holds only the side of seat {header['seat']}. Leave out --seat.")
    seat = header.get("seat", seat)
    if seat is None and source.name in names:
        seat = names.index(source.name)
    if seat is None or seat >= len(names):
        seats = ", ".join(f"{number} for {name}" for number, name in enumerate(names))
        raise CallerError(f"Say whose side {source.name} should play, with --seat: {seats}.")
    if stop_in is not None and stop_in not in (rounds := rounds_of(read_log(log), seat)):
        nearest = sorted(sorted(rounds, key=lambda number: abs(number - stop_in))[:2])
        hint = f"Try --round {' or '.join(map(str, nearest))}." if nearest else "Leave out --round."
        raise CallerError(f"{names[seat]} does not play in round {stop_in} of {log}. {hint}")
    report = debug_bot(source, played, header, records, seat, stop_in, python_path(choices.python))
    click.echo(report.text)
    sys.exit(0 if report.same else 1)
