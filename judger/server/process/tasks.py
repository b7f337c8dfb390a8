"""Does the ladder process's slow jobs, in a worker. Workers have no Django, so neither has this."""

from pathlib import Path
from typing import NamedTuple

from judger.bots.seal import walk
from judger.bots.snapshot import Snapshot
from judger.games import ResolvedGame
from judger.match.launch import build
from judger.match.settings import Settings
from judger.sandbox.machine import cores
from judger.server.durable import flush_tree


class Built(NamedTuple):
    folder: Path
    size: int


class Written(NamedTuple):
    """What finals came to, once their site and feedback are on the disk."""

    standings: dict[str, dict[str, object]]  # by name, the best first
    faults: int
    size: int


def bytes_in(folder: Path) -> int:
    return sum(status.st_size for _, status in walk(folder))


def build_and_measure(settings: Settings, bot: Snapshot) -> Built:
    folder = Path(build(bot, settings).folder)
    return Built(folder, bytes_in(folder))


def write_finals(run: Path, feedback: Path, game: ResolvedGame) -> Written:
    """Write a finished run's tables, site and feedback."""
    from judger.api.reports import report  # slow to import, and builds do not need it
    from judger.api.runs import export_run

    result = export_run(run)
    folders = report(run, feedback=feedback, jobs=max(cores() // 2, 1), game=game).feedback
    flush_tree(run)
    standings: dict[str, dict[str, object]] = {
        row.name: {
            "rank": row.rank,
            "rating": row.rating,
            "games": row.games,
            "feedback": row.name in folders and folders[row.name].name,
        }
        for row in result.standings
    }
    return Written(standings, len(result.faults), bytes_in(run))
