from typing import Any

import click

from judger.api import compare
from judger.cli.options import Choices, as_keywords, settings_options
from judger.cli.runs import (
    command_for_option,
    count_option,
    fail_if_unplayed,
    print_command,
    print_json,
    run_options,
    watching,
    where_to_look,
)
from judger.cli.tables import comparison_lines
from judger.errors import CallerError
from judger.runs.plan import USUAL_MAX_GAMES
from judger.runs.results import open_run
from judger.stats.comparison import Criteria

_USUAL = Criteria()


@click.command()
@click.argument("bots", nargs=-1, metavar="NEW OLD")
@count_option("games", "Play exactly this many, and do not stop early.")
@count_option("max-games", f"Stop here even with no answer.  [default: {USUAL_MAX_GAMES}]")
@click.option(
    "--elo0", type=float, metavar="ELO", help=f"A lead that is no gain.  [default: {_USUAL.elo0:g}]"
)
@click.option("--elo1", type=float, metavar="ELO", help=f"A lead worth finding.  [default: {_USUAL.elo1:g}]")
@click.option(
    "--alpha", type=float, metavar="P", help=f'The risk of a false "better".  [default: {_USUAL.alpha}]'
)
@click.option(
    "--beta", type=float, metavar="P", help=f'The risk of a false "not better".  [default: {_USUAL.beta}]'
)
@settings_options()
@run_options
@command_for_option
def command(
    bots: tuple[str, ...],
    choices: Choices,
    out: str | None,
    command_for: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Tell whether NEW is better than OLD.

    They play each opening from both seats, until a sequential test has the answer.

    \b
    Example:
      judger compare mybot.py sample:rush
      judger compare mybot,depth=3 mybot --games 200 --out runs/deeper
    """
    if command_for:
        print_command(out, command_for)
        return
    if len(bots) != 2:
        raise CallerError(
            f"Name two bots, the new and the old, not {len(bots)}. For more, use `judger tournament`."
        )
    with watching(out, "compare") as watched:
        result = compare(bots[0], bots[1], **as_keywords(choices), **flags, **watched)
    if as_json:
        print_json(result)
    else:
        with open_run(watched["out"]) as run:
            click.echo("\n".join([*where_to_look(run), "", *comparison_lines(run, result)]))
    fail_if_unplayed(result)
