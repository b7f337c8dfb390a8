"""A site's data files, one for each game. Only those that are missing or out of date are written."""

import hashlib
import multiprocessing
import os
import signal
from contextlib import suppress
from multiprocessing.pool import Pool
from pathlib import Path
from typing import NamedTuple

from judger import __version__
from judger.games import ResolvedGame
from judger.replay.timeline import load_timeline
from judger.runs.results import PlayedGame
from judger.web.payload import EVERYONE, FORMAT, ORGANISER, pack_for
from judger.workers.local import cores
from judger_logic.matchlog import LogError

_BATCH = 500
_MAX_WORKERS = 8
_WORTH_WORKERS = 1_500_000  # bytes of logs; with fewer, starting workers costs more than they save


class _Order(NamedTuple):
    log: Path
    file: Path
    names: list[str]  # a bot may have been renamed since it played
    game: ResolvedGame
    private: bool

    @property
    def seal(self) -> bytes:
        """The file's last line. It says what the file was made for, and that it is whole."""
        purpose = ascii((__version__, FORMAT, self.names, self.game.hash, self.private))
        return f"// {hashlib.sha256(purpose.encode()).hexdigest()[:16]}\n".encode()


class DataFiles:
    def __init__(self, folder: Path, game: ResolvedGame, private: bool, jobs: int | None) -> None:
        self._folder, self._game, self._private = folder, game, private
        self._workers = min(jobs or _MAX_WORKERS, _MAX_WORKERS, cores())
        self._stale = {name for name in os.listdir(folder) if name.endswith(".js")}
        self._orders: list[_Order] = []
        self._weight = 0
        self._pool: Pool | None = None

    def add(self, game: PlayedGame) -> None:
        names = [entrant.name for entrant in game.seats]
        order = _Order(game.log, self._folder / f"{game.id}.js", names, self._game, self._private)
        self._stale.discard(order.file.name)
        if _is_done(order):
            return
        self._orders.append(order)
        with suppress(OSError):
            self._weight += game.log.stat().st_size
        if len(self._orders) == _BATCH:
            self._write_batch()

    def finish(self) -> None:
        """Also removes the games that were not added."""
        for name in self._stale:
            (self._folder / name).unlink()
        self._write_batch()

    def close(self) -> None:
        if self._pool:
            self._pool.terminate()

    def _write_batch(self) -> None:
        if not self._pool and self._weight > _WORTH_WORKERS and self._workers > 1:
            # Not forked, since the caller may have threads. Ctrl-C is the caller's to handle.
            context = multiprocessing.get_context("spawn")
            self._pool = context.Pool(self._workers, signal.signal, (signal.SIGINT, signal.SIG_IGN))
        if self._pool:
            self._pool.map(_write, self._orders, chunksize=8)
        else:
            for order in self._orders:
                _write(order)
        self._orders = []


def _is_done(order: _Order) -> bool:
    seal = order.seal
    with suppress(OSError), open(order.file, "rb", buffering=0) as file:
        file.seek(-len(seal), os.SEEK_END)
        return file.read() == seal
    return False


def _write(order: _Order) -> None:
    """A script, since a page opened from a folder may load nothing else."""
    try:
        timeline = load_timeline(order.log, order.game)
    except LogError:
        order.file.write_bytes(b'notify("The log of this game is missing or damaged.");\n')
        return
    timeline.names = order.names
    for player, name in zip(timeline.result["players"] if timeline.result else (), order.names, strict=False):
        player["name"] = name
    packed = pack_for(timeline, ORGANISER if order.private else EVERYONE)
    order.file.write_bytes(f'openMatch("{packed}");\n'.encode() + order.seal)
