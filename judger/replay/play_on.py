"""The settings of a match that plays on from a round of a logged one."""

import os
from collections.abc import Mapping
from typing import Any

from judger.errors import CallerError, parameter
from judger.match.logged import LoggedMatch, logged_map
from judger.match.settings import CONDITIONS, LIMITS, Settings, make_settings, named_game
from judger.match.spec import StartFrom
from judger.option_kinds import among
from judger.replay.logs import game_for, missing_game


def play_on_from(given: Mapping[str, Any]) -> tuple[Settings, int, StartFrom]:
    """Return the settings, the seed and the start of a match whose `MatchOptions` name a log."""
    log, round = given["from_log"], given.get("round")
    for name in ("seed", "options", "opening"):
        if given.get(name) not in (None, {}):
            what = "the options" if name == "options" else parameter(name)
            raise CallerError(f"The seed, the options and the opening come from the log. Leave out {what}.")
    if given.get("maps"):
        raise CallerError(f"The map comes from the log. Leave out {parameter('maps')}.")
    if round is None:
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
    if (game := game_for(header, named_game(given))) is None:
        raise missing_game(header)
    logged = {name: header["limits"].get(kind.field) for name, kind in LIMITS.items()}
    settings = make_settings(
        game,
        options=header["options"],
        maps=logged_map(header),
        own_bots=True,
        **logged | among(given, *CONDITIONS),
    )
    return settings, header["seed"], StartFrom(os.path.abspath(log), round)
