"""The terms of one match: those that its caller gives, or those of the log that it plays on from."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from judger.bots.snapshot import Source, take_snapshot
from judger.errors import CallerError, parameter
from judger.match.settings import Settings, game_options, make_settings
from judger.match.spec import MatchSpec, StartFrom, choose_seed


class Terms(NamedTuple):
    """All of a match's spec but its bots and its log."""

    settings: Settings
    seed: int
    start: StartFrom | None = None


def match_terms(given: Mapping[str, Any]) -> Terms:
    """Settle the terms, from the checked `MatchOptions` that a caller gave."""
    if "from_log" in given:
        from judger.replay.play_on import play_on_from

        return Terms(*play_on_from(given))
    if "round" in given:
        raise CallerError(f"{parameter('round')} needs {parameter('from_log')}, the match to play on from.")
    return Terms(make_settings(**game_options(given), own_bots=True), choose_seed(given.get("seed")))


def make_spec(terms: Terms, sources: Sequence[Source], log: str) -> MatchSpec:
    """Freeze the bots, and make the spec of their match."""
    settings, seed, start = terms
    if any(os.path.realpath(log) in (str(bot.path), str(bot.path / "main.py")) for bot in sources):
        raise CallerError(f"{log} is one of the bots. Choose another {parameter('out')}.")
    return MatchSpec(settings, tuple(take_snapshot(source, sources) for source in sources), seed, log, start)
