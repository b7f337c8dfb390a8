"""The terms of one match: those that its caller gives, or those of the log that it plays on from."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from judger.bots.snapshot import Source, take_snapshot
from judger.errors import CallerError, parameter
from judger.match.settings import PathLike, choose_game, choose_seed, make_settings
from judger.match.spec import MatchSpec, Settings, StartFrom


class Terms(NamedTuple):
    """All of a match's spec but its bots and its log."""

    settings: Settings
    seed: int
    start: StartFrom | None = None


def match_terms(seed: int | None, from_log: PathLike | None, round: int | None, **chosen: Any) -> Terms:
    """Check what a caller asks for, and settle the terms. `chosen` is for `make_settings`."""
    if from_log is None:
        if round is not None:
            raise CallerError(
                f"{parameter('round')} needs {parameter('from_log')}, the match to play on from."
            )
        return Terms(make_settings(**chosen), choose_seed(seed))
    from judger.replay.play_on import play_on_from

    named = chosen.pop("game", None), chosen.pop("logic", None)
    game = choose_game(*named) if any(named) else None
    return Terms(*play_on_from(from_log, round, game, seed=seed, **chosen))


def make_spec(terms: Terms, sources: Sequence[Source], log: str) -> MatchSpec:
    """Freeze the bots, and make the spec of their match."""
    settings, seed, start = terms
    if any(os.path.realpath(log) in (str(bot.path), str(bot.path / "main.py")) for bot in sources):
        raise CallerError(f"{log} is one of the bots. Choose another {parameter('out')}.")
    return MatchSpec(settings, tuple(take_snapshot(source, sources) for source in sources), seed, log, start)
