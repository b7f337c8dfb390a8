"""Writes a site's data files, one for each game.

Reading a log costs about as much as playing the game, so it is the last resort. A file that is up to date
stays, and one that was staged as its match ended is moved in, or only gets other names on its seats.
"""

import hashlib
import os
import re
import shutil
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from judger import __version__
from judger.errors import GameFault, JudgerError
from judger.games import ResolvedGame
from judger.replay.timeline import Timeline, load_timeline, timeline_of
from judger.runs.export import replacing
from judger.runs.results import Run
from judger.web.aliases import Aliases
from judger.web.payload import EVERYONE, FORMAT, ORGANISER, Readers, pack_for
from judger.web.seating import Seating
from judger.workers.pool import Pool
from judger.workers.tasks import Call
from judger_logic.matchlog import LogError, Record

GAMES = "games"  # in a site
STAGED = "replays"  # in a run's folder: public data files with real names, on their way to the site
_BATCH = 20
_DATA_FILE = re.compile(rb'openMatch\("([^"]*)"\);\n// (\w+) (\w+)\n')  # a script, to load from a folder


class _Stamp(NamedTuple):
    """A data file's last line, which says what it holds and that it is whole."""

    match: str  # tells one playing of a game from another
    edition: str  # changes with whatever the file is made with


class _Rewrite(NamedTuple):
    """A data file that is missing or out of date."""

    file: Path
    stamp: _Stamp
    seating: Seating
    log: Path
    copies: list[Path]  # files that may hold this match under other names
    is_staged: bool  # the first of them is as good as the log


def stage(run_folder: Path, game_id: str, rules: ResolvedGame, records: list[Record]) -> None:
    """Write the data file of a game that this worker has just played, so that its log need not be read."""
    with suppress(OSError, LogError, JudgerError):  # the site will try again, from the log
        timeline = timeline_of(iter(records), rules)
        assert timeline.result
        (run_folder / STAGED).mkdir(0o700, exist_ok=True)
        stamp = _Stamp(_match_digest(rules, timeline.result, False), _edition(rules, timeline.names))
        _store(run_folder / STAGED / f"{game_id}.js", pack(timeline, EVERYONE), stamp)


def write_data_files(
    run: Run, rules: ResolvedGame | None, site: Path, private: bool, aliases: Aliases, pool: Pool
) -> set[str]:
    """Bring the data files up to date, and return the ids of the games that have no replay."""
    folder, staged = site / GAMES, run.folder / STAGED
    stale, rewrites = set(os.listdir(folder)), []
    for game in run.games():
        file, seating = folder / f"{aliases.game_id(game)}.js", aliases.seating(game)
        stale.discard(file.name)
        match = _match_digest(run.settings.game, game.result, private)
        if _has_stamp(file, stamp := _Stamp(match, _edition(rules, seating.names))):
            continue
        ready = staged / f"{game.id}.js"
        is_staged = _has_stamp(ready, _Stamp(match, _edition(rules, [bot.name for bot in game.seats])))
        if is_staged and not aliases:
            ready.replace(file)
        else:
            copies = [ready, file, folder / f"{aliases.hidden_game_id(game)}.js"]
            rewrites.append(_Rewrite(file, stamp, seating, game.log, copies, is_staged))
    batches = [(rewrites[n : n + _BATCH], rules, private) for n in range(0, len(rewrites), _BATCH)]
    missing = set(chain.from_iterable(perform_all(pool, [Call(_write, batch) for batch in batches])))
    for name in stale | {f"{game_id}.js" for game_id in missing}:
        (folder / name).unlink(missing_ok=True)
    if run.is_finished and not private:
        shutil.rmtree(staged, ignore_errors=True)
    return missing


def perform_all(pool: Pool, calls: Sequence[Call]) -> list[Any]:
    """Return what the calls return, in any order. One alone is not worth a worker."""
    if len(calls) == 1:
        return [calls[0].function(*calls[0].arguments)]
    returned = []
    for _, outcome in pool.perform(enumerate(calls)):
        if isinstance(outcome, Exception):
            raise outcome
        returned.append(outcome)
    return returned


def whole_timeline(log: Path, rules: ResolvedGame | None) -> Timeline | None:
    """Read a finished match. Returns None if its log is missing or damaged, or the game cannot show it."""
    with suppress(LogError, GameFault):
        timeline = load_timeline(log, rules)
        return timeline if timeline.result else None
    return None


def pack(timeline: Timeline, audience: Readers) -> str:
    """Pack a match without the nicknames that bots gave themselves, which a result adds to their names."""
    assert timeline.result
    named = zip(timeline.result["players"], timeline.names, strict=True)
    result = timeline.result | {"players": [player | {"name": name} for player, name in named]}
    return pack_for(replace(timeline, result=result), audience)


def _match_digest(rules: ResolvedGame, result: Mapping[str, Any], private: bool) -> str:
    """Identify a match by figures that are public."""
    figures = [(float(player["score"]), float(player["time"])) for player in result["players"]]
    return _digest(rules.hash, private, figures)


def _edition(rules: ResolvedGame | None, names: Sequence[str]) -> str:
    return _digest(__version__, FORMAT, rules and (rules.hash or rules.name), list(names))


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


def _read(file: Path) -> tuple[str, _Stamp] | None:
    """Return a data file's packed match and its stamp, unless the file holds any other script as well."""
    with suppress(OSError, UnicodeError):
        if found := _DATA_FILE.fullmatch(file.read_bytes()):
            return found[1].decode(), _Stamp(found[2].decode(), found[3].decode())
    return None


def _has_stamp(file: Path, stamp: _Stamp) -> bool:
    found = _read(file)
    return found is not None and found[1] == stamp


def _store(file: Path, packed: str, stamp: _Stamp) -> None:
    with replacing(file) as draft:
        draft.write(f'openMatch("{packed}");\n// {stamp.match} {stamp.edition}\n')


def _write(rewrites: list[_Rewrite], rules: ResolvedGame | None, private: bool) -> list[str]:
    """Write these files, and return the ids of those that neither a log nor a copy can give."""
    missing = []
    for rewrite in rewrites:
        packed = _from_copy(rewrite)
        # Without the game, a log gives less than a copy that was made with it.
        is_good = packed and (rewrite.is_staged or rules is None)
        if not is_good and (timeline := whole_timeline(rewrite.log, rules)):
            packed = rewrite.seating.put_on(pack(timeline, ORGANISER if private else EVERYONE))
        if packed:
            _store(rewrite.file, packed, rewrite.stamp)
        else:
            missing.append(rewrite.file.stem)
    return missing


def _from_copy(rewrite: _Rewrite) -> str | None:
    """Return the match from the first sound copy, with today's names on its seats."""
    for packed, stamp in filter(None, map(_read, rewrite.copies)):
        if stamp.match == rewrite.stamp.match:
            with suppress(ValueError, LookupError, TypeError, OSError, EOFError, zlib.error):
                return rewrite.seating.put_on(packed)
    return None
