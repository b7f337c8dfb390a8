import json
import os
import shlex

import click

from judger.bots.snapshot import find_source, take_snapshot, tell_apart
from judger.cli.options import SEED, Choices, json_option, settings_from, settings_options
from judger.errors import CallerError
from judger.match.play import play_match
from judger.match.settings import choose_seed
from judger.match.spec import MatchSpec
from judger.replay.latest import new_log_path, remember_log
from judger.replay.summary import summary_lines
from judger.text import printable


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@settings_options()
@click.option("--seed", type=SEED, metavar="N", help="Repeat a match.  [default: random]")
@click.option("--out", metavar="FILE", help="Where the log goes.  [default: a new file in judger-logs/]")
@click.option("--overwrite", is_flag=True, help="Replace --out if it exists.")
@json_option
def command(
    bots: tuple[str, ...], choices: Choices, seed: int | None, out: str | None, overwrite: bool, as_json: bool
) -> None:
    """Play one match and log it.

    A BOT is a Python or C++ file, a program, a folder, a zip or sample:NAME.
    Write NAME=BOT to rename it, and BOT,depth=3 to give it a parameter.

    \b
    Example:
      judger match mybot.py sample:rush --seed 7
    """
    settings = settings_from(choices)
    sources = tell_apart([find_source(bot, settings.game.samples) for bot in bots])
    if out and any(os.path.realpath(out) in (str(bot.path), str(bot.path / "main.py")) for bot in sources):
        raise CallerError(f"{out} is one of the bots. Choose another --out.")
    snapshots = tuple(take_snapshot(source, sources) for source in sources)
    log = out or new_log_path([source.name for source in sources])
    if out:
        remember_log(out)
    result = play_match(MatchSpec(settings, snapshots, choose_seed(seed), log), overwrite)
    if as_json:
        click.echo(json.dumps(result))
        return
    click.echo("\n".join(summary_lines(result)))
    click.echo(f"Seed {result['seed']}, sandbox {result['sandbox']}. To watch it:")
    click.echo(printable(f"  judger replay {shlex.quote(log)}"))
