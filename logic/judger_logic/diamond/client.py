"""The player's end of a hosted game of Diamond (`games.Client`)."""

import json
from typing import Any

from judger_logic.diamond import wire
from judger_logic.diamond.rules import CAMPS
from judger_logic.diamond.view import STYLES, draw_board
from judger_logic.games import BotLost, Span

KEYS = "abcdefghijklm"  # one for each cell


class Console:
    def __init__(self) -> None:
        self._state: dict[str, Any] | None = None
        self._deadline: float | None = None  # None while it is not our turn
        self._error = ""
        self._last: int | None = None

    def hear(self, line: str, now: float) -> list[str]:
        message = json.loads(line)
        if "error" in message:
            self._error = str(message["error"])
            return []
        before = self._state["board"] if self._state else [None] * len(KEYS)
        changed = [cell for cell, pawn in enumerate(message["board"]) if pawn and not before[cell]]
        self._state, self._last = message, changed[0] if changed else None
        self._deadline = now + wire.REMOTE_SECONDS
        return []

    def press(self, key: str) -> list[str]:
        if self._state is None or self._deadline is None or key.lower() not in list(KEYS):
            return []
        cell = KEYS.index(key.lower())
        if self._state["board"][cell]:
            self._error = "That cell is taken."
            return []
        self._state["board"][cell] = [self._state["camp"], self._state["pawn"]]
        self._deadline, self._error, self._last = None, "", cell
        return [wire.encode_reply(cell)]

    def draw(self, now: float) -> list[list[Span]]:
        if self._state is None:
            return [[("Waiting for your first turn.", "")]]
        status = ("Waiting for your rival.", "dim")
        if self._deadline is not None:
            seconds = max(0.0, self._deadline - now)
            status = (f"Press a letter to place your {self._state['pawn']} ({seconds:.0f} s left).", "bold")
        return [*self._draw_position(), [], [status], [(self._error, "red")]]

    def see_last_position(self, frame: dict[str, Any]) -> None:
        if self._state:
            self._state["board"], self._last = frame["board"], frame["last"]

    def draw_ending(self) -> list[list[Span]]:
        return [*self._draw_position(), []]

    def _draw_position(self) -> list[list[Span]]:
        if self._state is None:
            return []
        camp = self._state["camp"]
        you = (f"You are {CAMPS[camp]}, seat {camp}.", STYLES[camp])
        title = [you, (" The lower total around the last empty cell wins.", "")]
        return [title, [], *draw_board(self._state["board"], KEYS, self._last)]


def console(nick: str) -> Console:
    return Console()


def for_bot(line: str) -> str:
    if error := json.loads(line).get("error"):
        raise BotLost(error)
    return line
