// The cards.
#pragma once

#include <stdexcept>

#include "tables.hpp"

namespace judger::miracle {

inline const char* name(Creature creature) { return detail::CREATURE_NAMES[static_cast<int>(creature)]; }
inline const char* name(ArtifactType artifact) { return detail::ARTIFACT_NAMES[static_cast<int>(artifact)]; }

// Levels are 1 to 3; an Inferno has only 1.
inline const Card& card(Creature creature, int level) {
    if (level < 1 || level > (creature == Creature::Inferno ? 1 : 3)) {
        throw std::out_of_range("card(): a level is 1, 2 or 3, and an Inferno's is 1");
    }
    return detail::CARDS[static_cast<int>(creature)][level];
}

namespace detail {

// A creature and its level as one number.
constexpr int card_code(Creature creature, int level) { return static_cast<int>(creature) << 2 | level; }

// How many a deck has in that round.
constexpr int copies(Creature creature, int round) {
    return COPIES[static_cast<int>(creature)]
                 [(round >= EXTRA_COPY_ROUNDS[0]) + (round >= EXTRA_COPY_ROUNDS[1])];
}

}  // namespace detail
}  // namespace judger::miracle
