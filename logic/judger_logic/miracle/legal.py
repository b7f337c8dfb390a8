"""Lists every legal action. Actions are immutable, so runs of them are built once and reused."""

from functools import cache, lru_cache
from itertools import repeat

from judger_logic.miracle.actions import Action, Attack, EndRound, Move, Summon, Use
from judger_logic.miracle.board import MIRACLES, Pos, spawn_points
from judger_logic.miracle.cards import CREATURES, HOLY_LIGHT, INFERNO_FLAME, READY, SALAMANDER_SHIELD
from judger_logic.miracle.masks import BIT, GRID_MASK, cells_of, mask_of
from judger_logic.miracle.state import Piece, State

_END_ROUND = EndRound()
_LIGHT_MASK = GRID_MASK ^ mask_of(MIRACLES)


def legal_actions(state: State) -> list[Action]:
    """List the legal actions but `Surrender`, in a fixed order that ends with `EndRound`.

    There are none once the game is over.
    """
    if state.final_scores:
        return []
    camp = state.camp
    actions: list[Action] = []
    for unit in state.units.values():
        if unit.ready and unit.camp == camp:
            actions += attacks_of(state, unit)
            actions += _moves(unit.id, state.reach_mask(unit))
    actions += summons(state)
    actions += uses(state)
    actions.append(_END_ROUND)
    return actions


def attacks_of(state: State, unit: Piece) -> list[Attack]:
    """List the attacks that a unit could make, whatever its readiness."""
    if unit.atk <= 0:
        return []
    enemy, in_range = 1 - unit.camp, unit.range_mask()
    attacks = [Attack(unit.id, enemy)] if in_range & BIT[MIRACLES[enemy]] else []
    if in_range & (state.occupied[False][enemy] | state.occupied[True][enemy]):
        attacks += [
            Attack(unit.id, other.id) for other in state.units_in(in_range, enemy) if unit.can_hit(other)
        ]
    return attacks


def summons(state: State) -> list[Summon]:
    side = state.sides[state.camp]
    actions: list[Summon] = []
    for stock in side.stocks:
        card = CREATURES[stock.type][1]
        if stock.free and card.cost <= side.mana:
            points = _spawn_mask(state.camp, *state.barracks) & ~state.layer_mask(card.flying)
            actions += _summons(stock.type, side.mana, points)
    return actions


def uses(state: State) -> list[Use]:
    camp = state.camp
    side = state.sides[camp]
    if side.artifact_state != READY or side.mana < side.artifact.cost:
        return []
    if side.artifact == SALAMANDER_SHIELD:
        return [Use(camp, unit.id) for unit in state.units.values() if unit.camp == camp]
    if side.artifact == INFERNO_FLAME:
        return list(_uses(camp, state.flame_mask(camp)))
    return list(_uses(camp, _LIGHT_MASK if side.artifact == HOLY_LIGHT else GRID_MASK))


@lru_cache(maxsize=1024)
def _moves(mover: int, mask: int) -> tuple[Move, ...]:
    # The same as Move(mover, cell) for each cell, at a third of the cost.
    return tuple(map(tuple.__new__, repeat(Move), zip(repeat(mover), cells_of(mask))))


@lru_cache(maxsize=1024)
def _summons(creature: str, mana: int, mask: int) -> tuple[Summon, ...]:
    cells: list[Pos] = cells_of(mask)
    levels = [card.level for card in CREATURES[creature][1:] if card.cost <= mana]
    return tuple([Summon(creature, level, cell) for level in levels for cell in cells])


@lru_cache(maxsize=64)
def _uses(camp: int, mask: int) -> tuple[Use, ...]:
    return tuple([Use(camp, cell) for cell in cells_of(mask)])


@cache
def _spawn_mask(camp: int, *barrack_owners: int) -> int:
    return mask_of(spawn_points(camp, barrack_owners))
