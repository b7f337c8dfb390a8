"""Takes visitors to their seats: after a handshake or, in an open lobby, at once."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import count

from judger.match.loop import Match
from judger.match.spec import MatchResult
from judger.network import limits
from judger.network.lines import decode_json, encode_json
from judger.network.remote_seat import RemoteSeat
from judger.replay.summary import headline
from judger_logic.referee import Command, Event, Ignore, Joined, Player, Referee, Start

# A refusal's reason is free text, so it can tell `judger join` the game and leave the handshake as it is.
HOSTS = "This server hosts {}."


class Lobby(ABC):
    def __init__(self) -> None:
        self.seated: list[RemoteSeat] = []  # for this game or the next
        self.match: Match | None = None  # while one runs

    @abstractmethod
    def receive(self, visitor: RemoteSeat) -> None:
        """A connection has come in."""

    @abstractmethod
    def gather(self) -> bool:
        """Call after each poll between games. Says whether enough are seated."""

    def watch(self, referee: Referee) -> Referee:
        """The referee to play the next game with."""
        return referee

    def dismiss(self, result: MatchResult) -> None:
        for visitor in self.seated:
            visitor.see_off()
        self.seated, self.match = [], None

    def _free_deserted_seats(self) -> None:
        self.seated = [visitor for visitor in self.seated if not visitor.departure]


class HandshakeLobby(Lobby):
    def __init__(self, game: str, players: int, bots: Sequence[str]) -> None:
        super().__init__()
        self._game = game
        self._players = players
        self._bots = bots
        self._unnamed: list[RemoteSeat] = []

    def receive(self, visitor: RemoteSeat) -> None:
        if self.match:
            _turn_away(visitor)
        else:
            visitor.send(encode_json(can_play=True))
            self._unnamed.append(visitor)

    def gather(self) -> bool:
        self._free_deserted_seats()
        for visitor in self._unnamed:
            self._hear(visitor)
        self._unnamed = [one for one in self._unnamed if not (one.player.name or one.is_gone)]
        if len(self.seated) < self._players:
            return False
        while self._unnamed:
            _turn_away(self._unnamed.pop())
        return True

    def dismiss(self, result: MatchResult) -> None:
        for visitor in self.seated:
            visitor.send(encode_json(winner=result["winner"], **result["summary"], reason=headline(result)))
        super().dismiss(result)

    def _hear(self, visitor: RemoteSeat) -> None:
        while len(self.seated) < self._players and not visitor.player.name:
            too_late = time.monotonic() > visitor.arrived_at + limits.NICK_SECONDS
            if too_late or visitor.lines_read >= limits.MAX_NICK_TRIES:
                _turn_away(visitor)
            if (line := visitor.receive(limits.MAX_NICK_BYTES)) is None:
                return
            try:
                visitor.player = Player(self._nick_in(line), remote=True)
            except ValueError as error:
                visitor.send(encode_json(accepted=False, reason=str(error)))
            else:
                visitor.send(encode_json(accepted=True))
                self.seated.append(visitor)

    def _nick_in(self, line: bytes) -> str:
        nick = decode_json(line).get("nick")
        nick = nick.strip() if isinstance(nick, str) else ""
        if not (nick.isprintable() and 0 < len(nick) <= limits.MAX_NICK):
            how = f'Send {{"nick":"NAME"}}, with 1 to {limits.MAX_NICK} printable characters.'
            raise ValueError(f"{HOSTS.format(self._game)} {how}")
        if nick in (*self._bots, *(visitor.player.name for visitor in self.seated)):
            raise ValueError("That nickname is in use.")
        return nick


class OpenLobby(Lobby):
    def __init__(self) -> None:
        super().__init__()
        self._numbers = count(1)

    def receive(self, visitor: RemoteSeat) -> None:
        if len(self.seated) >= limits.MAX_SEATS:
            visitor.see_off()
            return
        visitor.player = Player(f"guest {next(self._numbers)}", remote=True)
        self.seated.append(visitor)
        if self.match:
            self.match.join(visitor)

    def gather(self) -> bool:
        self._free_deserted_seats()
        return bool(self.seated)

    def watch(self, referee: Referee) -> Referee:
        return _Usher(referee, self.seated)


class _Usher:
    """Sees off each guest whom the referee stops listening to, which in an open game puts it out."""

    def __init__(self, referee: Referee, guests: Sequence[RemoteSeat]) -> None:
        self._referee = referee
        self._guests = guests  # the lobby's own list, which grows
        self._by_seat: dict[int, RemoteSeat] = {}

    def handle(self, event: Event, now: float) -> list[Command]:
        if isinstance(event, Start):
            self._by_seat = dict(enumerate(self._guests))
        elif isinstance(event, Joined):
            self._by_seat[event.seat] = self._guests[-1]
        commands = self._referee.handle(event, now)
        for command in commands:
            if isinstance(command, Ignore) and command.seat in self._by_seat:
                self._by_seat[command.seat].see_off()
        return commands


def _turn_away(visitor: RemoteSeat) -> None:
    visitor.send(encode_json(can_play=False))
    visitor.see_off()
