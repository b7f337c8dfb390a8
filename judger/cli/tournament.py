from pathlib import Path
from typing import Any

import click

from judger.cli.options import Choices, settings_options
from judger.cli.runs import GAMES, played, print_command, print_json, run_options, where_to_look
from judger.errors import CallerError
from judger.runs.coordinator import Plan
from judger.runs.wording import tournament_lines
from judger.text import printable

USUAL_GAMES = 20
MAX_BOTS = 1000


@click.command()
@click.argument("bots", nargs=-1, metavar="[FILE.toml] BOT...")
@click.option("--games", type=GAMES, metavar="N", help=f"Games for each pairing.  [default: {USUAL_GAMES}]")
@click.option(
    "--gauntlet/--round-robin",
    default=None,
    help="Play only the first bot against the rest.  [default: round robin]",
)
@settings_options()
@click.option("--site/--no-site", default=None, help="Write the report to DIR/site.  [default: site]")
@click.option(
    "--private/--public",
    default=None,
    help="Whether the site keeps the bots' prints, tracebacks and compiler output.  [default: public]",
)
@run_options
def command(
    bots: tuple[str, ...], choices: Choices, command_for: str | None, as_json: bool, **flags: Any
) -> None:
    """Play many bots against each other, and rate them.

    The bots and options may come from a TOML file. Options given here win, and bots given here are added.

    \b
    Example:
      judger tournament entries/* --games 10 --out final
      judger tournament contest.toml
    """
    given = {name: value for name, value in (choices._asdict() | flags).items() if value not in (None, ())}
    if bots and bots[0].lower().endswith(".toml") and not Path(bots[0]).is_dir():
        from judger.cli.tournament_file import read_tournament

        filed = read_tournament(Path(bots[0]), command)
        bots = (*filed.pop("bots", ()), *bots[1:])
        if given.keys() & {"game", "logic"}:  # either names the game
            filed = {name: value for name, value in filed.items() if name not in ("game", "logic")}
        given = filed | given | {"option": (*filed.get("option", ()), *choices.option)}
    if command_for:
        print_command(given.get("out"), command_for)
        return
    if not 2 <= len(bots) <= MAX_BOTS:
        raise CallerError(
            f"A tournament takes 2 to {MAX_BOTS} bots, not {len(bots)}. Name them, or a TOML file that does."
        )
    choices = Choices(**{name: given[name] for name in Choices._fields if name in given})
    plan = Plan("gauntlet" if given.get("gauntlet") else "round robin", given.get("games", USUAL_GAMES))
    out, seed, jobs, scheduler = map(given.get, ("out", "seed", "jobs", "scheduler"))
    with played(bots, choices, plan, out, seed, jobs, scheduler) as (run, table):
        if as_json:
            print_json(run, table)
        else:
            click.echo("\n".join([*tournament_lines(run, table), "", *where_to_look(run)]))
        if given.get("site", True):
            from judger.web.site import write_site

            index = write_site(run.folder, given.get("private", False), jobs) / "index.html"
            click.echo(printable(f"The report is at {index}"), err=as_json)
