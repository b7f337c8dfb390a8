"""Hosts one game after another, each an ordinary match whose seats are visitors and then bots."""

from collections.abc import Sequence
from contextlib import ExitStack

from judger.bots.snapshot import Snapshot
from judger.errors import CallerError
from judger.match.launch import build
from judger.match.log import open_log
from judger.match.loop import Match
from judger.match.play import conclude, seat_bot
from judger.match.seat import Seat
from judger.match.spec import MatchResult, Settings
from judger.match.timekeeper import CHECK_SECONDS
from judger.network import limits
from judger.network.listener import Listener
from judger.network.lobby import HandshakeLobby, Lobby, OpenLobby
from judger.pipes.poller import Poller
from judger.sandbox import choose_sandbox
from judger_logic.referee import Command


class Server:
    def __init__(self, settings: Settings, bots: Sequence[Snapshot], host: str, port: int) -> None:
        game = settings.game
        game.declaration()  # an outside logic is refused here
        if len(bots) >= game.seats[-1]:
            raise CallerError(f"{len(bots)} bots leave no seat for a guest. Use fewer, or `judger match`.")
        for bot in bots:
            build(bot, settings)
        self._bots = bots
        self._sandbox = choose_sandbox(settings.sandbox).name if bots else "none"
        self._lobby: Lobby = OpenLobby()
        if not game.open_lobby:
            guests = max(1, game.seats[0] - len(bots))
            self._lobby = HandshakeLobby(game.name, guests, [bot.name for bot in bots])
        self._rate = limits.Rate(*limits.GAMES)
        self._poller = Poller()
        self.door = Listener(self._poller, host, port, self._lobby)

    def wait_for_players(self) -> list[str]:
        """Returns the names of the next game's players."""
        while True:
            self.door.tend()
            if self._rate.allows_one() and self._lobby.gather():
                self._rate.spend()
                return [seat.player.name for seat in self._lobby.seated] + [bot.name for bot in self._bots]
            self._poller.poll(CHECK_SECONDS)

    def play(self, settings: Settings, seed: int, log_path: str) -> MatchResult:
        with ExitStack() as stack:
            log = stack.enter_context(open_log(log_path))
            seats: list[Seat] = list(self._lobby.seated)
            for bot in self._bots:
                seats.append(stack.enter_context(seat_bot(bot, len(seats), settings, seed, self._poller)))
            log.begin(settings, seed, self._sandbox, seats)
            guarded = settings.game.referee()
            stack.enter_context(guarded.watched())
            referee = self._lobby.watch(guarded)
            match = self._lobby.match = Match(referee, seats, log, self._poller, settings.time_scale)
            result = conclude(match, match.play(seed, settings.all_options(), self._each_turn), log)
        self._lobby.dismiss(result)
        return result

    def close(self) -> None:
        self.door.close()
        self._poller.close()

    def _each_turn(self) -> list[Command]:
        self.door.tend()
        return []
