import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import click

from judger.api import tournament
from judger.api.options import TournamentOptions
from judger.cli.options import Given, ask_about_own_bots, flags, json_option
from judger.cli.progress import showing_progress
from judger.cli.runs import (
    command_for_option,
    fail_if_unplayed,
    print_command,
    print_json,
    watching,
    where_to_look,
)
from judger.cli.tables import estimate_lines, tournament_lines
from judger.option_kinds import Switch
from judger.runs.folder import PRIVATE_SITE, SITE
from judger.runs.marks import MARKS
from judger.runs.results import open_run
from judger.text import printable

_LISTS = ("--baselines", "--add")
_ALTERNATIVES = ({"game", "logic"}, {"format", "gauntlet"})  # a flag for one overrules the file's other


class CommandOptions(TournamentOptions, total=False):
    dry_run: Annotated[
        bool | None, Switch("Only tell the number of games, the time and the disk.", flag="--dry-run")
    ]


class _WithLists(click.Command):
    """A command whose flags take lists. click takes one value at a time, so each word gets its flag."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        words: list[str] = []
        flag = ""
        for word in args[:end]:
            if word.startswith("-"):
                flag = word.partition("=")[0]
            elif flag in _LISTS and words[-1] != flag:
                words.append(flag)
            words.append(word)
        return super().parse_args(ctx, words + args[end:])


@click.command(cls=_WithLists)
@click.argument("bots", nargs=-1, metavar="[FILE.toml] BOT...")
@flags(CommandOptions)
@json_option
@command_for_option
def command(bots: tuple[str, ...], given: Given, command_for: str | None, as_json: bool) -> None:
    """Play many bots against each other, and rate them.

    The bots and options may come from a TOML file. Options given here win, and bots given here are added.

    \b
    Example:
      judger tournament entries/* --games 10 --out final
      judger tournament --handins export.zip --dry-run
      judger tournament --out league --add v7=mybot
      judger tournament cup.toml
    """
    if bots and bots[0].lower().endswith(".toml") and not Path(bots[0]).is_dir():
        from judger.cli.tournament_file import read_tournament

        filed = read_tournament(Path(bots[0]), CommandOptions)
        bots = (*filed.pop("bots", ()), *bots[1:])
        overruled = {name for names in _ALTERNATIVES if names & given.keys() for name in names}
        options = filed.get("options", {}) | given.get("options", {})
        given = {name: filed[name] for name in filed.keys() - overruled} | given | {"options": options}
    wants_site = given.pop("site", True)
    if command_for:
        print_command(given.get("out"), command_for)
        return
    if given.pop("dry_run", False):
        ask_about_own_bots(given)
        with showing_progress():
            estimate = tournament(bots, dry_run=True, site=wants_site, **given)
        click.echo(json.dumps(asdict(estimate)) if as_json else "\n".join(estimate_lines(estimate)))
        return
    with watching(given, "tournament") as watched:
        result = tournament(bots, site=wants_site, **watched)
    if as_json:
        print_json(result)
    else:
        with open_run(watched["out"]) as run:
            click.echo("\n".join([*tournament_lines(result), "", *where_to_look(run)]))
    if wants_site:
        index = watched["out"] / (PRIVATE_SITE if given.get("private") else SITE) / "index.html"
        click.echo(printable(f"The site is at {index}"), err=as_json)
    if not as_json and ("handins" in given or "baselines" in given):
        click.echo(printable(f"The marks are in {watched['out'] / MARKS}"))
    fail_if_unplayed(result)
