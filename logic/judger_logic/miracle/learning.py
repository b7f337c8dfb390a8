"""Miracle as numbers, for `judger.learn` and for the bots that it trains (docs/learning.md)."""

from __future__ import annotations

import hashlib
import struct
from array import array
from collections.abc import Sequence
from typing import Any

from judger_logic.miracle import rules
from judger_logic.miracle.actions import Deck
from judger_logic.miracle.board import NEUTRAL
from judger_logic.miracle.cards import (
    ARTIFACT_NAMES,
    ARTIFACT_STATES,
    CREATURE_NAMES,
    DECK_CREATURES,
    DECK_SIZE,
)
from judger_logic.miracle.encoder import Encoder
from judger_logic.miracle.indices import (
    ACTIONS,
    ATTACK,
    ATTACK_MIRACLE,
    END_ROUND,
    MAX_COPIES,
    MEANINGS,
    MOVE,
    SLOTS,
    SUMMON,
    USE_ON_CELL,
    USE_ON_UNIT,
    action_at,
    index_of,
    legal_indices,
    units_of,
)
from judger_logic.miracle.opening import place_opening
from judger_logic.miracle.replies import encode_action, encode_deck
from judger_logic.miracle.state import Piece, State

__all__ = [
    "ACTIONS", "ATTACK", "ATTACK_MIRACLE", "END_ROUND", "LAYOUT", "MEANINGS", "MOVE", "SLOTS", "SUMMON",
    "USE_ON_CELL", "USE_ON_UNIT", "action_at", "index_of", "legal_indices", "observe",
]  # fmt: skip

CPP_HEADER = "judger/miracle/learning.hpp"
CPP_CLASS = "judger::miracle::learning::Environment"


def _numbers(names: str) -> list[Any]:
    return [(name, "i2") for name in names.split()]


_UNIT = _numbers(
    "present creature level x y atk hp max_hp near far steps flying atk_flying ready holy_shield light_rounds"
)
_STOCK = [*_numbers("creature free"), ("cooling", "i2", MAX_COPIES)]
_SIDE = _numbers("miracle kill_points mana max_mana artifact artifact_state artifact_wait")
# A NumPy dtype that names the numbers of an observation. Of each two, the seat's own comes first.
LAYOUT: list[Any] = [
    *_numbers("round seat to_act"),
    ("barracks", "i2", 4),
    ("sides", [*_SIDE, ("stocks", _STOCK, DECK_SIZE)], 2),
    ("units", _UNIT, (2, SLOTS)),
]
OBSERVATION_SHAPE = (7 + 2 * (len(_SIDE) + DECK_SIZE * (2 + MAX_COPIES) + SLOTS * len(_UNIT)),)
OBSERVATION_RANGE = (-8, 999)

Decks = Sequence[tuple[str, Sequence[str]] | None]


def observe(position: State, seat: int) -> array[int]:
    """Return the numbers of `LAYOUT`.

    Camp 1 sees the board turned half round, so each plays from the same side.
    """
    numbers = [position.round, seat, seat_to_act(position) == seat]
    for barrack in range(len(position.barracks)):
        owner = position.barracks[barrack ^ seat]  # each lies beside its mirror
        numbers.append(0 if owner == NEUTRAL else 1 if owner == seat else -1)
    for camp in (seat, 1 - seat):
        side = position.sides[camp]
        numbers += [position.miracles[camp], position.kill_points[camp], side.mana, side.max_mana]
        numbers += [ARTIFACT_NAMES.index(side.artifact.name), ARTIFACT_STATES.index(side.artifact_state)]
        numbers.append(side.artifact_wait)
        for stock in side.stocks:
            numbers += [CREATURE_NAMES.index(stock.type), stock.free, *stock.cooling]
            numbers += [0] * (MAX_COPIES - len(stock.cooling))
    for camp in (seat, 1 - seat):
        units = units_of(position, camp)
        for unit in units:
            numbers += _observe_unit(unit, -1 if seat else 1)
        numbers += [0] * (len(_UNIT) * (SLOTS - len(units)))
    return array("h", numbers)


