"""Writes the C++ SDK's tables.hpp from the Python rules. Run `python -m tests.sdk.cpp.tables`."""

import re
import textwrap

from judger_logic.miracle import board, cards, limits, masks, opening, rules, state
from tests.support import ROOT

HEADER = ROOT / "sdk/cpp/judger/miracle/tables.hpp"
CARD_FIELDS = ["cost", "atk", "max_hp", "min_atk_range", "max_atk_range", "max_move", "cool_down"]
CARD_FIELDS += ["flying", "atk_flying", "radius", "splash"]


def header():
    creatures = [cards.CREATURES[name] for name in cards.CREATURE_NAMES]
    artifacts = [cards.ARTIFACTS[name] for name in cards.ARTIFACT_NAMES]
    lines = [
        "// The figures of the cards and the map, written from the referee's own. Do not edit them here:",
        "// in judger's repository, `python -m tests.sdk.cpp.tables` writes this file again.",
        '#pragma once\n\n#include <array>\n\n#include "cells.hpp"\n\nnamespace judger::miracle {\n',
        "// The values are the codes on the wire.",
        _enum("Creature", cards.CREATURE_NAMES),
        _enum("ArtifactType", cards.ARTIFACT_NAMES),
        _enum("ArtifactState", cards.ARTIFACT_STATES),
        _enum("TargetType", cards.TARGET_TYPES),
        "\nstruct Card {",
        f"    int {', '.join(CARD_FIELDS[:7])};",
        "    bool flying, atk_flying;",
        "    int radius, splash;  // of a Priest and of a VolcanoDragon, and 0 for the others",
        "};\n",
        *(
            _constant(f"std::array<Pos, {len(cells)}> {name}", [_cells(cells)])
            for name, cells in _named(board, "DIRECTIONS MIRACLES BARRACKS")
        ),
        "\nnamespace detail {\n",
        _constant("const char* CREATURE_NAMES[]", cards.CREATURE_NAMES),
        _constant("const char* ARTIFACT_NAMES[]", cards.ARTIFACT_NAMES),
        "\n// By creature and level. Level 0 is a blank.",
        f"inline constexpr Card CARDS[][{len(cards.LEVELS) + 1}] = {{",
        *map(_levels, creatures),
        "};\n",
        "// By creature: at the start, and from each of EXTRA_COPY_ROUNDS.",
        _constant("int COPIES[][3]", [each[1].copies for each in creatures]),
        _constant("int EXTRA_COPY_ROUNDS[]", cards.EXTRA_COPY_ROUNDS),
        "\n// By artifact.",
        _constant("int ARTIFACT_COSTS[]", [card.cost for card in artifacts]),
        _constant("int ARTIFACT_COOL_DOWNS[]", [card.cool_down for card in artifacts]),
        "",
        *(_constant(f"int {name}", value) for name, value in _figures(artifacts)),
        "",
        _constant("Pos NOWHERE", board.NOWHERE),
        _constant("Pos HOME_SPAWNS[][5]", [_cells(cells) for cells in board.HOME_SPAWNS]),
        _constant("Pos BARRACK_SPAWNS[][3]", [_cells(cells) for cells in board.BARRACK_SPAWNS]),
        _constant("Pos OPENING_CELLS[]", _cells(opening.CELLS)),
        "\n// Every cell, those where a flyer can be, and those where any unit can.",
        *(_mask(*each) for each in (("GRID", masks.GRID_MASK), ("SKY", masks.SKY), ("LAND", masks.LAND))),
        "\n}  // namespace detail\n}  // namespace judger::miracle\n",
    ]
    return "\n".join(lines)


def _levels(levels):
    figures = [_cpp([getattr(card, key) for key in CARD_FIELDS]) for card in levels[1:]]
    return f"    // {levels[1].type}\n    {{{{}}, " + ",\n         ".join(figures) + "},"


def _figures(artifacts):
    for card in artifacts:
        prefix = "".join(f"_{letter}" if letter.isupper() else letter for letter in card.name)[1:]
        yield from ((f"{prefix}_{key}".upper(), value) for key, value in card.figures.items())
    yield from _named(board, "MIRACLE_HP NEUTRAL")
    yield from _named(cards, "DECK_SIZE")
    yield from _named(limits, "INIT_SECONDS ROUND_SECONDS")
    yield from _named(rules, "LAST_ROUND MAX_MANA")
    yield from _named(state, "FIRST_UNIT_ID POINTS_PER_MIRACLE_HP")
    deck_copies = sorted(max(cards.CREATURES[name][1].copies) for name in cards.DECK_CREATURES)
    yield "MAX_COPIES", deck_copies[-1]
    yield "MAX_DECK_COPIES", sum(deck_copies[-cards.DECK_SIZE :])
    every_card = [card for levels in cards.CREATURES.values() for card in levels]
    yield "MAX_STEPS", max(card.max_move for card in every_card)
    yield "MAX_RANGE", max(max(card.max_atk_range, card.radius) for card in every_card)


def _named(module, names):
    return [(name, getattr(module, name)) for name in names.split()]


def _cells(cells):
    return [cell[:2] for cell in cells]


def _cpp(value):
    if isinstance(value, list | tuple):
        return "{" + ", ".join(map(_cpp, value)) + "}"
    return f'"{value}"' if isinstance(value, str) else f"{value:d}"


def _wrap(line):
    unbroken = re.sub(r"{[^{}]{1,12}}", lambda group: group[0].replace(" ", "~"), line)
    return textwrap.fill(unbroken, 110, subsequent_indent="    ").replace("~", " ")


def _constant(declaration, value):
    return _wrap(f"inline constexpr {declaration} = {_cpp(value)};")


def _enum(name, members):
    return f"enum class {name} {{ {', '.join(member.replace(' ', '') for member in members)} }};"


def _mask(name, mask):
    words = ", ".join(hex(mask >> shift & 2**64 - 1) for shift in range(0, mask.bit_length(), 64))
    return _wrap(f"inline constexpr Cells {name} = {{{{{words}}}}};")


if __name__ == "__main__":
    HEADER.write_text(header())
