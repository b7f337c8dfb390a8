import json
import sys
import textwrap

import click

from judger import api
from judger.api.options import CheckOptions
from judger.cli.options import Given, ask_about_own_bots, flags, json_option
from judger.cli.progress import showing_progress
from judger.cli.tables import align
from judger.conformance.checks import Check, check_game
from judger.conformance.trial import Tried
from judger.errors import JudgerFault
from judger.match.settings import (
    Settings,
    game_options,
    make_settings,
)
from judger.runs.wording import plural, short
from judger.text import one_line, printable


@click.command()
@click.argument("bots", nargs=-1, metavar="[BOT...]")
@flags(CheckOptions)
@json_option
def command(bots: tuple[str, ...], given: Given, as_json: bool) -> None:
    """Try bots or hand-ins, or test a game.

    Each bot is built, and plays one short game against itself. The status is 1
    if a bot that you name fails, but not if a hand-in does. On Windows and
    macOS, it also says what will fail on a Linux server.

    With no bots, the game is tested. The same seed must repeat, and the game
    must end whatever garbage, crashes and silence come from its seats. The
    status is 1 if it fails.

    \b
    Example:
      judger check mybot
      judger check --handins export.zip
      judger check --game ./cycles
    """
    ask_about_own_bots(given)
    if not bots and "handins" not in given:
        _check_game(make_settings(**game_options(given), own_bots=True), as_json)
    with showing_progress():
        result = api.check(bots, **given)
    click.echo(json.dumps(result.as_json()) if as_json else "\n".join(_table(result.entrants)))
    if untried := sum(row.ok is None for row in result.entrants):
        raise JudgerFault(f"{plural(untried, 'bot')} could not be tried. Mend the cause, and check again.")
    sys.exit(int("handins" not in given and not all(row.ok for row in result.entrants)))


def _table(entrants: list[Tried]) -> list[str]:
    rows = [("", "Bot", "Notes")]
    for row in entrants:
        notes = [row.problem, row.same_as and f"It is identical to {row.same_as}."]
        status = {True: "ok", False: "FAIL", None: "?"}[row.ok]
        rows.append((status, short(row.name), one_line(" ".join(filter(None, notes)), 2000)))
    total = f"{sum(row.ok is True for row in entrants)} of {plural(len(entrants), 'bot')} can play."
    if copies := sum(row.same_as is not None for row in entrants):
        total += f" {plural(copies, 'is', 'are')} identical to another."
    return [*align(rows, left=(0, 1, 2)), "", total]


def _check_game(settings: Settings, as_json: bool) -> None:
    report = check_game(settings) if as_json else check_game(settings, _print_check)
    if as_json:
        checks = [check._asdict() for check in report.checks]
        click.echo(json.dumps(report._asdict() | {"ok": report.ok, "checks": checks}))
    else:
        failed = sum(not check.ok for check in report.checks)
        outcome = f"fails {failed} of" if failed else "passes all"
        verdict = f"{report.game}, version {report.version}, {outcome} {len(report.checks)} checks."
        click.echo(printable("\n".join([*(f"note  {note}" for note in report.notes), verdict])))
    sys.exit(0 if report.ok else 1)


def _print_check(check: Check) -> None:
    click.echo(f"{'ok' if check.ok else 'FAIL':4}  {check.name}")
    if check.problem:
        click.echo(textwrap.indent(printable(check.problem), " " * 8))
