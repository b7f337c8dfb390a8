"""Reads the game.toml in which an outside logic declares itself (docs/new-game.md)."""

import tomllib
from pathlib import Path
from typing import Any

from judger.bots.manifest import FRAMINGS, LENGTHS, WRONG_FRAMING
from judger.errors import CallerError
from judger.games.declaration import complaint_about_shared, is_option
from judger.games.game import ResolvedGame
from judger_logic.games import MAX_SEATS, Option
from judger_logic.referee import Audience

_KEYS = (
    "title",
    "version",
    "seats",
    "openings",
    "same_deal",
    "options",
    "lends",
    "frames",
    "messages",
    "framing",
    "rank_by",
    "bank",
    "maps",
)
_OPENING = Option(0, range(2), "1 starts from a position drawn from the seed")
_AUDIENCES = {"private": Audience.SENDER, "players": Audience.PLAYERS, "public": Audience.PUBLIC}


def declare_logic(game: ResolvedGame, path: Path) -> ResolvedGame:
    where = f"{game.name}/{path.name}"
    try:
        return _declare(game, tomllib.loads(path.read_text("utf-8-sig")))
    except UnicodeDecodeError:
        raise CallerError(f"{where} is not UTF-8. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CallerError(f"{where} is not valid TOML: {error}.") from None
    except ValueError as error:
        raise CallerError(f"In {where}, {error}.") from None


def _declare(game: ResolvedGame, table: dict[str, Any]) -> ResolvedGame:
    _check_keys(table, _KEYS)
    title = _typed(table.get("title", game.title), str, "`title` must be text in quotes")
    declared = _typed(table.get("options", {}), dict, "`options` must be a table")
    options = {name: _option(name, value) for name, value in declared.items()}
    if _typed(table.get("openings", False), bool, "`openings` must be true or false"):
        options.setdefault("opening", _OPENING)
    lends, rank_by = table.get("lends", []), table.get("rank_by", game.rank_by)
    bank, maps = table.get("bank", 0), table.get("maps")
    if complaint := complaint_about_shared(game.folder, lends, rank_by, bank, maps):
        raise ValueError(complaint)
    if (framing := table.get("framing", LENGTHS)) not in FRAMINGS:
        raise ValueError(WRONG_FRAMING)
    return game._replace(
        title=title,
        version=str(_number(table.get("version", 1), "version")),
        seats=_seats(table["seats"]) if "seats" in table else game.seats,
        options=options,
        lends=tuple(lends),
        same_deal=_typed(table.get("same_deal", False), bool, "`same_deal` must be true or false"),
        framing=framing,
        rank_by=rank_by,
        bank=float(bank),
        maps=maps,
        logic_frames=_audience(table, "frames"),
        logic_messages=_audience(table, "messages"),
    )


def _seats(value: object) -> range:
    ends = [_number(end, "seats") for end in (value if isinstance(value, list) else [value])]
    if len(ends) not in (1, 2) or not 1 <= ends[0] <= ends[-1] <= MAX_SEATS:
        raise ValueError(f"`seats` must be a number up to {MAX_SEATS}, or the least and the most, as [2, 4]")
    return range(ends[0], ends[-1] + 1)


def _option(name: str, table: Any) -> Option:
    if isinstance(table, dict) and "words" in table:
        return _option_in_words(name, table)
    example = f'the option `{name}` must look like {{ default = 9, min = 5, max = 19, help = "text" }}'
    _check_keys(_typed(table, dict, example), ("default", "min", "max", "help"))
    if not {"default", "min", "max"} <= table.keys():
        raise ValueError(example)
    default, least, most = (_number(table[key], key) for key in ("default", "min", "max"))
    if not least <= default <= most:
        raise ValueError(f"the default of the option `{name}` must lie between its min and its max")
    return Option(default, range(least, most + 1), _typed(table.get("help", name), str, example))


def _option_in_words(name: str, table: dict[str, Any]) -> Option:
    _check_keys(table, ("default", "words", "help"))
    option = Option(table.get("default", 0), table["words"], table.get("help", name))
    if not is_option(name, option):
        example = '{ default = "day", words = ["day", "night"], help = "text" }'
        raise ValueError(f"the option `{name}` must look like {example}, with its default among its words")
    return option._replace(allowed=tuple(option.allowed))


def _audience(table: dict[str, Any], key: str) -> Audience:
    word = str(table.get(key, "private")).lower()
    if word not in _AUDIENCES:
        raise ValueError(f'`{key}` must be "private", "players" or "public"')
    return _AUDIENCES[word]


def _number(value: object, key: str) -> int:
    text = str(value).strip()  # a number in quotes is taken too
    if not (text.removeprefix("-").isdecimal() and len(text) <= 15):
        raise ValueError(f"`{key}` takes whole numbers of up to 15 digits")
    return int(text)


def _typed(value: Any, kind: type, complaint: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(complaint)
    return value


def _check_keys(table: dict[str, Any], known: tuple[str, ...]) -> None:
    if unknown := table.keys() - set(known):
        raise ValueError(f"`{min(unknown)}` is not a key. The keys there are {', '.join(known)}")
