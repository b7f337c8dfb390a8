"""Writes match logs (docs/log-format.md). `judger_logic.matchlog` reads them."""

import hashlib
import json
import math
import os
import time
from binascii import b2a_base64
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from io import FileIO
from typing import Any

import orjson
from zlib_ng import zlib_ng

from judger import __version__
from judger.bots.gather import LOGIC_REPLAY_SUFFIX
from judger.bots.manifest import LENGTHS
from judger.errors import CallerError, GameFault, JudgerFault, parameter, writing_to
from judger.games.watch import game_fault
from judger.match.allowance import Allowances
from judger.match.logged import NoRerun
from judger.match.seat import Seat
from judger.match.settings import LIMITS, Settings
from judger_logic.matchlog import (
    FORMAT,
    MAX_BYTES,
    MAX_LINE_BYTES,
    RECORD_BYTES,
    REPEAT_DISCOUNT,
    VERSION,
    Record,
)
from judger_logic.referee import Map, Show

LOG_SUFFIX = ".jsonl.gz"
_MAX_PENDING = 1 << 18
_MAX_KEPT = 48 << 20
_ROOM_FOR_THE_END = 16 << 20


class LogWriter:
    def __init__(self, path: str, file: FileIO) -> None:
        self.path = path
        self.now = 0.0  # the time of the records that follow
        # Make it a list, to have `read_log`'s records without reading. It lacks the sends and the seats'
        # views, which are most of a large log, and which no public replay shows.
        self.kept: list[Record] | None = None
        self.flushes_rounds = True
        self.header: Record = {}
        self.rounds = 0
        self.allowances = Allowances()
        self._file = file
        self._gzip = zlib_ng.compressobj(level=3, wbits=31)
        self._pending: list[bytes] = []
        self._size = self._flushed_size = 0  # as readers count it
        self._max_size = MAX_BYTES - _ROOM_FOR_THE_END
        self._has_frames = False
        self._last_text: str | None = None
        self._frames = hashlib.sha256()
        self._traffic: dict[tuple[int, str], hashlib._Hash] = {}

    def begin(
        self,
        settings: Settings,
        seed: int,
        sandbox: str,
        seats: Sequence[Seat],
        params: Mapping[int, Mapping[str, Any]] = {},  # by seat
        from_round: int | None = None,
        map: Map | None = None,
    ) -> None:
        game = settings.game
        self.header = {
            "format": FORMAT,
            "version": VERSION,
            "judger": __version__,
            "started": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "game": game.name,
            "title": game.title,
            "game_version": game.version,
            "game_hash": game.hash,
            "logic": {"name": game.name, "hash": game.hash} if game.kind == "logic" else None,
            "seed": seed,
            "options": settings.all_options(),
            "limits": {kind.field: getattr(settings, kind.field) for kind in LIMITS.values()},
            "sandbox": sandbox,
            "hides_names": True,
            "players": [
                {**seat.player._asdict(), "hash": seat.hash, "params": dict(params.get(number, {}))}
                for number, seat in enumerate(seats)
            ],
        }
        if game.framing != LENGTHS:
            self.header["framing"] = game.framing
        if game.answers:
            self.header["answers"] = list(game.answers)
        if game.rank_by != "place":
            self.header["rank_by"] = game.rank_by
        if game.bank:
            self.header["bank"] = game.bank
        if map:
            self.header |= {"map": map.name, "map_text": map.text}
        if from_round is not None:
            self.header["from_round"] = from_round
        self._add(self.header)
        self.flush()

    def record(self, kind: str, **fields: Any) -> None:
        self.allowances.end_reply(self._size)
        record = {"t": self.now, "type": kind, **fields}
        # What is kept must be plain JSON, and a game's own values may be enums, tuples and the like.
        self._add(record if self.kept is None else json.loads(_line(record)))

    def send(self, seat: int, body: str | bytes) -> None:
        record: Record = {"t": self.now, "type": "send", "seat": seat}
        if isinstance(body, bytes):
            self._hash_traffic(seat, "to", body)
            record["raw"] = True
            body = _decode(body, record)
        self._write_unless_repeated(record, body)

    def message(self, seat: int, body: bytes, used: float, bank: float = 0.0) -> str:
        """Log a seat's message, and return the text that the referee gets."""
        self.allowances.begin_message(seat, len(body), self._size)
        if not self._has_frames:
            self._hash_traffic(seat, "from", body)
        record: Record = {"t": self.now, "type": "message", "seat": seat, "used": used}
        if bank:
            record["bank"] = bank
        record["text"] = text = _decode(body, record)
        self._add(record)
        return text

    def refusal(self, seat: int, code: str, reason: str) -> None:
        self._add({"t": self.now, "type": "refusal", "seat": seat, "code": code, "reason": reason})

    def frame(self, show: Show) -> None:
        frame, seats, public = show
        self._has_frames = not self.header["logic"]  # a logic's may hold anything, such as times
        self._frames.update(frame.encode("utf-8", "replace"))
        record: Record = {"t": self.now, "type": "frame"}
        kept = {**record, "text": frame}
        numbers = {frame: 0} if seats or public is not None else {}
        if public is not None:
            record["public"], kept["public"] = self._once(public, numbers), public
        if seats is not None:
            record["seats"] = {str(seat): self._once(view, numbers) for seat, view in seats.items()}
            kept["seats"] = {}
        self._write_unless_repeated(record, frame)
        if self.kept is not None:
            self.kept.append(kept)

    def clock(self, seat: int, used: float, limit: float, bank: float | None = None) -> None:
        shown = round(limit, 5) if math.isfinite(limit) else None
        record = {"t": self.now, "type": "clock", "seat": seat, "used": round(used, 5), "limit": shown}
        self._add(record if bank is None else record | {"bank": round(bank, 5)})

    def round(self, number: int) -> None:
        self.rounds += 1
        self.allowances.end_reply(self._size)
        self.allowances.begin_round(self.rounds)
        # Between two rounds, a flush is least likely to delay a bot whose clock runs.
        if self.flushes_rounds or self._size - self._flushed_size > _MAX_PENDING // 2:
            self.flush()
        self._add({"t": self.now, "type": "round", "number": number})

    def fingerprint(self) -> str:
        """Hash the course of the match: a referee's positions, or else all that each seat heard and said."""
        if self._has_frames:
            return self._frames.hexdigest()[:32]
        streams = (self._traffic[key].digest() for key in sorted(self._traffic))
        return hashlib.sha256(b"".join(streams)).hexdigest()[:32]

    def flush(self, mode: int = zlib_ng.Z_SYNC_FLUSH) -> None:
        data = self._gzip.compress(b"".join(self._pending)) + self._gzip.flush(mode)
        self.allowances.charge(len(data) / max(self._size - self._flushed_size, 1))
        self._pending, self._flushed_size = [], self._size
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise JudgerFault(
                f"Cannot write the log {self.path}: {error.strerror}. "
                f"Free some space, or change {parameter('out')}."
            ) from None

    def _add(self, record: Record) -> None:
        self._write(record)
        if self.kept is not None:
            self.kept.append(record)

    def _write(self, record: Record) -> None:
        line = _line(record)
        size = self._size + len(line) + RECORD_BYTES
        if size > self._max_size or len(line) >= MAX_LINE_BYTES:
            self._max_size = MAX_BYTES
            cause = f"sends too much or never ends: its log has outgrown {MAX_BYTES >> 20} MB"
            raise game_fault(self.header["game"], cause)
        self._size = size
        self._pending.append(line)
        if size > _MAX_KEPT:
            self.kept = None
        if size - self._flushed_size > _MAX_PENDING:
            self.flush()

    def _write_unless_repeated(self, record: Record, text: str) -> None:
        """Write a record, whose line leaves out the text if that is the same as the last one."""
        if text == self._last_text:
            self._size += len(text) // REPEAT_DISCOUNT
        else:
            record["text"] = self._last_text = text
        self._write(record)

    def _once(self, view: str, numbers: dict[str, int]) -> str | int:
        """Return a view, or the number of the same text if its record has that already."""
        if view in numbers:
            self._size += len(view) // REPEAT_DISCOUNT
            return numbers[view]
        numbers[view] = len(numbers)
        return view

    def _hash_traffic(self, seat: int, direction: str, body: bytes) -> None:
        self._traffic.setdefault((seat, direction), hashlib.sha256()).update(b"%d:%s" % (len(body), body))


