"""Runs a log through its game again, and names the first difference."""

import os
import time
from contextlib import closing
from typing import NamedTuple

from judger.errors import GameFault
from judger.match.logged import round_name
from judger.match.rerun import Difference, Rerun
from judger.match.settings import Settings
from judger.match.start_game import start_game
from judger.pipes.poller import Poller
from judger.text import one_line
from judger_logic.matchlog import read_log

_RERUNS = 4  # of a logic that differs from its log, to see whether it also differs from itself


class Finding(NamedTuple):
    status: str  # "verified", "different" or "unverifiable"
    text: str


def verify(settings: Settings, log: str | os.PathLike[str]) -> Finding:
    """Verify a whole log with the game that played it."""
    first = finding, _ = _rerun(settings, log)
    if finding.status == "different" and settings.game.programs:  # which, unlike a referee, may ignore a seed
        time.sleep(1)  # some take the time of day for theirs
        if any(_rerun(settings, log) != first for _ in range(_RERUNS)):
            return Finding(
                "unverifiable",
                "This match is unverifiable: its logic plays differently each time, even with the same seed.",
            )
    return finding


def _rerun(settings: Settings, log: str | os.PathLike[str]) -> tuple[Finding, str]:
    """Follow the log once. With the finding comes all of the reply that differed, to compare reruns by."""
    records = read_log(log)
    header = record = next(records)
    with closing(Poller()) as poller, start_game(settings, header["seed"], poller) as game:
        rerun = Rerun(game, header, is_strict=True)
        try:
            rerun.start()
            for record in records:
                rerun.follow(record)
        except Difference as difference:
            text = f"{_where(rerun)}.\n  it comes after:   {one_line(rerun.last_event, 200)}\n"
            return Finding("different", text + _contrast(difference)), difference.replayed
        except GameFault as fault:
            return Finding("different", f"{_where(rerun)}: the game cannot take it. {fault}"), ""
    is_whole = record.get("type") == "result"
    extent = "and the result agree" if is_whole else "agree, as far as the log goes; it has no result"
    return Finding("verified", f"Verified: the replies to all {rerun.events} events {extent}."), ""


def _where(rerun: Rerun) -> str:
    return f"The first difference is at line {rerun.followed + 2} ({round_name(rerun.round).lower()})"


def _contrast(difference: Difference) -> str:
    """Show both texts, from just before the place where they part."""
    logged, replayed = difference.logged, difference.replayed
    shared = next((i for i, (a, b) in enumerate(zip(logged, replayed, strict=False)) if a != b), len(logged))
    lead, start = (logged.partition(":")[0] + ": …", shared - 40) if shared > 70 else ("", 0)
    return (
        f"  the log has:      {one_line(lead + logged[start:], 160)}\n"
        f"  the referee says: {one_line(lead + replayed[start:], 160)}"
    )
