import json
from collections.abc import Sequence

import click

from judger.bots.snapshot import find_source, tell_apart
from judger.bots.strangers import refuse_kept_copies
from judger.cli.options import Given, ask_about_own_bots, flags, json_option
from judger.match.play import play_match
from judger.match.settings import (
    MatchOptions,
)
from judger.match.spec import MatchSpec
from judger.replay.latest import new_log_path, remember_log
from judger.replay.summary import summary_lines
from judger.replay.terms import make_spec, match_terms
from judger.sandbox.shell import quoted
from judger.text import printable


def match_spec(bots: Sequence[str], given: Given, people: Sequence[str] = ()) -> MatchSpec:
    """Make the spec of a match between `bots`, and the `people` with those names."""
    ask_about_own_bots(given)
    terms = match_terms(given)
    sources = tell_apart([find_source(bot, terms.settings.game.samples) for bot in bots])
    refuse_kept_copies(sources, given)
    log = given.get("out") or new_log_path([*people, *(source.name for source in sources)])
    return make_spec(terms, sources, log)


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@flags(MatchOptions)
@json_option
def command(bots: tuple[str, ...], given: Given, as_json: bool) -> None:
    """Play one match and log it.

    A BOT is a source file, a program, a folder, an archive or sample:NAME.
    Write NAME=BOT to rename it, and BOT,depth=3 to give it a parameter.

    \b
    Examples:
      judger match mybot.py sample:rush --seed 7
      judger match fixed.py sample:rush --from lost.jsonl.gz --round 41
    """
    spec = match_spec(bots, given)
    if "out" in given:
        remember_log(spec.log)
    result = play_match(spec, given.get("overwrite", False))
    if as_json:
        click.echo(json.dumps(result))
        return
    click.echo("\n".join(summary_lines(result)))
    map = f" map {result['map']}," if result["map"] else ""
    click.echo(f"Seed {result['seed']},{map} sandbox {result['sandbox']}. To watch it:")
    start = f" --round {spec.start.round}" if spec.start else ""
    click.echo(printable(f"  judger replay {quoted(spec.log)}{start}"))
