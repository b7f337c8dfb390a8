"""The logic's end of the logic protocol: its frames, and the judger's messages, checked."""

import json
import os
import select
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from judger_logic.games import Game
from judger_logic.referee import Map, Message, Player, Start, Verdict
from judger_logic.stdio_frames import ERRORS, FROM_LOGIC, JUDGER, MAX_FRAME, TO_LOGIC

NO_LIMIT = 1_000_000  # seconds; JSON has no infinity


class ProtocolError(Exception):
    """The judger sent something that the protocol or the game does not allow."""


class JudgerLeft(Exception):
    pass


class FailureReport(NamedTuple):
    """The judger says that a seat has failed."""

    seat: int
    verdict: Verdict
    state: int | None


def parse_start(game: Game, first: dict[str, Any], maps: Sequence[Map] = ()) -> Start:
    kinds, config = first.get("player_list"), first.get("config")
    if not isinstance(config, dict):  # Saiblo's judgers pass on whatever their user typed
        config = {}
    if not (isinstance(kinds, list) and isinstance(first.get("replay") or "", str)):
        raise ProtocolError(
            "The first message needs a `player_list`, and may have a `config` and a `replay` path."
        )
    if len(kinds) not in game.seats:
        seats = f"{game.seats[0]} to {game.seats[-1]}" if len(game.seats) > 1 else game.seats[0]
        raise ProtocolError(f"{game.title} is for {seats} players, but `player_list` has {len(kinds)}.")
    options = {name: config.get(name, option.default) for name, option in game.options.items()}
    for name, value in options.items():
        option = game.options[name]
        options[name] = option.checked(value)
        if options[name] is None:
            kind = "a whole number " * isinstance(option.allowed, range)
            raise ProtocolError(f"`{name}` in `config` must be {kind}{option.choices}.")
    players = [Player.at(seat, remote=kind == 2) for seat, kind in enumerate(kinds)]
    seed = _seed(config.get("random_seed"))
    map = _map(first.get("map") or config.get("map"), maps, seed) if game.maps else None
    return Start(players, seed, options, map, float(game.bank))


def _map(given: object, own: Sequence[Map], seed: int) -> Map:
    """Return the map that is given whole or by its name, or else the one that the seed picks."""
    match given:
        case {"name": str(name), "text": str(text)}:
            return Map(name, text)
        case None if own:
            return own[zlib.crc32(hex(seed).encode()) % len(own)]
    if found := next((one for one in own if one.name == given), None):
        return found
    raise ProtocolError(f"`map` in `config` must be one of {', '.join(one.name for one in own)}.")


def _seed(given: object) -> int:
    """Make a seed of any value, so that the same value gives the same game."""
    if isinstance(given, int):
        return given
    return int.from_bytes(os.urandom(6)) if given is None else zlib.crc32(json.dumps(given).encode())


class Line:
    """Carries frames to and from the judger."""

    def __init__(self, source: int, sink: int) -> None:
        self._source, self._sink = source, sink
        self._unsent = bytearray()

    def write(self, target: int, body: bytes) -> None:
        self._unsent += FROM_LOGIC.pack(len(body), target) + body

    def tell(self, **message: Any) -> None:
        self.write(JUDGER, json.dumps(message).encode())

    def flush(self) -> None:
        while self._unsent:
            del self._unsent[: os.write(self._sink, self._unsent)]

    def wait(self, seconds: float) -> bool:
        """Whether a message began to arrive in time."""
        self.flush()
        return bool(select.select([self._source], [], [], min(max(0, seconds), NO_LIMIT))[0])

    def read(self) -> dict[str, Any]:
        self.flush()
        (length,) = TO_LOGIC.unpack(self._take(TO_LOGIC.size))
        try:
            message = json.loads(self._take(length)) if 0 <= length <= MAX_FRAME else None
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            raise ProtocolError("Expected four bytes of length and then a JSON object, as a judger sends.")
        return message

    def _take(self, count: int) -> bytearray:
        data = bytearray()
        while len(data) < count:
            if not (chunk := os.read(self._source, count - len(data))):
                raise JudgerLeft
            data += chunk
        return data


def parse_news(message: dict[str, Any], seats: int) -> Message | FailureReport:
    if message.get("player") == JUDGER:
        report = nested(message.get("content"), dict)
        error, state = report.get("error"), report.get("state")
        verdict = next((verdict for verdict, (code, _) in ERRORS.items() if code == error), Verdict.RE)
        return FailureReport(_seat_in(report, seats), verdict, state if isinstance(state, int) else None)
    seat, text = _seat_in(message, seats), message.get("content")
    if not isinstance(text, str):
        raise ProtocolError("A seat's message needs its text in `content`.")
    milliseconds = message.get("time")
    if not (isinstance(milliseconds, int | float) and 0 <= milliseconds <= NO_LIMIT * 1000):
        milliseconds = 0  # not every judger gives it
    return Message(seat, text, milliseconds / 1000)


def _seat_in(message: dict[str, Any], seats: int) -> int:
    number = message.get("player")
    if not isinstance(number, int) or number not in range(seats):
        raise ProtocolError(f"`player` must name one of the {seats} seats, not {number!r:.20}.")
    return number


def nested(text: Any, kind: type) -> Any:
    """Parse a value that the protocol carries as JSON inside a string."""
    try:
        value = json.loads(text) if isinstance(text, str) else text
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, kind):
        raise ProtocolError(f"Expected a JSON {kind.__name__} in a string, not {text!r:.60}.")
    return value
