"""The terms of one match: those that its caller gives, or those of the log that it plays on from."""

import os
from collections.abc import Iterable
from typing import Any

from judger.bots.snapshot import Source
from judger.errors import CallerError, parameter
from judger.match.settings import PathLike, choose_game, choose_seed, make_settings
from judger.match.spec import Settings, StartFrom


def match_terms(
    seed: int | None, from_log: PathLike | None, round: int | None, **chosen: Any
) -> tuple[Settings, int, StartFrom | None]:
    """The settings, the seed and the start of its `MatchSpec`. `chosen` is for `make_settings`."""
    if from_log is None:
        if round is not None:
            raise CallerError(
                f"{parameter('round')} needs {parameter('from_log')}, the match to play on from."
            )
        return make_settings(**chosen), choose_seed(seed), None
    from judger.replay.play_on import play_on_from

    named = chosen.pop("game", None), chosen.pop("logic", None)
    return play_on_from(from_log, round, choose_game(*named) if any(named) else None, seed=seed, **chosen)


def check_not_a_bot(out: str | None, bots: Iterable[Source]) -> None:
    """A log must not take the place of a bot, even if it may overwrite."""
    if out and any(os.path.realpath(out) in (str(bot.path), str(bot.path / "main.py")) for bot in bots):
        raise CallerError(f"{out} is one of the bots. Choose another {parameter('out')}.")
