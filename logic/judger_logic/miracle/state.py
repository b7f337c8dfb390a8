"""A position, and what can be read from it. `rules` changes it.

Pieces and sides are immutable and are replaced when they change. That makes a copy cheap,
and lets the encoder remember the text of each.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from judger_logic.by_value import ByValue
from judger_logic.miracle.actions import Deck
from judger_logic.miracle.board import BARRACKS, MIRACLE_HP, MIRACLES, NEUTRAL, NOWHERE, Pos
from judger_logic.miracle.cards import (
    ARTIFACTS,
    CREATURES,
    HOLY_LIGHT,
    INFERNO,
    INFERNO_FLAME,
    READY,
    ArtifactCard,
    Creature,
)
from judger_logic.miracle.masks import BIT, LAND, SKY, grow, ring, within

FIRST_UNIT_ID = 3
POINTS_PER_MIRACLE_HP = 1000

_State = TypeVar("_State", bound="State")


class Piece(NamedTuple):
    """A unit on the board. It also answers to all the names of the SDK's `Unit`."""

    id: int
    camp: int
    card: Creature
    pos: Pos
    atk: int  # with bonuses
    hp: int
    max_hp: int
    ready: bool = False
    holy_shield: bool = False
    light_rounds: int = 0  # of HolyLight's bonus, this round included

    def __str__(self) -> str:
        return f"{self.card.type} {self.id}"

    @property
    def type(self) -> str:
        return self.card.type

    @property
    def level(self) -> int:
        return self.card.level

    @property
    def cost(self) -> int:
        return self.card.cost

    @property
    def atk_range(self) -> tuple[int, int]:
        return self.card.min_atk_range, self.card.max_atk_range

    @property
    def max_move(self) -> int:
        return self.card.max_move

    @property
    def cool_down(self) -> int:
        return self.card.cool_down

    @property
    def flying(self) -> bool:
        return self.card.flying

    @property
    def atk_flying(self) -> bool:
        return self.card.atk_flying

    @property
    def agility(self) -> bool:
        return self.card.agility

    @property
    def can_atk(self) -> bool:
        return self.ready

    @property
    def can_move(self) -> bool:
        return self.ready

    @property
    def wears_salamander(self) -> bool:
        return self.max_hp > self.card.max_hp

    @property
    def keeps_artifact_in_use(self) -> bool:
        return self.wears_salamander or self.card.type == INFERNO.type

    # The two commonest changes are spelt out, as `_replace` takes three times as long.

    def moved(self, pos: Pos, atk: int) -> Piece:
        unit_id, camp, card, _, _, hp, max_hp, _, shield, light_rounds = self
        return Piece(unit_id, camp, card, pos, atk, hp, max_hp, False, shield, light_rounds)

    def readied(self) -> Piece:
        """Return the unit as it is at the start of its owner's round."""
        unit_id, camp, card, pos, atk, hp, max_hp, ready, had_shield, light_rounds = self
        shield = self.wears_salamander
        if ready and shield == had_shield:
            return self
        return Piece(unit_id, camp, card, pos, atk, hp, max_hp, True, shield, light_rounds)

    def range_mask(self) -> int:
        return ring(self.pos, self.card.min_atk_range, self.card.max_atk_range)

    def can_hit(self, other: Piece) -> bool:
        """Tell whether the target is in its reach, whatever its readiness and camp."""
        if self.atk <= 0 or (other.card.flying and not self.card.atk_flying):
            return False
        return bool(self.range_mask() & BIT[other.pos])


class Stock(NamedTuple):
    """A camp's copies of one creature, less those on the board."""

    type: str
    free: int
    cooling: tuple[int, ...] = ()


class Side(NamedTuple):
    """What a camp holds off the board."""

    mana: int
    max_mana: int
    stocks: tuple[Stock, ...]
    artifact: ArtifactCard
    artifact_state: str = READY
    artifact_wait: int = 0
    artifact_pos: Pos = NOWHERE
    summoned: tuple[int, ...] = ()

    def stock(self, creature: str) -> Stock | None:
        for stock in self.stocks:
            if stock.type == creature:
                return stock
        return None

    def with_stock(self, new: Stock) -> Side:
        return self._replace(stocks=tuple([new if old.type == new.type else old for old in self.stocks]))


