"""netRoboter's frames for viewers. Each is one JSON object:

round, rounds  this round, from 1, and how many there are
walls          256 hex digits, one a cell: row y=1 from x=1 to 16, then row y=2, and so on.
               A digit's bits are its walls: 1 above (y+1), 2 below, 4 on the left, 8 on the right.
tokens         {"jc": [x, y], ...}, those not yet won: a colour and a shape, or "ss" for the spiral
target         one of the tokens
robots         {"r": [x, y], "v": ..., "b": ..., "j": ...}
bids           [[seat, moves], ...] that still stand, in the order of play
passed         seats that have passed in this round
player         the seat whose turn it is, or null during the bidding
selected       the colour of the robot that it has picked, or null
moves          how many slides it has used
trail          [[colour, [x, y], [x, y]], ...]: from where to where the latest 16 of them went
scores         points, by seat; it grows when a player joins
out            seats that have left the game
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from judger_logic.netroboter.rules import DIRECTIONS, SIZE, Board, Position, cell_of, wall_beside

TRAIL_LENGTH = 16
_CELLS = [cell_of(square) for square in range(SIZE * SIZE)]


def position_fields(position: Position) -> dict[str, object]:
    return {
        "walls": _wall_digits(position.board),
        "tokens": position.tokens,
        "target": position.target,
        "robots": position.robots,
        "moves": position.moves,
    }


def position_in(frame: Mapping[str, Any]) -> Position:
    position = Position(
        _board_of(frame["walls"]),
        tokens={token: (x, y) for token, (x, y) in frame["tokens"].items()},
        target=frame["target"],
        robots={colour: (x, y) for colour, (x, y) in frame["robots"].items()},
    )
    position.moves = frame["moves"]
    return position


@lru_cache(maxsize=2)
def _wall_digits(board: Board) -> str:
    sides = ([way for way in DIRECTIONS if wall_beside(cell, way) in board.walls] for cell in _CELLS)
    return "".join(f"{sum(1 << way for way in ways):x}" for ways in sides)


@lru_cache(maxsize=2)
def _board_of(digits: str) -> Board:
    cells = zip(_CELLS, digits, strict=True)
    return Board(
        wall_beside(cell, way) for cell, digit in cells for way in DIRECTIONS if int(digit, 16) >> way & 1
    )
