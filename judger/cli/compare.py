import math

import click

from judger.cli.options import Choices, settings_options
from judger.cli.runs import GAMES, played, print_command, print_json, run_options, where_to_look
from judger.errors import CallerError
from judger.runs.coordinator import Plan
from judger.runs.wording import comparison_lines, conclusion
from judger.stats.comparison import Question

MAX_GAMES = 10_000
_ELO = click.FloatRange(-1000, 1000)
_RATE = click.FloatRange(0, 0.5, min_open=True, max_open=True)
_USUAL = Question()


@click.command()
@click.argument("bots", nargs=-1, metavar="NEW OLD")
@click.option("--games", type=GAMES, metavar="N", help="Play exactly this many, and do not stop early.")
@click.option(
    "--max-games", type=GAMES, metavar="N", help=f"Stop here even with no answer.  [default: {MAX_GAMES}]"
)
@click.option(
    "--elo0", type=_ELO, default=_USUAL.elo0, show_default=True, metavar="ELO", help="A lead that is no gain."
)
@click.option(
    "--elo1", type=_ELO, default=_USUAL.elo1, show_default=True, metavar="ELO", help="A lead worth finding."
)
@click.option(
    "--alpha", type=_RATE, metavar="P", help=f'The risk of a false "better".  [default: {_USUAL.alpha}]'
)
@click.option(
    "--beta", type=_RATE, metavar="P", help=f'The risk of a false "not better".  [default: {_USUAL.beta}]'
)
@settings_options()
@run_options
def command(
    bots: tuple[str, ...],
    games: int | None,
    max_games: int | None,
    elo0: float,
    elo1: float,
    alpha: float | None,
    beta: float | None,
    choices: Choices,
    out: str | None,
    seed: int | None,
    jobs: int | None,
    scheduler: str | None,
    command_for: str | None,
    as_json: bool,
) -> None:
    """Tell whether NEW is better than OLD.

    They play each opening from both seats, until a sequential test has the answer.

    \b
    Example:
      judger compare mybot.py sample:rush
      judger compare new/ old/ --games 200 --out runs/faster-search
    """
    if command_for:
        print_command(out, command_for)
        return
    if len(bots) != 2:
        raise CallerError(
            f"Name two bots, the new and the old, not {len(bots)}. For more, use `judger tournament`."
        )
    if games and (max_games or alpha or beta):
        raise CallerError(
            "--games turns off the test that --max-games, --alpha and --beta adjust. Give one or the other."
        )
    question = Question(elo0, elo1, alpha or _USUAL.alpha, beta or _USUAL.beta, sequential=not games)
    if not elo0 < elo1:
        raise CallerError(f"--elo0 is {elo0:g} and must be below --elo1, which is {elo1:g}.")
    if math.isnan(question.alpha + question.beta):
        raise CallerError("--alpha and --beta must be numbers between 0 and 0.5.")
    plan = Plan("compare", games or max_games or MAX_GAMES, question)
    with played(bots, choices, plan, out, seed, jobs, scheduler) as (run, table):
        if as_json:
            print_json(run, table)
        else:
            click.echo(
                "\n".join([*where_to_look(run), "", *comparison_lines(run, table), "", conclusion(run)])
            )
