"""What actions do, and how rounds and the game begin and end. The referee and the simulator share this."""

from collections.abc import Callable, Iterable
from typing import Any

from judger_logic.miracle.actions import Action, Attack, EndRound, IllegalAction, Move, Summon, Surrender, Use
from judger_logic.miracle.board import BARRACKS, Pos
from judger_logic.miracle.cards import (
    COOLING,
    CREATURES,
    EXTRA_COPY_ROUNDS,
    HOLY_LIGHT,
    IN_USE,
    INFERNO,
    INFERNO_FLAME,
    READY,
    SALAMANDER_SHIELD,
    WIND_BLESSING,
    Creature,
)
from judger_logic.miracle.checks import check_attack, check_move, check_summon, check_use
from judger_logic.miracle.masks import BIT, GRID_MASK, ring, within
from judger_logic.miracle.state import Piece, Side, State, Stock

LAST_ROUND = 99
MAX_MANA = 12


def apply(state: State, action: Action) -> None:
    """Play it for the camp whose round it is, or raise `IllegalAction` and change nothing."""
    if state.final_scores:
        raise IllegalAction("game over", "The game is over.")
    _EFFECTS[type(action)](state, action)


def end_on_points(state: State) -> None:
    """End the game by its points. A tie goes to camp 1."""
    first, second = state.score(0), state.score(1)
    state.final_scores = first, second + (first == second)


def forfeit(state: State, loser: int) -> None:
    score = state.score(1 - loser) + 1
    state.final_scores = (score, 0) if loser else (0, score)


def deploy(state: State, camp: int, card: Creature, pos: Pos) -> int:
    """Bring a unit into play, from the camp's copies if it has any. Returns its id."""
    unit = Piece(state.next_id, camp, card, pos, card.atk, card.max_hp, card.max_hp)
    state.next_id += 1
    state.put(unit)
    if stock := state.sides[camp].stock(card.type):
        state.sides[camp] = state.sides[camp].with_stock(stock._replace(free=stock.free - 1))
    _refresh_attack(state, camp, within(pos, card.radius))
    return unit.id


def start_round(state: State) -> None:
    camp = state.camp
    state.sides[camp] = _refilled(state.sides[camp], mana_grows=state.round % 4 in (0, 3))
    if state.round in EXTRA_COPY_ROUNDS:
        stage = EXTRA_COPY_ROUNDS.index(state.round) + 1
        state.sides = [_with_extra_copies(side, stage) for side in state.sides]
    for unit in state.units.values():
        if unit.camp == camp:
            state.units[unit.id] = unit.readied()
    for index, pos in enumerate(BARRACKS):
        for owner, ground in enumerate(state.occupied[False]):
            if ground & BIT[pos]:
                state.barracks[index] = owner


def _refilled(side: Side, mana_grows: bool) -> Side:
    mana = min(MAX_MANA, side.max_mana + mana_grows)
    stocks = tuple([_counted_down(stock) if stock.cooling else stock for stock in side.stocks])
    artifact_state = READY if side.artifact_wait == 1 else side.artifact_state
    wait = max(0, side.artifact_wait - 1)
    return Side(mana, mana, stocks, side.artifact, artifact_state, wait, side.artifact_pos, summoned=())


def _counted_down(stock: Stock) -> Stock:
    cooling = tuple([wait - 1 for wait in stock.cooling if wait > 1])
    return Stock(stock.type, stock.free + len(stock.cooling) - len(cooling), cooling)


def _with_extra_copies(side: Side, stage: int) -> Side:
    for stock in side.stocks:
        copies = CREATURES[stock.type][1].copies
        side = side.with_stock(stock._replace(free=stock.free + copies[stage] - copies[stage - 1]))
    return side


def _end_round(state: State, _action: EndRound) -> None:
    camp, auras = state.camp, state.auras[state.camp].values()
    for unit in state.units.values():
        if auras and unit.camp == camp and unit.hp < unit.max_hp:
            healed = unit.hp + sum(1 for aura in auras if aura & BIT[unit.pos])
            state.units[unit.id] = unit = unit._replace(hp=min(healed, unit.max_hp))
        if unit.light_rounds:
            unit = unit._replace(light_rounds=unit.light_rounds - 1)
            state.units[unit.id] = unit._replace(atk=state.attack_at(unit, unit.pos))
    if state.round == LAST_ROUND:
        end_on_points(state)
    else:
        state.round += 1
        start_round(state)


def _surrender(state: State, _action: Surrender) -> None:
    forfeit(state, state.camp)


