"""Runs an agent's file in its sandbox, as Kaggle does: `python launcher.py main.py`."""

from __future__ import annotations

import json
import os
import sys

from judger_game.library import defer_package  # type: ignore[import-not-found]

from judger_sdk.connection import claim_stdout, read_text, send_text

TYPE_CHECKING = False  # typing is slow to import
if TYPE_CHECKING:
    from typing import Any


class Struct(dict):  # type: ignore[type-arg]
    """A dict whose keys are attributes too."""

    def __init__(self, entries: Any = ()) -> None:
        super().__init__(entries)
        self.__dict__.update(self)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__[name] = self[name] = value


def last_callable(path: str) -> Any:
    names: dict[str, Any] = {}  # with no __name__, so a block for "__main__" does not run
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec"), names)
    if not (found := [value for value in names.values() if callable(value)]):
        sys.exit(f"{os.path.basename(path)} defines no function, such as agent(observation, configuration).")
    return found[-1]


def play(path: str) -> None:
    agent = None
    while True:
        turn = json.loads(read_text(), object_hook=Struct)
        agent = agent or last_callable(path)
        turn.configuration["__raw_path__"] = path
        arguments = [turn.observation, turn.configuration]
        if hasattr(agent, "__code__"):
            arguments = arguments[: agent.__code__.co_argcount]
        # What JSON lacks, such as NumPy's integers, is invalid on Kaggle. As a list it is invalid here.
        send_text(json.dumps(agent(*arguments), default=lambda value: [repr(type(value))], skipkeys=True))


def show_agents_part(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
    while traceback and traceback.tb_frame.f_globals is globals():
        traceback = traceback.tb_next
    sys.__excepthook__(kind, error.with_traceback(traceback), traceback)


if __name__ == "__main__":
    claim_stdout()
    sys.excepthook = show_agents_part
    del sys.argv[0], sys.path[0]
    sys.path.append(os.path.dirname(os.path.abspath(sys.argv[0])))
    defer_package()
    play(os.path.abspath(sys.argv[0]))
