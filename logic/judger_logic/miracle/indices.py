"""Gives every action a fixed number, as a model needs (docs/learning.md).

A number means the same to both camps, as camp 1 sees the board turned half round. A unit goes by its slot,
which is its place among its camp's units in id order.
"""

from itertools import product
from operator import index as whole_number
from typing import NamedTuple

from judger_logic.miracle.actions import Action, Attack, EndRound, Move, Summon, Use
from judger_logic.miracle.board import BARRACK_SPAWNS, GRID, HOME_SPAWNS
from judger_logic.miracle.cards import CREATURES, DECK_SIZE, LEVELS
from judger_logic.miracle.legal import legal_actions
from judger_logic.miracle.state import Piece, State

END_ROUND, SUMMON, USE_ON_CELL, USE_ON_UNIT, ATTACK_MIRACLE, ATTACK, MOVE = range(7)

_COPIES = sorted(levels[1].copies[-1] for levels in CREATURES.values())
MAX_COPIES = _COPIES[-1]
SLOTS = sum(_COPIES[-DECK_SIZE:]) + 1  # the largest deck, and an Inferno
_MAX_STEPS = max(card.max_move for levels in CREATURES.values() for card in levels)


class Meaning(NamedTuple):
    """What an index stands for. The fields that its kind has no use for are 0."""

    kind: int
    unit: int = 0  # the slot of the friend that moves, attacks or gets the artifact
    target: int = 0  # the slot of the enemy that is attacked
    stock: int = 0  # the summoned creature's place in the deck
    level: int = 0
    x: int = 0  # of the cell; for a move, counted from where the unit stands
    y: int = 0


def _list_meanings() -> list[Meaning]:
    """List what each index stands for. The C++ SDK's learning.hpp numbers them in the same order."""
    spawns = sorted(sum(BARRACK_SPAWNS, HOME_SPAWNS[0]))
    span = range(-_MAX_STEPS, _MAX_STEPS + 1)
    steps = [(x, y) for x in span for y in span if x + y in span and (x or y)]
    meanings = [Meaning(END_ROUND)]
    for stock, level, (x, y, _) in product(range(DECK_SIZE), LEVELS, spawns):
        meanings.append(Meaning(SUMMON, stock=stock, level=level, x=x, y=y))
    meanings += [Meaning(USE_ON_CELL, x=x, y=y) for x, y, _ in GRID]
    for unit in range(SLOTS):
        meanings += [Meaning(USE_ON_UNIT, unit), Meaning(ATTACK_MIRACLE, unit)]
        meanings += [Meaning(ATTACK, unit, target) for target in range(SLOTS)]
        meanings += [Meaning(MOVE, unit, x=x, y=y) for x, y in steps]
    return meanings


MEANINGS = _list_meanings()
ACTIONS = len(MEANINGS)
_INDICES = {meaning: index for index, meaning in enumerate(MEANINGS)}


def units_of(position: State, camp: int) -> list[Piece]:
    """Return a camp's units, in the order of their slots."""
    return [unit for unit in position.units.values() if unit.camp == camp]


def legal_indices(position: State) -> list[int]:
    """Return the indices of the legal actions, in the order of `legal_actions()`."""
    slots = _slots(position)
    return [_INDICES[_meaning(position, slots, action)] for action in legal_actions(position)]


def index_of(position: State, action: Action) -> int:
    """Return an action's index. Raises ValueError unless the action is one of `legal_actions()`."""
    if action not in legal_actions(position):
        raise ValueError(f"{action} is not one of this position's legal_actions(), so it has no index.")
    return _INDICES[_meaning(position, _slots(position), action)]


def action_at(position: State, index: int) -> Action:
    """Return the action that an index stands for, which may be illegal.

    Raises ValueError if there is no such index, or it names an empty slot.
    """
    if whole_number(index) not in range(ACTIONS):
        raise ValueError(f"An index is from 0 to {ACTIONS - 1}, not {index}.")
    kind, slot, target, stock, level, x, y = MEANINGS[index]
    camp = position.camp
    x, y = (-x, -y) if camp else (x, y)
    if kind == END_ROUND:
        return EndRound()
    if kind == SUMMON:
        return Summon(position.sides[camp].stocks[stock].type, level, (x, y, -x - y))
    if kind == USE_ON_CELL:
        return Use(camp, (x, y, -x - y))
    unit = _unit_in(position, camp, slot)
    if kind == USE_ON_UNIT:
        return Use(camp, unit.id)
    if kind == MOVE:
        x, y = unit.pos[0] + x, unit.pos[1] + y
        return Move(unit.id, (x, y, -x - y))
    return Attack(unit.id, _unit_in(position, 1 - camp, target).id if kind == ATTACK else 1 - camp)


def _unit_in(position: State, camp: int, slot: int) -> Piece:
    if slot >= len(units := units_of(position, camp)):
        raise ValueError(f"Camp {camp} has no unit in slot {slot}.")
    return units[slot]


def _slots(position: State) -> dict[int, int]:
    """Return each unit's slot, by its id."""
    return {unit.id: slot for camp in (0, 1) for slot, unit in enumerate(units_of(position, camp))}


def _meaning(position: State, slots: dict[int, int], action: Action) -> Meaning:
    turn = -1 if position.camp else 1
    if isinstance(action, Move):
        (x, y, _), start = action.position, position.units[action.mover].pos
        return Meaning(MOVE, slots[action.mover], 0, 0, 0, turn * (x - start[0]), turn * (y - start[1]))
    if isinstance(action, Attack):
        kind = ATTACK if action.target in slots else ATTACK_MIRACLE
        return Meaning(kind, slots[action.attacker], slots.get(action.target, 0))
    if isinstance(action, Summon):
        stock = [stock.type for stock in position.sides[position.camp].stocks].index(action.type)
        x, y, _ = action.position
        return Meaning(SUMMON, stock=stock, level=action.level, x=turn * x, y=turn * y)
    if isinstance(action, Use):
        if isinstance(action.target, int):
            return Meaning(USE_ON_UNIT, slots[action.target])
        return Meaning(USE_ON_CELL, x=turn * action.target[0], y=turn * action.target[1])
    return Meaning(END_ROUND)
