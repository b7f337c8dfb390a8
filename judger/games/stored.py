"""Writes and reads a game as a run or a contest stores it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from judger.errors import CallerError
from judger.games.game import HASH, OutsideLogic, ResolvedGame, plain_option
from judger_logic.referee import Audience, OptionValue


def game_as_json(game: ResolvedGame) -> dict[str, Any]:
    """Give the game's stored form. A store should compare games by `identity`, and not by this."""
    options = {
        name: [option.default, _allowed_as_json(option.allowed), option.help]
        for name, option in (game.options or {}).items()
    }
    stored = game._asdict()
    del stored["is_under_test"]
    return stored | {
        "seats": _range_as_json(game.seats),
        "options": game.options and options,
        "folder": "",
        "is_logic": game.kind == "logic",
    }


def game_from_json(stored: Mapping[str, Any], parent: Path) -> ResolvedGame:
    """Load a stored game, with its copy under `parent`. It runs none of the game's code."""
    key = stored["hash"]
    if not (re.fullmatch(r"\w+", stored["name"]) if key is None else re.fullmatch(HASH, key)):
        raise CallerError("The stored game is damaged: its name or hash is not one that judger writes.")
    options = stored["options"] and {
        name: plain_option(default, allowed if isinstance(default, str) else range(*allowed), help)
        for name, (default, allowed, help) in stored["options"].items()
    }
    fields = dict(stored)
    kind = OutsideLogic if fields.pop("is_logic") else ResolvedGame
    game = kind(**fields)._replace(
        seats=range(*stored["seats"]),
        options=options,
        lends=tuple(stored["lends"]),
        answers=tuple(stored.get("answers", ())),
        logic_frames=Audience(stored["logic_frames"]),
        logic_messages=Audience(stored["logic_messages"]),
    )
    return game.found_in(parent)


def _allowed_as_json(allowed: Sequence[OptionValue]) -> Sequence[OptionValue]:
    return _range_as_json(allowed) if isinstance(allowed, range) else list(allowed)


def _range_as_json(numbers: range) -> list[int]:
    return [numbers.start, numbers.stop, numbers.step]
