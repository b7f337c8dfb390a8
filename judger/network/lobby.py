"""Where guests wait for a table: after a handshake or, in an open lobby, from the moment they connect."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from itertools import count

from judger.network import limits
from judger.network.lines import decode_json, encode_json
from judger.network.remote_seat import RemoteSeat
from judger.network.table import HostedMatch
from judger_logic.referee import Player


class Lobby(ABC):
    def __init__(self, guests_per_table: int) -> None:
        self._guests_per_table = guests_per_table
        self._waiting: list[RemoteSeat] = []

    @abstractmethod
    def receive(self, guest: RemoteSeat) -> None:
        """Take in a new connection."""

    def next_guests(self) -> list[RemoteSeat]:
        """Take the guests for the next table out of the lobby, or nobody if too few wait."""
        self._forget_the_departed()
        if len(self._waiting) < self._guests_per_table:
            return []
        guests, self._waiting = self._waiting, []
        return guests

    def _forget_the_departed(self) -> None:
        self._waiting = [guest for guest in self._waiting if not guest.departure]


class HandshakeLobby(Lobby):
    def __init__(self, game: str, guests_per_table: int, remark: Callable[[str], None]) -> None:
        super().__init__(guests_per_table)
        self._game = game
        self._remark = remark
        self._unnamed: list[RemoteSeat] = []
        self._is_open = True
        self._names_in_play: set[str] = set()

    def set_state(self, has_free_table: bool, names_in_play: Iterable[str]) -> None:
        self._is_open, self._names_in_play = has_free_table, set(names_in_play)
        while self._unnamed and not has_free_table:
            _turn_away(self._unnamed.pop())

    def receive(self, guest: RemoteSeat) -> None:
        if self._is_open:
            guest.send(encode_json(can_play=True))
            self._unnamed.append(guest)
        else:
            _turn_away(guest)

    def next_guests(self) -> list[RemoteSeat]:
        self._forget_the_departed()
        for guest in self._unnamed:
            self._hear(guest)
        self._unnamed = [guest for guest in self._unnamed if not (guest.player.name or guest.is_gone)]
        return super().next_guests()

    def _hear(self, guest: RemoteSeat) -> None:
        while len(self._waiting) < self._guests_per_table and not guest.player.name:
            too_late = time.monotonic() > guest.arrived_at + limits.NICK_SECONDS
            if too_late or guest.lines_read >= limits.MAX_NICK_TRIES:
                _turn_away(guest)
            if (line := guest.receive(limits.MAX_NICK_BYTES)) is None:
                return
            request = decode_json(line)
            nick = request["nick"].strip() if isinstance(request.get("nick"), str) else ""
            if reason := self._objection_to(nick):
                guest.send(encode_json(accepted=False, reason=reason, game=self._game))
                if request.get("nick") != "":  # which only asks what game this is
                    self._remark(f"{guest.address} is refused: {reason}")
            elif guest.has_hung_up():  # it would cost a table, and a rival its game
                guest.see_off()
            else:
                guest.player = Player(nick, remote=True)
                guest.wants_seat_line = request.get("tell_seat") is True
                guest.send(encode_json(accepted=True))
                self._waiting.append(guest)

    def _objection_to(self, nick: str) -> str | None:
        if not (nick.isprintable() and 0 < len(nick) <= limits.MAX_NICK):
            return f'Send {{"nick":"NAME"}}, with 1 to {limits.MAX_NICK} printable characters.'
        if nick in self._names_in_play or any(nick == guest.player.name for guest in self._waiting):
            return f"The nickname {nick} is in use."
        return None


class OpenLobby(Lobby):
    def __init__(self, guests_per_table: int) -> None:
        super().__init__(guests_per_table)
        self.table: HostedMatch | None = None  # while its game runs
        self._numbers = count(1)

    def receive(self, guest: RemoteSeat) -> None:
        guest.player = Player(f"guest {next(self._numbers)}", remote=True)
        if self.table and self.table.seats_taken_by(guest.address) >= limits.MAX_SEATS_PER_ADDRESS:
            guest.see_off()
        elif not (self.table and self.table.join(guest)):
            self._waiting.append(guest)


def _turn_away(guest: RemoteSeat) -> None:
    guest.send(encode_json(can_play=False))
    guest.see_off()
