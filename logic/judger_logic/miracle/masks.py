"""Sets of cells as the bits of one integer, so that a search takes a whole step in a few operations.

Each x is a row of bits with one spare at its end, which keeps a shift from wrapping into the next row.
"""

from collections.abc import Iterable
from functools import cache, lru_cache

from judger_logic.miracle.board import ABYSS, BOARD, GRID, RADIUS, Pos

_ROW = 2 * RADIUS + 2
_ROW_BITS = (1 << _ROW) - 1

BIT = {pos: 1 << (pos[0] + RADIUS) * _ROW + pos[1] + RADIUS for pos in GRID}


def mask_of(cells: Iterable[Pos]) -> int:
    return sum(BIT[cell] for cell in set(cells))


GRID_MASK = mask_of(GRID)
SKY = mask_of(BOARD)
LAND = mask_of(BOARD - ABYSS)


def grow(mask: int) -> int:
    """Return the cells and their neighbours, perhaps off the grid.

    A hexagon is the sum of three of its edges.
    """
    mask |= mask << 1
    mask |= mask << _ROW - 1
    return mask | mask >> _ROW


@cache
def within(centre: Pos, radius: int) -> int:
    if radius <= 0:
        return BIT[centre] if radius == 0 else 0
    return grow(within(centre, radius - 1)) & GRID_MASK


@cache
def ring(centre: Pos, near: int, far: int) -> int:
    return within(centre, far) ^ within(centre, near - 1)


def cells_of(mask: int) -> list[Pos]:
    """List a mask's cells, by x and then y."""
    cells: list[Pos] = []
    x = -RADIUS
    while mask:
        if row := mask & _ROW_BITS:
            cells += _cells_in_row(x, row)
        mask >>= _ROW
        x += 1
    return cells


@lru_cache(maxsize=1 << 14)
def _cells_in_row(x: int, row: int) -> list[Pos]:
    return [(x, y, -x - y) for y in range(-RADIUS, RADIUS + 1) if row >> y + RADIUS & 1]
