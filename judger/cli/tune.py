import json
import math
import time

import click

from judger.api.options import TuneOptions
from judger.api.tuning import tune
from judger.cli.options import Given, flags, json_option
from judger.cli.progress import Display
from judger.cli.runs import watching
from judger.cli.tables import align, duration
from judger.runs.ranking import RANKINGS
from judger.runs.tuning import TuningProgress, TuningResult
from judger.runs.wording import plural, short
from judger.sandbox.shell import quoted
from judger.text import printable

_QUIET_SECONDS = 15


@click.command()
@click.argument("bot")
@click.option(
    "--param",
    "params",
    multiple=True,
    required=True,
    metavar="NAME=LOW:HIGH",
    help="A parameter to tune, and its range. Give it once for each.",
)
@flags(TuneOptions)
@json_option
def command(bot: str, params: tuple[str, ...], given: Given, as_json: bool) -> None:
    """Find better values for a bot's parameters.

    The bot plays itself with its values nudged up and down, and they move
    towards the winner's. Then the result plays the start on fresh openings.

    \b
    Example:
      judger tune mybot.py --param threat=0:1 --param depth=1:6:int
    """
    with watching(given, "tune", _Steps().show) as watched:
        result = tune(bot, params, **watched)
    click.echo(json.dumps(result.as_json()) if as_json else printable("\n".join(_lines(result))))


class _Steps:
    """Prints a row of values after each step, and a sign of life when there has been none for long."""

    def __init__(self) -> None:
        self._rows = 0
        self._is_checking = False
        self._printed = -math.inf

    def show(self, display: Display, progress: TuningProgress) -> None:
        lines, names = [], list(progress.history[0].values)
        left = "" if progress.seconds_left is None else f"{duration(progress.seconds_left)} left"
        if not self._rows:
            lines.append(_row("games", names, names))
        for step in progress.history[self._rows :]:
            row = _row(f"{step.games:,}", [f"{value:.6g}" for value in step.values.values()], names)
            lines.append(f"{row}  {left}".rstrip())
        if progress.is_checking and not self._is_checking:
            lines.append("Checking the result against the start, on fresh openings.")
        if not lines and time.monotonic() > self._printed + _QUIET_SECONDS:
            lines.append(f"({progress.games:,} of {plural(progress.scheduled_games, 'game')}, {left})")
        self._rows, self._is_checking = len(progress.history), progress.is_checking
        for line in lines:
            self._printed = time.monotonic()
            display.note(line)


def _row(games: str, cells: list[str], names: list[str]) -> str:
    return "  ".join(
        [games.rjust(7), *(cell.rjust(max(len(name), 9)) for cell, name in zip(cells, names, strict=True))]
    )


def _lines(result: TuningResult) -> list[str]:
    rows = [["parameter", "range", "start", "tuned", ""]]
    for name, (low, high) in result.ranges.items():
        value = result.values[name]
        is_at_end = min(value - low, high - value) < (high - low) / 20
        remark = "near an end, so a wider range may do better" * is_at_end
        rows.append([name, f"{low:g}:{high:g}", f"{result.start[name]:.6g}", f"{value:.6g}", remark])
    played = f"{plural(result.games, 'game')} of {short(result.game)}, from seed {result.seed}"
    lines = [f"Tuned in {played}. The logs are in {result.out}", "", *align(rows, left=[0, 4]), ""]
    if not result.check_games:
        return [*lines, "The values are still those of the start, so there is nothing to check."]
    ranking = RANKINGS[result.rank_by]
    lead = f"{ranking.lead(result.lead)} {ranking.no_evidence.unit}"
    check = f"Against the start, in {plural(result.check_games, 'fresh game')}: {lead}"
    if result.why_no_interval:
        lines += [f"{check}.", f"No interval: {result.why_no_interval}."]
    else:
        lines.append(f"{check}, 95% interval {ranking.interval(result.lead_low, result.lead_high)}.")
    verdict = {
        "better": "The tuned values are better. To use them, name the bot like this:",
        "not better": "The tuned values are worse, so keep those of the start. The tuned bot was:",
        "can't tell yet": "Can't tell yet whether the tuned values are better. The tuned bot is:",
    }[result.verdict]
    return [*lines, verdict, f"  {quoted(result.bot)}"]
