"""Makes the boards, and picks each round's target."""

import random
from itertools import product

from judger_logic.netroboter.rules import (
    COLOURS,
    DOWN,
    LEFT,
    RIGHT,
    SIZE,
    TOKENS,
    UP,
    Board,
    Cell,
    Position,
    Wall,
    cell_of,
    wall_beside,
)
from judger_logic.netroboter.wire import decode_position

CENTRE = ((8, 8), (8, 9), (9, 8), (9, 9))
_CENTRE_WALLS = frozenset(
    wall for along in (8, 9) for edge in (7, 9) for wall in (("V", edge, along), ("H", along, edge))
)
_HALVES = (range(2, 9), range(9, SIZE))  # of the cells that are off the edge
_EXAMPLE = """PPR
    V0708 V0709 V0908 V0909 H0807 H0809 H0907 H0909
    V0401 V1201 V0516 V1016 H0104 H0111 H1605 H1614
    V0113 V0206 V0302 V0315 V0407 V0409 V0603 V0610 V0612 V0906 V0913 V1003 V1210 V1305 V1415 V1507 V1512
    H0206 H0212 H0301 H0314 H0408 H0506 H0610 H0703 H0712 H0906 H1013 H1103 H1309 H1404 H1414 H1506 H1512
    Pjh1310 Cjc1507 Pvc0213 Pvt1415 Pjr0507 Pvr1405 Prt0906 Prc0302 Pss0409
    Pbt0703 Pvh0206 Prh0315 Prr1512 Pbr0610 Pjt0712 Pbc1013 Pbh1103
    Rr0408 Rv1501 Rb0403 Rj1601"""


def example_board() -> Position:
    """Return the board, robots and target that the protocol's authors give as their example."""
    return decode_position(_EXAMPLE)


def next_round(last: Position, rng: random.Random) -> Position:
    """Deal another target, on a new board if this one has none fit to deal.

    A target never comes twice running, so that players can tell a new round from robots being put back.
    """
    tokens = dict(last.tokens)
    if last.is_solved:
        del tokens[last.target]
    deals = [Position(last.board, tokens, token, last.robots) for token in tokens if token != last.target]
    fit = [position for position in deals if not is_trivial(position)]
    return rng.choice(fit) if fit else random_board(rng)


def is_trivial(position: Position) -> bool:
    """Tell whether one move or none would reach the target."""
    moves = [move for move in position.legal_actions() if move[0] in position.finishers]
    return position.is_solved or position.goal in map(position.destination, moves)


def random_board(rng: random.Random) -> Position:
    while True:
        stubs = _stubs(rng)
        cells = _token_cells(rng, stubs)
        corners = [
            wall_beside(cell, rng.choice(sides)) for cell in cells for sides in ((UP, DOWN), (LEFT, RIGHT))
        ]
        free = [cell for cell in map(cell_of, range(SIZE * SIZE)) if cell not in (*CENTRE, *cells)]
        position = Position(
            Board([*_CENTRE_WALLS, *stubs, *corners]),
            tokens=dict(zip(TOKENS, rng.sample(cells, len(cells)), strict=True)),
            target=rng.choice(TOKENS),
            robots=dict(zip(COLOURS, rng.sample(free, len(COLOURS)), strict=True)),
        )
        if not is_trivial(position):
            return position


def _stubs(rng: random.Random) -> list[Wall]:
    """Return one wall that juts from each half of each edge."""
    stubs: list[Wall] = []
    for edge, half in product((1, SIZE), _HALVES):
        stubs += [("V", rng.choice(half[:-1]), edge), ("H", edge, rng.choice(half[:-1]))]
    return stubs


def _token_cells(rng: random.Random, stubs: list[Wall]) -> list[Cell]:
    """Choose the tokens' cells: four in each quarter and one more.

    They are spread so that no two walls of different things touch.
    """
    quarters = [list(product(xs, ys)) for xs, ys in product(_HALVES, repeat=2)]
    crowded = {near for cell in (*CENTRE, *((x, y) for _, x, y in stubs)) for near in _around(cell)}
    cells = []
    for quarter in [*quarters * 4, rng.choice(quarters)]:
        roomy = [cell for cell in quarter if cell not in crowded]
        if not roomy:
            return _token_cells(rng, stubs)
        cells.append(rng.choice(roomy))
        crowded.update(_around(cells[-1]))
    return cells


def _around(cell: Cell) -> list[Cell]:
    return [(cell[0] + dx, cell[1] + dy) for dx, dy in product((-1, 0, 1), repeat=2)]
