"""Writes each entrant's feedback, with what it may know of its own games and nothing of its rivals'."""

import itertools
import os
import re
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from judger.bots.advice import build_cause, crash_cause
from judger.bots.gather import PAGE_MARKER
from judger.bots.pack import zipped
from judger.bots.platforms import read_originals
from judger.errors import CallerError, JudgerFault, parameter, writing_to
from judger.games import ResolvedGame
from judger.runs.export import replacing
from judger.runs.failure_kinds import failure_kind
from judger.runs.folder import SITE
from judger.runs.results import PlayedGame, Run
from judger.runs.rules import outcome
from judger.runs.summary import RunResult
from judger.sandbox.disks import replace_file, usable_name
from judger.text import one_line
from judger.web.aliases import Aliases
from judger.web.page import Link, render_shell
from judger.web.records import Records
from judger.web.seating import Seating
from judger.web.site import page_templates
from judger.web.site_games import pack, perform_all, whole_timeline
from judger.workers.pool import Pool
from judger.workers.tasks import Call
from judger_logic.referee import Verdict

PAGE = "feedback.html"
_MAX_KINDS = 100  # of failures, and of refusals, for one entrant


class _Replay(NamedTuple):
    id: str  # as the site has it
    log: Path
    seat: int
    seating: Seating


class _Failure(NamedTuple):
    verdict: str
    detail: str
    replay: _Replay


@dataclass
class _FeedbackNotes:
    """Collects one entrant's failures and refusals, and chooses the games to show it."""

    is_by_score: bool = False
    failures: Counter[str] = field(default_factory=Counter)  # by kind
    examples: dict[str, _Failure] = field(default_factory=dict)
    refusals: Counter[str] = field(default_factory=Counter)
    refused_in: dict[str, _Replay] = field(default_factory=dict)
    chosen: dict[str, tuple[float, _Replay]] = field(default_factory=dict)  # the least figure for each title

    def add(self, game: PlayedGame, replay: _Replay, rivals_rating: float) -> None:
        result = game.result
        player = result["players"][replay.seat]
        if player["verdict"] != Verdict.OK:
            kind = failure_kind(player["verdict"], player["detail"])
            if kind in self.failures or len(self.failures) < _MAX_KINDS:
                self.failures[kind] += 1
                self.examples.setdefault(kind, _Failure(player["verdict"], player["detail"], replay))
        for code, count in player["refusals"].items():
            if code in self.refusals or len(self.refusals) < _MAX_KINDS:
                self.refusals[code] += count
                self.refused_in.setdefault(code, replay)
        ending = outcome(player["place"], [other["place"] for other in result["players"]])
        if self.is_by_score:
            self._offer("Its best score", -player["score"], replay)
            self._offer("Its worst score", player["score"], replay)
        elif ending == "win":
            self._offer("Its best win", -rivals_rating, replay)
        elif ending == "draw":
            self._offer("Its best draw", -rivals_rating, replay)
        else:
            self._offer("Its shortest loss", result["rounds"] or 0, replay)
            self._offer("Its worst loss", rivals_rating, replay)

    @property
    def commonest_failure(self) -> tuple[_Failure, int] | None:
        return next(((self.examples[kind], count) for kind, count in self.failures.most_common(1)), None)

    def replays(self) -> list[tuple[str, _Replay]]:
        """List each chosen game once, with why it was chosen."""
        found = [(title, replay) for title, (_, replay) in sorted(self.chosen.items())]
        found += [
            ("Its commonest refusal", self.refused_in[code]) for code, _ in self.refusals.most_common(1)
        ]
        if commonest := self.commonest_failure:
            found.append(("Its commonest failure", commonest[0].replay))
        return list({replay.id: (title, replay) for title, replay in found}.values())[::-1]

    def _offer(self, title: str, figure: float, replay: _Replay) -> None:
        if title not in self.chosen or figure < self.chosen[title][0]:
            self.chosen[title] = figure, replay


def feedback_places(run: Run, out: Path) -> dict[str, Path]:
    """Return each entrant's folder or zip in `out`. Raise `CallerError` unless each is new, or feedback."""
    places = _places(run)
    elsewhere = f"Give {parameter('feedback')} a new folder."
    if out.resolve().is_relative_to((run.folder / SITE).resolve()):
        raise CallerError(f"Feedback is private, so it cannot go in the public site. {elsewhere}")
    with writing_to(out, parameter("feedback")):
        for place in places.values():
            is_ours = _is_our_folder if place.endswith("/") else _is_our_zip
            if (out / place).exists() and not is_ours(out / place):
                raise CallerError(f"{out / place} exists, and is not earlier feedback. {elsewhere}")
        out.mkdir(0o700, parents=True, exist_ok=True)
    return {name: out / place for name, place in places.items()}


def write_feedback(
    run: Run,
    result: RunResult,
    places: dict[str, Path],
    aliases: Aliases,
    pool: Pool,
    rules: ResolvedGame | None,
) -> None:
    """Write to the `places` that `feedback_places` gave. `rules` is the game, if its code is trusted."""
    out = next(iter(places.values())).parent
    with writing_to(out, parameter("feedback")), tempfile.TemporaryDirectory(prefix=".", dir=out) as drafts:
        to_zip = {name: Path(drafts, place) for name, place in _places(run).items() if place[-1] != "/"}
        _write_pages(run, result, places | to_zip, aliases, pool, rules)
        for name, folder in to_zip.items():
            draft = Path(drafts, "draft")
            draft.write_bytes(zipped({page.name: page.read_bytes() for page in folder.iterdir()}))
            replace_file(draft, places[name])


