"""Reads what a logic process writes (docs/protocols.md), and refuses what is not the protocol."""

import json
import math
from typing import Any, NamedTuple

from judger.match.framing import leading_text
from judger.text import one_line
from judger_logic.referee import Finish, Send, Show, Verdict
from judger_logic.stdio_frames import FROM_LOGIC, JUDGER, MAX_FRAME


class Garbage(Exception):
    """What the logic did wrong, as the rest of a sentence about it."""


class NewLimits(NamedTuple):
    seconds: float | None
    max_bytes: int | None


class NewState(NamedTuple):
    number: int
    listen: list[int]
    sends: list[Send]


class EndStateRequest:
    pass


Order = Send | Show | NewLimits | NewState | EndStateRequest | Finish


def frame_length(data: bytearray) -> int | None:
    """Return the size of the whole frame that `data` starts with, or None if more must come first."""
    length, _ = FROM_LOGIC.unpack(data[: FROM_LOGIC.size].ljust(FROM_LOGIC.size, b"\0"))
    if not 0 <= length <= MAX_FRAME:
        if text := leading_text(bytes(data[:200])):
            raise Garbage(f'printed "{text}" to stdout, which carries only its messages')
        raise Garbage(f"announced a message of {length} bytes; the limit is {MAX_FRAME}")
    return FROM_LOGIC.size + length if len(data) >= FROM_LOGIC.size + length else None


def parse_frame(frame: bytes, seats: int) -> list[Order]:
    target, body = FROM_LOGIC.unpack_from(frame)[1], frame[FROM_LOGIC.size :]
    try:
        if target == JUDGER:
            return _parse_message(json.loads(body), seats)
        return [Send(_seat(target, seats), body)]
    except (ValueError, RecursionError, OverflowError) as error:
        raise Garbage(f"sent {one_line(body[:200].decode(errors='replace'), 120)}: {error}") from None


def _parse_message(message: Any, seats: int) -> list[Order]:
    _expect(isinstance(message, dict), "a message for the judger must be a JSON object")
    orders: list[Order] = []
    if (watch := message.get("watch")) is not None:
        orders.append(Show(watch if isinstance(watch, str) else json.dumps(watch)))
    if message.get("action") == "request_end_state":
        return [*orders, EndStateRequest()]
    if "watch" in message and "state" not in message:
        return orders
    state = message.get("state")
    _expect(type(state) is int and state >= -1, "it needs `watch`, `action`, or a whole `state` from -1 up")
    if state == -1:
        return [*orders, _finish(message, seats)]
    if state == 0:
        seconds, length = message.get("time"), message.get("length")
        _expect(
            all(x is None or (_is_number(x) and x > 0) for x in (seconds, length)), "limits must be above 0"
        )
        return [*orders, NewLimits(seconds, length and min(int(length), MAX_FRAME))]
    listen, players, contents = (_list(message, key) for key in ("listen", "player", "content"))
    _expect(len(players) <= len(contents), "each seat in `player` needs a text in `content`")
    _expect(all(isinstance(text, str) for text in contents), "`content` must hold strings")
    sends = [
        Send(_seat(seat, seats), text.encode(errors="replace"))
        for seat, text in zip(players, contents, strict=False)
    ]
    return [*orders, NewState(state, [_seat(seat, seats) for seat in listen], sends)]


def _finish(message: dict[str, Any], seats: int) -> Finish:
    info, states = _nested(message.get("end_info")), _nested(message.get("end_state")) or []
    _expect(isinstance(info, dict), "`end_info` must be a JSON object of scores")
    scores = [info.get(str(seat)) for seat in range(seats)]
    _expect(all(map(_is_number, scores)), f"`end_info` needs a score for each of the {seats} seats")
    _expect(
        isinstance(states, list) and all(isinstance(s, str) for s in states), "`end_state` must list verdicts"
    )
    verdicts = {
        seat: (one_line(verdict, 16), "" if verdict == Verdict.OK else "the logic ruled so")
        for seat, verdict in enumerate(states[:seats])
    }
    return Finish(scores, "the logic ended the game", verdicts)


def _nested(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


def _list(message: dict[str, Any], key: str) -> list[Any]:
    value = message.get(key) or []
    _expect(isinstance(value, list), f"`{key}` must be a list")
    return value


def _seat(value: Any, seats: int) -> int:
    _expect(type(value) is int and 0 <= value < seats, f"there is no seat {value!r:.20} among {seats}")
    return int(value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def _expect(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)
