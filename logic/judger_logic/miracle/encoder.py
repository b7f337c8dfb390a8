"""Writes the state message. A step changes few pieces, so the text of the others is remembered."""

from functools import cache, lru_cache

from judger_logic.miracle.board import GRID, NOWHERE
from judger_logic.miracle.cards import (
    ARTIFACT_NAMES,
    ARTIFACT_STATES,
    CREATURE_NAMES,
    CREATURES,
    TARGET_TYPES,
)
from judger_logic.miracle.state import Piece, Side, State, Stock

_CELL = {pos: f"[{pos[0]},{pos[1]},{pos[2]}]" for pos in (*GRID, NOWHERE)}


class Encoder:
    """Writes the states of one game, which it takes in order, as messages."""

    def __init__(self) -> None:
        self._pieces: dict[int, Piece] = {}  # as last written
        self._texts: dict[int, str] = {}
        self._sides: list[Side] = []
        self._players = ""

    def encode(self, state: State) -> str:
        pieces, texts = self._pieces, self._texts
        for unit_id, unit in state.units.items():
            if pieces.get(unit_id) is not unit:
                pieces[unit_id], texts[unit_id] = unit, _unit(unit)
        if len(texts) > len(state.units):
            for dead in texts.keys() - state.units.keys():
                del pieces[dead], texts[dead]
        if state.sides != self._sides:
            first, second = self._sides = state.sides.copy()
            self._players = f"{_side(0, first)},{_side(1, second)}"
        return (
            f'{{"map":{{"units":[{",".join(texts.values())}],{_sites(*state.barracks, *state.miracles)}}},'
            f'"players":[{self._players}],"round":{state.round},"camp":{state.round % 2}}}'
        )


def _unit(piece: Piece) -> str:
    unit_id, camp, card, pos, atk, hp, max_hp, ready, shield, _ = piece
    name, movement, traits = _card(card.type, card.level)
    flags = ("1," if shield else "0,") + ("1,1" if ready else "0,0")
    return f"[{unit_id},{camp},{name},{atk},{max_hp},{hp},{movement},{_CELL[pos]},{traits},{flags}]"


@cache
def _card(creature: str, level: int) -> tuple[str, str, str]:
    """Return the three runs of a unit's fields that come from its card."""
    card = CREATURES[creature][level]
    return (
        f"{CREATURE_NAMES.index(card.type)},{card.cost}",
        f"[{card.min_atk_range},{card.max_atk_range}],{card.max_move},{card.cool_down}",
        f"{card.level},{card.flying:d},{card.atk_flying:d},{card.agility:d}",
    )


@lru_cache(maxsize=16)
def _sites(*figures: int) -> str:
    return f'"barracks":[{_numbers(figures[:-2])}],"miracles":[{_numbers(figures[-2:])}]'


@lru_cache(maxsize=256)
def _side(camp: int, side: Side) -> str:
    card = side.artifact
    artifact = (
        f"{camp},{ARTIFACT_NAMES.index(card.name)},{card.cost},{card.cool_down},{side.artifact_wait},"
        f"{ARTIFACT_STATES.index(side.artifact_state)},{TARGET_TYPES.index(card.target_type)},"
        f"{_CELL[side.artifact_pos]}"
    )
    stocks = ",".join(map(_stock, side.stocks))
    return f"[[[{artifact}]],{side.mana},{side.max_mana},[{stocks}],[{_numbers(side.summoned)}]]"


@lru_cache(maxsize=256)
def _stock(stock: Stock) -> str:
    return f"[{CREATURE_NAMES.index(stock.type)},{stock.free},[{_numbers(stock.cooling)}]]"


def _numbers(numbers: tuple[int, ...]) -> str:
    return ",".join(map(str, numbers))
