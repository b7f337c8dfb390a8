"""Rebuilds a position from a state message, as far as one message tells."""

from typing import Any

from judger_logic.miracle.cards import (
    ARTIFACT_NAMES,
    ARTIFACT_STATES,
    ARTIFACTS,
    CREATURE_NAMES,
    CREATURES,
    HOLY_LIGHT,
)
from judger_logic.miracle.state import FIRST_UNIT_ID, Piece, Side, State, Stock


def decode_state(frame: Any) -> State:
    """Make a position of a parsed message.

    Kill points start at 0, and the next id follows the highest in sight.
    """
    state = State([])
    state.round = frame["round"]
    state.sides = [_side(player) for player in frame["players"]]
    state.barracks = list(frame["map"]["barracks"])
    state.miracles = list(frame["map"]["miracles"])
    for fields in frame["map"]["units"]:
        state.put(decode_piece(fields))
    ids = [FIRST_UNIT_ID - 1, *state.units, *state.sides[0].summoned, *state.sides[1].summoned]
    state.next_id = max(ids) + 1
    for camp in (0, 1):
        _restore_holy_light(state, camp)
    return state


def decode_piece(fields: list[Any]) -> Piece:
    unit_id, camp, code, _, atk, max_hp, hp, _, _, _, (x, y, z), level, _, _, _, shield, _, ready = fields
    card = CREATURES[CREATURE_NAMES[code]][level]
    return Piece(unit_id, camp, card, (x, y, z), atk, hp, max_hp, bool(ready), bool(shield))


def _side(player: list[Any]) -> Side:
    ((_, code, _, _, wait, status, _, (x, y, z)),), mana, max_mana, capacities, summoned = player
    stocks = tuple(Stock(CREATURE_NAMES[kind], free, tuple(cooling)) for kind, free, cooling in capacities)
    artifact = ARTIFACTS[ARTIFACT_NAMES[code]]
    return Side(mana, max_mana, stocks, artifact, ARTIFACT_STATES[status], wait, (x, y, z), tuple(summoned))


def _restore_holy_light(state: State, camp: int) -> None:
    """Work out who is under HolyLight.

    The cool-down tells when it was used, and attack that no Priest explains tells on whom.
    """
    side = state.sides[camp]
    if side.artifact != HOLY_LIGHT or not side.artifact_wait:
        return
    rounds_ago = 2 * (HOLY_LIGHT.cool_down - side.artifact_wait) + (state.camp != camp)
    rounds_left = max(0, HOLY_LIGHT.figures["effect_rounds"] - rounds_ago)
    for unit in state.units.values():
        if unit.camp == camp and unit.atk - state.attack_at(unit, unit.pos) >= HOLY_LIGHT.figures["atk_up"]:
            state.units[unit.id] = unit._replace(light_rounds=rounds_left)
