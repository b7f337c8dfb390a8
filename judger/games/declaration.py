"""Checks what a game declares, in its referee.py or its game.toml. A complaint is None if all is well."""

import os
from pathlib import Path

from judger.bots.manifest import FRAMINGS, LINES, WRONG_FRAMING
from judger.games.maps import map_files
from judger_logic.games import MAX_SEATS, Game, Option
from judger_logic.referee import Audience

MAX_BANK = 10**6  # seconds


def complaint_about_game(game: Game, folder: str) -> str | None:
    seats, options = game.seats, game.options
    if not (isinstance(game.title, str) and callable(game.referee)):
        return "it starts with a title and the referee's class"
    if not (isinstance(seats, range) and seats and 1 <= seats[0] <= seats[-1] <= MAX_SEATS):
        return f"`seats` must be a range between 1 and {MAX_SEATS}, such as range(2, 5) for two to four"
    if not (isinstance(options, dict) and all(map(is_option, options, options.values()))):
        return (
            '`options` must look like {"size": Option(9, range(5, 20), "help")} '
            'or {"light": Option("day", ["day", "night"], "help")}, with an allowed default'
        )
    if type(game.version) is not int:
        return "`version` must be a whole number"
    if type(game.same_deal) is not bool:
        return "`same_deal` must be True or False"
    if game.framing not in FRAMINGS:
        return WRONG_FRAMING
    is_list = isinstance(game.answers, list | tuple)
    if not (is_list and all(isinstance(one, str) and one and one.isprintable() for one in game.answers)):
        return '`answers` must list how a line may start, such as ["bestmove"]'
    if game.answers and game.framing != LINES:
        return '`answers` needs framing="lines"'
    if not (callable(game.messages) or game.messages in list(Audience)):
        return "`messages` must be an `Audience`, or a function from a message to one"
    return complaint_about_shared(folder, game.lends, game.rank_by, game.bank, game.maps)


def complaint_about_shared(
    folder: str, lends: object, rank_by: object, bank: object, maps: object
) -> str | None:
    """Check the declarations that are written alike in a referee.py and a game.toml."""
    if not (isinstance(lends, list | tuple) and all(isinstance(name, str) for name in lends)):
        return '`lends` must be a list of its files and folders, such as ["sdk.py"]'
    for name in lends:
        if not _is_inside(name, folder):
            return f"it lends {name}, which is not in its folder"
    if rank_by not in ("place", "score"):
        return '`rank_by` must be "place" or "score"'
    if isinstance(bank, bool) or not (isinstance(bank, int | float) and 0 <= bank <= MAX_BANK):
        return f"`bank` must be a number of seconds from 0 to {MAX_BANK}"
    if maps is not None and not (
        isinstance(maps, str)
        and Path(maps).parts
        and _is_inside(maps, folder)
        and map_files(Path(folder, maps))
    ):
        return '`maps` must name one of its folders, such as "maps", that holds at least one map'
    return None


def is_option(name: object, option: object) -> bool:
    if not (isinstance(name, str) and isinstance(option, Option) and isinstance(option.help, str)):
        return False
    if isinstance(allowed := option.allowed, range):
        return isinstance(option.default, int) and option.default in allowed
    return (
        name != "opening"  # which is switched on with a 1
        and isinstance(allowed, list | tuple)
        and all(isinstance(word, str) and word.isprintable() for word in allowed)
        and option.default in allowed
    )


def _is_inside(name: str, folder: str) -> bool:
    return not os.path.isabs(name) and ".." not in Path(name).parts and os.path.exists(Path(folder, name))
