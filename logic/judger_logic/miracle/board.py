"""The map. A position is (x, y, z) with x + y + z = 0, and camp 1's half is camp 0's, negated."""

from collections.abc import Sequence

Pos = tuple[int, int, int]

RADIUS = 8  # of x and y
DIRECTIONS = ((1, 0, -1), (1, -1, 0), (0, -1, 1), (-1, 0, 1), (-1, 1, 0), (0, 1, -1))
NOWHERE = (-1, -1, -1)  # the last position of an artifact that was never used
MIRACLE_HP = 30
NEUTRAL = -1  # the owner of a barrack that nobody has taken


def mirror(pos: Pos) -> Pos:
    return -pos[0], -pos[1], -pos[2]


def distance(a: Sequence[int], b: Sequence[int]) -> int:
    return max(abs(a[0] - b[0]), abs(a[1] - b[1]), abs(a[2] - b[2]))


def name_cell(pos: Sequence[int]) -> str:
    return f"({pos[0]},{pos[1]},{pos[2]})"


def _with_mirrors(*cells: tuple[int, int]) -> tuple[tuple[Pos, ...], tuple[Pos, ...]]:
    return tuple((x, y, -x - y) for x, y in cells), tuple((-x, -y, x + y) for x, y in cells)


def _both_halves(*cells: tuple[int, int]) -> tuple[Pos, ...]:
    near, far = _with_mirrors(*cells)
    return near + far


MIRACLES = _both_halves((-7, 7))
HOME_SPAWNS = _with_mirrors((-8, 6), (-7, 6), (-6, 6), (-6, 7), (-6, 8))
BARRACKS = _both_halves((-6, -6)) + _both_halves((0, -5))
BARRACK_SPAWNS = _with_mirrors((-7, -5), (-5, -7), (-5, -6)) + _with_mirrors((0, -4), (-1, -4), (-1, -5))
ABYSS = frozenset(_both_halves(
    (0, 0), (1, -1), (1, 0), (0, 1), (1, 2), (2, 1), (2, 2), (3, 2), (4, 4), (5, 4),
    (4, 5), (5, 5), (6, 5), (5, 8), (6, 7), (7, 6), (8, 5), (6, 8), (7, 7), (8, 6),
))  # fmt: skip

_SPAN = range(-RADIUS, RADIUS + 1)
GRID: tuple[Pos, ...] = tuple((x, y, -x - y) for x in _SPAN for y in _SPAN if abs(x + y) <= 14)
BOARD = frozenset(GRID).difference(MIRACLES, _both_halves((-8, 7), (-8, 8), (-7, 8)))  # where units may be


def spawn_points(camp: int, barrack_owners: Sequence[int]) -> tuple[Pos, ...]:
    points = HOME_SPAWNS[camp]
    for owner, more in zip(barrack_owners, BARRACK_SPAWNS, strict=True):
        if owner == camp:
            points += more
    return points
