"""Declares Miracle's messages for the kits.

The referee has its own encoder and parser, which are faster, and a test holds these classes to them.
"""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Literal, NamedTuple

from judger_logic.messages import Messages, Turn, copy_of
from judger_logic.miracle.limits import INIT_SECONDS, ROUND_SECONDS


class Creature(IntEnum):
    """A creature, as a state gives it."""

    ARCHER = 0
    SWORDSMAN = 1
    BLACK_BAT = 2
    PRIEST = 3
    VOLCANO_DRAGON = 4
    INFERNO = 5
    FROST_DRAGON = 6


class CreatureName(StrEnum):
    """A creature, as an action names it."""

    ARCHER = "Archer"
    SWORDSMAN = "Swordsman"
    BLACK_BAT = "BlackBat"
    PRIEST = "Priest"
    VOLCANO_DRAGON = "VolcanoDragon"
    FROST_DRAGON = "FrostDragon"


class ArtifactKind(IntEnum):
    """An artifact, as a state gives it."""

    HOLY_LIGHT = 0
    SALAMANDER_SHIELD = 1
    INFERNO_FLAME = 2
    WIND_BLESSING = 3


class ArtifactName(StrEnum):
    """An artifact, as a deck names it."""

    HOLY_LIGHT = "HolyLight"
    SALAMANDER_SHIELD = "SalamanderShield"
    INFERNO_FLAME = "InfernoFlame"
    WIND_BLESSING = "WindBlessing"


class ArtifactState(IntEnum):
    """Whether an artifact can be used."""

    READY = 0
    IN_USE = 1
    COOLING = 2


class TargetType(IntEnum):
    """What an artifact is aimed at."""

    CELL = 0
    UNIT = 1


class Cell(NamedTuple):
    """A hexagon. Its coordinates add up to 0."""

    x: int
    y: int
    z: int


class Reach(NamedTuple):
    """The distances at which a unit can attack."""

    least: int
    most: int


class Unit(NamedTuple):
    """A creature on the board. Each of its last six fields is 0 or 1."""

    id: int
    camp: int
    creature: Creature
    cost: int
    attack: int
    max_hp: int
    hp: int
    reach: Reach
    steps: int
    cool_down: int
    position: Cell
    level: int
    flying: int
    hits_flyers: int
    agility: int
    holy_shield: int
    can_attack: int
    can_move: int


class Artifact(NamedTuple):
    """A camp's artifact."""

    id: int  # its owner's camp
    kind: ArtifactKind
    cost: int
    cool_down: int
    rounds_to_cool: int
    state: ArtifactState
    target_type: TargetType
    last_used_at: Cell  # -1, -1, -1 before its first use


class Copies(NamedTuple):
    """The copies that a camp has of one creature."""

    creature: Creature
    free: int
    cooling: list[int]  # the rounds that are left for each copy that cools


class Player(NamedTuple):
    """A camp's cards and mana."""

    artifacts: list[Artifact]  # always one
    mana: int
    max_mana: int
    copies: list[Copies]
    summoned: list[int]  # the ids of the units that it summoned in its latest round


@dataclass
class Board:
    """All that stands on the map."""

    units: list[Unit]
    barracks: list[int]  # the camp that owns each of the four, or -1
    miracles: list[int]  # the hp of each camp's


@dataclass
class Welcome:
    """The first message. Answer it with Init."""

    camp: int  # yours


@dataclass
class State:
    """It is your round. The state comes again after each action but EndRound and Surrender.

    An illegal action changes nothing, and the clock runs on.
    """

    map: Board
    players: list[Player]  # by camp
    round: int
    camp: int  # yours


@dataclass
class Deck:
    """The cards that you play with."""

    artifacts: list[ArtifactName]  # one
    creatures: list[CreatureName]  # three different ones


@dataclass
class Summoning:
    """What to summon, and where."""

    type: CreatureName
    level: int  # from 1 to 3
    position: Cell  # a spawn point of yours


@dataclass
class Movement:
    """Which unit moves, and where to."""

    mover: int  # its id
    position: Cell


@dataclass
class Blow:
    """Which unit attacks, and what."""

    attacker: int  # its id
    target: int  # a unit's id, or 0 or 1 for that camp's miracle


@dataclass
class CellAim:
    """The cell at which an artifact is aimed."""

    card: int  # the artifact's id
    target: Cell


@dataclass
class UnitAim:
    """The unit at which an artifact is aimed."""

    card: int  # the artifact's id
    target: int  # the unit's id


@dataclass
class _Action:
    player: int  # your camp
    round: int  # the state's, or 0 before the first state


@dataclass
class Init(_Action):
    """Chooses your deck."""

    operation_parameters: Deck
    operation_type: Literal["init"] = "init"


@dataclass
class Summon(_Action):
    """Summons a creature, for mana and a free copy."""

    operation_parameters: Summoning
    operation_type: Literal["summon"] = "summon"


@dataclass
class Move(_Action):
    """Moves a unit that is ready."""

    operation_parameters: Movement
    operation_type: Literal["move"] = "move"


@dataclass
class Attack(_Action):
    """Attacks with a unit that is ready."""

    operation_parameters: Blow
    operation_type: Literal["attack"] = "attack"


@dataclass
class UseOnCell(_Action):
    """Uses an artifact that is aimed at a cell."""

    operation_parameters: CellAim
    operation_type: Literal["use"] = "use"


@dataclass
class UseOnUnit(_Action):
    """Uses an artifact that is aimed at a unit."""

    operation_parameters: UnitAim
    operation_type: Literal["use"] = "use"


@dataclass
class EndRound(_Action):
    """Ends your round."""

    operation_type: Literal["endround"] = "endround"


@dataclass
class Surrender(_Action):
    """Gives up the game."""

    operation_type: Literal["surrender"] = "surrender"


_DECK = Deck([ArtifactName.HOLY_LIGHT], [CreatureName.SWORDSMAN, CreatureName.ARCHER, CreatureName.PRIEST])

MESSAGES = Messages(
    Welcome | State,
    Init | Summon | Move | Attack | UseOnCell | UseOnUnit | EndRound | Surrender,
    [
        Turn(Welcome, INIT_SECONDS, starter=Init(copy_of("camp"), 0, _DECK)),
        Turn(State, ROUND_SECONDS, starter=EndRound(copy_of("camp"), copy_of("round")), per="round"),
    ],
    examples=[
        Summon(0, 0, Summoning(CreatureName.ARCHER, 1, Cell(-6, 6, 0))),
        Move(0, 2, Movement(3, Cell(-4, 5, -1))),
        Attack(0, 8, Blow(3, 4)),
        UseOnCell(0, 20, CellAim(0, Cell(-4, 5, -1))),
        UseOnUnit(0, 20, UnitAim(0, 3)),
    ],
)
