import click

from judger.api import compare
from judger.api.options import CompareOptions
from judger.cli.options import Given, flags, json_option
from judger.cli.runs import (
    command_for_option,
    fail_if_unplayed,
    print_command,
    print_json,
    watching,
    where_to_look,
)
from judger.cli.tables import comparison_lines
from judger.errors import CallerError
from judger.runs.results import open_run


@click.command()
@click.argument("bots", nargs=-1, metavar="NEW OLD")
@flags(CompareOptions)
@json_option
@command_for_option
def command(bots: tuple[str, ...], given: Given, command_for: str | None, as_json: bool) -> None:
    """Tell whether NEW is better than OLD.

    They play each opening from both seats, until a sequential test has the answer.

    \b
    Example:
      judger compare mybot.py sample:rush
      judger compare mybot,depth=3 mybot --games 200 --out runs/deeper
    """
    if command_for:
        print_command(given.get("out"), command_for)
        return
    if len(bots) != 2:
        raise CallerError(
            f"Name two bots, the new and the old, not {len(bots)}. For more, use `judger tournament`."
        )
    with watching(given, "compare") as watched:
        result = compare(bots[0], bots[1], **watched)
    if as_json:
        print_json(result)
    else:
        with open_run(watched["out"]) as run:
            click.echo("\n".join([*where_to_look(run), "", *comparison_lines(run, result)]))
    fail_if_unplayed(result)