def _places(run: Run) -> dict[str, str]:
    """Name each entrant's feedback as its platform wants it. A folder's name ends in a slash."""
    originals = {bot.name: bot.original for bot in run.entrants if not bot.is_baseline}
    originals |= {bot.name: bot.original for bot in run.unbuilt()}
    exported = read_originals(list(filter(None, originals.values())))
    taken: set[str] = set()
    places = {}
    for name, original in sorted(originals.items(), key=lambda owner: owner[1] is None):
        wanted = f"{original or one_line(name)}/"
        if original in exported:
            platform, fields = exported[original]
            wanted = platform.feedback.format(original=original, **fields)
        base = place = _file_name(wanted.removesuffix("/"), 255 if original else 240)
        copies = itertools.count(2)
        while not original and place.casefold() in taken:
            place = f"{base}#{next(copies)}"
        taken.add(place.casefold())
        places[name] = place + "/" * wanted.endswith("/")
    return places


def _write_pages(
    run: Run,
    result: RunResult,
    folders: dict[str, Path],
    aliases: Aliases,
    pool: Pool,
    rules: ResolvedGame | None,
) -> None:
    bots, notes = Records(run, result.standings, aliases).bots, _notes(run, result, aliases)
    entrants = [bot for bot in run.entrants if not bot.is_baseline]
    template = page_templates(run).get_template("feedback.html")
    ranked = len(entrants)

    def write(name: str, **values: object) -> None:
        with replacing(folders[name] / PAGE) as file:
            file.write(template.render(values, name=name, alias=aliases and aliases.of(name), ranked=ranked))

    for folder in folders.values():
        folder.mkdir(exist_ok=True)
        for earlier in folder.glob("replay-*.html"):
            earlier.unlink()
    for unbuilt in result.did_not_build:
        cause = build_cause(unbuilt.summary, unbuilt.output, unbuilt.lacks_tool)
        write(unbuilt.name, bot=None, unbuilt=unbuilt, cause=cause)
    calls = [
        Call(
            _write_replays,
            (bot.id, notes[bot.id].replays(), folders[bot.name], rules),
        )
        for bot in entrants
    ]
    written = {id: found for id, *found in perform_all(pool, calls)}
    for bot in entrants:
        own, cause = notes[bot.id], ""
        if failure := own.commonest_failure:
            with suppress(JudgerFault, CallerError, OSError):  # its copy may have been removed
                cause = crash_cause(bot.snapshot(run.folder), failure[0].detail)
        replays, refused = written[bot.id]
        write(bot.name, bot=bots[bot.id], notes=own, cause=cause, replays=replays, refused=refused)


def _file_name(name: str, most_bytes: int) -> str:
    unhidden = re.sub(r"^\.(?! )", "_", name)
    return usable_name(unhidden.encode(errors="replace")[:most_bytes].decode(errors="ignore"))


def _is_our_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(PAGE) as page:
            return PAGE_MARKER in page.read(1024)
    except (OSError, KeyError, RuntimeError, zipfile.BadZipFile):
        return False


def _is_our_folder(folder: Path) -> bool:
    """Say whether this is earlier feedback, to which the organiser may have added files."""
    if not folder.is_dir():
        return False
    if (folder / PAGE).is_file():
        return PAGE_MARKER in (folder / PAGE).read_bytes()
    return all(re.fullmatch(rf"\.?(replay-.*\.html|{PAGE})", name) for name in os.listdir(folder))


def _notes(run: Run, result: RunResult, aliases: Aliases) -> dict[int, _FeedbackNotes]:
    ratings = {row.id: row.rating for row in result.standings}
    notes = {id: _FeedbackNotes(run.is_by_score) for id in ratings}
    for game in run.games():
        seating = aliases.seating(game)
        for seat, bot in enumerate(game.seats):
            if (player := game.result["players"][seat])["detail"]:  # the game may name a rival
                player["detail"] = seating.nameless(player["detail"])
            rivals_rating = max((ratings[rival.id] for rival in game.seats if rival is not bot), default=0)
            notes[bot.id].add(game, _Replay(aliases.game_id(game), game.log, seat, seating), rivals_rating)
    return notes


def _write_replays(
    bot: int, chosen: Iterable[tuple[str, _Replay]], folder: Path, rules: ResolvedGame | None
) -> tuple[int, list[tuple[str, str, list[str]]], dict[str, str]]:
    """Write the replays. Return the bot's id, each page's title and rivals, and some refused messages."""
    pages = []
    refused: dict[str, str] = {}
    for title, replay in chosen:
        if not (timeline := whole_timeline(replay.log, rules)):
            continue
        packed = replay.seating.put_on(pack(timeline, [replay.seat]))
        start, back = 'openMatch($("match").textContent);', Link("Feedback", PAGE)
        with replacing(folder / (page := f"replay-{replay.id}.html")) as file:
            file.write(render_shell(rules, start, match=packed, back=back))
        pages.append(
            (page, title, [name for seat, name in enumerate(replay.seating.names) if seat != replay.seat])
        )
        for step in timeline.steps:
            if step.seat == replay.seat and step.refusal:
                refused.setdefault(replay.seating.nameless(step.refusal), step.message or "")
    return bot, pages, dict(list(refused.items())[:5])
