"""Whether an action is legal. Each check changes nothing, and raises `IllegalAction` with the reason."""

from judger_logic.miracle.actions import Attack, IllegalAction, Move, Summon, Use
from judger_logic.miracle.board import ABYSS, BOARD, MIRACLES, Pos, distance, name_cell, spawn_points
from judger_logic.miracle.cards import (
    COOLING,
    CREATURES,
    HOLY_LIGHT,
    IN_USE,
    INFERNO_FLAME,
    LEVELS,
    SALAMANDER_SHIELD,
    ArtifactCard,
    Creature,
)
from judger_logic.miracle.masks import BIT
from judger_logic.miracle.state import Piece, Side, State


def check_summon(state: State, action: Summon) -> Creature:
    name, level, pos = action
    side = state.sides[state.camp]
    stock = side.stock(name)
    if stock is None:
        deck = ", ".join(stock.type for stock in side.stocks)
        raise IllegalAction("not in deck", f"{name!a:.40} is not in your deck, which holds {deck}.")
    if level not in LEVELS:
        raise IllegalAction("no such level", f"{name} has no level {level}; choose 1, 2 or 3.")
    if not stock.free:
        soon = (
            f"the next is back in {min(stock.cooling)} of your rounds" if stock.cooling else "all are in play"
        )
        raise IllegalAction("no free copy", f"You have no free copy of {name}; {soon}.")
    card = CREATURES[name][level]
    _check_mana(side, card.cost, f"A level {level} {name}")
    points = spawn_points(state.camp, state.barracks)
    if pos not in points:
        yours = " ".join(map(name_cell, points))
        raise IllegalAction(
            "not a spawn point", f"{name_cell(pos)} is not one of your spawn points: {yours}."
        )
    check_standing_room(state, pos, card.flying)
    return card


def check_move(state: State, action: Move) -> Piece:
    mover, pos = _ready_unit(state, action.mover), action.position
    if state.reach_mask(mover) & BIT.get(pos, 0):
        return mover
    if pos == mover.pos:
        raise IllegalAction("occupied", f"{mover} is already on {name_cell(pos)}; a move must change cell.")
    check_standing_room(state, pos, mover.card.flying)
    steps, away = mover.card.max_move, distance(mover.pos, pos)
    if away > steps:
        raise IllegalAction("too far", f"{mover} is {away} from {name_cell(pos)}; it moves at most {steps}.")
    raise IllegalAction(
        "no path",
        f"{mover} has no path of at most {steps} steps from {name_cell(mover.pos)} to {name_cell(pos)}. "
        f"It must go round {'other flyers' if mover.card.flying else 'the abyss and ground units'}, "
        "and stops beside an enemy of its layer or on the cell of one of the other layer.",
    )


def check_attack(state: State, action: Attack) -> tuple[Piece, Piece | None]:
    """Check an attack, and return the attacker and its target, which is None for the enemy miracle."""
    attacker = _ready_unit(state, action.attacker)
    card, enemy = attacker.card, 1 - attacker.camp
    if attacker.atk <= 0:
        raise IllegalAction("no attack", f"{attacker} has 0 attack; it needs another Priest or HolyLight.")
    if action.target == attacker.camp:
        raise IllegalAction("own target", f"Miracle {action.target} is your own; the enemy's has id {enemy}.")
    target = None if action.target == enemy else _unit(state, action.target)
    if target and target.camp != enemy:
        raise IllegalAction("own target", f"{target} is your own unit; attack one of camp {enemy}.")
    if target and target.card.flying and not card.atk_flying:
        raise IllegalAction("no anti-air", f"{target} flies, and {attacker} cannot hit flyers.")
    away = distance(attacker.pos, target.pos if target else MIRACLES[enemy])
    if not card.min_atk_range <= away <= card.max_atk_range:
        raise IllegalAction(
            "out of range",
            f"{attacker} is {away} from its target; its range is {card.min_atk_range}-{card.max_atk_range}.",
        )
    return attacker, target


def check_use(state: State, action: Use) -> Pos:
    """Check the use of an artifact, and return the cell that it lands on."""
    side = state.sides[state.camp]
    name = side.artifact.name
    if action.card != state.camp:
        raise IllegalAction(
            "not yours", f"Artifact {action.card} is not yours; your {name} has id {state.camp}."
        )
    if side.artifact_state == IN_USE:
        raise IllegalAction("artifact not ready", f"{name} is in use until its unit dies.")
    if side.artifact_state == COOLING:
        raise IllegalAction(
            "artifact not ready", f"{name} cools for {side.artifact_wait} more of your rounds."
        )
    _check_mana(side, side.artifact.cost, name)
    return check_artifact_target(state, state.camp, side.artifact, action.target)


def check_artifact_target(state: State, camp: int, artifact: ArtifactCard, target: Pos | int) -> Pos:
    if artifact == SALAMANDER_SHIELD:
        if not isinstance(target, int):
            raise IllegalAction("bad target", "SalamanderShield needs a unit's id, not a position.")
        bearer = _unit(state, target)
        if bearer.camp != camp:
            raise IllegalAction("not yours", f"{bearer} is an enemy; SalamanderShield goes on a friend.")
        return bearer.pos
    if isinstance(target, int):
        raise IllegalAction("bad target", f"{artifact.name} needs a position [x,y,z], not a unit's id.")
    if target not in BIT:
        raise IllegalAction("off the board", f"{name_cell(target)} is off the map.")
    if artifact == HOLY_LIGHT and target in MIRACLES:
        raise IllegalAction("bad target", f"{name_cell(target)} is a miracle; aim HolyLight beside it.")
    if artifact == INFERNO_FLAME and not state.flame_mask(camp) & BIT[target]:
        check_standing_room(state, target, flying=False)
        raise IllegalAction(
            "out of range",
            f"{name_cell(target)} is too far for InfernoFlame, which reaches "
            f"{artifact.figures['miracle_range']} from your miracle or "
            f"{artifact.figures['barrack_range']} from a barrack of yours.",
        )
    return target


def _unit(state: State, unit_id: int) -> Piece:
    if unit_id not in state.units:
        raise IllegalAction(
            "no such unit", f"No unit on the board has id {unit_id}; take ids from the newest state."
        )
    return state.units[unit_id]


def _ready_unit(state: State, unit_id: int) -> Piece:
    unit = _unit(state, unit_id)
    if unit.camp != state.camp:
        raise IllegalAction("not yours", f"{unit} belongs to camp {unit.camp}; you are camp {state.camp}.")
    if not unit.ready:
        new = unit.id in state.sides[unit.camp].summoned
        why = "was summoned in this round" if new else "has already moved or attacked in this round"
        raise IllegalAction("not ready", f"{unit} {why}; it can act in your next one.")
    return unit


def _check_mana(side: Side, cost: int, what: str) -> None:
    if side.mana < cost:
        raise IllegalAction("not enough mana", f"{what} costs {cost} mana; you have {side.mana}.")


def check_standing_room(state: State, pos: Pos, flying: bool) -> None:
    if pos not in BOARD:
        where = "a miracle" if pos in MIRACLES else "off the board"
        raise IllegalAction("off the board", f"{name_cell(pos)} is {where}; no unit can be there.")
    if pos in ABYSS and not flying:
        raise IllegalAction("abyss", f"{name_cell(pos)} is abyss; only flyers can be there.")
    if state.layer_mask(flying) & BIT[pos]:
        layer = "in the air" if flying else "on the ground"
        raise IllegalAction(
            "occupied", f"{state.unit_at(pos, flying)} is already {layer} at {name_cell(pos)}."
        )
