"""The positions in a match log, for the games whose frames hold all that a simulator needs."""

from __future__ import annotations

import os

from judger_logic.matchlog import LogError, read_log


def read_frames(log: str | os.PathLike[str], game: str) -> list[str]:
    records = read_log(log)
    header = next(records)
    if header["game"] != game or header["logic"] is not None:
        raise LogError(f"{log} is a match of {header['game']!a}, not of the built-in {game}.")
    return [record["text"] for record in records if record["type"] == "frame"]
