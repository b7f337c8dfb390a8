"""Copies a run's bots into its folder, and finds each one's row in the store."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from judger.bots.snapshot import Snapshot, Source, freeze, read_copy, read_source, take_snapshot
from judger.errors import BuildFailed, CallerError
from judger.runs.schedule import BOTS, Entrant
from judger.runs.store import Store

log = logging.getLogger(__name__)


class Entry(NamedTuple):
    """A bot that is to play, under a name that no other entry has."""

    name: str
    bot: Source | Snapshot | None
    problem: str | None = None  # why there is no bot
    original: str | None = None  # the exact name of its hand-in
    is_baseline: bool = False


def stored_entries(store: Store) -> list[Entry]:
    """List the entries that would enter the run's bots again, from its own copies."""
    return [
        Entry(
            bot.name,
            bot.snapshot(store.folder.resolve()) if bot.hash else None,
            failure.output if failure else None,
            bot.original,
            bot.is_baseline,
        )
        for bot, failure in store.entered()
    ]


def enter(store: Store, entries: Sequence[Entry]) -> tuple[list[Entrant], dict[int, BuildFailed]]:
    """Copy the bots into the run. Return them in the order given, and by id why some cannot be read."""
    folder = store.folder.resolve()
    last = {bot.name: bot.snapshot(folder) for bot, failure in store.entered() if not failure}
    sources = [entry.bot for entry in entries if isinstance(entry.bot, Source)]
    copies, problems = [], {}
    for entry in entries:
        try:
            copy = _copy(entry, sources, folder / BOTS, last.get(entry.name))
        except CallerError as error:
            copy, problems[entry.name] = Snapshot(entry.name, "", ""), str(error)
        if last.get(entry.name, copy).identity != copy.identity:
            log.warning("%s has changed, so the games of its last version are set aside.", entry.name)
        copies.append(copy)
    with store.db:
        bots = [
            row._replace(name=entry.name, original=entry.original, is_baseline=entry.is_baseline)
            for entry, row in zip(entries, _find_rows(store, copies, entries), strict=True)
        ]
    failures = {
        bot.id: BuildFailed(f"{bot.name} cannot be read as a bot.", problems[bot.name])
        for bot in bots
        if not bot.hash
    }
    return bots, failures


def _copy(entry: Entry, sources: Sequence[Source], into: Path, last: Snapshot | None) -> Snapshot:
    if entry.bot is None:
        raise CallerError(entry.problem)
    if isinstance(entry.bot, Snapshot):
        return freeze(entry.name, read_copy(entry.bot), into)._replace(params=entry.bot.params)
    source = entry.bot._replace(name=entry.name)
    new = take_snapshot(source, sources, into)
    # A copy leaves out other entrants, but a bot has not changed when one of its files becomes one.
    if last and last.hash != new.hash:
        with suppress(CallerError):
            least, kept, most = (
                read_source(source._replace(path=Path(path))).items()
                for path in (new.folder, last.folder, source.path)
            )
            if least <= kept <= most:
                return last._replace(params=new.params)
    return new


def _find_rows(store: Store, copies: Sequence[Snapshot], entries: Sequence[Entry]) -> list[Entrant]:
    """Find each bot's row by content and parameters, or add one. Among duplicates, the name decides."""
    free: dict[str, list[Entrant]] = {}
    for row in store.bots.values():
        free.setdefault(row.snapshot(store.folder).identity, []).append(row)
    named, rows = {(copy.name, copy.identity) for copy in copies}, []
    for copy, entry in zip(copies, entries, strict=True):
        alike = free.get(identity := copy.identity, [])
        # A baseline gives every rival the same deals and an entrant must not, so they share no games.
        usable = [row for row in alike if row.is_baseline == entry.is_baseline or not store.has_played(row)]
        fitting = [row for row in usable if row.name == copy.name]
        fitting += [row for row in usable if (row.name, identity) not in named]
        if fitting:
            alike.remove(fitting[0])
        rows.append(fitting[0] if fitting else store.add_bot(copy))
    return rows
