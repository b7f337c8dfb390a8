"""Shows how a run goes, on stderr: a live table in a terminal, and plain lines anywhere else."""

import math
import sys
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from judger.runs.schedule import Entrant, Pairing
from judger.runs.wording import align, evidence, plural, short
from judger.stats.comparison import Question
from judger.stats.pairs import Pairs
from judger.text import printable

if TYPE_CHECKING:
    from rich.live import Live

_LIVE_SECONDS = 0.5
_PLAIN_SECONDS = 10


class Progress:
    def __init__(self, question: Question | None) -> None:
        self._test = question if question and question.sequential else None
        self._pairs = Pairs()
        self._entrants: Sequence[Entrant] = ()
        self._records: dict[int, list[int]] = {}  # losses, draws and wins
        self._total = self._done = self._fresh = 0
        self._began = time.monotonic()
        self._shown = -math.inf
        self._live: Live | None = None

    def note(self, message: str) -> None:
        if self._live:
            self._live.console.out(printable(message), highlight=False)
        else:
            click.echo(printable(message), err=True)

    def begin(self, entrants: Sequence[Entrant], games: int) -> None:
        self._entrants, self._total, self._began = entrants, games, time.monotonic()
        self._records = {entrant.id: [0, 0, 0] for entrant in entrants}
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.live import Live

            if (console := Console(stderr=True)).is_interactive:
                self._live = Live(console=console, auto_refresh=False, transient=True)
                self._live.start()

    def count(self, pairing: Pairing, points: int, is_fresh: bool) -> None:
        self._records[pairing.first.id][points] += 1
        self._records[pairing.second.id][2 - points] += 1
        self._done += 1
        self._fresh += is_fresh

    def weigh(self, pairs: Pairs) -> None:
        self._pairs = pairs

    def tick(self) -> None:
        now = time.monotonic()
        if not self._entrants or now - self._shown < (_LIVE_SECONDS if self._live else _PLAIN_SECONDS):
            return
        self._shown = now
        if self._live:
            self._draw(self._live)
        else:
            self.note("; ".join(self._status()))

    def close(self) -> None:
        if self._live:
            self._live.stop()

    def _status(self) -> list[str]:
        at_most = "at most " if self._test else ""
        status = f"{self._done:,} of {at_most}{plural(self._total, 'game')}"
        if self._fresh:
            seconds = round((time.monotonic() - self._began) / self._fresh * (self._total - self._done))
            status += f", {at_most}{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02} left"
        return [status, evidence(self._test, self._pairs)] if self._test else [status]

    def _draw(self, live: "Live") -> None:
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.segment import Segment, Segments
        from rich.text import Text

        def score(entrant: Entrant) -> float:
            losses, draws, wins = self._records[entrant.id]
            return (wins + draws / 2) / max(wins + draws + losses, 1)

        leaders = sorted(self._entrants, key=score, reverse=True)[: max(live.console.height - 6, 2)]
        rows: list[list[object]] = [["#", "bot", "score", "wins", "draws", "losses"]]
        for rank, entrant in enumerate(leaders, start=1):
            rows.append(
                [rank, short(entrant.name), f"{score(entrant):.1%}", *self._records[entrant.id][::-1]]
            )
        header, *lines = align(rows)
        table = Text("\n".join(lines), no_wrap=True)
        bar = ProgressBar(self._total, self._done, width=50), Segments([Segment.line()])
        live.update(
            Group(Text(header, "bold", no_wrap=True), table, *bar, *map(Text, self._status())), refresh=True
        )
