import json
import shlex
from collections.abc import Callable, Sequence

import click

from judger.bots.snapshot import find_source, tell_apart
from judger.cli.options import SEED, Choices, as_keywords, json_option, settings_options
from judger.match.play import play_match
from judger.match.spec import MatchSpec
from judger.replay.latest import new_log_path, remember_log
from judger.replay.summary import summary_lines
from judger.replay.terms import make_spec, match_terms
from judger.text import printable


def from_options(command: Callable[..., None]) -> Callable[..., None]:
    log = click.option("--from", "from_log", metavar="LOG", help="Play on from a position in this log.")
    round = click.option("--round", type=int, metavar="N", help="The round of that log to start with.")
    return log(round(command))


def match_spec(
    bots: Sequence[str],
    choices: Choices,
    seed: int | None,
    out: str | None,
    from_log: str | None,
    round: int | None,
    people: Sequence[str] = (),  # their names
) -> MatchSpec:
    terms = match_terms(seed, from_log, round, **as_keywords(choices))
    sources = tell_apart([find_source(bot, terms.settings.game.samples) for bot in bots])
    return make_spec(terms, sources, out or new_log_path([*people, *(source.name for source in sources)]))


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@settings_options()
@click.option("--seed", type=SEED, metavar="N", help="Repeat a match.  [default: random]")
@from_options
@click.option("--out", metavar="FILE", help="Where the log goes.  [default: a new file in judger-logs/]")
@click.option("--overwrite", is_flag=True, help="Replace --out if it exists.")
@json_option
def command(
    bots: tuple[str, ...],
    choices: Choices,
    seed: int | None,
    from_log: str | None,
    round: int | None,
    out: str | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Play one match and log it.

    A BOT is a source file, a program, a folder, an archive or sample:NAME.
    Write NAME=BOT to rename it, and BOT,depth=3 to give it a parameter.

    \b
    Examples:
      judger match mybot.py sample:rush --seed 7
      judger match fixed.py sample:rush --from lost.jsonl.gz --round 41
    """
    spec = match_spec(bots, choices, seed, out, from_log, round)
    if out:
        remember_log(out)
    result = play_match(spec, overwrite)
    if as_json:
        click.echo(json.dumps(result))
        return
    click.echo("\n".join(summary_lines(result)))
    click.echo(f"Seed {result['seed']}, sandbox {result['sandbox']}. To watch it:")
    click.echo(printable(f"  judger replay {shlex.quote(spec.log)}" + f" --round {round}" * bool(spec.start)))
