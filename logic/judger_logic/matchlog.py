"""Reads match logs (docs/log-format.md). It lives here because both the judger and the SDK need it."""

import binascii
import gzip
import json
import os
import re
import sys
import zlib
from collections.abc import Generator
from contextlib import suppress
from typing import Any

from judger_logic.referee import Show, places_of
from judger_logic.stdio_frames import MAX_FRAME

FORMAT = "judger-match"
VERSION = 3
MAX_BYTES = 512 << 20  # unpacked; judger writes no more, and reads no more from a small file
REPEAT_DISCOUNT = 8  # a text that is left out as a repeat counts for this fraction of its length
RECORD_BYTES = 256  # what judger counts for each record besides its line, which limits their number
MAX_LINE_BYTES = 128 << 20
_MAX_STRUCTURE = 2 << 20  # bytes of a line outside its strings, as each can take thirty in memory
_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_OLD_PACKING = 20  # format 1 had no limit, so a file may also unpack to this many times its size
MAX_SEATS = 2048  # in one match, latecomers included

Record = dict[str, Any]

_NUMBER = (int, float)
_MAYBE_INT = (int, type(None))
_MAYBE_TEXT = (str, type(None))
_PLAYER_RESULT = {
    "name": str,
    "score": _NUMBER,
    "place": _MAYBE_INT,
    "verdict": str,
    "detail": str,
    "logic_verdict": _MAYBE_TEXT,
    "time": _NUMBER,
    "longest_clock": _NUMBER,
    "memory_mb": (*_NUMBER, type(None)),
    "refusals": dict,
    "unread_params": list,
}
_HEADER = {
    "game": str,
    "logic": (dict, type(None)),
    "title": str,
    "game_version": _MAYBE_TEXT,
    "game_hash": _MAYBE_TEXT,
    "seed": _MAYBE_INT,
    "options": dict,
    "limits": {"time_scale": _NUMBER, "memory_mb": int},
    "sandbox": str,
    "players": [{"name": str, "hash": _MAYBE_TEXT, "remote": bool, "params": dict}],
}
# Keys that only some games have, with their types.
_EXTRAS: dict[str, Any] = {"rank_by": str, "bank": _NUMBER, "map": str, "map_text": str, "answers": list}
_LOGIC = {"name": str, "hash": str}
_SIDE = {"seat": int, "bot_seed": int}  # in place of the seed, in one seat's side of a log
_SHAPES: dict[str, dict[str, Any]] = {
    "send": {"seat": int, "text": str},
    "message": {"seat": int, "text": str, "used": _NUMBER},
    "failed": {"seat": int, "verdict": str, "detail": str},
    "joined": {"seat": int, "name": str, "remote": bool},
    "timer": {"name": str},
    "refusal": {"seat": int, "code": str, "reason": str},
    "round": {"number": int},
    "frame": {"text": str},
    "clock": {"seat": int, "used": _NUMBER, "limit": (*_NUMBER, type(None))},
    "stderr": {"seat": int, "text": str},
    "logic_stderr": {"text": str},
    "fault": {"detail": str, "by": str},
    "result": {"result": {"winner": _MAYBE_INT, "reason": str, "rounds": int, "players": [_PLAYER_RESULT]}},
}
_TIMED_SHAPES = {kind: {"t": _NUMBER, **shape} for kind, shape in _SHAPES.items()}
_decode = json.JSONDecoder().decode  # json.loads would first guess each line's encoding


class LogError(Exception):
    """The file is not a match log that this version can read."""


def read_log(path: str | os.PathLike[str]) -> Generator[Record, None, None]:
    """Yield the header and then each record. A log that was cut off ends early, without an error.

    Those of an older format come with the keys of today's, and the header's `version` tells them apart.
    """
    lines = _lines(path)
    header = _parse(next(lines, b""))
    _check_header(header, path)
    yield header
    seats = len(header["players"])
    last_text, rounds, room = None, 0, _limits(path)[0]
    for number, line in enumerate(lines, start=2):
        record = _parse(line)
        if record.get("type") in ("send", "frame"):
            if "text" not in record and isinstance(last_text, str):
                room -= len(last_text) // REPEAT_DISCOUNT
            last_text = record.setdefault("text", last_text)
            room -= _fill_in_views(record) // REPEAT_DISCOUNT
            if room < 0:
                raise _too_large(path)
        seats += record.get("type") == "joined"
        if header["version"] == 1:
            rounds += record.get("type") == "round"
            _upgrade_record(record, header, rounds)
        if not _is_sound(record, seats):
            raise LogError(f"{path} is damaged: line {number} is not a record of a match.")
        yield record


def _fill_in_views(frame: Record) -> int:
    """Put in each view that a `frame` gives as the number of an earlier text, and return their length."""
    if "public" not in frame and "seats" not in frame:
        return 0
    texts, length, seats = [frame["text"]], 0, frame.get("seats")
    for views, keys in ((frame, ["public"]), (seats, seats) if isinstance(seats, dict) else (frame, [])):
        for key in keys:
            if isinstance(view := views.get(key), str):
                texts.append(view)
            elif type(view) is int and 0 <= view < len(texts) and isinstance(texts[view], str):
                views[key] = texts[view]
                length += len(texts[view])
    return length


def sent_bytes(record: Record) -> bytes:
    """Return the exact body of a `send` or a `message`."""
    try:
        return binascii.a2b_base64(record["base64"]) if "base64" in record else record["text"].encode()
    except (ValueError, TypeError):
        raise LogError(f"The log is damaged: a message at {record['t']} s cannot be read.") from None


def logged_show(record: Record) -> Show:
    """Make the command that a `frame` stands for."""
    views = record.get("seats")
    return Show(record["text"], views and {int(seat): views[seat] for seat in views}, record.get("public"))


