"""The state message as objects, under the original SDK's names."""

from __future__ import annotations

from collections.abc import Iterable

from judger_logic.miracle import board
from judger_logic.miracle.cards import (
    ARTIFACT_NAMES,
    ARTIFACT_STATES,
    CREATURE_NAMES,
    CREATURES,
    TARGET_TYPES,
    Creature,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Pos = board.Pos

# A name's index is its code on the wire.
UNIT_TYPE = list(CREATURE_NAMES)
ARTIFACT_NAME = list(ARTIFACT_NAMES)
ARTIFACT_STATE = list(ARTIFACT_STATES)
ARTIFACT_TARGET = list(TARGET_TYPES)

_BLANK_UNIT = [-1, -1, 0, 0, 0, 0, 0, (0, 0), 0, 0, board.NOWHERE, 0, 0, 0, 0, 0, 0, 0]


class _Printable:
    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in vars(self).items())})"


class Unit(_Printable):
    """A creature on the board, as of one state. Look it up again by `id` after an action."""

    def __init__(self, fields: list[Any] = _BLANK_UNIT) -> None:
        self.id: int = fields[0]
        self.camp: int = fields[1]
        self.type: str = CREATURE_NAMES[fields[2]]
        self.cost: int = fields[3]
        self.atk: int = fields[4]  # with bonuses
        self.max_hp: int = fields[5]
        self.hp: int = fields[6]
        self.atk_range: tuple[int, int] = tuple(fields[7])  # nearest and farthest
        self.max_move: int = fields[8]
        self.cool_down: int = fields[9]  # of its copy, once it has died
        self.pos: Pos = tuple(fields[10])
        self.level: int = fields[11]
        self.flying = bool(fields[12])
        self.atk_flying = bool(fields[13])
        self.agility = bool(fields[14])
        self.holy_shield = bool(fields[15])
        self.can_atk = bool(fields[16])  # these two are always equal: a unit moves or attacks, once
        self.can_move = bool(fields[17])

    # A simulator's `Piece` has these two, so that code written for one works on the other.

    @property
    def card(self) -> Creature:
        return CREATURES[self.type][self.level]

    @property
    def ready(self) -> bool:
        return self.can_move


class Barrack(_Printable):
    """A barrack on the board. `camp` is its owner, or -1."""

    def __init__(
        self, pos: Pos = board.NOWHERE, camp: int = board.NEUTRAL, summon_pos_list: Iterable[Pos] = ()
    ) -> None:
        self.pos = pos
        self.camp = camp
        self.summon_pos_list = list(summon_pos_list)


class Miracle(_Printable):
    """A camp's miracle. Attack it by its `id`, which is its camp."""

    flying = False

    def __init__(self, camp: int) -> None:
        self.id = self.camp = camp
        self.max_hp = self.hp = board.MIRACLE_HP
        self.pos = board.MIRACLES[camp]
        self.summon_pos_list = list(board.HOME_SPAWNS[camp])


class Obstacle(_Printable):
    """A cell of type "Abyss" or "Miracle"."""

    def __init__(self, type: str, pos: Pos, allow_flying: bool, allow_ground: bool) -> None:
        self.type = type
        self.pos = pos
        self.allow_flying = allow_flying
        self.allow_ground = allow_ground


class Map:
    """The board and all that stands on it.

    Barracks and miracles are updated in place; units are new in each state.
    """

    def __init__(self) -> None:
        self.units: list[Unit] = []
        self.barracks = [
            Barrack(pos, board.NEUTRAL, points)
            for pos, points in zip(board.BARRACKS, board.BARRACK_SPAWNS, strict=True)
        ]
        self.miracles = [Miracle(0), Miracle(1)]
        abyss = [Obstacle("Abyss", pos, True, False) for pos in sorted(board.ABYSS)]
        self.flying_obstacles = [Obstacle("Miracle", pos, False, False) for pos in board.MIRACLES]
        self.ground_obstacles = abyss + self.flying_obstacles
        self.obstacles = abyss + self.flying_obstacles

    def update(self, fields: dict[str, Any]) -> None:
        self.units = [Unit(unit) for unit in fields["units"]]
        for barrack, camp in zip(self.barracks, fields["barracks"], strict=True):
            barrack.camp = camp
        for miracle, hp in zip(self.miracles, fields["miracles"], strict=True):
            miracle.hp = hp


class Artifact(_Printable):
    def __init__(self, fields: list[Any]) -> None:
        self.id: int = fields[0]
        self.camp: int = fields[0]
        self.name: str = ARTIFACT_NAMES[fields[1]]
        self.cost: int = fields[2]
        self.max_cool_down: int = fields[3]
        self.cool_down_time: int = fields[4]  # its owner's rounds until it is ready
        self.state: str = ARTIFACT_STATES[fields[5]]  # "Ready", "In Use" or "Cooling Down"
        self.target_type: str = TARGET_TYPES[fields[6]]  # "Pos" or "Unit"
        self.last_used_pos: Pos = tuple(fields[7])


class CreatureCapacity(_Printable):
    """A camp's copies of one creature: how many are free, and how long each dead one still cools."""

    def __init__(self, fields: list[Any]) -> None:
        self.type: str = CREATURE_NAMES[fields[0]]
        self.available_count: int = fields[1]
        self.cool_down_list: list[int] = list(fields[2])


class Player(_Printable):
    def __init__(self, camp: int, fields: list[Any] | None = None) -> None:
        artifacts, mana, max_mana, capacities, summoned = fields or ([], camp + 1, camp + 1, [], [])
        self.camp = camp
        self.artifact = [Artifact(artifact) for artifact in artifacts]  # a list of one
        self.mana: int = mana
        self.max_mana: int = max_mana
        self.creature_capacity = [CreatureCapacity(capacity) for capacity in capacities]
        self.new_summoned_id_list: list[int] = list(summoned)
