"""Imports a game's Python files, and checks what it declares."""

import os
import sys
from collections.abc import Callable
from functools import cache, partial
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

from judger.games.declaration import complaint_about_game
from judger.games.families import Library, complaint_about_library, needed_library
from judger.games.watch import Value, game_fault, is_built_in, package_name, run_game_code
from judger_logic.games import Game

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
    if complaint := complaint_about_game(game, folder):
        raise game_fault(name, f"has a wrong `GAME` in its referee.py: {complaint}")
    if library := needed_library(folder):  # only to play: its logs can be read without
        game = game._replace(referee=partial(_with_library, name, library, game.referee))
        if game.with_options:
            game = game._replace(with_options=partial(_with_library, name, library, game.with_options))
    return game


def _with_library(name: str, library: Library, function: Callable[..., Value], *arguments: Any) -> Value:
    if complaint := complaint_about_library(library):
        raise game_fault(name, complaint)
    return function(*arguments)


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
