"""Imports a game's Python files, and checks what it declares."""

import os
import sys
from functools import cache
from importlib import import_module
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    ModuleSpec,
    SourceFileLoader,
)
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from judger.bots.manifest import FRAMINGS, WRONG_FRAMING
from judger.games.watch import game_fault, is_built_in, package_name, run_game_code
from judger_logic.games import Game, Option
from judger_logic.referee import Audience

MAX_SEATS = 64
SECONDS_TO_IMPORT = 30

_loaded_folders: list[str] = []


class _FrozenLoader(SourceFileLoader):
    def set_data(self, path: str, data: Any, *, _mode: int = 0) -> None:
        """Writes no bytecode, which would change a frozen copy."""


def _find_in_games(path: str) -> FileFinder:
    if not any(Path(path).is_relative_to(folder) for folder in _loaded_folders):
        raise ImportError(path)
    return FileFinder(path, (ExtensionFileLoader, EXTENSION_SUFFIXES), (_FrozenLoader, [".py"]))


@cache
def load_module(name: str, folder: str, module: str) -> ModuleType | None:
    """Import one of a game's Python files, or return None if it has no such file."""
    if not os.path.isfile(os.path.join(folder, f"{module}.py")):
        return None
    return run_game_code(name, folder, _import, folder, module, seconds=SECONDS_TO_IMPORT)


@cache
def load_declaration(name: str, folder: str) -> Game:
    game = getattr(load_module(name, folder, "referee"), "GAME", None)
    if not isinstance(game, Game):
        raise game_fault(name, "has no `GAME = Game(title, referee, seats)` in its referee.py")
    if complaint := _complaint_about(game, folder):
        raise game_fault(name, f"has a wrong `GAME` in its referee.py: {complaint}")
    return game


def _import(folder: str, file: str) -> ModuleType:
    package = package_name(folder)
    if not (is_built_in(folder) or package in sys.modules):
        if not _loaded_folders:
            sys.path_hooks.insert(0, _find_in_games)
        _loaded_folders.append(folder)
        spec = ModuleSpec(package, None, is_package=True)
        spec.submodule_search_locations = [folder]
        sys.modules[package] = module = module_from_spec(spec)
        if (start := Path(folder, "__init__.py")).is_file():
            module.__file__ = str(start)
            try:
                exec(compile(start.read_bytes(), start, "exec"), vars(module))
            except BaseException:
                del sys.modules[package]
                raise
    return import_module(f"{package}.{file}")


def _complaint_about(game: Game, folder: str) -> str | None:
    seats, options, lends = game.seats, game.options, game.lends
    if not (isinstance(game.title, str) and callable(game.referee)):
        return "it starts with a title and the referee's class"
    if not (isinstance(seats, range) and seats and 1 <= seats[0] <= seats[-1] <= MAX_SEATS):
        return f"`seats` must be a range between 1 and {MAX_SEATS}, such as range(2, 5) for two to four"
    if not (isinstance(options, dict) and all(map(_is_option, options, options.values()))):
        return '`options` must look like {"size": Option(9, range(5, 20), "help")}, with an allowed default'
    if type(game.version) is not int:
        return "`version` must be a whole number"
    if type(game.same_deal) is not bool:
        return "`same_deal` must be True or False"
    if game.framing not in FRAMINGS:
        return WRONG_FRAMING
    if not (callable(game.messages) or game.messages in list(Audience)):
        return "`messages` must be an `Audience`, or a function from a message to one"
    return complaint_about_lends(lends, folder)


def complaint_about_lends(lends: object, folder: str) -> str | None:
    if not (isinstance(lends, list | tuple) and all(isinstance(name, str) for name in lends)):
        return '`lends` must be a list of its files and folders, such as ["sdk.py"]'
    for name in lends:
        if os.path.isabs(name) or ".." in Path(name).parts or not os.path.exists(Path(folder, name)):
            return f"it lends {name}, which is not in its folder"
    return None


def _is_option(name: object, option: object) -> bool:
    return (
        isinstance(name, str)
        and isinstance(option, Option)
        and isinstance(option.allowed, range)
        and isinstance(option.default, int)
        and option.default in option.allowed
        and isinstance(option.help, str)
    )
