"""Writes a run's static site (docs/site.md): standings, pages for each bot, and one shared viewer."""

from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment

from judger.games import ResolvedGame
from judger.runs import wording
from judger.runs.export import replacing
from judger.runs.plan import SWISS
from judger.runs.ratings import comparison
from judger.runs.results import Run, Unbuilt
from judger.runs.rules import Results
from judger.runs.summary import ComparisonResult, RunResult
from judger.web.aliases import Aliases
from judger.web.page import read_files, render_viewer, templates
from judger.web.rating_plot import RatingPlot
from judger.web.records import GameRow, ListedBot, ListedGame, Records
from judger.web.site_folder import open_site, own_pages
from judger.web.site_games import write_data_files
from judger.workers.pool import Pool

GAMES_PER_PAGE = 200  # but the games against one rival always share a page
_TEMPLATES = Path(__file__).parent / "templates"


class _Duel(NamedTuple):
    sides: list[ListedBot | None]
    winner: ListedBot | None
    why: str  # it won, if the score does not say


def write_site(
    run: Run, result: RunResult, rules: ResolvedGame | None, private: bool, aliases: Aliases, pool: Pool
) -> tuple[Path, int]:
    """Bring a site up to date. Returns its folder, and how many of its games have no replay.

    Only `rules` shows the replays. The run's own copy of its game may be a stranger's, so it is never used.
    """
    site = open_site(run.folder, private)
    missing = write_data_files(run, rules, site, private, aliases, pool)
    pages = _Pages(run, result, private, aliases, missing)
    stale = set(own_pages(site))
    for name, text in chain([("replay.html", render_viewer(rules))], pages.all()):
        with replacing(site / name) as file:
            file.write(text)
        stale.discard(site / name)
    for page in stale:
        page.unlink()
    return site, len(missing)


def page_templates(run: Run) -> Environment:
    """Load the templates that the site and the feedback share."""
    environment = templates(_TEMPLATES)
    environment.globals |= {
        "title": run.settings.game.title,
        "css": read_files(_TEMPLATES / "site.css"),
        "run": run,
        "ranking": run.ranking,
        "is_alone": run.plan.seats == 1,
        "words": wording,
        "private": False,
    }
    environment.filters["keyed"] = lambda items, key: [(getattr(item, key), item) for item in items]
    return environment


