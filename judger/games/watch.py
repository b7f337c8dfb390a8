"""Runs a game's code under watch, and words what goes wrong in it as the game's fault."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import judger_logic
from judger.bots.cache import digest
from judger.errors import GameFault
from judger.pipes.stray import StrayOutput
from judger.sandbox.alarm import Alarm
from judger.text import one_line
from judger_logic.referee import BadMap

BUILT_IN = Path(judger_logic.__file__).parent
SECONDS_FOR_A_CALL = 10
_BUILT_IN_FOLDER = str(BUILT_IN) + os.sep
_SHIPPED_FOLDERS = {_BUILT_IN_FOLDER + name for name in judger_logic.SHIPPED_GAMES}
_OUR_FOLDER = str(Path(__file__).parent.parent) + os.sep

Value = TypeVar("Value")
_stdout_lock = threading.RLock()
_real_exit = os._exit


class Misbehaviour(BaseException):
    """A game broke a rule. It is raised inside the game's code, whose `except Exception` cannot hide it."""


class _NoPrinting:
    """Stands in for stdout while a game's code runs. Other threads print as before."""

    thread = 0
    real: Any = None

    def write(self, text: str | bytes) -> int:
        if threading.get_ident() != self.thread:
            return int(self.real.write(text))
        raise _printed(text)

    def __getattr__(self, name: str) -> Any:
        return self if name == "buffer" and threading.get_ident() == self.thread else getattr(self.real, name)


_no_printing = _NoPrinting()


class Watch:
    """The guards that hold for the whole process, which are up for the length of a `with` block.

    `run_watched` puts them up for each call, which is slow. A main thread that writes nothing to stdout
    itself can keep them up for many.
    """

    current: "Watch | None" = None

    def __enter__(self) -> "Watch":
        with ExitStack() as guards:
            self._process, self._alarm = os.getpid(), guards.enter_context(Alarm())
            self._stray = guards.enter_context(StrayOutput()) if _is_only_writer() else None
            self._guards, Watch.current = guards.pop_all(), self
        return self

    def __exit__(self, *_error: object) -> None:
        Watch.current = None
        self._guards.close()

    def call(self, function: Callable[..., Value], arguments: tuple[Any, ...], seconds: int) -> Value:
        self._seconds, self._ticks = seconds, 0
        try:
            os._exit = self._exit
            self._alarm.set(self._tick)
            return function(*arguments)
        finally:
            os._exit = _real_exit
            self._alarm.set(None)
            if self._stray and (written := self._stray.take()):
                raise _printed(written)

    def _tick(self) -> None:
        self._ticks += 1  # counting ticks leaves out any time spent suspended
        if self._ticks >= self._seconds:
            raise Misbehaviour(f"hangs: it spent over {self._seconds} s in one call")

    def _exit(self, status: int) -> NoReturn:
        """Stand in for `os._exit`, with which the command would end without a word."""
        if os.getpid() != self._process:  # a child that the game forked
            _real_exit(status)
        raise Misbehaviour(f"called os._exit({status}). End a match with `Finish` instead")


def run_game_code(
    name: str, folder: str, function: Callable[..., Value], *arguments: Any, seconds: int | None = None
) -> Value:
    """Call a game's function, under watch unless the game comes with judger."""
    if is_shipped(folder):
        return run_unwatched(name, folder, function, *arguments)
    return run_watched(name, folder, function, *arguments, seconds=seconds)


def run_unwatched(name: str, folder: str, function: Callable[..., Value], *arguments: Any) -> Value:
    """Call a game's function at full speed, and raise `GameFault` if it raises."""
    try:
        return function(*arguments)
    except (Exception, Misbehaviour) as error:
        raise _blame(name, folder, error) from None


def run_watched(
    name: str, folder: str, function: Callable[..., Value], *arguments: Any, seconds: int | None = None
) -> Value:
    """Call a game's function, and raise `GameFault` if it raises, prints, exits or hangs."""
    with _stdout_lock:
        before, thread = sys.stdout, _no_printing.thread
        if not thread:
            _no_printing.thread, _no_printing.real = threading.get_ident(), before
        sys.stdout = _no_printing
        try:
            if thread or threading.current_thread() is not threading.main_thread():
                return function(*arguments)
            if Watch.current:
                return Watch.current.call(function, arguments, seconds or SECONDS_FOR_A_CALL)
            with Watch() as watch:
                return watch.call(function, arguments, seconds or SECONDS_FOR_A_CALL)
        except (Exception, Misbehaviour, SystemExit) as error:
            raise _blame(name, folder, error) from None
        finally:
            sys.stdout, _no_printing.thread = before, thread


def is_built_in(folder: str) -> bool:
    return folder.startswith(_BUILT_IN_FOLDER)


def is_shipped(folder: str) -> bool:
    """Whether it is one of the games that come with judger, which our own tests cover."""
    return folder in _SHIPPED_FOLDERS


def package_name(folder: str) -> str:
    """Name a folder's own package, so that games of one name can be loaded side by side."""
    return f"judger_logic.{Path(folder).name}" if is_built_in(folder) else f"_game_{digest(folder)}"


def game_fault(name: str, cause: str, details: str = "") -> GameFault:
    return GameFault(f"The game {name} {cause}. No bot is to blame.\n{details}".rstrip())


def _is_only_writer() -> bool:
    """Whether all that goes around `sys.stdout`, as from `os.write` or a child process, is the game's."""
    if sys.__stdout__ is None:
        return False
    if (threads := threading.active_count()) == 1:
        return True
    return threads <= 1 + sum(thread.name.startswith("judger") for thread in threading.enumerate())


def _printed(text: str | bytes) -> Misbehaviour:
    text = text.decode(errors="replace") if isinstance(text, bytes) else str(text)
    return Misbehaviour(f'printed "{one_line(text.strip(), 80)}" to stdout. Print to stderr instead')


def _blame(name: str, folder: str, error: BaseException) -> BaseException:
    """Make the `GameFault` for an error in a game's code, with the game's own part of the traceback."""
    import traceback

    report = traceback.TracebackException.from_exception(error)
    is_ours = [frame.filename.startswith(_OUR_FOLDER) for frame in report.stack]
    if isinstance(error, GameFault) or (isinstance(error, SystemExit) and is_ours[-1]):
        return error  # worded already, or our own handler of SIGTERM
    if isinstance(error, BadMap):
        return game_fault(name, "cannot play its map", one_line(str(error), 2000))
    report.stack[:] = [
        frame
        for frame, ours in zip(report.stack, is_ours, strict=True)
        if not (ours or "importlib" in frame.filename or "contextlib" in frame.filename)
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
    details = "".join(lines).replace(folder, name).replace(package_name(folder), name)
    return game_fault(name, cause, details[-20_000:])
