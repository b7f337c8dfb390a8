"""What `compare` and `tournament` share: their options, and the way from a plan to a finished run."""

import json
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import click

from judger.bots.snapshot import Source, find_source, tell_apart
from judger.cli.options import SEED, Choices, json_option, settings_from
from judger.cli.progress import Progress
from judger.errors import CallerError, JudgerFault
from judger.runs.coordinator import ATTEMPTS, Coordinator, Plan
from judger.runs.export import summary, write_exports
from judger.runs.results import Run, open_run
from judger.runs.schedule import BOTS
from judger.runs.standings import Standing, standings
from judger.runs.store import new_run_folder, open_store
from judger.runs.wording import plural
from judger.text import printable
from judger.workers.local import LocalExecutor
from judger.workers.tasks import Executor

GAMES = click.IntRange(1, 10_000_000)

_OPTIONS = [
    click.option(
        "--out",
        metavar="DIR",
        help="The run's folder; name it again to resume.  [default: a new one in judger-runs/]",
    ),
    click.option("--seed", type=SEED, metavar="N", help="Repeat a run.  [default: random]"),
    click.option(
        "--jobs",
        type=click.IntRange(1, 100_000),
        metavar="N",
        help="Matches at a time.  [default: one for each core]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster."),
    click.option(
        "--command-for", metavar="GAME", help="Only print the command that plays a game in --out again."
    ),
    json_option,
]


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@contextmanager
def played(
    bots: Sequence[str],
    choices: Choices,
    plan: Plan,
    out: str | None,
    seed: int | None,
    jobs: int | None,
    scheduler: str | None,
) -> Iterator[tuple[Run, list[Standing]]]:
    """Play what is missing and write the exports. The block reports the run, which is still locked."""
    settings = settings_from(choices, usual_opening=True)  # a wrong call is refused before any folder is made
    sources = _find_sources(bots, settings.game.samples)
    folder = Path(out) if out else new_run_folder(plan.format.replace(" ", "-"))
    progress = Progress(plan.question)
    with closing(_executor(scheduler, jobs, progress)) as executor, open_store(folder) as store:
        if plan.format == "compare" and store.last_format() not in (None, "compare"):
            raise CallerError(
                f"{folder} holds a tournament, whose results would be replaced. Choose another --out."
            )
        settings = settings._replace(game=settings.game.kept_in(folder / BOTS))
        seed = store.settle(settings, seed)
        if not out:
            progress.note(f"To resume or extend this run, add: --out {shlex.quote(str(folder))}")
        try:
            with closing(progress), closing(executor):  # no match may go on without the lock
                Coordinator(store, executor, progress, settings, seed).run(sources, plan)
        except (KeyboardInterrupt, JudgerFault):
            again = shlex.join(["judger", *sys.argv[1:], *([] if out else ["--out", str(folder)])])
            progress.note(f"The finished games are kept. To go on:\n  {again}")
            raise
        with open_run(folder) as run:
            table = standings(run)
            write_exports(run, table)
            yield run, table
            if faults := run.scheduled - run.played:
                raise JudgerFault(
                    f"{plural(faults, 'game')} could not be played in {ATTEMPTS} tries; no bot is to blame. "
                    f"To try again, repeat the command with --out {shlex.quote(str(folder))}."
                )


def print_json(run: Run, table: Sequence[Standing]) -> None:
    click.echo(json.dumps(summary(run, table)))


def where_to_look(run: Run) -> list[str]:
    lines = [f"The logs, results.json and the CSV files are in {run.folder}"]
    if game := next(run.games(), None):
        lines += [f"To play game {game.id} again (games.csv has the rest):", f"  {run.match_command(game)}"]
    return [printable(line) for line in lines]


def print_command(out: str | None, game_id: str) -> None:
    if not out:
        raise CallerError("--command-for needs --out, the folder of the run that has the game.")
    either_way = game_id, re.sub(r"^(\d+)v(\d+)", r"\2v\1", game_id)
    with open_run(Path(out)) as run:
        if not (game := next((game for game in run.games() if game.id in either_way), None)):
            raise CallerError(f"{out} has no game {game_id}. Its games.csv lists them, by ids such as 1v2-7.")
        click.echo(printable(run.match_command(game)))


def _find_sources(bots: Sequence[str], samples: Mapping[str, Path]) -> list[Source]:
    sources = [find_source(bot, samples) for bot in bots]
    # A file's name need not be Unicode, and the store's text must be.
    return [
        source._replace(name=source.name.encode(errors="backslashreplace").decode())
        for source in tell_apart(sources)
    ]


def _executor(scheduler: str | None, jobs: int | None, progress: Progress) -> Executor:
    if not scheduler:
        return LocalExecutor(jobs)
    try:
        from judger.workers.cluster import ClusterExecutor
    except ImportError:
        raise CallerError(
            "--scheduler needs Dask. Install it with: pip install 'dask[distributed]'"
        ) from None
    return ClusterExecutor(scheduler, jobs)
