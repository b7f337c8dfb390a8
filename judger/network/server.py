"""Hosts games until told to stop: many tables after a handshake, or one at a time with an open lobby."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from judger.bots.snapshot import Snapshot
from judger.errors import CallerError, JudgerError, JudgerFault, parameter
from judger.match.launch import build
from judger.match.settings import Settings
from judger.match.spec import MatchRecord, MatchSpec, derive_seed
from judger.match.timekeeper import CHECK_SECONDS
from judger.network import limits
from judger.network.listener import Listener
from judger.network.lobby import HandshakeLobby, OpenLobby
from judger.network.remote_seat import RemoteSeat
from judger.network.table import HostedMatch
from judger.network.table_process import TableProcess
from judger.pipes.poller import Poller
from judger.replay.latest import new_log_path, prepare_log_folder, remember_log


class Hosting(NamedTuple):
    settings: Settings
    rematch_settings: Settings  # for every game but the first
    bots: Sequence[Snapshot]
    seed: int
    logs: Path
    seats: int | None = None  # to wait for, bots included; None is the fewest that leave room for a guest
    games: int | None = None  # None: for ever
    tables: int = limits.TABLES


class Watcher(Protocol):
    """Hears what happens. Games are numbered from 1, and None is the lobby."""

    def began(self, game: int, names: Sequence[str]) -> None: ...

    def remark(self, game: int | None, text: str) -> None: ...

    def ended(self, game: int, outcome: MatchRecord | JudgerError) -> None: ...


class HostServer:
    def __init__(self, hosting: Hosting, watcher: Watcher, host: str, port: int) -> None:
        self._guests_per_table = _count_guests(hosting)
        for bot in hosting.bots:
            build(bot, hosting.settings)
        prepare_log_folder(hosting.logs)  # to fail now, and not at the first game
        self._hosting = hosting
        self._watcher = watcher
        self._seed = hosting.seed
        self._begun = self._failed = 0
        self._game_rate = limits.Rate(*limits.GAMES)
        self._remark_rate = limits.Rate(*limits.REMARKS)
        self._tables: list[TableProcess] = []
        self._poller = Poller()
        self._listener = Listener(self._poller, host, port)
        self.address = self._listener.address

    def serve(self) -> None:
        """Host games until the last is over. One that fails stops no other, and is raised at the end."""
        if self._hosting.settings.game.open_lobby:
            self._serve_open_games()
        else:
            self._serve_tables()
        self._listener.see_everyone_off()
        if self._failed:
            raise JudgerFault(f"{self._failed} of the {self._begun} games failed, for the reasons above.")

    def close(self) -> None:
        for table in self._tables:
            table.stop()
        for table in self._tables:
            table.wait()
        self._listener.close()
        self._poller.close()

    def _serve_tables(self) -> None:
        lobby = HandshakeLobby(self._hosting.settings.game.name, self._guests_per_table, self._remark)
        while self._wants_more_games() or self._tables:
            self._tables = [table for table in self._tables if not table.is_gone]
            playing = [table for table in self._tables if table.is_playing]
            guests = [guest for table in playing for guest in table.guests]
            is_full = len(playing) >= self._hosting.tables
            idle = [table for table in playing if is_full and table.is_idle and len(playing) > 1]
            lobby.set_state(
                self._wants_more_games() and (bool(idle) or not is_full),
                [*(guest.player.name for guest in guests), *(bot.name for bot in self._hosting.bots)],
            )
            self._listener.tend(lobby.receive, elsewhere=guests)
            if self._game_rate.allows_one() and (guests := lobby.next_guests()):
                if idle:
                    idle[0].give_way()
                spec = self._begin(guests)
                remark, end = partial(self._watcher.remark, self._begun), partial(self._end, self._begun)
                self._tables.append(TableProcess(spec, guests, self._poller, remark, end))
            else:
                self._poller.poll(CHECK_SECONDS)

    def _serve_open_games(self) -> None:
        """Play each game in this process, since it takes in whoever connects while it runs."""
        lobby = OpenLobby(self._guests_per_table)
        tend = partial(self._listener.tend, lobby.receive)
        while self._wants_more_games():
            tend()
            if not (self._game_rate.allows_one() and (guests := lobby.next_guests())):
                self._poller.poll(CHECK_SECONDS)
                continue
            spec = self._begin(guests)
            table = lobby.table = HostedMatch(
                spec, guests, self._poller, partial(self._watcher.remark, self._begun)
            )
            try:
                self._end(self._begun, table.play(tend))
            except JudgerError as error:
                self._end(self._begun, error)
            table.dismiss(None)
            lobby.table = None

    def _wants_more_games(self) -> bool:
        return self._begun < (self._hosting.games or math.inf)

    def _begin(self, guests: Sequence[RemoteSeat]) -> MatchSpec:
        hosting = self._hosting
        names = [*(guest.player.name for guest in guests), *(bot.name for bot in hosting.bots)]
        settings = hosting.rematch_settings if self._begun else hosting.settings
        spec = MatchSpec(settings, tuple(hosting.bots), self._seed, new_log_path(names, hosting.logs))
        remember_log(spec.log)
        self._seed = derive_seed(self._seed, "next game")
        self._begun += 1
        self._game_rate.take()
        self._watcher.began(self._begun, names)
        return spec

    def _end(self, game: int, outcome: MatchRecord | JudgerError) -> None:
        self._failed += isinstance(outcome, JudgerError)
        self._watcher.ended(game, outcome)

    def _remark(self, text: str) -> None:
        if self._remark_rate.take():
            self._watcher.remark(None, text)


def _count_guests(hosting: Hosting) -> int:
    game, bots = hosting.settings.game, len(hosting.bots)
    game.declaration()  # an outside logic is refused here
    if hosting.seats is not None:
        game.check_seats(hosting.seats)
    seats = hosting.seats or next((count for count in game.seats if count > bots), 0)
    if seats <= bots:
        more = f", or raise {parameter('seats')}" if game.seats[-1] > bots else ""
        raise CallerError(f"{bots} bots leave no seat for a guest. Use fewer{more}.")
    return seats - bots
