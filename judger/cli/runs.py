"""What `compare`, `tournament` and `tune` share: their options, and what they print around a run."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from judger.cli.options import Given, ask_about_own_bots
from judger.cli.progress import Display, showing_progress
from judger.errors import CallerError, JudgerFault
from judger.runs.folder import new_run_folder
from judger.runs.results import Run, open_run
from judger.runs.summary import RunResult
from judger.sandbox.shell import command_line, quoted
from judger.text import printable
from judger.workers.pool import ATTEMPTS

command_for_option = click.option(
    "--command-for", metavar="GAME", help="Only print the command that plays a game in --out again."
)


@contextmanager
def watching(given: Given, kind: str, draw: Callable[[Display, Any], None] = Display.show) -> Iterator[Given]:
    """Add the `out` and `progress` for a call of the API, and say how to go on if that is cut short."""
    ask_about_own_bots(given)
    out = given.get("out")
    folder = Path(out) if out else new_run_folder(kind)
    is_known = bool(out)

    def show(progress: object) -> None:
        nonlocal is_known
        if not is_known:
            display.note(f"To resume or extend this run, add: --out {quoted(folder)}")
            is_known = True
        draw(display, progress)

    with showing_progress() as display:
        try:
            yield given | {"out": folder, "progress": show}
        except (KeyboardInterrupt, JudgerFault):
            if is_known and folder.exists():
                again = command_line(["judger", *sys.argv[1:], *([] if out else ["--out", str(folder)])])
                display.note(f"The finished games are kept. To go on:\n  {again}")
            raise


def print_json(result: RunResult) -> None:
    click.echo(json.dumps(result.as_json()))


def fail_if_unplayed(result: RunResult) -> None:
    if result.faults:
        raise JudgerFault(
            f"The games that are not scored got {ATTEMPTS} tries each. "
            f"To try again, repeat the command with --out {quoted(result.out)}."
        )


def where_to_look(run: Run) -> list[str]:
    lines = [f"The logs, results.json and the CSV files are in {run.folder}"]
    if game := next(run.games(), None):
        lines += [f"To play game {game.id} again (games.csv has the rest):", f"  {run.match_command(game)}"]
    return [printable(line) for line in lines]


def print_command(out: str | None, game_id: str) -> None:
    if not out:
        raise CallerError("--command-for needs --out, the folder of the run that has the game.")
    with open_run(Path(out)) as run:
        if not (game := next((game for game in run.games() if _parts(game.id) == _parts(game_id)), None)):
            raise CallerError(f"{out} has no game {game_id}. Its games.csv lists them, by ids such as 1v2-7.")
        click.echo(printable(run.match_command(game)))


def _parts(game_id: str) -> tuple[list[str], str]:
    """Split a game's id into its bots, which may be given in any order, and its number."""
    *bots, number = re.split("[v-]", game_id)
    return sorted(bots), number
