"""Write a netRoboter bot (docs/netroboter.md)."""

from judger_logic.netroboter.rules import COLOURS, DIRECTIONS, DOWN, LEFT, RIGHT, UP, Move
from judger_sdk.annotate import mark, note
from judger_sdk.netroboter.client import AiClient
from judger_sdk.netroboter.simulator import Simulator
from judger_sdk.netroboter.solver import solve
from judger_sdk.params import param

__all__ = [
    "COLOURS", "DIRECTIONS", "DOWN", "LEFT", "RIGHT", "UP",
    "AiClient", "Move", "Simulator", "mark", "note", "param", "solve",
]  # fmt: skip
