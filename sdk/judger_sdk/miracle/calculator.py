"""Hex geometry and path finding, under the original SDK's names. Positions may be tuples or lists."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from judger_logic.miracle.board import ABYSS, BOARD, DIRECTIONS, GRID, MIRACLES, Pos, distance
from judger_sdk.miracle.gameunit import Map, Unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

Cell = Sequence[int]

_MAP = frozenset(GRID).difference(MIRACLES)


def cube_distance(a: Cell, b: Cell) -> int:
    """Count the steps from `a` to `b` with nothing in the way, which is how range is measured."""
    return distance(a, b)


def cube_neighbor(pos: Cell, dir: int) -> Pos:
    """Return the next cell in a direction.

    Directions 0 to 5 change (x, y) by (1,0) (1,-1) (0,-1) (-1,0) (-1,1) (0,1).
    """
    dx, dy, dz = DIRECTIONS[dir % 6]
    return pos[0] + dx, pos[1] + dy, pos[2] + dz


def in_map(pos: Cell) -> bool:
    """Tell whether it is on the grid and not a miracle."""
    return tuple(pos) in _MAP


def all_pos_in_map() -> list[Pos]:
    """Return every cell that is `in_map`, by x and then y."""
    return [pos for pos in GRID if pos in _MAP]


def MAPBORDER() -> list[Pos]:
    """Return the cells that ring the board, the miracles among them."""
    return list(_border())


def units_in_range(
    pos: Cell, dist: int, _map: Map, camp: int = -1, flyingIncluded: bool = True, onlandIncluded: bool = True
) -> list[Unit]:
    """Return the units within `dist` of `pos`; those of both camps if `camp` is -1."""
    return [
        unit
        for unit in _map.units
        if camp in (-1, unit.camp)
        and (flyingIncluded if unit.flying else onlandIncluded)
        and distance(unit.pos, pos) <= dist
    ]


def reachable(unit: Unit, _map: Map) -> list[list[Pos]]:
    """Return where it could move, whatever its readiness: item N lists the cells N steps away, from 0."""
    return cube_reachable(
        unit.pos, unit.max_move, get_obstacles_by_unit(unit, _map), get_obstructs_by_unit(unit, _map)
    )


def path(unit: Unit, dest: Cell, _map: Map) -> list[Pos] | Literal[False]:
    """Return a shortest way for it to `dest` by the rules of movement, however long, or False.

    It has both ends.
    """
    return search_path(unit.pos, dest, get_obstacles_by_unit(unit, _map), get_obstructs_by_unit(unit, _map))


def get_obstacles_by_unit(unit: Unit, _map: Map) -> list[Pos]:
    """List the cells that it cannot enter: the border, other units of its layer, and on foot the abyss."""
    others = [other.pos for other in _map.units if other.flying == unit.flying and other.id != unit.id]
    return [*_border(), *(() if unit.flying else ABYSS), *others]


def get_obstructs_by_unit(unit: Unit, _map: Map) -> list[Pos]:
    """List the cells that end its move: those beside an enemy of its layer, or with one of the other."""
    obstructs: list[Pos] = []
    for other in _map.units:
        if other.camp != unit.camp:
            obstructs += _neighbours(_pos(other.pos)) if other.flying == unit.flying else [other.pos]
    return obstructs


def cube_reachable(
    start: Cell, movement: int, obstacles: Iterable[Cell] = (), obstructs: Iterable[Cell] = ()
) -> list[list[Pos]]:
    """List the cells in reach, as `reachable` does.

    An obstacle cannot be entered; an obstruct can be entered but not passed.
    """
    layers = _layers(_pos(start), _MAP - _set(obstacles), _set(obstructs))
    return [list(next(layers, ())) for _ in range(movement + 1)]


def search_path(
    start: Cell, to: Cell, obstacles: Iterable[Cell] = (), obstructs: Iterable[Cell] = ()
) -> list[Pos] | Literal[False]:
    """Find a way as `path` does, with obstacles and obstructs as in `cube_reachable`.

    The way may end on a miracle.
    """
    first, goal = _pos(start), _pos(to)
    open_cells = (_MAP | {goal} if goal in MIRACLES else _MAP) - _set(obstacles)
    came_from: dict[Pos, Pos] = {}
    for layer in _layers(first, open_cells, _set(obstructs)):
        came_from |= layer
        if goal in layer:
            way = [goal]
            while way[-1] != first:
                way.append(came_from[way[-1]])
            return way[::-1]
    return False


def _layers(start: Pos, open_cells: frozenset[Pos], obstructs: set[Pos]) -> Iterator[dict[Pos, Pos]]:
    """Search breadth first. Each layer maps its cells to the ones they were reached from."""
    unseen = set(open_cells) - {start}
    layer = {start: start}
    while layer:
        yield layer
        previous, layer = layer, {}
        for cell in previous:
            if cell == start or cell not in obstructs:
                for neighbour in _neighbours(cell):
                    if neighbour in unseen:
                        unseen.remove(neighbour)
                        layer[neighbour] = cell


@cache
def _neighbours(pos: Pos) -> tuple[Pos, ...]:
    return tuple(cube_neighbor(pos, direction) for direction in range(6))


@cache
def _border() -> list[Pos]:
    return sorted({neighbour for cell in BOARD for neighbour in _neighbours(cell)} - BOARD)


def _pos(cell: Cell) -> Pos:
    x, y, z = cell
    return x, y, z


def _set(cells: Iterable[Cell]) -> set[Pos]:
    return {(x, y, z) for x, y, z in cells}
