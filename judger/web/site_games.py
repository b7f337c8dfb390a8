"""A site's data files, one for each game.

Reading a log costs about as much as playing the game, so it is the last resort. A file that is up to date
stays, and one that was staged as its match ended is moved in, or has only its names rewritten.
"""

import gzip
import hashlib
import json
import os
import re
import shutil
import zlib
from base64 import b64decode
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
from judger.web.aliases import Aliases, renamed
from judger.web.payload import EVERYONE, FORMAT, ORGANISER, Readers, pack_for
from judger.workers.pool import Pool
from judger.workers.tasks import Call
from judger_logic.matchlog import LogError, Record

GAMES = "games"  # in a site
STAGED = "replays"  # in a run's folder: public data files with real names, on their way to the site
_BATCH = 20
_DATA_FILE = re.compile(rb'openMatch\("([^"]*)"\);\n(// \w+ )\w+\n')  # a script, to load from a folder


class _Order(NamedTuple):
    log: Path
    file: Path
    earlier: list[Path]  # files that may hold this game under other names
    is_staged: bool  # the first of them is as good as the log
    content: bytes  # how the last line of any of them starts, if it does
    names: list[str]


def stage(run_folder: Path, game_id: str, rules: ResolvedGame, records: list[Record]) -> None:
    """For the worker that has just played a game of the run, so that the site need not read its log."""
    with suppress(OSError, LogError, JudgerError):  # the site will try again, from the log
        timeline = timeline_of(iter(records), rules)
        assert timeline.result
        (run_folder / STAGED).mkdir(0o700, exist_ok=True)
        seal = _seal(_content(rules, timeline.result, False), timeline.names)
        _store(run_folder / STAGED / f"{game_id}.js", pack(timeline, EVERYONE), seal)


def write_data_files(
    run: Run, site: Path, private: bool, aliases: Aliases, drawn: Aliases, pool: Pool
) -> set[str]:
    """Returns the ids of the games that have no replay. `drawn` are aliases that the site may have had."""
    folder, staged, rules = site / GAMES, run.folder / STAGED, run.settings.game
    stale, orders = set(os.listdir(folder)), []
    for game in run.games():
        file, names = folder / f"{aliases.game_id(game)}.js", list(map(aliases.name, game.seats))
        stale.discard(file.name)
        content = _content(rules, game.result, private)
        if _ends_with(file, _seal(content, names)):
            continue
        ready = staged / f"{game.id}.js"
        is_staged = _ends_with(ready, _seal(content, [bot.name for bot in game.seats]))
        if is_staged and not aliases:
            ready.replace(file)
        else:
            earlier = [ready, file, folder / f"{drawn.game_id(game)}.js"]
            orders.append(_Order(game.log, file, earlier, is_staged, content, names))
    batches = [(orders[n : n + _BATCH], rules, private, bool(aliases)) for n in range(0, len(orders), _BATCH)]
    missing = set(chain.from_iterable(perform_all(pool, [Call(_write, batch) for batch in batches])))
    for name in stale:
        (folder / name).unlink(missing_ok=True)
    if run.is_finished and not private:
        shutil.rmtree(staged, ignore_errors=True)
    return missing


def perform_all(pool: Pool, calls: Sequence[Call]) -> list[Any]:
    """What they return, in any order. One alone is not worth a worker."""
    if len(calls) == 1:
        return [calls[0].function(*calls[0].arguments)]
    returned = []
    for _, outcome in pool.perform(enumerate(calls)):
        if isinstance(outcome, Exception):
            raise outcome
        returned.append(outcome)
    return returned


def whole_timeline(log: Path, rules: ResolvedGame) -> Timeline | None:
    """None if the log is missing or damaged, or the game cannot show it."""
    with suppress(LogError, GameFault):
        timeline = load_timeline(log, rules)
        return timeline if timeline.result else None
    return None


def pack(timeline: Timeline, audience: Readers) -> str:
    """Without the nicknames that bots gave themselves, which a result adds to their names."""
    assert timeline.result
    named = zip(timeline.result["players"], timeline.names, strict=True)
    result = timeline.result | {"players": [player | {"name": name} for player, name in named]}
    return pack_for(replace(timeline, result=result), audience)


def is_stub(file: Path) -> bool:
    """The first release wrote one for each missing log."""
    return file.read_bytes().startswith(b"notify(")


def has_seed(file: Path) -> bool:
    """Whether this may be a private data file, of any release."""
    if is_stub(file):
        return False
    try:
        document = gzip.decompress(b64decode(file.read_bytes().split(b'"')[1])).partition(b"\n")[0]
        return json.loads(document)["seed"] is not None
    except (LookupError, ValueError, OSError, EOFError, zlib.error):
        return True


def _content(rules: ResolvedGame, result: Mapping[str, Any], private: bool) -> bytes:
    """Tells one playing of a game from another, by figures that are public."""
    figures = [(float(player["score"]), float(player["time"])) for player in result["players"]]
    return b"// %s " % _digest(rules.hash, private, figures)


def _seal(content: bytes, names: Sequence[str]) -> bytes:
    """A file's last line, which says what it holds and that it is whole."""
    return content + _digest(__version__, FORMAT, list(names)) + b"\n"


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12].encode()


def _ends_with(path: Path, seal: bytes) -> bool:
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        file.seek(-len(seal), os.SEEK_END)
        return file.read() == seal
    return False


def _store(file: Path, packed: str, seal: bytes) -> None:
    with replacing(file) as draft:
        draft.write(f'openMatch("{packed}");\n{seal.decode()}')


def _write(orders: list[_Order], rules: ResolvedGame, private: bool, is_anonymous: bool) -> list[str]:
    """Returns the ids of those that could not be written."""
    missing = []
    for order in orders:
        packed = _earlier(order)
        if not (packed and order.is_staged) and (timeline := whole_timeline(order.log, rules)):
            packed = pack(timeline, ORGANISER if private else EVERYONE)
        if packed:
            _store(order.file, renamed(packed, order.names, is_anonymous), _seal(order.content, order.names))
        else:
            missing.append(order.file.stem)
    return missing


def _earlier(order: _Order) -> str | None:
    """The game as some earlier file holds it."""
    for path in order.earlier:
        with suppress(OSError):
            if (found := _DATA_FILE.fullmatch(path.read_bytes())) and found[2] == order.content:
                return found[1].decode()
    return None
