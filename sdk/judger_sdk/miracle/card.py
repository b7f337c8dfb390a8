"""The cards' figures, under the original SDK's names. Index a creature's list by level: `ARCHER[2].cost`."""

from judger_logic.miracle.cards import ARTIFACTS, CREATURES, DATA, DECK_CREATURES, ArtifactCard, Creature

__all__ = [
    "ARCHER", "ARTIFACT_DATA", "BLACKBAT", "CARD_DICT", "CREATURE_DATA", "DATA", "FROSTDRAGON", "HOLYLIGHT",
    "INFERNO", "INFERNOFLAME", "PRIEST", "SALAMANDERSHIELD", "SWORDSMAN", "VOLCANODRAGON", "VOLCANOGRAGON",
    "WINDBLESSING", "Artifact", "ArtifactCard", "Creature", "get_artifact_data", "get_creature_data",
]  # fmt: skip

Artifact = ArtifactCard
CREATURE_DATA = DATA["UnitData"]
ARTIFACT_DATA = DATA["Artifacts"]
CARD_DICT = {name: CREATURES[name] for name in DECK_CREATURES}

ARCHER = CARD_DICT["Archer"]
SWORDSMAN = CARD_DICT["Swordsman"]
BLACKBAT = CARD_DICT["BlackBat"]
PRIEST = CARD_DICT["Priest"]
VOLCANODRAGON = VOLCANOGRAGON = CARD_DICT["VolcanoDragon"]  # the second is the original's spelling
FROSTDRAGON = CARD_DICT["FrostDragon"]

HOLYLIGHT = ARTIFACTS["HolyLight"]
SALAMANDERSHIELD = ARTIFACTS["SalamanderShield"]
INFERNOFLAME = ARTIFACTS["InfernoFlame"]
WINDBLESSING = ARTIFACTS["WindBlessing"]

INFERNO = Creature("Inferno", 1)
INFERNO.cost = INFERNOFLAME.cost  # what it takes to get one; on the board it has a cost of 0


def get_creature_data(name: str) -> list[Creature]:
    """Return a creature's cards, starting with level 1."""
    return CREATURES[name][1:]


def get_artifact_data(name: str) -> ArtifactCard:
    return ARTIFACTS[name]
