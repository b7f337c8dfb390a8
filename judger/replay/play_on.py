"""The settings of a match that plays on from a round of a logged one."""

import os
from typing import Any

from judger.errors import CallerError, parameter
from judger.games import ResolvedGame
from judger.match.logged import LoggedMatch
from judger.match.settings import make_settings
from judger.match.spec import Settings, StartFrom
from judger.replay.logs import game_for, missing_game


def play_on_from(
    log: str | os.PathLike[str], round: int | None, game: ResolvedGame | None = None, **given: Any
) -> tuple[Settings, int, StartFrom]:
    """Return the settings, the seed and the start of a match that plays on from this log.

    `given` are a caller's `seed` and arguments for `make_settings`, each None if not given.
    """
    for name in ("seed", "options", "opening"):
        if given.pop(name, None) not in (None, {}):
            what = "the options" if name == "options" else parameter(name)
            raise CallerError(f"The seed, the options and the opening come from the log. Leave out {what}.")
    if type(round) is not int:
        raise CallerError(f"Say from which round of {log} to play on, with {parameter('round')}.")
    original = LoggedMatch(log)
    header = original.header
    if header["seed"] is None:
        raise CallerError(
            f"{log} holds only one side of a match, without the seed and the rivals' messages, so no match "
            "can go on from it. `judger debug` can still play one of its rounds."
        )
    if any(record["type"] == "joined" for record in original.records[: original.span_of(round).start]):
        raise CallerError(f"A player joined {log} before round {round}, so no match can go on from there.")
    if (game := game_for(header, game)) is None:
        raise missing_game(header)
    logged = {"time_scale": header["limits"]["time_scale"], "memory": header["limits"]["memory_mb"]}
    chosen = logged | {name: value for name, value in given.items() if value is not None}
    settings = make_settings(game, options=header["options"], **chosen)
    return settings, header["seed"], StartFrom(os.path.abspath(log), round)
