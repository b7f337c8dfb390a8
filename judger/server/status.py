"""Tells the pages what the ladder process is doing. It uses a file, since that changes every second."""

import json
import time
from contextlib import suppress
from typing import NamedTuple

from judger.server.contest import folder

_SILENT_SECONDS = 60


class Status(NamedTuple):
    state: str
    workers: int = 0
    work: list[tuple[str, int]] = []  # noqa: RUF012 - titles, and for how many seconds
    log_bytes: int = 0
    busy: int = 0  # of the workers
    event: str = ""  # how far the one being played has come

    def write(self) -> None:
        draft = folder().status.with_name(".status")
        with suppress(OSError):
            draft.write_text(json.dumps(self), encoding="utf-8")
            draft.replace(folder().status)

    @staticmethod
    def read() -> "Status":
        with suppress(OSError, ValueError):
            if time.time() - folder().status.stat().st_mtime < _SILENT_SECONDS:
                return Status(*json.loads(folder().status.read_text("utf-8")))
        return Status("Not heard from")
