// The position before round 0: the decks, and a seeded opening.
#pragma once

#include <cstdio>
#include <stdexcept>
#include <utility>

#include "rules.hpp"
#include "sha256.hpp"

namespace judger::miracle::detail {

inline Position empty_board(const Deck& first, const Deck& second) {
    Position game{};
    game.next_id = FIRST_UNIT_ID;
    for (int& owner : game.barracks) owner = NEUTRAL;
    for (const int camp : {0, 1}) {
        const Deck& deck = camp ? second : first;
        game.miracles[camp] = MIRACLE_HP;
        Side& side = game.sides[camp];
        side.mana = side.max_mana = camp + 1;
        side.artifact = deck.artifact;
        side.artifact_pos = NOWHERE;
        if (static_cast<std::size_t>(deck.artifact) >= std::size(ARTIFACT_NAMES)) {
            throw std::invalid_argument("a deck needs one of the four artifacts");
        }
        for (int i = 0; i < DECK_SIZE; ++i) {
            const Creature type = side.stocks[i].type = deck.creatures[i];
            const bool known = static_cast<std::size_t>(type) < std::size(CREATURE_NAMES);
            if (!known || type == Creature::Inferno || side.stock_index(type) != i) {
                throw std::invalid_argument(
                    "a deck needs three different creatures, and cannot hold Inferno");
            }
            side.stocks[i].free = static_cast<short>(copies(type, 0));
        }
    }
    return game;
}

// Gives each camp one level 1 unit of each creature in its deck, on the cells that the referee would pick.
inline void place_opening(Position& game, std::uint64_t seed) {
    std::array<std::pair<std::array<std::uint32_t, 8>, Pos>, std::size(OPENING_CELLS)> draws;
    for (std::size_t i = 0; i < draws.size(); ++i) {
        const Pos pos = OPENING_CELLS[i];
        char text[56];
        std::snprintf(text, sizeof text, "%llu (%d, %d, %d)", 0ULL + seed, pos.x, pos.y, pos.z);
        draws[i] = {sha256(text), pos};
    }
    std::partial_sort(draws.begin(), draws.begin() + DECK_SIZE, draws.end());
    for (const int camp : {0, 1}) {
        for (int i = 0; i < DECK_SIZE; ++i) {
            const Pos pos = draws[i].second;
            deploy(game, camp, game.sides[camp].stocks[i].type, 1, cell_index(camp ? -pos : pos));
        }
    }
}

}  // namespace judger::miracle::detail
