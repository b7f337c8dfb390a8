"""Match logs, as the simulators read them."""

from __future__ import annotations

import os
from collections.abc import Iterator

from judger_logic.matchlog import LogError, Record, read_log


def read_frames(log: str | os.PathLike[str], game: str) -> list[str]:
    return [record["text"] for record in _records(log, game) if record["type"] == "frame"]


def read_finished(log: str | os.PathLike[str], game: str) -> tuple[list[Record], int | None]:
    """Return all the records of a match, and its winner."""
    records = list(_records(log, game))
    results = [record["result"] for record in records if record["type"] == "result"]
    if not results:
        raise LogError(f"{log} ends before its match did, so it names no winner.")
    return records, results[0]["winner"]


def _records(log: str | os.PathLike[str], game: str) -> Iterator[Record]:
    records = read_log(log)
    header = next(records)
    if header["game"] != game or header["logic"] is not None:
        raise LogError(f"{log} is a match of {header['game']!a}, not of the built-in {game}.")
    return records
