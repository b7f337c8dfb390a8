"""The cards and the wire's code tables, as Data.json gives them.

That file keeps the original game's keys, because bots read it as `card.DATA`.
"""

import json
import os

with open(os.path.join(os.path.dirname(__file__), "Data.json"), "rb") as _file:
    DATA = json.load(_file)

# A name's index is its code on the wire.
CREATURE_NAMES: list[str] = list(DATA["UnitNameParsed"])
ARTIFACT_NAMES: list[str] = list(DATA["ArtifactNameParsed"])
ARTIFACT_STATES: list[str] = list(DATA["ArtifactStateParsed"])
TARGET_TYPES: list[str] = list(DATA["ArtifactTargetParsed"])

READY, IN_USE, COOLING = ARTIFACT_STATES
EXTRA_COPY_ROUNDS: list[int] = [turn - 1 for turn in DATA["CreatureCapacityLevelUpTurn"]]  # turns are from 1


class Creature:
    """One level of one creature. Level 0 is a blank, so that a list of levels can be indexed by level."""

    def __init__(self, name: str, level: int) -> None:
        data = DATA["UnitData"][name]

        def figure(key: str) -> int:
            return int(data[key][level - 1]) if level and key in data else 0

        near, far = data["atk_range"][level - 1] if level else (0, 0)
        self.type = name
        self.level = level
        self.cost = figure("cost")
        self.atk = figure("atk")
        self.max_hp = figure("hp")
        self.min_atk_range: int = near
        self.max_atk_range: int = far
        self.max_move = figure("max_move")
        self.cool_down = figure("cool_down")
        self.radius = figure("heal_range")  # of a Priest's bonus and healing
        self.splash = figure("splash_damage")
        self.flying: bool = data["flying"]
        self.atk_flying: bool = data["atk_flying"]
        self.agility: bool = data["agility"]
        self.holy_shield: bool = data["holy_shield"]
        self.copies: list[int] = data["duplicate"]  # at the start, and from each of EXTRA_COPY_ROUNDS
        self.available_count = figure("duplicate")  # the original SDK's name; the rules go by `copies`

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Creature) and (self.type, self.level) == (other.type, other.level)

    def __hash__(self) -> int:
        return hash((self.type, self.level))

    def __repr__(self) -> str:
        return f"Creature({self.type!r}, {self.level})"


class ArtifactCard:
    def __init__(self, name: str) -> None:
        self.name = name
        data = DATA["Artifacts"][name]
        self.target_type: str = data["target_type"]
        self.figures = {key: value for key, value in data.items() if isinstance(value, int)}  # of its effect
        self.cost = self.figures.pop("cost")
        self.cool_down = self.figures.pop("cool_down")

    def __eq__(self, other: object) -> bool:
        """Compare by name, so that the rules still know a card that was deep-copied or pickled."""
        return isinstance(other, ArtifactCard) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"ArtifactCard({self.name!r})"


CREATURES = {
    name: [Creature(name, level) for level in range(len(data["cost"]) + 1)]
    for name, data in DATA["UnitData"].items()
}
ARTIFACTS = {name: ArtifactCard(name) for name in ARTIFACT_NAMES}
DECK_CREATURES = [name for name, levels in CREATURES.items() if levels[1].copies[0]]
DECK_SIZE = 3
LEVELS = (1, 2, 3)

INFERNO = CREATURES["Inferno"][1]
HOLY_LIGHT = ARTIFACTS["HolyLight"]
SALAMANDER_SHIELD = ARTIFACTS["SalamanderShield"]
INFERNO_FLAME = ARTIFACTS["InfernoFlame"]
WIND_BLESSING = ARTIFACTS["WindBlessing"]
