// The cards. A test holds these figures and codes to the game's Data.json.
#pragma once

#include <stdexcept>

namespace judger::miracle {

// The values are the codes on the wire.
enum class Creature { Archer, Swordsman, BlackBat, Priest, VolcanoDragon, Inferno, FrostDragon };
enum class ArtifactType { HolyLight, SalamanderShield, InfernoFlame, WindBlessing };
enum class ArtifactState { Ready, InUse, CoolingDown };
enum class TargetType { Pos, Unit };

inline const char* name(Creature creature) {
    static constexpr const char* names[] = {"Archer",        "Swordsman", "BlackBat",   "Priest",
                                            "VolcanoDragon", "Inferno",   "FrostDragon"};
    return names[static_cast<int>(creature)];
}

inline const char* name(ArtifactType artifact) {
    static constexpr const char* names[] = {"HolyLight", "SalamanderShield", "InfernoFlame", "WindBlessing"};
    return names[static_cast<int>(artifact)];
}

struct Card {
    int cost, atk, max_hp, min_atk_range, max_atk_range, max_move, cool_down;
    bool flying, atk_flying;
};

// Levels are 1 to 3; an Inferno has only 1.
inline const Card& card(Creature creature, int level) {
    static constexpr Card cards[7][3] = {
        {{2, 1, 2, 3, 4, 3, 4, 0, 1}, {4, 2, 3, 3, 4, 3, 4, 0, 1}, {6, 3, 4, 3, 4, 3, 4, 0, 1}},  // Archer
        {{2, 2, 2, 1, 1, 3, 2, 0, 0}, {4, 4, 4, 1, 1, 3, 2, 0, 0}, {6, 6, 6, 1, 1, 3, 3, 0, 0}},  // Swordsman
        {{2, 1, 1, 0, 1, 4, 3, 1, 1}, {3, 2, 1, 0, 1, 4, 3, 1, 1}, {6, 4, 2, 0, 1, 5, 4, 1, 1}},  // BlackBat
        {{2, 0, 3, 0, 1, 5, 3, 0, 1}, {4, 0, 4, 0, 1, 5, 3, 0, 1}, {7, 0, 6, 0, 2, 5, 5, 0, 1}},  // Priest
        {{5, 3, 5, 1, 2, 2, 5, 0, 0}, {7, 4, 7, 1, 2, 2, 5, 0, 0}, {9, 5, 9, 1, 2, 2, 5, 0, 0}},  // Volcano
        {{0, 8, 12, 0, 1, 3, 999, 0, 1}, {}, {}},                                                 // Inferno
        {{5, 3, 4, 0, 2, 2, 4, 0, 1}, {7, 4, 6, 0, 2, 2, 4, 0, 1}, {9, 5, 8, 0, 2, 2, 5, 0, 1}},  // Frost
    };
    if (level < 1 || level > (creature == Creature::Inferno ? 1 : 3)) {
        throw std::out_of_range("card(): a level is 1, 2 or 3, and an Inferno's is 1");
    }
    return cards[static_cast<int>(creature)][level - 1];
}

}  // namespace judger::miracle
