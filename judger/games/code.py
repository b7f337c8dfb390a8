"""Imports a game's Python files, and words what goes wrong in them as the game's fault."""

import os
import sys
import threading
from collections.abc import Callable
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
from typing import Any, TypeVar

import judger_logic
from judger.bots.cache import digest
from judger.errors import GameFault
from judger.text import one_line
from judger_logic.games import Game, Option
from judger_logic.referee import Audience

BUILT_IN = Path(judger_logic.__file__).parent
MAX_SEATS = 64
_OUR_FOLDER = str(Path(__file__).parent.parent) + os.sep

Value = TypeVar("Value")
_stdout_lock = threading.RLock()
_loaded_folders: list[str] = []


class Misbehaviour(BaseException):
    """Raised inside a game's code, for the traceback. The game's own `except Exception` cannot hide it."""


class _NoPrinting:
    """Stands in for stdout while a game's code runs. Other threads print as before."""

    thread = 0
    real: Any = None

    def write(self, text: str | bytes) -> int:
        if threading.get_ident() != self.thread:
            return int(self.real.write(text))
        raise Misbehaviour(f'printed "{one_line(str(text), 80)}" to stdout. Print to stderr instead')

    def __getattr__(self, name: str) -> Any:
        return self if name == "buffer" and threading.get_ident() == self.thread else getattr(self.real, name)


class _FrozenLoader(SourceFileLoader):
    def set_data(self, path: str, data: Any, *, _mode: int = 0) -> None:
        """Writes no bytecode, which would change a frozen copy."""


def _find_in_games(path: str) -> FileFinder:
    if not any(Path(path).is_relative_to(folder) for folder in _loaded_folders):
        raise ImportError(path)
    return FileFinder(path, (ExtensionFileLoader, EXTENSION_SUFFIXES), (_FrozenLoader, [".py"]))


_no_printing = _NoPrinting()


def run_game_code(name: str, folder: str, function: Callable[..., Value], *arguments: Any) -> Value:
    """Raises `GameFault` if the function raises or prints."""
    with _stdout_lock:
        before, thread = sys.stdout, _no_printing.thread
        if not thread:
            _no_printing.thread, _no_printing.real = threading.get_ident(), before
        sys.stdout = _no_printing
        try:
            return function(*arguments)
        except (Exception, Misbehaviour, SystemExit) as error:
            raise blame(name, folder, error) from None
        finally:
            sys.stdout, _no_printing.thread = before, thread


def game_fault(name: str, cause: str, details: str = "") -> GameFault:
    return GameFault(f"The game {name} {cause}. No bot is to blame.\n{details}".rstrip())


@cache
def load_module(name: str, folder: str, module: str) -> ModuleType | None:
    """None if the game has no such file."""
    if not os.path.isfile(os.path.join(folder, f"{module}.py")):
        return None
    return run_game_code(name, folder, lambda: import_module(f"{_package(folder)}.{module}"))


@cache
def load_declaration(name: str, folder: str) -> Game:
    game = getattr(load_module(name, folder, "referee"), "GAME", None)
    if not isinstance(game, Game):
        raise game_fault(name, "has no `GAME = Game(title, referee, seats)` in its referee.py")
    if complaint := _complaint_about(game, folder):
        raise game_fault(name, f"has a wrong `GAME` in its referee.py: {complaint}")
    return game


def _package(folder: str) -> str:
    """Each folder is a package of its own, so that games of one name can be loaded side by side."""
    if Path(folder).parent == BUILT_IN:
        return f"judger_logic.{Path(folder).name}"
    package = f"_game_{digest(folder)}"
    if package not in sys.modules:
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
    return package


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


def blame(name: str, folder: str, error: BaseException) -> BaseException:
    """The `GameFault` for an error in a game's code, with the game's own part of the traceback."""
    import traceback

    report = traceback.TracebackException.from_exception(error)
    is_ours = [frame.filename.startswith(_OUR_FOLDER) for frame in report.stack]
    if isinstance(error, GameFault) or (isinstance(error, SystemExit) and is_ours[-1]):
        return error  # worded already, or our own handler of SIGTERM
    report.stack[:] = [
        frame
        for frame, ours in zip(report.stack, is_ours, strict=True)
        if not (ours or "importlib" in frame.filename)
    ]
    if isinstance(error, Misbehaviour):
        cause, lines = str(error), ["Traceback (most recent call last):\n"] * bool(report.stack)
        lines += report.stack.format()
    else:
        cause, lines = f"raised {type(error).__name__}", list(report.format())
    if isinstance(error, ModuleNotFoundError) and error.name:
        own = {name, *(entry.removesuffix(".py") for entry in os.listdir(folder))}
        if error.name.removeprefix("judger_logic.").partition(".")[0] in own:
            cause += ". Its files must import each other with a dot, as in `from .rules import Board`"
    details = "".join(lines).replace(folder, name).replace(f"_game_{digest(folder)}", name)
    return game_fault(name, cause, details[-20_000:])
