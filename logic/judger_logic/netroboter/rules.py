"""How robots slide, for the referee and for the SDK's simulator and solver."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from judger_logic.by_value import ByValue

TYPE_CHECKING = False  # spares bots the import of `typing`, which has no `Self` before Python 3.11
if TYPE_CHECKING:
    from typing import Self

SIZE = 16
COLOURS = ("r", "v", "b", "j")
COLOUR_NAMES = {"r": "red", "v": "green", "b": "blue", "j": "yellow"}
SHAPE_NAMES = {"t": "triangle", "c": "square", "r": "circle", "h": "hexagon"}
SPIRAL = "ss"
TOKENS = (*(colour + shape for colour in COLOURS for shape in SHAPE_NAMES), SPIRAL)
DIRECTIONS = UP, DOWN, LEFT, RIGHT = 0, 1, 2, 3
DIRECTION_NAMES = ("up", "down", "left", "right")

Cell = tuple[int, int]  # x and y, from (1, 1) at the bottom left
Wall = tuple[str, int, int]  # ("V", x, y) is on the right of that cell, and ("H", x, y) above it
Move = tuple[str, int]  # a robot's colour and a direction

BORDERS = frozenset(
    wall
    for along in range(1, SIZE + 1)
    for edge in (0, SIZE)
    for wall in (("V", edge, along), ("H", along, edge))
)
_STEPS = (SIZE, -SIZE, -1, 1)


def square_of(cell: Cell) -> int:
    """Return a cell's number, from 0 to 255, so that a set of cells fits in one integer."""
    return (cell[1] - 1) * SIZE + cell[0] - 1


def cell_of(square: int) -> Cell:
    return square % SIZE + 1, square // SIZE + 1


def wall_beside(cell: Cell, direction: int) -> Wall:
    x, y = cell
    return (("H", x, y), ("H", x, y - 1), ("V", x - 1, y), ("V", x, y))[direction]


class Board:
    def __init__(self, walls: Iterable[Wall]) -> None:
        self.walls = BORDERS.union(walls)
        # By square and direction: the squares up to the next wall, nearest first.
        self.paths = [[self._path(square, way) for way in DIRECTIONS] for square in range(SIZE * SIZE)]

    def _path(self, square: int, direction: int) -> list[int]:
        path = []
        while wall_beside(cell_of(square), direction) not in self.walls:
            square += _STEPS[direction]
            path.append(square)
        return path

    def slide(self, square: int, direction: int, occupied: int) -> int:
        """Return where a robot stops. `occupied` has the bit `1 << square` set for each robot."""
        for ahead in self.paths[square][direction]:
            if occupied >> ahead & 1:
                break
            square = ahead
        return square


class Position(ByValue):
    """A round of netRoboter at one moment.

    `tokens` are those not yet won, with `target` among them. `moves` counts the slides so far.
    """

    __slots__ = ("board", "moves", "robots", "target", "tokens")

    def __init__(
        self, board: Board, tokens: Mapping[str, Cell], target: str, robots: Mapping[str, Cell]
    ) -> None:
        self.board = board
        self.tokens = tokens
        self.target = target
        self.robots = dict(robots)
        self.moves = 0

    def _value(self) -> tuple[object, ...]:
        """Return all but `moves`, so that a search knows a position that it reaches again by a longer way."""
        return self.board.walls, frozenset(self.tokens.items()), self.target, frozenset(self.robots.items())

    @property
    def goal(self) -> Cell:
        return self.tokens[self.target]

    @property
    def finishers(self) -> tuple[str, ...]:
        """The robots that win the round by stopping on the goal."""
        return COLOURS if self.target == SPIRAL else (self.target[0],)

    @property
    def is_solved(self) -> bool:
        return any(self.robots[colour] == self.goal for colour in self.finishers)

    def destination(self, move: Move) -> Cell:
        """Return where the robot would stop, which is its own cell if it is blocked."""
        colour, direction = move
        occupied = sum(1 << square_of(cell) for cell in self.robots.values())
        return cell_of(self.board.slide(square_of(self.robots[colour]), direction, occupied))

    def legal_actions(self) -> list[Move]:
        moves = [(colour, direction) for colour in COLOURS for direction in DIRECTIONS]
        return [move for move in moves if self.destination(move) != self.robots[move[0]]]

    def apply(self, move: Move) -> None:
        """Slide a robot. If that is illegal, raises ValueError and changes nothing."""
        colour, direction = move
        if colour not in COLOURS or direction not in DIRECTIONS:
            raise ValueError(f"A move is a colour from {COLOURS} and a direction from 0 to 3, not {move!r}")
        x, y = cell = self.destination(move)
        if cell == self.robots[colour]:
            robot, way = COLOUR_NAMES[colour], DIRECTION_NAMES[direction]
            raise ValueError(f"The {robot} robot at ({x},{y}) is blocked and cannot slide {way}")
        self.robots[colour] = cell
        self.moves += 1

    def copy(self) -> Self:
        copied = type(self)(self.board, self.tokens, self.target, self.robots)
        copied.moves = self.moves
        return copied

    def after(self, move: Move) -> Self:
        """Return a copy with that slide made."""
        copied = self.copy()
        copied.apply(move)
        return copied


def token_name(token: str) -> str:
    return "spiral" if token == SPIRAL else f"{COLOUR_NAMES[token[0]]} {SHAPE_NAMES[token[1]]}"
