"""Runs an agent's file in its sandbox, as Kaggle does: `python launcher.py main.py`."""

from __future__ import annotations

import json
import os
import sys
from importlib.machinery import SourceFileLoader

from judger_game.library import defer_package  # type: ignore[import-not-found]

from judger_sdk.connection import claim_stdout, read_text, send_text

TYPE_CHECKING = False  # typing is slow to import
if TYPE_CHECKING:
    from typing import Any

KAGGLES_FOLDER = "/kaggle_simulations/agent"
_ENCODER = json.JSONEncoder(
    default=lambda one: one.tolist() if hasattr(one, "tolist") else repr(type(one)), skipkeys=True
)


class Struct(dict):  # type: ignore[type-arg]
    """A dict whose keys are attributes too."""

    def __init__(self, entries: Any = ()) -> None:
        super().__init__(entries)
        self.__dict__.update(self)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__[name] = self[name] = value


def relocated(constant: Any, folder: str) -> Any:
    """Put the agent's folder for Kaggle's in compiled code, so that native libraries find its files too."""
    if isinstance(constant, str):
        return constant.replace(KAGGLES_FOLDER, folder)
    if isinstance(constant, (tuple, frozenset)):
        return type(constant)(relocated(one, folder) for one in constant)
    if hasattr(constant, "co_consts"):
        return constant.replace(co_consts=relocated(constant.co_consts, folder))
    return constant


def relocate_modules(folder: str) -> None:
    """Have each of the agent's own modules `relocated` as it is imported."""
    real = SourceFileLoader.get_code

    def get_code(loader: Any, name: str) -> Any:
        code = real(loader, name)
        return relocated(code, folder) if os.path.abspath(loader.path).startswith(folder + os.sep) else code

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def last_callable(path: str) -> Any:
    names: dict[str, Any] = {}  # with no __name__, so a block for "__main__" does not run
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    exec(relocated(code, os.path.dirname(path)), names)
    if not (found := [value for value in names.values() if callable(value)]):
        sys.exit(f"{os.path.basename(path)} defines no function, such as agent(observation, configuration).")
    return found[-1]


def play(path: str) -> None:
    agent, decode = None, json.JSONDecoder(object_hook=Struct).decode
    while True:
        turn = decode(read_text())
        agent = last_callable(path) if agent is None else agent
        turn.configuration["__raw_path__"] = path
        arguments = [turn.observation, turn.configuration]
        if hasattr(agent, "__code__"):
            arguments = arguments[: agent.__code__.co_argcount]
        send_text(encoded(agent(*arguments)))


def encoded(action: Any) -> str:
    """Write an action so that it counts as on Kaggle, where only what is inside one may be NumPy's."""
    if action is not None and not isinstance(action, (int, float, str, list, dict)):
        return json.dumps(repr(type(action)))
    return _ENCODER.encode(action)


def show_agents_part(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
    while traceback and traceback.tb_frame.f_globals is globals():
        traceback = traceback.tb_next
    sys.__excepthook__(kind, error.with_traceback(traceback), traceback)


if __name__ == "__main__":
    claim_stdout()
    sys.excepthook = show_agents_part
    del sys.argv[0], sys.path[0]
    sys.path.append(os.path.dirname(os.path.abspath(sys.argv[0])))
    relocate_modules(sys.path[-1])
    defer_package()
    play(os.path.abspath(sys.argv[0]))