class _Pages:
    """Renders all of a site's pages but the viewer."""

    def __init__(
        self,
        run: Run,
        result: RunResult,
        private: bool,
        aliases: Aliases,
        missing: Collection[str],
    ) -> None:
        self._run, self._result, self._private, self._aliases = run, result, private, aliases
        self._records = Records(run, result.standings, aliases, private)
        self._bots = list(self._records.bots.values())
        self._lists = {bot: dict(_paged(bot)) for bot in self._bots}
        self._templates = page_templates(run)
        self._templates.globals |= {
            "private": private,
            "bots": self._bots,
            "missing": missing,
            "rounds": sorted(self._records.rounds) if run.format == SWISS else [],
            "links": {  # to all of a bot's games against a rival
                (bot, rival): f"{page}#vs-{rival.number}"
                for bot, pages in self._lists.items()
                for page, groups in pages.items()
                for rival in groups
            },
        }

    def all(self) -> Iterator[tuple[str, str]]:
        """Yield each page's name and text. The index comes last, when all that it leads to is there."""
        for bot, pages in self._lists.items():
            for page, groups in pages.items():
                yield page, self._render("bot.html", bot=bot, page=page, pages=list(pages), groups=groups)
        for number, tables in self._records.rounds.items() if self._run.format == SWISS else ():
            meetings = sorted(map(_meeting, tables.values()), key=lambda met: min(map(_rank, met)))
            resting = sorted((self._records.bots[bot.id] for bot in self._run.rests[number - 1]), key=_rank)
            text = self._render("round.html", number=number, meetings=meetings, resting=resting)
            yield f"round-{number}.html", text
        yield "index.html", self._index()

    def _index(self) -> str:
        run, result = self._run, self._result
        first, *others = (self._records.bots[bot.id] for bot in run.entrants)
        is_comparison = isinstance(result, ComparisonResult)
        return self._render(
            "index.html",
            plot=RatingPlot(result.standings, run.ranking),
            maps=sorted({map for bot in self._bots for map in bot.maps}),
            word_options={name: value for name, value in result.options.items() if isinstance(value, str)},
            first=first,
            compared=result if is_comparison else None,
            answer=is_comparison and wording.answer(comparison(run), first.name, others[0].name),
            bracket=self._bracket(),
            unbuilt=sorted(
                (self._aliases.of(bot.name), self._why_unbuilt(bot)) for bot in result.did_not_build
            ),
            faults=[(fault.game, fault.message) for fault in result.faults] if self._private else [],
            unscored=len(result.faults),
        )

    def _why_unbuilt(self, bot: Unbuilt) -> str:
        """Say why a bot did not build. A summary may name a file, and a file its owner."""
        if self._private:
            return f"{bot.summary}\n{bot.output}"
        if not (cause := bot.summary.partition(" does not build: ")[2]):
            return "No program could be read from its files."
        return "Its build failed." if self._aliases else cause[0].upper() + cause[1:]

    def _bracket(self) -> list[list[_Duel]]:
        bots = self._records.bots
        rounds = [
            [
                _Duel(
                    [bots.get(duel.first or 0), bots.get(duel.second or 0)],
                    bots.get(duel.winner or 0),
                    wording.why_won(self._run.decided_by(duel)),
                )
                for duel in duels
            ]
            for duels in self._run.bracket
        ]
        return _unseeded(rounds) if self._aliases and rounds else rounds

    def _render(self, template: str, **values: Any) -> str:
        return self._templates.get_template(template).render(values)


def _paged(bot: ListedBot) -> Iterator[tuple[str, dict[ListedBot, list[GameRow]]]]:
    """Split a bot's games into pages, and yield each page's name with its games by rival."""
    pages: list[dict[ListedBot, list[GameRow]]] = [{}]
    for rival, rows in bot.games_by_rival().items():
        if pages[-1] and sum(map(len, pages[-1].values())) + len(rows) > GAMES_PER_PAGE:
            pages.append({})
        pages[-1][rival] = rows
    for number, groups in enumerate(pages, 1):
        yield f"bot-{bot.number}{f'-{number}' * (number > 1)}.html", groups


def _meeting(games: list[ListedGame]) -> dict[ListedBot, Results]:
    """Count how each bot at one table did, best first."""
    met: dict[ListedBot, Results] = {}
    for game in games:
        places = [side.place for side in game.sides]
        for side in game.sides:
            met[side.bot] = met.get(side.bot, Results()).plus(side.place, places)
    return dict(sorted(met.items(), key=lambda item: (-item[1].points, _rank(item[0]))))


def _rank(bot: ListedBot) -> tuple[int, str]:
    return bot.standing.rank or 0, bot.name


def _unseeded(rounds: list[list[_Duel]]) -> list[list[_Duel]]:
    """Sort a bracket by aliases, since a place in it tells the seed, and so the name."""

    def numbers(sides: list[ListedBot | None]) -> list[int]:
        return [bot.number for bot in sides if bot]

    def path(depth: int, index: int) -> list[int]:
        """List the least number on this duel's branch, for each round from the final down to it."""
        spans = ((index >> up << up + depth, 1 << up + depth) for up in reversed(range(len(rounds) - depth)))
        return [
            min(n for duel in rounds[0][at : at + size] for n in numbers(duel.sides)) for at, size in spans
        ]

    return [
        [
            duels[index]._replace(sides=sorted(duels[index].sides, key=lambda bot: (not bot, numbers([bot]))))
            for index in sorted(range(len(duels)), key=lambda index: path(depth, index))
        ]
        for depth, duels in enumerate(rounds)
    ]
