"""The cards' figures, under the original SDK's names. Index a creature's list by level: `ARCHER[2].cost`."""

from judger_logic.miracle.cards import ARTIFACTS, CREATURES, DATA, INFERNO, ArtifactCard, Creature

__all__ = [
    "ARCHER", "BLACKBAT", "CARD_DICT", "DATA", "FROSTDRAGON", "HOLYLIGHT", "INFERNO", "INFERNOFLAME",
    "PRIEST", "SALAMANDERSHIELD", "SWORDSMAN", "VOLCANODRAGON", "VOLCANOGRAGON", "WINDBLESSING",
    "ArtifactCard", "Creature",
]  # fmt: skip

CARD_DICT = CREATURES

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
