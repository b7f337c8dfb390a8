"""Write a Diamond bot (docs/diamond.md)."""

from __future__ import annotations

import json
import operator
import os
import random
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import pairwise

from judger_logic.diamond import wire
from judger_logic.diamond.rules import NEIGHBOURS, Position
from judger_sdk.annotate import mark, note
from judger_sdk.client import Client
from judger_sdk.connection import read_text, send_text
from judger_sdk.params import param

__all__ = ["NEIGHBOURS", "AiClient", "Simulator", "mark", "note", "param"]


class Simulator(Position):
    """A position under the referee's own rules. The pawns that are still hidden come in a random order."""

    __slots__ = ()

    @classmethod
    def from_seed(cls, seed: int) -> Simulator:
        """Return a new game, with the pawns in the order of a match with that seed."""
        return cls.dealt(random.Random(seed))

    @classmethod
    def from_state(cls, text: str) -> Simulator:
        state = json.loads(text)
        return cls.as_seen(state["board"], state["pawn"])

    @classmethod
    def from_log(cls, path: str | os.PathLike[str], round: int) -> Simulator:
        """Return the moment in a match log when `round` pawns had been placed."""
        from judger_sdk.frames import read_frames  # kept off the path of a bot in a match

        frames = read_frames(path, "diamond")
        if round not in range(len(frames)):
            raise LookupError(f"{path} has rounds 0 to {len(frames) - 1}, not {round}.")
        return cls.from_state(frames[round])

    @classmethod
    def read_log(cls, path: str | os.PathLike[str]) -> Iterator[tuple[Simulator, int, int | None]]:
        """Give for each pawn of a match the position, the cell that was chosen, and who won in the end."""
        from judger_sdk.frames import read_finished

        records, winner = read_finished(path, "diamond")
        for before, after in pairwise(record["text"] for record in records if record["type"] == "frame"):
            yield cls.from_state(before), json.loads(after)["last"], winner


class AiClient(Client, ABC):
    """A bot for Diamond. Subclass this, write `play`, and call `run`."""

    @abstractmethod
    def play(self) -> int:
        """Return the cell on which to place the pawn in hand."""

    def simulator(self) -> Simulator:
        """Return the position now, yours to change."""
        return Simulator.from_state(self._state)

    def run(self) -> None:
        """Play until the match ends, and then exit."""
        while True:
            self._state = read_text()
            self.start_clock(wire.BOT_SECONDS)
            cell = self.play()
            if not hasattr(cell, "__index__"):
                raise TypeError(f"play() must return a cell's number, from 0 to 12, but returned {cell!r}")
            send_text(wire.encode_reply(operator.index(cell)))
            self.stop_clock()
