"""Shows how a run goes, on stderr: a live table in a terminal, and plain lines anywhere else."""

import logging
import math
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from judger.cli.tables import align, duration, evidence
from judger.runs.progress import Progress
from judger.runs.ranking import BY_SCORE
from judger.runs.rules import Results
from judger.runs.wording import plural, short
from judger.text import printable

if TYPE_CHECKING:
    from rich.live import Live

_LIVE_SECONDS = 0.5
_PLAIN_SECONDS = 10


class Display(logging.Handler):
    """Prints judger's notes, above the table if there is one."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: float = -math.inf
        self._live: Live | None = None

    def emit(self, record: logging.LogRecord) -> None:
        self.note(record.getMessage())

    def note(self, message: str) -> None:
        if self._live:
            self._live.console.out(printable(message), highlight=False)
        else:
            click.echo(printable(message), err=True)

    def show(self, progress: Progress) -> None:
        if self._shown == -math.inf and sys.stderr.isatty():
            from rich.console import Console
            from rich.live import Live

            if (console := Console(stderr=True)).is_interactive:
                self._live = Live(console=console, auto_refresh=False, transient=True)
                self._live.start()
        if (now := time.monotonic()) - self._shown >= (_LIVE_SECONDS if self._live else _PLAIN_SECONDS):
            self._shown = now
            if self._live:
                _draw(self._live, progress)
            else:
                self.note("; ".join(_status(progress)))

    def close(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None
        super().close()


@contextmanager
def showing_progress() -> Iterator[Display]:
    logger = logging.getLogger("judger")
    logger.setLevel(logging.INFO)
    with closing(Display()) as display:
        logger.addHandler(display)
        try:
            yield display
        finally:
            logger.removeHandler(display)


def _status(progress: Progress) -> list[str]:
    at_most = "at most " if progress.sprt else ""
    status = f"{progress.games:,} of {at_most}{plural(progress.scheduled_games, 'game')}"
    if progress.seconds_left is not None:
        status += f", {at_most}{duration(progress.seconds_left)} left"
    return [status, f"SPRT: {evidence(progress.sprt)}"] if progress.sprt else [status]


def _leaders(progress: Progress, most: int) -> list[list[object]]:
    def score(results: Results) -> float:
        return results.points / max(results.games, 1)

    rows: list[list[object]]
    if (means := progress.mean_scores) is not None:
        titles = [BY_SCORE.title, "games"]
        best = sorted(means, key=lambda name: -means[name])[:most]
        rows = [[short(name), BY_SCORE.figure(means[name]), progress.results[name].games] for name in best]
    else:
        titles = ["score", "wins", "draws", "losses"]
        leaders = sorted(progress.results.items(), key=lambda item: -score(item[1]))[:most]
        rows = [[short(name), f"{score(results):.1%}", *results] for name, results in leaders]
    return [["#", "bot", *titles], *([rank, *row] for rank, row in enumerate(rows, start=1))]


def _draw(live: "Live", progress: Progress) -> None:
    from rich.console import Group
    from rich.progress_bar import ProgressBar
    from rich.segment import Segment, Segments
    from rich.text import Text

    header, *lines = align(_leaders(progress, max(live.console.height - 6, 2)))
    table = Text("\n".join(lines), no_wrap=True)
    bar = ProgressBar(progress.scheduled_games, progress.games, width=50), Segments([Segment.line()])
    live.update(
        Group(Text(header, "bold", no_wrap=True), table, *bar, *map(Text, _status(progress))), refresh=True
    )
