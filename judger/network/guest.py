"""The client's end of a connection: finds out the game, takes a name, and reads the server's lines."""

import logging
import math
import re
import socket
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from typing import Any, cast
from urllib.parse import urlsplit

from judger.errors import CallerError, JudgerFault, parameter
from judger.games import ResolvedGame, built_in_names, find_game
from judger.network.limits import MAX_NICK, MAX_NICK_TRIES
from judger.network.lines import LineSocket, LineTooLong, decode_json, encode_json
from judger.pipes.poller import Poller
from judger.text import one_line
from judger_logic.games import OpenClient

MAX_LINE_BYTES = 256 << 10
PATIENCE_SECONDS = 30  # for each answer in the handshake
_GREETING_SECONDS = 3

_log = logging.getLogger(__name__)


class Guest:
    def __init__(self, poller: Poller, lines: LineSocket, address: str, game: ResolvedGame | None) -> None:
        self._poller = poller
        self._address = address
        self.lines = lines
        self._greeting: str | None = None  # an open lobby's first line, which is part of the game
        self._open_client: OpenClient | None = None
        self._ending: str | None = None
        self._standings: str | None = None
        self.is_over = False
        self.seating: str | None = None  # its seat and its rivals in words, once the server has told them
        self.last_position: object = None
        self.game = self._identify(game)

    def take_name(self, nick: str, or_similar: bool) -> str:
        """Finish the handshake, if there is one. Returns the name that was accepted."""
        if self._open_client:
            return nick
        for number in count(1):
            name = f"{nick[: MAX_NICK - 3]} {number}" if number > 1 else nick
            answer = self._ask(nick=name, tell_seat=True)
            if answer.get("accepted"):
                break
            if not or_similar or number == MAX_NICK_TRIES // 2:
                reason = one_line(str(answer.get("reason")))
                raise CallerError(
                    f"The server refused the name. {reason} Choose another {parameter('nick')}."
                )
        return name

    def introduce(self, nick: str) -> None:
        """Ask an open lobby for a name, on behalf of a player that may not."""
        if self._open_client:
            self.send(self._open_client.introduce(nick))

    def send(self, text: str) -> None:
        self.lines.write(re.sub(r"[\r\n]", " ", text).encode(errors="replace"))

    def next_line(self) -> str | None:
        """Return the next line of the game itself, if one has come. After the last, `is_over` is set."""
        line, self._greeting = self._greeting or self._read(), None
        if line is None:
            self.is_over = self.lines.inbox.ended
        elif self._open_client:
            self._standings = self._open_client.standings(line) or self._standings
        elif {"winner", "reason"} <= (message := decode_json(line)).keys():
            self._ending, self.last_position = str(message["reason"]), message.get("position")
            self.is_over = True
            return None
        elif self.seating is None and message.keys() == {"game", "seat", "names"}:
            self._take_seat(message["seat"], message["names"])
            return self.next_line()
        return line

    def outcome(self) -> str:
        if self._open_client:
            return one_line(f"The server ended the game: {self._standings or 'nobody scored'}.", 1000)
        if self._ending is None:
            raise JudgerFault(f"{self._address} closed the connection with no result. Ask its host why.")
        return one_line(self._ending, 400)

    def _take_seat(self, seat: int, names: list[str]) -> None:
        rivals = " and ".join(name for other, name in enumerate(names) if other != seat) or "nobody"
        self.seating = one_line(f"{names[seat]} has seat {seat}, against {rivals}.")

    def _identify(self, game: ResolvedGame | None) -> ResolvedGame:
        if (greeting := self._await_line(_GREETING_SECONDS)) is None:
            _log.warning("%s has said nothing yet. It may be waiting for more players.", self._address)
            greeting = self._await_line(math.inf) or ""
        games = [game] if game else [find_game(name) for name in built_in_names()]
        if "can_play" in decode_json(greeting):
            _check_welcome(decode_json(greeting))
            games = [one for one in games if not one.open_lobby]
            if game is None:
                games = self._hosted_game(games)
        else:
            games = [one for one in games if (client := _open_client(one)) and client.is_greeting(greeting)]
            self._greeting, self._open_client = greeting, _open_client(games[0]) if games else None
        if game and not games:
            raise CallerError(
                f"{self._address} does not host {game.name}. Check the port and {parameter('game')}."
            )
        if not games:
            raise CallerError(
                f"Cannot tell which game {self._address} hosts. Check the port, or give {parameter('game')}."
            )
        return games[0]

    def _hosted_game(self, built_in: list[ResolvedGame]) -> list[ResolvedGame]:
        """Learn the game from the refusal of an empty name. A server cannot make us load unnamed code."""
        name = self._ask(nick="").get("game")
        if isinstance(name, str) and all(game.name != name for game in built_in):
            raise CallerError(
                f"{self._address} hosts {one_line(name, 60)}. Name your copy of it with {parameter('game')}."
            )
        return [game for game in built_in if game.name == name]

    def _ask(self, **fields: object) -> dict[str, Any]:
        self.lines.write(encode_json(**fields))
        if (line := self._await_line(PATIENCE_SECONDS)) is None:
            raise CallerError(f"{self._address} does not answer. Check that `judger host` runs there.")
        return _check_welcome(decode_json(line))

    def _await_line(self, seconds: float) -> str | None:
        deadline = time.monotonic() + seconds
        while (line := self._read()) is None and time.monotonic() < deadline:
            if self.lines.inbox.ended:
                raise CallerError(f"{self._address} closed the connection. It may be full; try again later.")
            self._poller.poll(1)
        return line

    def _read(self) -> str | None:
        try:
            line = self.lines.read(MAX_LINE_BYTES)
        except LineTooLong:
            raise CallerError(f"{self._address} sends a line with no end. Check the port.") from None
        return None if line is None else line.decode(errors="replace")


@contextmanager
def joining(poller: Poller, address: str, game: ResolvedGame | None) -> Iterator[Guest]:
    with closing(LineSocket(poller, _connect(address), 2 * MAX_LINE_BYTES)) as lines:
        guest = Guest(poller, lines, address, game)
        try:
            yield guest
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            # A game's client trusts the server, and breaks in one of these ways if it should not have.
            raise CallerError(
                f"{address} sent something that is not {guest.game.name} ({error!r}). "
                f"Check the port and {parameter('game')}."
            ) from None


def _connect(address: str) -> socket.socket:
    try:
        parts = urlsplit(f"//:{address}" if address.isdigit() else f"//{address}")
        if parts.port is None:
            raise ValueError
        return socket.create_connection((parts.hostname or "localhost", parts.port), PATIENCE_SECONDS)
    except ValueError:
        raise CallerError(
            f"{address} is not an address. Write HOST:PORT, as `judger host` prints it."
        ) from None
    except OSError as error:
        raise CallerError(
            f"Cannot connect to {address}: {error.strerror or error}. Check that `judger host` runs there."
        ) from None


def _check_welcome(message: dict[str, Any]) -> dict[str, Any]:
    if message.get("can_play") is False:
        raise CallerError("The server has no table free. Try again when a game ends.")
    return message


def _open_client(game: ResolvedGame) -> OpenClient | None:
    return cast(OpenClient | None, game.client()) if game.open_lobby else None
