"""Diamond's rules, for the referee and for the SDK's simulator."""

from __future__ import annotations

import random
from collections.abc import Sequence

from judger_logic.by_value import ByValue

TYPE_CHECKING = False  # spares bots the import of `typing`, which has no `Self` before Python 3.11
if TYPE_CHECKING:
    from typing import Self

CAMPS = ("blue", "red")
VALUES = (1, 2, 3, 4, 5, 6)
ROUNDS = 12
ROWS = ((0, 1, 2), (3, 4, 5, 6), (7, 8, 9), (10, 11), (12,))
NEIGHBOURS = (
    (1, 3, 4),
    (0, 2, 4, 5),
    (1, 5, 6),
    (0, 4, 7),
    (0, 1, 3, 5, 7, 8),
    (1, 2, 4, 6, 8, 9),
    (2, 5, 9),
    (3, 4, 8, 10),
    (4, 5, 7, 9, 10, 11),
    (5, 6, 8, 11),
    (7, 8, 11, 12),
    (8, 9, 10, 12),
    (10, 11),
)
CELLS = range(len(NEIGHBOURS))

Pawn = tuple[int, int]  # camp and value


class Position(ByValue):
    """A game of Diamond at one moment.

    `board` holds None or `(camp, value)` for each cell. A round is the placing of one pawn.
    """

    __slots__ = ("_orders", "board", "round")

    def __init__(self, orders: Sequence[Sequence[int]] = (VALUES, VALUES)) -> None:
        """Make an empty board. `orders` are the values that blue and red will draw, first to last."""
        self._orders = orders
        self.board: list[Pawn | None] = [None] * len(CELLS)
        self.round = 0

    @classmethod
    def dealt(cls, rng: random.Random) -> Self:
        return cls([rng.sample(VALUES, len(VALUES)) for _ in CAMPS])

    @classmethod
    def as_seen(cls, board: Sequence[Sequence[int] | None], pawn: int | None) -> Self:
        """Return what a player knows: the board, and the pawn in hand. Later pawns are guessed at random."""
        position = cls()
        position.board = [(taken[0], taken[1]) if taken else None for taken in board]
        position.round = len(CELLS) - position.board.count(None)
        if pawn is not None:
            position.shuffle_unseen(pawn)
        return position

    def _value(self) -> tuple[object, ...]:
        """Return only what a player sees, since the order of the later pawns is a guess."""
        return *self.board, self.pawn

    @property
    def camp(self) -> int:
        return self.round % 2

    @property
    def pawn(self) -> int | None:
        """The value to be placed now, or None at the end."""
        return None if self.is_over else self._orders[self.camp][self.round // 2]

    @property
    def is_over(self) -> bool:
        return self.round == ROUNDS

    def unplaced(self, camp: int) -> list[int]:
        return [value for value in VALUES if (camp, value) not in self.board]

    def shuffle_unseen(self, pawn: int | None = None) -> None:
        """Guess afresh the order of the pawns to come. The one in hand stays, or becomes `pawn`."""
        in_hand = pawn or self.pawn
        orders = []
        for camp in (0, 1):
            coming = self.unplaced(camp)
            random.shuffle(coming)
            if camp == self.camp and in_hand:
                coming.remove(in_hand)
                coming.insert(0, in_hand)
            orders.append([value for value in VALUES if value not in coming] + coming)
        self._orders = orders

    def legal_actions(self) -> list[int]:
        """Return the free cells, or none once the game is over."""
        return [] if self.is_over else [cell for cell in CELLS if self.board[cell] is None]

    def apply(self, cell: int) -> None:
        """Place the pawn in hand. If that is illegal, raises ValueError and changes nothing."""
        pawn = self.pawn
        if pawn is None:
            raise ValueError("All the pawns are placed")
        if cell not in CELLS or self.board[cell]:
            problem = f"Cell {cell} is taken" if cell in CELLS else "There is no such cell"
            raise ValueError(f"{problem}; the free cells are {self.legal_actions()}")
        self.board[cell] = (self.camp, pawn)
        self.round += 1

    def copy(self) -> Self:
        copied = type(self)(self._orders)
        copied.board = self.board.copy()
        copied.round = self.round
        return copied

    def after(self, cell: int) -> Self:
        """Return a copy with that move made."""
        copied = self.copy()
        copied.apply(cell)
        return copied

    def totals_around(self, cell: int) -> list[int]:
        """Return the sums of blue's and of red's pawns next to `cell`."""
        totals = [0, 0]
        for neighbour in NEIGHBOURS[cell]:
            if pawn := self.board[neighbour]:
                totals[pawn[0]] += pawn[1]
        return totals

    @property
    def totals(self) -> list[int] | None:
        """Return the sums around the cell that is left empty, once the game is over."""
        return self.totals_around(self.board.index(None)) if self.is_over else None

    @property
    def winner(self) -> int | None:
        """The camp with the lower total. None for a draw, and before the end."""
        blue, red = self.totals or (0, 0)
        return None if blue == red else int(red < blue)
