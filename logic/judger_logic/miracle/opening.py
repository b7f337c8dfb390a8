"""Seeded openings, which make games between bots with no luck of their own differ."""

import hashlib

from judger_logic.miracle.board import ABYSS, BOARD, HOME_SPAWNS, MIRACLES, Pos, distance, mirror
from judger_logic.miracle.cards import CREATURES, DECK_SIZE
from judger_logic.miracle.rules import deploy
from judger_logic.miracle.state import State

# Near camp 0's miracle and clear of its spawn points. With y - x of 5 or more, each cell is at least 5
# from every mirrored one, so nobody can be hit before their first round.
CELLS = [
    (x, y, z)
    for x, y, z in sorted(BOARD.difference(ABYSS, HOME_SPAWNS[0]))
    if y - x >= 5 and distance((x, y, z), MIRACLES[0]) <= 6
]


def opening_cells(seed: int) -> list[Pos]:
    """Draw camp 0's cells, in deck order.

    A hash, unlike `random`, gives the same on every version of Python.
    """
    return sorted(CELLS, key=lambda cell: hashlib.sha256(f"{seed} {cell}".encode()).digest())[:DECK_SIZE]


def place_opening(state: State, seed: int) -> None:
    """Give each camp one level 1 unit of each creature in its deck."""
    cells = opening_cells(seed)
    for camp in (0, 1):
        for stock, cell in zip(state.sides[camp].stocks, cells, strict=True):
            deploy(state, camp, CREATURES[stock.type][1], mirror(cell) if camp else cell)
