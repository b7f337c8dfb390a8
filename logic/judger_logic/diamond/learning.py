"""Diamond as numbers, for `judger.learn` and for the bots that it trains. An action's index is its cell."""

import random
from typing import Any

from judger_logic.diamond.rules import CELLS, VALUES, Position
from judger_logic.diamond.wire import encode_frame, encode_reply

ACTIONS = len(CELLS)
OBSERVATION_SHAPE = (2 * len(CELLS) + 2,)
OBSERVATION_RANGE = (0, max(VALUES))


def observe(position: Position, seat: int) -> list[int]:
    """Return the seat's own pawns by cell, the rival's by cell, the pawn in its own hand, and the seat."""
    pawns = [
        pawn[1] if pawn and pawn[0] == camp else 0 for camp in (seat, 1 - seat) for pawn in position.board
    ]
    in_hand = position.pawn if position.camp == seat else None
    return [*pawns, in_hand or 0, seat]


def new_game(seed: int, seats: int = 2) -> Position:
    return Position.dealt(random.Random(seed))


def seat_to_act(position: Position) -> int | None:
    return None if position.is_over else position.camp


def legal_indices(position: Position) -> list[int]:
    return position.legal_actions()


def play(position: Position, index: int) -> None:
    position.apply(index)


def rewards(position: Position) -> list[int]:
    return [0 if position.winner is None else 1 if position.winner == seat else -1 for seat in (0, 1)]


def frame(position: Position) -> str:
    return encode_frame(position, None)


def position_in(referee: Any, seat: int) -> Position:
    position: Position = referee.position
    return position


def message_for(position: Position, index: int) -> str:
    return encode_reply(index)
