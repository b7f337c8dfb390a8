"""Writes a run's static site (docs/viewer.md): standings, pages for each bot, and one shared viewer."""

import fcntl
import math
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from judger.errors import CallerError
from judger.runs.results import PlayedGame, Run, open_run
from judger.runs.standings import Standing, standings
from judger.runs.wording import interval_words, why_no_interval
from judger.web.page import render_viewer, templates
from judger.web.site_games import DataFiles

GAMES_PER_PAGE = 200
_TEMPLATES = Path(__file__).parent / "templates"


def write_site(run_folder: Path, private: bool = False, jobs: int | None = None) -> Path:
    """Bring `run_folder`/site up to date, and return it. Only a `private` site has the bots' secrets."""
    site = run_folder / "site"
    with (
        open_run(run_folder) as run,
        _claimed(site),
        closing(DataFiles(site / "games", run.settings.game, private, jobs)) as files,
    ):
        pages = _Pages(run, site, private)
        for game in run.games():
            files.add(game)
            pages.add(game)
        files.finish()
        pages.finish()
    return site


@contextmanager
def _claimed(site: Path) -> Iterator[None]:
    """Writers take turns, so that a private one never mixes its files with a public one's."""
    try:
        (site / "games").mkdir(parents=True, exist_ok=True)
    except (PermissionError, FileExistsError, NotADirectoryError) as error:
        raise CallerError(
            f"Cannot make {error.filename}: {error.strerror}. Clear the way, or work on a copy of the run."
        ) from None
    descriptor = os.open(site, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


class _Row(NamedTuple):
    """A game, from one bot's side. Templates get these and never a result, which holds secrets."""

    id: str
    rival: int
    seat: int
    outcome: str
    scores: tuple[float, float]
    verdict: str
    reason: str
    detail: str


@dataclass
class _Bot:
    standing: Standing
    count: int = 0
    first_rows: list[_Row] = field(default_factory=list)  # held to the end: that page links to the others
    rows: list[_Row] = field(default_factory=list)
    links: dict[int, str] = field(default_factory=dict)  # to its first game against each rival

    def page(self, number: int = 1) -> str:
        return f"bot-{self.standing.id}{f'-{number}' if number > 1 else ''}.html"

    @property
    def pages(self) -> int:
        return math.ceil(self.standing.games / GAMES_PER_PAGE)


class _Pages:
    def __init__(self, run: Run, site: Path, private: bool) -> None:
        self._run, self._site, self._private = run, site, private
        self._bots = {standing.id: _Bot(standing) for standing in standings(run)}
        self._stale = set(site.glob("bot-*.html"))
        self._templates = templates(_TEMPLATES)
        self._templates.globals |= {
            "title": run.settings.game.title,
            "css": (_TEMPLATES / "site.css").read_text(encoding="utf-8"),
            "bots": self._bots,
            "crosstable": run.crosstable,
            "private": private,
            "interval_words": interval_words,
            "why_no_interval": why_no_interval,
        }

    def add(self, game: PlayedGame) -> None:
        for seat, entrant in enumerate(game.seats):
            bot, row = self._bots[entrant.id], self._row(game, seat)
            bot.count += 1
            page = math.ceil(bot.count / GAMES_PER_PAGE)
            for rival in (other for other in game.seats if other.id != entrant.id):
                bot.links.setdefault(rival.id, f"{bot.page(page)}#{game.id}")
            (bot.rows if page > 1 else bot.first_rows).append(row)
            if bot.rows and (len(bot.rows) == GAMES_PER_PAGE or bot.count == bot.standing.games):
                self._write(bot.page(page), "bot.html", bot=bot, page=page, rows=bot.rows)
                bot.rows = []

    def finish(self) -> None:
        run = self._run
        for bot in self._bots.values():
            self._write(bot.page(), "bot.html", bot=bot, page=1, rows=bot.first_rows)
        table = [bot.standing for bot in self._bots.values()]
        ends = [end for row in table for end in (row.rating, row.rating_low, row.rating_high) if end]
        self._write(
            "index.html",
            "index.html",
            run=run,
            widest=max(map(abs, ends), default=1),
            unbuilt=[(bot.name, self._secret(f"{bot.summary}\n{bot.output}")) for bot in run.unbuilt()],
            faults=[(fault.game, self._secret(fault.message)) for fault in run.faults()],
        )
        viewer = render_viewer(run.settings.game)
        (self._site / "replay.html").write_text(viewer, encoding="utf-8")
        for page in self._stale:
            page.unlink()

    def _row(self, game: PlayedGame, seat: int) -> _Row:
        result = game.result
        players = result["players"]
        rival = max(
            (other for other in range(len(players)) if other != seat), key=lambda n: players[n]["score"]
        )
        own, other = players[seat], players[rival]
        return _Row(
            id=game.id,
            rival=game.seats[rival].id,
            seat=seat,
            outcome="loss" if own["place"] != 1 else "win" if result["winner"] == seat else "draw",
            scores=(own["score"], other["score"]),
            verdict=own["verdict"],
            reason=result["reason"],
            detail=self._secret(own["detail"].partition("\n")[0]),
        )

    def _secret(self, text: str) -> str:
        return text if self._private else ""

    def _write(self, name: str, template: str, **values: Any) -> None:
        page = self._site / name
        page.write_text(self._templates.get_template(template).render(values), encoding="utf-8")
        self._stale.discard(page)
