"""Declares the options of a match, and makes `Settings` of what a caller asks for."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple, TypedDict

from judger.errors import CallerError, parameter
from judger.games import ResolvedGame, built_in_names, find_game, find_logic
from judger.games.maps import choose_maps
from judger.option_kinds import (
    FilePath,
    GameValues,
    MapList,
    Number,
    OneOf,
    OptionKind,
    PathLike,
    ProgramPath,
    Switch,
    WholeNumber,
    among,
    checked,
    declared,
)
from judger.sandbox import CHOICES
from judger.sandbox.consent import for_own_bots
from judger_logic import DEFAULT_GAME
from judger_logic.referee import Map, OptionValue

SEED_BITS = 53  # the most that every JSON reader keeps exact

Seed = Annotated[
    int | None, WholeNumber(0, 2**SEED_BITS - 1, "Repeat the same games.", default_words="random")
]
_GAMES = f"{', '.join(built_in_names())}, an installed game, a game's folder, or LIBRARY:NAME."


class GameOptions(TypedDict, total=False):
    """The options that say how matches are played. Those after `opening` are fields of `Settings` too."""

    game: Annotated[
        ResolvedGame | PathLike | None,
        OptionKind(
            _GAMES, "GAME", default=DEFAULT_GAME, default_words=f"a working folder's, or {DEFAULT_GAME}"
        ),
    ]
    logic: Annotated[PathLike | None, FilePath("Play an outside logic instead.")]
    options: Annotated[
        Mapping[str, OptionValue] | None, GameValues("Set one of the game's options.", flag="--option")
    ]
    maps: Annotated[
        Sequence[PathLike | Map] | None,
        MapList("One of the game's maps, a file or a folder.", default_words="all its own", flag="--map"),
    ]
    opening: Annotated[
        bool | None,
        Switch("Start from a position drawn from the seed.", default_words="on, except in match and play"),
    ]
    sandbox: Annotated[str | None, OneOf(CHOICES, "What confines the bots.", default="auto")]
    time_scale: Annotated[float | None, Number(0.001, 1000, "Multiply every time limit.", default=1.0)]
    memory: Annotated[
        int | None,
        WholeNumber(
            16, 1 << 20, "Each bot's memory.", "MB", default=1024, field="memory_mb", noun="memory limit"
        ),
    ]
    python: Annotated[PathLike | None, ProgramPath("The interpreter for Python bots.", noun="Python")]


class LogOptions(TypedDict, total=False):
    """The options that name the game of a log or a run, in case it is not at hand."""

    game: Annotated[
        ResolvedGame | PathLike | None, OptionKind("Its game, if that was never played here.", "GAME")
    ]
    logic: Annotated[PathLike | None, FilePath("Its outside logic, if that was never played here.")]


class MatchOptions(GameOptions, total=False):
    seed: Seed
    from_log: Annotated[
        PathLike | None, FilePath("Play on from a position in this log.", "LOG", flag="--from")
    ]
    round: Annotated[int | None, WholeNumber(0, 10**9, "The round of that log to start with.")]
    out: Annotated[
        PathLike | None, FilePath("Where the log goes.", "FILE", default_words="a new file in judger-logs/")
    ]
    overwrite: Annotated[bool | None, Switch("Replace --out if it exists.", flag="--overwrite")]


_KINDS = declared(GameOptions)


class Settings(NamedTuple):
    """What the matches of one run have in common. `make_settings` checks and makes them."""

    game: ResolvedGame
    options: Mapping[str, OptionValue] = {}  # those left out take the game's defaults
    sandbox: str = _KINDS["sandbox"].default
    time_scale: float = _KINDS["time_scale"].default
    memory_mb: int = _KINDS["memory"].default
    python: str | None = None  # None is the sandbox's own
    maps: tuple[Map, ...] = ()  # with different names; empty if, and only if, the game takes no map

    def all_options(self) -> dict[str, OptionValue]:
        declared = self.game.options or {}
        return {name: option.default for name, option in declared.items()} | dict(self.options)

    def values_of(self, kinds: Mapping[str, OptionKind]) -> dict[str, Any]:
        """Return its values for `CONDITIONS` or `LIMITS`, by the options' names."""
        return {name: getattr(self, kind.field) for name, kind in kinds.items()}


# All that matters about a match beside its game, options and map, and the numbers among that.
CONDITIONS = {name: kind for name, kind in _KINDS.items() if kind.field in Settings._fields[2:-1]}
LIMITS = {name: kind for name, kind in CONDITIONS.items() if isinstance(kind, Number)}


def make_settings(
    game: ResolvedGame | PathLike | None = None,
    *,
    usual_opening: bool = False,
    own_bots: bool = False,
    **options: Any,
) -> Settings:
    """Check the `GameOptions` that a caller gave, and fill in the rest.

    `usual_opening` is the default of `opening`, for a game that has openings. `own_bots` says that the user
    has named every program, so that they may run with no sandbox where the user has allowed that.
    """
    given = checked(options, GameOptions)
    game = choose_game(game, given.get("logic"))
    values = _game_values(game, given.get("options", {}), given.get("opening"), usual_opening)
    conditions = {kind.field: given[name] for name, kind in CONDITIONS.items() if name in given}
    settings = Settings(game.with_options(values), values, maps=_maps(game, given.get("maps")), **conditions)
    return settings._replace(sandbox=for_own_bots(settings.sandbox)) if own_bots else settings


def game_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of a caller's options that are for `make_settings`."""
    return among(given, *_KINDS)


def choose_game(game: ResolvedGame | PathLike | None, logic: PathLike | None = None) -> ResolvedGame:
    if game is not None and logic is not None:
        raise CallerError(f"{parameter('game')} and {parameter('logic')} each name the game. Give only one.")
    if isinstance(game, ResolvedGame):
        return game
    if not isinstance(game, str | os.PathLike | None):
        raise CallerError(f"{parameter('game')} must be a name or a path.")
    return find_game(game) if logic is None else find_logic(logic)


def named_game(given: Mapping[str, Any]) -> ResolvedGame | None:
    """Return the game that a caller's options name, or None if they name none."""
    return choose_game(given.get("game"), given.get("logic")) if among(given, "game", "logic") else None


def _maps(game: ResolvedGame, given: Sequence[PathLike | Map] | None) -> tuple[Map, ...]:
    if given and game.maps is None:
        raise CallerError(f"{game.name} declares no maps. Leave out {parameter('maps')}.")
    own = game.map_files
    return choose_maps(own, given or own)


def _game_values(
    game: ResolvedGame, given: Mapping[str, OptionValue], opening: bool | None, usual_opening: bool
) -> dict[str, OptionValue]:
    options = dict(given)
    if opening or game.has_openings:
        options["opening"] = options.get("opening", int(usual_opening)) if opening is None else int(opening)
    return checked_values(game, options)


def checked_values(game: ResolvedGame, given: Mapping[str, OptionValue]) -> dict[str, OptionValue]:
    """Return values for a game's options in their plain form, and refuse any that it does not allow."""
    options = dict(given)
    if game.options is None:
        return options
    for name, value in options.items():
        if name not in game.options:
            known = "; ".join(f"{other} ({option.help})" for other, option in game.options.items()) or "none"
            raise CallerError(f"{game.name} has no option `{name}`. Its options: {known}.")
        option = game.options[name]
        if (plain := option.checked(value)) is None:
            verb = "goes" if isinstance(option.allowed, range) else "is"
            raise CallerError(f"The option `{name}` of {game.name} {verb} {option.choices}.")
        options[name] = plain
    return options