def _limits(path: str | os.PathLike[str]) -> tuple[int, int]:
    """Return the most bytes and records that the file may unpack to."""
    size = os.path.getsize(path)
    return max(MAX_BYTES, size * _OLD_PACKING), max(MAX_BYTES // RECORD_BYTES, size)


def _check_size(path: str | os.PathLike[str]) -> None:
    """Refuses a file that unpacks to too much. That is far quicker than to parse it."""
    room, records = _limits(path)
    with suppress(EOFError, zlib.error, gzip.BadGzipFile), gzip.open(path) as file:  # `_lines` explains these
        while chunk := file.read1(1 << 20):
            room, records = room - len(chunk), records - chunk.count(b"\n")
            if min(room, records) < 0:
                raise _too_large(path)


def _too_large(path: str | os.PathLike[str]) -> LogError:
    limits = f"{MAX_BYTES >> 20} MB or {MAX_BYTES // RECORD_BYTES:,} records"
    return LogError(f"{path} is too large for a match log: it unpacks to more than {limits}.")


def _lines(path: str | os.PathLike[str]) -> Generator[bytes, None, None]:
    count, unchecked = 0, MAX_BYTES // 64  # most logs end before their size needs a check
    try:
        with gzip.open(path) as file:
            while line := file.readline(MAX_LINE_BYTES):
                count += 1
                if unchecked >= 0 and (unchecked := unchecked - len(line) - RECORD_BYTES) < 0:
                    _check_size(path)
                yield line
    except EOFError:
        return
    except (gzip.BadGzipFile, zlib.error) as error:
        if count:
            raise LogError(f"{path} is damaged after line {count}: {error}.") from None
    except OSError as error:
        raise LogError(f"Cannot read {path}: {error.strerror}. Name a log's .jsonl.gz file.") from None


def _parse(line: bytes) -> Record:
    if (
        len(line) > _MAX_STRUCTURE
        and len(re.sub(_STRING, b"", line, count=_MAX_STRUCTURE // 4)) > _MAX_STRUCTURE
    ):
        return {}
    try:
        record = _decode(line.decode())
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _check_header(header: Record, path: str | os.PathLike[str]) -> None:
    if header.get("format") != FORMAT or not _fits(header, {"version": int}):
        raise LogError(f"{path} is not a match log. Name a .jsonl.gz file that `judger match` wrote.")
    if header["version"] > VERSION:
        raise LogError(
            f"{path} has log format {header['version']}, newer than the {VERSION} "
            "that this judger reads. Upgrade judger to open it."
        )
    if header["version"] == 1:
        _upgrade_header(header)
    if not (
        _fits(header, _HEADER)
        and _fits(header, {key: _EXTRAS[key] for key in _EXTRAS if key in header})
        and ("map" in header or "map_text" not in header)
        and (header["logic"] is None or _fits(header["logic"], _LOGIC))
        and (_fits(header, _SIDE) if header["seed"] is None else "seat" not in header)
        and len(header["players"]) <= MAX_SEATS
    ):
        raise LogError(f"{path} is damaged: its first line does not describe a match.")


def _upgrade_header(header: Record) -> None:
    with suppress(LookupError, TypeError):  # the check of its shape comes next
        logic = header["logic"]
        header |= {"title": header["game"], "game_hash": logic and logic["hash"]}
        header["game_version"] = None if logic else "1"
        for player in header["players"]:
            player["params"] = {}


def _upgrade_record(record: Record, header: Record, rounds: int) -> None:
    with suppress(LookupError, TypeError, AttributeError):
        if record["type"] == "fault":
            record["by"] = "game" if record["detail"].startswith("The logic ") else "judger"
        elif record["type"] == "result":
            record["result"] |= {"rounds": rounds, "game_version": header["game_version"]}
            players = record["result"]["players"][:MAX_SEATS]
            for player, place in zip(players, places_of([one["score"] for one in players]), strict=True):
                player |= {"place": place, "unread_params": []}


def _is_sound(record: Record, seats: int) -> bool:
    kind = record.get("type")
    if not (isinstance(kind, str) and kind in _SHAPES and _fits(record, _TIMED_SHAPES[kind])):
        return False
    if kind == "result":
        result = record["result"]
        return (
            len(result["players"]) == seats
            and result["winner"] in (None, *range(seats))
            and isinstance(result.get("map"), _MAYBE_TEXT)
        )
    if "bank" in record and not _fits(record, {"bank": _NUMBER}):
        return False
    if kind == "frame" and not _has_sound_views(record):
        return False
    return seats <= MAX_SEATS and ("seat" not in record or record["seat"] in range(seats))


def _has_sound_views(frame: Record) -> bool:
    views = frame.get("seats", {})
    return (
        isinstance(views, dict)
        and all(seat.isdecimal() and len(seat) < 9 for seat in views)
        and all(
            isinstance(text, str) and len(text) <= MAX_FRAME
            for text in (frame["text"], frame.get("public", ""), *views.values())
        )
    )


def _fits(value: Any, shape: dict[str, Any]) -> bool:
    """Whether a value has this shape. A field's shape is its types, another such dict, or a list of one."""
    if not isinstance(value, dict):
        return False
    for key, inner in shape.items():
        field = value.get(key, ...)
        if type(inner) is dict:
            fits = _fits(field, inner)
        elif type(inner) is list:
            fits = isinstance(field, list) and all(_fits(item, inner[0]) for item in field)
        else:
            # The comparison also rules out NaN.
            fits = isinstance(field, inner) and (
                type(field) not in _NUMBER or abs(field) <= sys.float_info.max
            )
        if not fits:
            return False
    return True
