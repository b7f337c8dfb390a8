import json
import sys
import textwrap

import click

from judger.cli.options import Choices, json_option, settings_from, settings_options
from judger.conformance import Check, check_game
from judger.match.spec import Settings
from judger.text import printable


@click.command()
@settings_options("game", "logic", "option", "sandbox", "time_scale", "memory", "python")
@json_option
def command(choices: Choices, as_json: bool) -> None:
    """Test a game.

    The same seed must repeat, and the game must end whatever garbage, crashes
    and silence come from its seats. The status is 1 if it fails.

    \b
    Example:
      judger check --game ./cycles
    """
    _check_game(settings_from(choices), as_json)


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