def _observe_unit(unit: Piece, turn: int) -> tuple[int, ...]:
    return (
        1, CREATURE_NAMES.index(unit.type), unit.level, turn * unit.pos[0], turn * unit.pos[1],
        unit.atk, unit.hp, unit.max_hp, *unit.atk_range, unit.max_move, unit.flying, unit.atk_flying,
        unit.ready, unit.holy_shield, unit.light_rounds,
    )  # fmt: skip


def new_game(seed: int, seats: int = 2, *, decks: Decks = (None, None), opening: bool = True) -> State:
    """Start a game. A deck that is None is drawn from the seed."""
    chosen = _checked(decks, opening)
    position = State([deck or _draw_deck(seed, camp) for camp, deck in enumerate(chosen)])
    if opening:
        place_opening(position, seed)
    rules.start_round(position)
    return position


def cpp_settings(*, decks: Decks = (None, None), opening: bool = True) -> list[int]:
    """Return the opening, and for each camp the codes of its artifact and creatures, or -1 for each."""
    codes = []
    for deck in _checked(decks, opening):
        if deck:
            codes += [ARTIFACT_NAMES.index(deck.artifact), *map(CREATURE_NAMES.index, deck.creatures)]
        else:
            codes += [-1] * (1 + DECK_SIZE)
    return [int(opening), *codes]


def seat_to_act(position: State) -> int | None:
    return None if position.final_scores else position.camp


def play(position: State, index: int) -> None:
    rules.apply(position, action_at(position, index))


def rewards(position: State) -> tuple[int, int]:
    assert position.final_scores
    return (1, -1) if position.final_scores[0] > position.final_scores[1] else (-1, 1)


def frame(position: State) -> str:
    return Encoder().encode(position)


def position_in(referee: Any, seat: int) -> State | None:
    state: State | None = referee.state
    return state


def first_message(position: State, seat: int) -> str:
    side = position.sides[seat]
    return encode_deck(seat, Deck(side.artifact.name, tuple(stock.type for stock in side.stocks)))


def message_for(position: State, index: int) -> str:
    return encode_action(position, action_at(position, index))


def _checked(decks: Decks, opening: object) -> list[Deck | None]:
    if opening not in (True, False):
        raise ValueError(f"`opening` is True or False, not {opening!r}.")
    match decks:
        case [None | [_, _], None | [_, _]]:
            return [deck and _checked_deck(*deck) for deck in decks]
    raise ValueError(
        "`decks` holds one deck for each of the two seats, or None for a random one, as in "
        f'[("HolyLight", ["Archer", "Swordsman", "Priest"]), None]. It cannot be {decks!r}.'
    )


def _checked_deck(artifact: str, creatures: Sequence[str]) -> Deck:
    if artifact not in ARTIFACT_NAMES:
        raise ValueError(f"A deck's artifact is one of {', '.join(ARTIFACT_NAMES)}, not {artifact!r}.")
    is_list = isinstance(creatures, list | tuple) and len(creatures) == DECK_SIZE
    if not is_list or sum(name in creatures for name in DECK_CREATURES) != DECK_SIZE:
        raise ValueError(
            f"A deck lists three different ones of {', '.join(DECK_CREATURES)}, not {creatures!r}."
        )
    return Deck(artifact, tuple(creatures))


def _draw_deck(seed: int, camp: int) -> Deck:
    """Draw a deck by a hash, which C++ can repeat."""
    first, *draws = struct.unpack_from(">4I", hashlib.sha256(f"{seed} deck {camp}".encode()).digest())
    left = DECK_CREATURES.copy()
    return Deck(ARTIFACT_NAMES[first % len(ARTIFACT_NAMES)], tuple(left.pop(n % len(left)) for n in draws))
