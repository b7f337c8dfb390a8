"""Describes one of OpenSpiel's games, for the folder that judger makes of this one."""

import json
from difflib import get_close_matches
from typing import Any

from .loading import (
    SEAT_PARAMETERS,
    SEED_PARAMETERS,
    hides_nothing,
    load,
    ranking,
    seat_counts,
    usual_seats,
    without_warnings,
)
from .parameters import COLOUR_SWITCHES, options_of

PACKAGE = "open-spiel"

_MOST_SEATS = 8
_READS_FILES = "it reads a file, which would be no part of the game's version."
_REFUSED = {"crossword": _READS_FILES, "efg_game": _READS_FILES, "nfg_game": _READS_FILES}
_FIXED_SEATS = ("tiny_hanabi", "universal_poker", "pathfinding")  # other parameters must change with them


def files_for(name: str, parameters: str) -> dict[str, str]:
    kind = _kind(name)
    fixed = _parsed(name, parameters) if parameters else {}
    _refuse_foreign(name, fixed)
    if not (kind.default_loadable or fixed):
        needed, example = ", ".join(sorted(kind.parameter_specification)), "misere(game=tic_tac_toe())"
        raise ValueError(f"it needs its parameters ({needed}) in brackets, as in {example}.")
    fixed |= {key: False for key in COLOUR_SWITCHES if key in kind.parameter_specification}
    game = load(name, fixed).get_game()
    kind = game.get_type()  # which parameters can change
    if kind.dynamics.name == "MEAN_FIELD":
        raise ValueError("it is a mean-field game, which has a crowd in place of seats.")
    if not (kind.provides_observation_string or kind.provides_information_state_string):
        raise ValueError("OpenSpiel cannot say in text what a player sees of it.")
    counts = [game.num_players()]
    if name not in _FIXED_SEATS and (kind.parameter_specification.keys() - fixed.keys()) & {*SEAT_PARAMETERS}:
        possible = range(kind.min_num_players, min(kind.max_num_players, _MOST_SEATS) + 1)
        counts = seat_counts(name, fixed, list(possible))
    seats = usual_seats(counts)
    defaults = kind.parameter_specification | game.get_parameters()
    takes_turns = kind.dynamics.name == "SEQUENTIAL"
    member = {
        "name": name,
        "title": kind.long_name + f" ({parameters})" * bool(parameters),
        "fixed": fixed,
        "counts": counts,
        "rank_by": ranking(load(name, fixed, seats[0]).get_game()),
        "is_public": takes_turns and hides_nothing(game),
        "has_luck": kind.chance_mode.name != "DETERMINISTIC",
        "options": options_of(name, {key: defaults[key] for key in defaults.keys() - fixed.keys()}),
    }
    return {"member.json": json.dumps(member, sort_keys=True), "rules.md": _rules(game, member)}


def _kind(name: str) -> Any:
    import pyspiel

    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if name not in kinds:
        if close := get_close_matches(name, kinds):
            raise ValueError(f"OpenSpiel has no such game. Did you mean {' or '.join(close)}?")
        raise ValueError(f"OpenSpiel has no such game. It has {', '.join(sorted(kinds))}.")
    return kinds[name]


def _parsed(name: str, parameters: str) -> dict[str, Any]:
    """Read parameters in OpenSpiel's own notation."""
    import pyspiel

    try:
        with without_warnings():
            parsed = dict(pyspiel.game_parameters_from_string(f"{name}({parameters})"))
    except RuntimeError:
        raise ValueError("its parameters must look like go(board_size=9,komi=6.5).") from None
    del parsed["name"]
    return parsed


def _refuse_foreign(name: str, parameters: dict[str, Any], is_inner: bool = False) -> None:
    """Refuse a game that would take its rules from a file, or its luck from anywhere but our seed."""
    if name in _REFUSED:
        raise ValueError(_REFUSED[name])
    if is_inner and _kind(name).parameter_specification.keys() & {*SEED_PARAMETERS}:
        raise ValueError(f"{name} draws its own luck, which cannot be seeded inside another game.")
    for key, value in parameters.items():
        if key.endswith(("_file", "filename")):
            raise ValueError(_READS_FILES)
        if key in SEED_PARAMETERS:
            raise ValueError(f"its luck comes from the match's seed. Leave out {key}.")
        if isinstance(value, dict):
            _refuse_foreign(value.get("name", ""), value, is_inner=True)


def _rules(game: Any, member: dict[str, Any]) -> str:
    """Write a rules page from what the library knows of the game."""
    kind, counts = game.get_type(), member["counts"]
    payoffs = {
        "ZERO_SUM": "What one player wins, the others lose.",
        "CONSTANT_SUM": "The payoffs always have the same sum.",
        "IDENTICAL": "All players get the same payoff.",
    }
    facts = [
        f"Players: {', '.join(map(str, counts))}.",
        "They take turns." if kind.dynamics.name == "SEQUENTIAL" else "They move at the same time.",
        "Nothing of the position is hidden." if hides_nothing(game) else "Each sees only a part of the game.",
        "It has luck, which comes from the match's seed." if member["has_luck"] else "It has no luck.",
        f"A game has at most {game.max_game_length()} moves.",
        f"Your score is your payoff, from {game.min_utility():g} to {game.max_utility():g}. "
        + payoffs.get(kind.utility.name, ""),
        "Bots are ranked by their " + ("mean score." if member["rank_by"] == "score" else "wins."),
    ]
    usual = ", ".join(f"{key}={value!r}" for key, value in sorted(game.get_parameters().items()))
    return "\n\n".join(
        [
            f"# {member['title']}",
            f"This is `{member['name']}` from OpenSpiel, whose code is the exact rules. "
            "These facts hold for its default options.",
            "\n".join(f"- {fact}".strip() for fact in facts),
            *([f"Its parameters are:\n\n    {usual}"] if usual else []),
            "## Playing",
            "In each turn you get your observation and your legal actions, and you answer with one of them. "
            "You have one second, unless the option `move_ms` says otherwise.",
            "A bot that crashes, runs out of time or sends anything else gets the least payoff, and always "
            "less than the others. If one rival is left in a game that is ranked by wins, that one wins. "
            "Otherwise random actions are played for the bot to the end.\n",
        ]
    )
