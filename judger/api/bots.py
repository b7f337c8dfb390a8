"""The ways in which a caller may name bots."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from judger.bots.params import checked_params, spell_params
from judger.bots.snapshot import Source, find_source, tell_apart
from judger.errors import CallerError
from judger.games import ResolvedGame
from judger.option_kinds import PathLike, plain_values


@dataclass(frozen=True)
class Bot:
    """A bot with a name or parameters of its own. `Bot("mybot", params={"depth": 3})` is "mybot,depth=3"."""

    path: PathLike  # or "sample:NAME"
    name: str | None = None
    params: Mapping[str, bool | int | float | str] = field(default_factory=dict)


BotLike = Bot | PathLike
Bots = Iterable[BotLike] | Mapping[str, BotLike]  # a mapping gives their names


def find_sources(bots: Bots, game: ResolvedGame) -> list[Source]:
    """Find the bots, and give each a name of its own."""
    return tell_apart([_find(bot, name, game) for name, bot in listed(bots)])


def listed(bots: Bots) -> list[tuple[str | None, BotLike]]:
    if isinstance(bots, str | bytes) or not isinstance(bots, Iterable):
        raise CallerError(f"Give bots as a list, such as [{bots!r}].")
    return list(bots.items()) if isinstance(bots, Mapping) else [(None, bot) for bot in bots]


def _find(given: BotLike, name: str | None, game: ResolvedGame) -> Source:
    bot = given if isinstance(given, Bot) else Bot(given)
    name = bot.name if name is None else name
    if not isinstance(bot.path, str | os.PathLike) or not isinstance(bot.params, Mapping):
        raise CallerError(f"{given!r} is not a bot. Give a path, or a judger.Bot whose params are a dict.")
    if not isinstance(name, str | None):
        raise CallerError(f"A bot's name must be text, not {name!r}.")
    source = find_source(os.fspath(bot.path), game.samples)
    params = checked_params({**source.params, **plain_values(bot.params)})
    if bot.params:
        name = name or source.name.removesuffix(spell_params(source.params)) + spell_params(params)
    # A file's name need not be Unicode, and the store's text must be.
    return Source((name or source.name).encode(errors="backslashreplace").decode(), source.path, params)
