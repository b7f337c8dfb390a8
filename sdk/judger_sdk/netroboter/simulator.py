"""netRoboter's rules, for a bot to look ahead with."""

from __future__ import annotations

import json
import os
from itertools import pairwise

from judger_logic.netroboter import wire
from judger_logic.netroboter.rules import Position


class Simulator(Position):
    """A position under the referee's own rules."""

    __slots__ = ()

    @classmethod
    def of(cls, position: Position) -> Simulator:
        simulator = cls(position.board, position.tokens, position.target, position.robots)
        simulator.moves = position.moves
        return simulator

    @classmethod
    def from_seed(cls, seed: int) -> Simulator:
        """Return the first round of a match with that seed and a random board."""
        from random import Random

        from judger_logic.netroboter.dealer import random_board

        return cls.of(random_board(Random(seed)))

    @classmethod
    def from_state(cls, text: str) -> Simulator:
        """Return the position of a `PPR` message."""
        return cls.of(wire.decode_position(text))

    @classmethod
    def from_log(cls, path: str | os.PathLike[str], round: int, action: int = 0) -> Simulator:
        """Return the moment in a match log after that many slides, by any players, in that round."""
        # Kept off the path of a bot in a match.
        from judger_logic.netroboter.frame import position_in
        from judger_sdk.frames import read_frames

        frames = [one for one in map(json.loads, read_frames(path, "netroboter")) if one["round"] == round]
        if not frames:
            raise LookupError(f"{path} has no round {round}. Rounds count from 1.")
        moments = [frames[0], *(new for old, new in pairwise(frames) if new["moves"] > old["moves"])]
        if action not in range(len(moments)):
            raise LookupError(f"Round {round} of {path} has actions 0 to {len(moments) - 1}, not {action}.")
        return cls.of(position_in(moments[action]))