def _summon(state: State, action: Summon) -> None:
    card = check_summon(state, action)
    _bring_in(state, card, action.position)


def _bring_in(state: State, card: Creature, pos: Pos) -> None:
    unit_id = deploy(state, state.camp, card, pos)
    side = state.sides[state.camp]
    state.sides[state.camp] = side._replace(mana=side.mana - card.cost, summoned=(*side.summoned, unit_id))


def _move(state: State, action: Move) -> None:
    mover, pos = check_move(state, action), action.position
    state.lift(mover)
    state.put(mover.moved(pos, state.attack_at(mover, pos)))
    if radius := mover.card.radius:
        _refresh_attack(state, mover.camp, within(mover.pos, radius) ^ within(pos, radius))


def _attack(state: State, action: Attack) -> None:
    attacker, target = check_attack(state, action)
    state.units[attacker.id] = attacker._replace(ready=False)
    if target is None:
        state.miracles[action.target] = max(0, state.miracles[action.target] - attacker.atk)
        if not state.miracles[action.target]:
            end_on_points(state)
        return
    blows = [(target.id, attacker.atk)]
    if target.can_hit(attacker):
        blows.append((attacker.id, target.atk))
    if splash := attacker.card.splash:
        splashed = state.units_in(ring(attacker.pos, 2, 2) & ring(target.pos, 1, 1), target.camp)
        blows += [(unit.id, splash) for unit in splashed if not unit.card.flying]
    _deal(state, blows)


def _deal(state: State, blows: Iterable[tuple[int, int]]) -> None:
    """Deal damage. Each blow is a unit's id and its damage; no unit takes two."""
    for unit_id, damage in sorted(blows):
        unit = state.units[unit_id]
        if unit.holy_shield:
            state.units[unit_id] = unit._replace(holy_shield=False)
        elif damage < unit.hp:
            state.units[unit_id] = unit._replace(hp=unit.hp - damage)
        else:
            _bury(state, unit)


def _bury(state: State, unit: Piece) -> None:
    state.lift(unit)
    del state.units[unit.id]
    state.kill_points[1 - unit.camp] += unit.card.level
    side = state.sides[unit.camp]
    if stock := side.stock(unit.card.type):
        side = side.with_stock(stock._replace(cooling=(*stock.cooling, unit.card.cool_down)))
    state.sides[unit.camp] = _cooling(side) if unit.keeps_artifact_in_use else side
    if unit.card.radius:
        _refresh_attack(state, unit.camp, GRID_MASK)


def _refresh_attack(state: State, camp: int, mask: int) -> None:
    """Work out the attack of the units on the cells where a Priest's bonus may have come or gone."""
    for unit in state.units_in(mask, camp):
        if (atk := state.attack_at(unit, unit.pos)) != unit.atk:
            state.units[unit.id] = unit._replace(atk=atk)


def _cooling(side: Side) -> Side:
    return side._replace(artifact_state=COOLING, artifact_wait=side.artifact.cool_down)


def _use(state: State, action: Use) -> None:
    pos, camp = check_use(state, action), state.camp
    side = state.sides[camp]
    artifact, figures = side.artifact, side.artifact.figures
    side = side._replace(mana=side.mana - artifact.cost, artifact_state=IN_USE, artifact_pos=pos)
    state.sides[camp] = _cooling(side) if artifact in (HOLY_LIGHT, WIND_BLESSING) else side
    if artifact == SALAMANDER_SHIELD:
        assert isinstance(action.target, int)
        unit, extra = state.units[action.target], figures["hp_up"]
        state.units[unit.id] = unit._replace(hp=unit.hp + extra, max_hp=unit.max_hp + extra, holy_shield=True)
        return
    area = within(pos, figures["affect_range"])
    if artifact == INFERNO_FLAME:
        _deal(state, [(unit.id, figures["damage"]) for unit in state.units_in(area, 1 - camp)])
        _bring_in(state, INFERNO, pos)
    elif artifact == HOLY_LIGHT:
        for unit in state.units_in(area, camp):
            state.units[unit.id] = unit._replace(hp=unit.max_hp, light_rounds=figures["effect_rounds"])
        _refresh_attack(state, camp, area)
    else:
        for unit in state.units_in(area, camp):
            state.units[unit.id] = unit._replace(ready=True)


_EFFECTS: dict[type, Callable[[State, Any], None]] = {
    Summon: _summon,
    Move: _move,
    Attack: _attack,
    Use: _use,
    EndRound: _end_round,
    Surrender: _surrender,
}
