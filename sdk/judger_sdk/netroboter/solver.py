"""Finds a shortest solution, by iterative deepening.

Three things keep it quick. A robot that could stop anywhere still needs some moves to the goal, which
bounds the search. When there is no move to spare, only that robot need move. And the robots that merely
help are interchangeable, so a state is the finisher's square and the set of occupied squares.
"""

from __future__ import annotations

import math
import time

from judger_logic.netroboter.rules import DIRECTIONS, SIZE, Board, Move, Position, cell_of, square_of

_FAR = 99


class _OutOfTime(Exception):
    pass


def solve(position: Position, seconds: float = math.inf, max_moves: int = 20) -> list[Move] | None:
    """Return the fewest moves that reach the target, or None if that takes more `seconds` or moves."""
    search = _Search(position.board, square_of(position.goal), time.monotonic() + seconds)
    squares = {colour: square_of(cell) for colour, cell in position.robots.items()}
    occupied = sum(1 << square for square in squares.values())
    try:
        for budget in range(max_moves + 1):
            for finisher in position.finishers:
                helpers = tuple(square for colour, square in squares.items() if colour != finisher)
                start = squares[finisher]
                if search.bound[start] <= budget and search.reaches(start, helpers, occupied, budget):
                    return _name_robots(position.copy(), search.found[::-1])
    except _OutOfTime:
        pass
    return None


class _Search:
    def __init__(self, board: Board, goal: int, deadline: float) -> None:
        self.bound = _fewest_moves(board, goal)
        self.found: list[tuple[int, int]] = []  # squares and directions, last move first
        self._slide = board.slide
        self._deadline = deadline
        self._failed: dict[int, int] = {}  # the most moves with which a state was tried
        # By square: each open direction, its path as a set of squares, and where that ends.
        self._ways = [
            [(way, sum(1 << ahead for ahead in path), path[-1]) for way, path in enumerate(paths) if path]
            for paths in board.paths
        ]

    def reaches(self, finisher: int, helpers: tuple[int, ...], occupied: int, moves: int) -> bool:
        """Tell whether `moves`, which are no fewer than the finisher's bound, get it to the goal."""
        bound, slide = self.bound, self._slide
        if not bound[finisher]:
            return True
        has_spare = moves > bound[finisher]
        if has_spare and not self._is_new(occupied << 8 | finisher, moves):
            return False
        for way, path, stop in self._ways[finisher]:
            if path & occupied:
                stop = slide(finisher, way, occupied)
            if bound[stop] < moves and stop != finisher:
                moved = occupied ^ 1 << finisher ^ 1 << stop
                if self.reaches(stop, helpers, moved, moves - 1):
                    self.found.append((finisher, way))
                    return True
        if not has_spare:
            return False
        a, b, c = helpers
        for helper, second, third in ((a, b, c), (b, a, c), (c, a, b)):
            others = occupied ^ 1 << helper
            for way, path, stop in self._ways[helper]:
                if path & occupied:
                    stop = slide(helper, way, occupied)
                if stop != helper and self.reaches(
                    finisher, (stop, second, third), others | 1 << stop, moves - 1
                ):
                    self.found.append((helper, way))
                    return True
        return False

    def _is_new(self, state: int, moves: int) -> bool:
        if self._failed.get(state, 0) >= moves:
            return False
        if time.monotonic() > self._deadline:
            raise _OutOfTime
        self._failed[state] = moves
        return True


def _fewest_moves(board: Board, goal: int) -> list[int]:
    """Count the moves from each square to `goal`, for a robot that may stop wherever it likes."""
    moves = [_FAR] * (SIZE * SIZE)
    moves[goal] = 0
    queue = [goal]
    for square in queue:
        for direction in DIRECTIONS:
            for ahead in board.paths[square][direction]:
                if moves[ahead] == _FAR:
                    moves[ahead] = moves[square] + 1
                    queue.append(ahead)
    return moves


def _name_robots(position: Position, slides: list[tuple[int, int]]) -> list[Move]:
    moves = []
    for square, direction in slides:
        colours = {cell: colour for colour, cell in position.robots.items()}
        moves.append((colours[cell_of(square)], direction))
        position.apply(moves[-1])
    return moves
