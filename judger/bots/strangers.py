"""Keeps the user's leave for their own bots from covering bots that may be anyone's."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from judger.bots.files import OUTPUT_MARKER
from judger.bots.snapshot import Source
from judger.sandbox import consent


def refuse_kept_copies(sources: Iterable[Source], given: Mapping[str, Any]) -> None:
    """Treat the bots that a run's folder keeps as hand-ins, which need a sandbox or a clear choice."""
    is_kept = any(
        re.fullmatch("[0-9a-f]{32}", folder.name) and (folder.parent.parent / OUTPUT_MARKER).exists()
        for bot in sources
        for folder in (bot.path, *bot.path.parents)
    )
    if is_kept and given.get("sandbox", "auto") == "auto" and "scheduler" not in given:
        consent.require(are_own=False)