def _decode(body: bytes, record: Record) -> str:
    """Turn bytes into text, and put the exact bytes in the record if the text has lost some."""
    text = body.decode("utf-8", "replace")
    if "\ufffd" in text:
        record["base64"] = b2a_base64(body, newline=False).decode()
    return text


def _line(record: Record) -> bytes:
    """Write a record as a line of ASCII. orjson is fast, but escapes nothing and refuses some values."""
    try:
        if (line := orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)).isascii():
            return line
    except TypeError:
        pass
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"


def logic_replay_path(log: str) -> str:
    return log.removesuffix(LOG_SUFFIX) + LOGIC_REPLAY_SUFFIX


@contextmanager
def open_log(path: str, overwrite: bool = False) -> Iterator[LogWriter]:
    """Create a log. A fault that ends the block is noted in it, and a log that never began is removed."""
    with _create(path, overwrite) as file:
        log = LogWriter(path, file)
        try:
            yield log
        except BaseException as error:
            if isinstance(error, JudgerFault) and log.header:
                log.record(
                    "fault", detail=str(error), by="game" if isinstance(error, GameFault) else "judger"
                )
            with suppress(JudgerFault):
                log.flush(zlib_ng.Z_FINISH)
            if (not log.header or isinstance(error, NoRerun)) and os.path.isfile(path):
                file.close()  # Windows cannot remove an open file
                os.unlink(path)
            raise
        log.flush(zlib_ng.Z_FINISH)


def _create(path: str, overwrite: bool) -> FileIO:
    is_device = os.path.exists(path) and not os.path.isfile(path)
    with writing_to(f"the log {path}"):
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        try:
            return FileIO(path, "w" if overwrite or is_device else "x")
        except FileExistsError:
            raise log_exists(path) from None


def log_exists(path: str) -> CallerError:
    return CallerError(
        f"{path} exists already. Choose another {parameter('out')}, or pass {parameter('overwrite')}."
    )