class State(ByValue):
    def __init__(self, decks: Sequence[Deck]) -> None:
        """Make an empty board, before round 0 has started."""
        self.round = 0
        self.sides = [_new_side(camp, deck) for camp, deck in enumerate(decks)]
        self.units: dict[int, Piece] = {}  # in id order
        self.barracks = [NEUTRAL] * len(BARRACKS)
        self.miracles = [MIRACLE_HP, MIRACLE_HP]
        self.kill_points = [0, 0]
        self.next_id = FIRST_UNIT_ID
        self.final_scores: tuple[int, int] | None = None
        # Both follow `units`, through `put` and `lift`.
        self.occupied = [[0, 0], [0, 0]]  # masks, by [flying][camp]
        self.auras: list[dict[int, int]] = [{}, {}]  # masks, by [camp][a Priest's id]

    def copy(self: _State) -> _State:
        """Return an independent position."""
        copied = object.__new__(type(self))
        copied.round = self.round
        copied.sides = self.sides.copy()
        copied.units = self.units.copy()
        copied.barracks = self.barracks.copy()
        copied.miracles = self.miracles.copy()
        copied.kill_points = self.kill_points.copy()
        copied.next_id = self.next_id
        copied.final_scores = self.final_scores
        copied.occupied = [self.occupied[0].copy(), self.occupied[1].copy()]
        copied.auras = [self.auras[0].copy(), self.auras[1].copy()]
        return copied

    def _value(self) -> tuple[object, ...]:
        board = (*self.units.values(), *self.barracks, *self.miracles)
        return self.round, *self.sides, board, *self.kill_points, self.next_id, self.final_scores

    @property
    def camp(self) -> int:
        """Whose round it is."""
        return self.round % 2

    def score(self, camp: int) -> int:
        """Return the points earned so far.

        `final_scores` also has the tie-break and the effect of a forfeit.
        """
        return POINTS_PER_MIRACLE_HP * (MIRACLE_HP - self.miracles[1 - camp]) + self.kill_points[camp]

    def put(self, piece: Piece) -> None:
        """Stand a new or lifted piece on its cell."""
        self.units[piece.id] = piece
        self.occupied[piece.card.flying][piece.camp] |= BIT[piece.pos]
        if piece.card.radius:
            self.auras[piece.camp][piece.id] = within(piece.pos, piece.card.radius)

    def lift(self, piece: Piece) -> None:
        """Free its cell. It keeps its place in `units`, so that a move leaves them in id order."""
        self.occupied[piece.card.flying][piece.camp] ^= BIT[piece.pos]
        if piece.card.radius:
            del self.auras[piece.camp][piece.id]

    def layer_mask(self, flying: bool) -> int:
        first, second = self.occupied[flying]
        return first | second

    def unit_at(self, pos: Pos, flying: bool) -> Piece | None:
        return next((u for u in self.units.values() if u.pos == pos and u.card.flying == flying), None)

    def units_in(self, mask: int, camp: int) -> list[Piece]:
        return [unit for unit in self.units.values() if unit.camp == camp and BIT[unit.pos] & mask]

    def attack_at(self, piece: Piece, pos: Pos) -> int:
        """Return what its attack would be on that cell."""
        atk = piece.card.atk + (HOLY_LIGHT.figures["atk_up"] if piece.light_rounds else 0)
        for priest, aura in self.auras[piece.camp].items():
            if aura & BIT[pos] and priest != piece.id:
                atk += 1
        return atk

    def reach_mask(self, piece: Piece) -> int:
        """Return the cells that it could move to, whatever its readiness."""
        flying, enemy = piece.card.flying, 1 - piece.camp
        layer = self.occupied[flying]
        free = unseen = (SKY if flying else LAND) ^ layer[0] ^ layer[1]
        passable = ~(grow(layer[enemy]) | self.occupied[not flying][enemy])
        frontier = BIT[piece.pos]
        for _ in range(piece.card.max_move):
            frontier = grow(frontier) & unseen
            unseen ^= frontier
            frontier &= passable
        return free ^ unseen

    def flame_mask(self, camp: int) -> int:
        """Return the cells at which that camp could aim InfernoFlame."""
        near = within(MIRACLES[camp], INFERNO_FLAME.figures["miracle_range"])
        for pos, owner in zip(BARRACKS, self.barracks, strict=True):
            if owner == camp:
                near |= within(pos, INFERNO_FLAME.figures["barrack_range"])
        return near & LAND & ~self.layer_mask(flying=False)


def _new_side(camp: int, deck: Deck) -> Side:
    stocks = tuple(Stock(name, CREATURES[name][1].copies[0]) for name in deck.creatures)
    return Side(mana=camp + 1, max_mana=camp + 1, stocks=stocks, artifact=ARTIFACTS[deck.artifact])
