"""Reads a tournament from TOML. Its keys are the command's own options."""

import glob
import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from judger.bots.snapshot import SAMPLE_PREFIX
from judger.cli.wildcards import PARAMETERS
from judger.errors import CallerError
from judger.games import built_in_names
from judger.option_kinds import (
    BotList,
    FilePath,
    Function,
    GameValues,
    MapList,
    Number,
    OptionKind,
    ProgramPath,
    Switch,
    declared,
    refusal,
    suggestion,
)
from judger.sandbox.machine import IS_WINDOWS
from judger.text import one_line

_MAX_BYTES = 1 << 20


def read_tournament(path: Path, options: type) -> dict[str, Any]:
    """Read the file's bots and `options`, by their names in Python. Paths in the file are relative to it."""
    kinds = {name: kind for name, kind in declared(options).items() if not isinstance(kind, Function)}
    kinds["bots"] = BotList("The entrants.")
    values: dict[str, Any] = {}
    for key, value in _load(path).items():
        name = key.replace("-", "_")
        try:
            if name not in kinds:
                raise ValueError(f"is not a key. {suggestion(name, list(kinds))}")
            values[name] = _value(value, kinds[name], path.parent)
        except ValueError as error:
            raise CallerError(f"In {path}, `{one_line(key, 60)}` {error}") from None
    if (game := values.get("game")) and game.lower() not in built_in_names():
        beside = _beside(path.parent, game)
        values["game"] = beside if os.path.dirname(game) or os.path.isdir(beside) else game
    return values


def _load(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise CallerError(f"{path} is over 1 MB, too large for a tournament. Name bots with a pattern.")
        return tomllib.loads(_with_literal_paths(path.read_text("utf-8-sig")))
    except OSError as error:
        raise CallerError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise CallerError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise CallerError(f"{path} is not valid TOML: {error}. Mend that, and try again.") from None


def _with_literal_paths(text: str) -> str:
    """Double the single backslashes in quotes, which are those of a path such as "bots\\new" on Windows."""

    def mended(found: re.Match[str]) -> str:
        is_path = found[0][0] == '"' and not re.search(r'\\(["\\]|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})', found[0])
        return found[0].replace("\\", "\\\\") if is_path and IS_WINDOWS else found[0]

    return re.sub(r"""#.*|'[^'\n]*'|"(?:[^"\\\n]|\\.)*+\"""", mended, text)


def _value(value: Any, kind: OptionKind, folder: Path) -> object:
    if isinstance(kind, BotList):
        return _bots(value, folder)
    if isinstance(kind, GameValues):
        return _game_options(value)
    if isinstance(kind, MapList):
        return _maps(value, folder)
    if isinstance(kind, Number):
        value = _unquoted(value)
    elif isinstance(kind, FilePath) and _is_text(value):
        is_bare_name = isinstance(kind, ProgramPath) and not os.path.dirname(value)
        value = value if is_bare_name else _beside(folder, value)
    elif not (isinstance(kind, Switch) or _is_text(value)):
        raise ValueError(f"must be text in quotes, not {one_line(repr(_unquoted(value)), 60)}.")
    try:
        return kind.checked(value)
    except ValueError:
        raise ValueError(refusal(kind, value)) from None


def _unquoted(value: object) -> object:
    """Read a number that is in quotes. Anything else is left as it is."""
    for kind in (float, int) if isinstance(text := value, str) else ():
        with suppress(ValueError):
            value = kind(str(text))
    if isinstance(value, int) and value.bit_length() > 64:
        raise ValueError("has too large a number.")
    return value


def _game_options(table: object) -> dict[str, object]:
    if isinstance(table, dict):
        options = {name: _whole_if_possible(value) for name, value in table.items()}
        if all(type(value) is int or _is_text(value) for value in options.values()):
            return options
    raise ValueError(
        'should be a table of whole numbers and words, such as { rounds = 5, sky = "night" }. '
        "Put other keys above it."
    )


def _whole_if_possible(value: object) -> object:
    number = _unquoted(value)
    return number if isinstance(number, int) else value


def _maps(value: object, folder: Path) -> list[str]:
    """Read a list of maps. A bare word is one of the game's own, unless it lies beside the file."""
    value = [value] if isinstance(value, str) else value
    if not (isinstance(value, list) and all(map(_is_text, value))):
        raise ValueError('should be a list of names or paths, such as ["lake", "maps/*.txt"].')
    maps = []
    for entry in value:
        path = _beside(folder, entry)
        matches = sorted(glob.glob(os.path.expanduser(entry), root_dir=folder))
        if matches and not os.path.lexists(path):
            maps += [_beside(folder, match) for match in matches]
        else:
            maps.append(entry if Path(entry).stem == entry and not os.path.lexists(path) else path)
    return maps


def _bots(value: object, folder: Path) -> list[str]:
    if isinstance(value, dict) and all(map(_is_text, [*value, *value.values()])):
        if any("=" in name for name in value):
            raise ValueError("has a name with `=` in it. Choose another name.")
        return [f"{name}={_beside(folder, path)}" for name, path in value.items()]
    value = [value] if isinstance(value, str) else value
    if isinstance(value, list) and all(map(_is_text, value)):
        return [bot for entry in value for bot in _expand(entry, folder)]
    raise ValueError('should be a list of paths, or a table of name = "path" with the other keys above it.')


def _expand(entry: str, folder: Path) -> list[str]:
    path = _beside(folder, entry)
    if os.path.lexists(path):
        return [path]
    bot, *params = PARAMETERS.split(entry)
    name, equals, rest = entry.partition("=")
    if name and equals and "=" in bot:
        return [f"{name}={_beside(folder, rest)}"]
    matches = sorted(glob.glob(os.path.expanduser(bot), root_dir=folder))
    return [_beside(folder, match) + "".join(params) for match in matches] or [path]


def _beside(folder: Path, path: str) -> str:
    return path if path.startswith(SAMPLE_PREFIX) else str(folder / os.path.expanduser(path))


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value != "" and "\0" not in value
