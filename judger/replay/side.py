"""Writes one seat's own side of a log, which is safe to hand to that seat's author (docs/log-format.md)."""

import gzip
import json
import os
from collections.abc import Iterator
from typing import BinaryIO

from judger.errors import CallerError
from judger.games import ResolvedGame
from judger.match.launch import bot_seed
from judger.replay.timeline import Timeline, load_timeline
from judger.replay.views import HIDDEN_FAULT, frame_for, header_for, result_for, seen_by
from judger.text import one_line
from judger_logic.matchlog import Record, logged_show, read_log


def write_side(
    log: str | os.PathLike[str],
    seat: int,
    out: str | os.PathLike[str] | BinaryIO,
    game: ResolvedGame | None = None,
) -> None:
    """Write a log of a seat's prints, what it was sent and what it may see, without the seed."""
    timeline = load_timeline(log, game)
    if timeline.header["seed"] is None:
        raise CallerError(f"{log} holds only one side of a match already. Name the whole log.")
    timeline.check_seat(seat)
    version = max(timeline.header["version"], 2)  # an older log's times keep their meaning
    own = {"version": version, "seat": seat, "bot_seed": bot_seed(timeline.header["seed"], seat)}
    records = read_log(log)
    header = header_for(next(records), seat) | own
    with gzip.open(out, "wt", compresslevel=5, encoding="utf-8", newline="\n") as file:
        file.write(_as_line(header))
        last_text = None
        for record in _side(timeline, records, seat):
            if record["type"] in ("send", "frame"):
                last_text = record.pop("text") if record["text"] == last_text else record["text"]
            file.write(_as_line(record))


def _side(timeline: Timeline, records: Iterator[Record], seat: int) -> Iterator[Record]:
    steps = {
        whole.line: seen for whole, seen in zip(timeline.steps, seen_by(timeline, seat).steps, strict=True)
    }
    for line, record in enumerate(records, start=2):
        kind, step, is_own = record["type"], steps.get(line), record.get("seat") == seat
        bare = {"t": record["t"], "type": kind}
        captioned = {"caption": step.caption} if step else {}
        if kind == "message" and is_own:
            yield record | (captioned or {"caption": one_line(record["text"])})
        elif is_own or kind in ("round", "timer", "joined", "clock"):
            yield record
        elif kind == "message" and step:
            yield bare | captioned | {"seat": record["seat"], "used": record["used"], "text": ""}
            if step.refusal is not None:
                yield bare | {"type": "refusal", "seat": record["seat"], "code": "", "reason": ""}
        elif kind == "failed":
            yield record | {"detail": ""}
        elif kind == "frame":
            if frame := frame_for(timeline, logged_show(record), seat):
                yield bare | captioned | {"text": frame}
        elif kind == "fault":
            yield record | {"detail": HIDDEN_FAULT}
        elif kind == "result":
            yield bare | {"result": result_for(record["result"], seat)}


def _as_line(record: Record) -> str:
    return json.dumps(record, separators=(",", ":")) + "\n"
