"""Learns from a bot's stderr which of its parameters its SDK says that it never read."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress

_REPORT = re.compile(rb'@judger \{"unread_params":(\[[^\n]*\])\}\n')
_LONGEST_REPORT = 1 << 14


class UnreadParams:
    """The parameters that a bot never read. One with no SDK reports nothing, and counts as reading all."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.names: list[str] = []
        self._given = list(json.loads(env.get("JUDGER_PARAMS") or "{}"))
        self._unfinished_line = b""

    def feed(self, printed: bytes) -> None:
        """Look for a report in the bot's prints. It must get them all, also those that the log leaves out."""
        if not self._given:
            return
        printed = self._unfinished_line + printed
        self._unfinished_line = printed.rpartition(b"\n")[2][-_LONGEST_REPORT:]
        # Only from the last mention on, so that a flood of them costs one search.
        start = printed.rfind(b'@judger {"unread_params":', 0, printed.rfind(b"\n") + 1)
        if start >= 0 and (report := _REPORT.match(printed, start)):
            with suppress(ValueError, RecursionError):
                unread = json.loads(report[1])
                self.names = [name for name in self._given if name in unread]  # never the bot's own words
