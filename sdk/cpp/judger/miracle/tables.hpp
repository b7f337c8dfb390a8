// The figures of the cards and the map, written from the referee's own. Do not edit them here:
// in judger's repository, `python -m tests.sdk.cpp.tables` writes this file again.
#pragma once

#include <array>

#include "cells.hpp"

namespace judger::miracle {

// The values are the codes on the wire.
enum class Creature { Archer, Swordsman, BlackBat, Priest, VolcanoDragon, Inferno, FrostDragon };
enum class ArtifactType { HolyLight, SalamanderShield, InfernoFlame, WindBlessing };
enum class ArtifactState { Ready, InUse, CoolingDown };
enum class TargetType { Pos, Unit };

struct Card {
    int cost, atk, max_hp, min_atk_range, max_atk_range, max_move, cool_down;
    bool flying, atk_flying;
    int radius, splash;  // of a Priest and of a VolcanoDragon, and 0 for the others
};

inline constexpr std::array<Pos, 6> DIRECTIONS = {{{1, 0}, {1, -1}, {0, -1}, {-1, 0}, {-1, 1}, {0, 1}}};
inline constexpr std::array<Pos, 2> MIRACLES = {{{-7, 7}, {7, -7}}};
inline constexpr std::array<Pos, 4> BARRACKS = {{{-6, -6}, {6, 6}, {0, -5}, {0, 5}}};

namespace detail {

inline constexpr const char* CREATURE_NAMES[] = {"Archer", "Swordsman", "BlackBat", "Priest", "VolcanoDragon",
    "Inferno", "FrostDragon"};
inline constexpr const char* ARTIFACT_NAMES[] = {"HolyLight", "SalamanderShield", "InfernoFlame",
    "WindBlessing"};

// By creature and level. Level 0 is a blank.
inline constexpr Card CARDS[][4] = {
    // Archer
    {{}, {2, 1, 2, 3, 4, 3, 4, 0, 1, 0, 0},
         {4, 2, 3, 3, 4, 3, 4, 0, 1, 0, 0},
         {6, 3, 4, 3, 4, 3, 4, 0, 1, 0, 0}},
    // Swordsman
    {{}, {2, 2, 2, 1, 1, 3, 2, 0, 0, 0, 0},
         {4, 4, 4, 1, 1, 3, 2, 0, 0, 0, 0},
         {6, 6, 6, 1, 1, 3, 3, 0, 0, 0, 0}},
    // BlackBat
    {{}, {2, 1, 1, 0, 1, 4, 3, 1, 1, 0, 0},
         {3, 2, 1, 0, 1, 4, 3, 1, 1, 0, 0},
         {6, 4, 2, 0, 1, 5, 4, 1, 1, 0, 0}},
    // Priest
    {{}, {2, 0, 3, 0, 1, 5, 3, 0, 1, 2, 0},
         {4, 0, 4, 0, 1, 5, 3, 0, 1, 3, 0},
         {7, 0, 6, 0, 2, 5, 5, 0, 1, 3, 0}},
    // VolcanoDragon
    {{}, {5, 3, 5, 1, 2, 2, 5, 0, 0, 0, 3},
         {7, 4, 7, 1, 2, 2, 5, 0, 0, 0, 4},
         {9, 5, 9, 1, 2, 2, 5, 0, 0, 0, 5}},
    // Inferno
    {{}, {0, 8, 12, 0, 1, 3, 999, 0, 1, 0, 0}},
    // FrostDragon
    {{}, {5, 3, 4, 0, 2, 2, 4, 0, 1, 0, 0},
         {7, 4, 6, 0, 2, 2, 4, 0, 1, 0, 0},
         {9, 5, 8, 0, 2, 2, 5, 0, 1, 0, 0}},
};

// By creature: at the start, and from each of EXTRA_COPY_ROUNDS.
inline constexpr int COPIES[][3] = {{3, 4, 5}, {6, 7, 8}, {3, 4, 5}, {3, 4, 4}, {3, 4, 5}, {0, 0, 0},
    {3, 4, 5}};
inline constexpr int EXTRA_COPY_ROUNDS[] = {50, 75};

// By artifact.
inline constexpr int ARTIFACT_COSTS[] = {6, 6, 8, 8};
inline constexpr int ARTIFACT_COOL_DOWNS[] = {5, 4, 6, 12};

inline constexpr int HOLY_LIGHT_AFFECT_RANGE = 2;
inline constexpr int HOLY_LIGHT_ATK_UP = 2;
inline constexpr int HOLY_LIGHT_EFFECT_ROUNDS = 4;
inline constexpr int SALAMANDER_SHIELD_HP_UP = 3;
inline constexpr int INFERNO_FLAME_AFFECT_RANGE = 2;
inline constexpr int INFERNO_FLAME_DAMAGE = 2;
inline constexpr int INFERNO_FLAME_MIRACLE_RANGE = 7;
inline constexpr int INFERNO_FLAME_BARRACK_RANGE = 5;
inline constexpr int WIND_BLESSING_AFFECT_RANGE = 1;
inline constexpr int MIRACLE_HP = 30;
inline constexpr int NEUTRAL = -1;
inline constexpr int DECK_SIZE = 3;
inline constexpr int INIT_SECONDS = 10;
inline constexpr int ROUND_SECONDS = 3;
inline constexpr int LAST_ROUND = 99;
inline constexpr int MAX_MANA = 12;
inline constexpr int FIRST_UNIT_ID = 3;
inline constexpr int POINTS_PER_MIRACLE_HP = 1000;
inline constexpr int MAX_COPIES = 8;
inline constexpr int MAX_DECK_COPIES = 18;
inline constexpr int MAX_STEPS = 5;
inline constexpr int MAX_RANGE = 4;

inline constexpr Pos NOWHERE = {-1, -1, -1};
inline constexpr Pos HOME_SPAWNS[][5] = {{{-8, 6}, {-7, 6}, {-6, 6}, {-6, 7}, {-6, 8}}, {{8, -6}, {7, -6},
    {6, -6}, {6, -7}, {6, -8}}};
inline constexpr Pos BARRACK_SPAWNS[][3] = {{{-7, -5}, {-5, -7}, {-5, -6}}, {{7, 5}, {5, 7}, {5, 6}},
    {{0, -4}, {-1, -4}, {-1, -5}}, {{0, 4}, {1, 4}, {1, 5}}};
inline constexpr Pos OPENING_CELLS[] = {{-8, 2}, {-8, 3}, {-8, 4}, {-8, 5}, {-7, 1}, {-7, 2}, {-7, 3},
    {-7, 4}, {-7, 5}, {-6, 1}, {-6, 2}, {-6, 3}, {-6, 4}, {-6, 5}, {-5, 1}, {-5, 2}, {-5, 3}, {-5, 4},
    {-5, 5}, {-5, 6}, {-5, 7}, {-5, 8}, {-4, 1}, {-4, 2}, {-4, 3}, {-4, 4}, {-4, 5}, {-4, 6}, {-4, 7},
    {-4, 8}, {-3, 2}, {-3, 3}, {-3, 4}, {-3, 5}, {-3, 6}, {-3, 7}, {-3, 8}, {-2, 3}, {-2, 4}, {-2, 5},
    {-2, 6}, {-2, 7}, {-2, 8}, {-1, 4}, {-1, 5}, {-1, 6}, {-1, 7}};

// Every cell, those where a flyer can be, and those where any unit can.
inline constexpr Cells GRID = {{0xffdffff7fff9fffc, 0xdffff7fffdffff7f, 0xfff7fffdffff7fff,
    0xf7fffdffff7fffdf, 0x7fff3fffdfff}};
inline constexpr Cells SKY = {{0xffdffff1fff87ffc, 0xdffff7fffdffff7f, 0xfff7fffdffff7fff, 0xf7fffdffff7fffdf,
    0x7ffc3fff1fff}};
inline constexpr Cells LAND = {{0xf99fff41ffe07ff0, 0xdff3f7fefdffe77f, 0x9ff7e9fdfc7f7f2f,
    0xf33ffdcfff7effdf, 0x1ffc0fff05ff}};

}  // namespace detail
}  // namespace judger::miracle
