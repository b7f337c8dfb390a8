// A position as plain bytes, and what can be read from it. rules.hpp changes it.
//
// There is no padding, and unused places hold zeros, so that equal positions are equal bytes.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "../board.hpp"
#include "../cards.hpp"

namespace judger::miracle::detail {

// Of one camp. Each unit takes one of the deck's copies, except for the artifact's one Inferno.
inline constexpr int MAX_UNITS = MAX_DECK_COPIES + 1;

struct Deck {
    ArtifactType artifact = ArtifactType::HolyLight;
    std::array<Creature, DECK_SIZE> creatures{Creature::Archer, Creature::Swordsman, Creature::BlackBat};
};

// A unit on the board. The figures that never change are on its card().
struct Piece {
    short id, camp;
    short cell;  // the index of pos()
    short atk;   // with bonuses
    short hp, max_hp;
    bool ready, holy_shield;
    std::uint8_t light_rounds;  // of HolyLight's bonus, this round included
    std::uint8_t card_code;

    Pos pos() const { return cell_at(cell); }
    Creature type() const { return static_cast<Creature>(card_code >> 2); }
    int level() const { return card_code & 3; }
    const Card& card() const { return CARDS[card_code >> 2][card_code & 3]; }
    bool wears_salamander() const { return max_hp > card().max_hp; }

    bool has_in_range(int target_cell) const {
        const auto is_within = [&](int radius) { return discs().at(cell, radius).has(target_cell); };
        return is_within(card().max_atk_range) && !is_within(card().min_atk_range - 1);
    }

    // Whatever its readiness and camp.
    bool can_hit(const Piece& other) const {
        return atk > 0 && (card().atk_flying || !other.card().flying) && has_in_range(other.cell);
    }
};

// A camp's units, in id order.
struct Pieces {
    int count;
    int priests;  // bit i is set if unit i is one
    Piece items[MAX_UNITS];

    int size() const { return count; }
    bool empty() const { return !count; }
    const Piece& operator[](int index) const { return items[index]; }
    const Piece* begin() const { return items; }
    const Piece* end() const { return items + count; }
    Piece* begin() { return items; }
    Piece* end() { return items + count; }

    // Or -1.
    int index_of(int id) const {
        for (int i = 0; i < count; ++i) {
            if (items[i].id == id) return i;
        }
        return -1;
    }

    Piece& with_id(int id) { return items[index_of(id)]; }

    // How many of these are Priests that have the piece within their radius, itself included.
    int priests_near(const Piece& piece) const {
        int nearby = 0;
        for (int rest = priests; rest; rest &= rest - 1) {
            const Piece& priest = items[__builtin_ctz(static_cast<unsigned>(rest))];
            nearby += discs().at(priest.cell, priest.card().radius).has(piece.cell);
        }
        return nearby;
    }

    // What the attack of one of these should be.
    short attack_of(const Piece& piece) const {
        const int other_priests = priests_near(piece) - (piece.type() == Creature::Priest);
        return static_cast<short>(piece.card().atk + other_priests +
                                  (piece.light_rounds ? HOLY_LIGHT_ATK_UP : 0));
    }
};

// A camp's copies of one creature, less those on the board.
struct Stock {
    Creature type;
    short free, cooling;
    short waits[MAX_COPIES];  // the rounds left for each of the `cooling` copies
};

// What a camp holds off the board.
struct Side {
    int mana, max_mana;
    std::array<Stock, DECK_SIZE> stocks;
    ArtifactType artifact;
    ArtifactState artifact_state;
    int artifact_wait;
    Pos artifact_pos;
    short first_summoned, summoned;  // the ids of its latest round, which follow one another

    int artifact_cost() const { return ARTIFACT_COSTS[static_cast<int>(artifact)]; }
    int artifact_cool_down() const { return ARTIFACT_COOL_DOWNS[static_cast<int>(artifact)]; }

    // Or -1.
    int stock_index(Creature type) const {
        for (int i = 0; i < DECK_SIZE; ++i) {
            if (stocks[i].type == type) return i;
        }
        return -1;
    }
};

struct Position {
    Cells occupied[2][2];  // by [flying][camp]; it follows `units`
    Pieces units[2];
    Side sides[2];
    int barracks[4];
    int miracles[2];
    int kill_points[2];
    int final_scores[2];  // both 0 until the game is over, and then never equal
    int round, next_id;

    int camp() const { return round & 1; }
    bool over() const { return final_scores[0] != final_scores[1]; }
    int points(int of) const {
        return POINTS_PER_MIRACLE_HP * (MIRACLE_HP - miracles[1 - of]) + kill_points[of];
    }

    const Piece* find(int id) const {
        for (const int of : {camp(), 1 - camp()}) {
            if (const int index = units[of].index_of(id); index >= 0) return &units[of][index];
        }
        return nullptr;
    }

    // Where a unit of that layer could be put.
    Cells room(bool flying) const {
        return (flying ? SKY : LAND) - occupied[flying][0] - occupied[flying][1];
    }

    // The cells that it could move to, whatever its readiness.
    Cells reach(const Piece& piece) const {
        return with_reach(piece, [](auto window, auto cells) { return window.whole(cells); });
    }

    // The same, as the smallest window that holds them: returns use(window, cells).
    template <class Use, class Result = std::invoke_result_t<Use, Window<2>, Bits<2>>>
    Result with_reach(const Piece& piece, Use use) const {
        static_assert(MAX_STEPS <= Window<3>::REACH);
        const auto search = [&](auto window) { return use(window, reach_in(window, piece)); };
        if (piece.card().max_move <= Window<2>::REACH) return search(Window<2>(piece.cell));
        return search(Window<3>(piece.cell));
    }

    // What it could attack, whatever its readiness: bit 0 is the enemy miracle, and bit i + 1 enemy unit i.
    unsigned targets(const Piece& piece) const {
        if (piece.atk <= 0) return 0;
        const int enemy = 1 - piece.camp;
        const Cells& nearby = discs().at(piece.cell, piece.card().max_atk_range);
        unsigned found = piece.has_in_range(cell_index(MIRACLES[enemy]));
        const Window<3> window(piece.cell);
        static_assert(MAX_RANGE <= Window<3>::REACH);
        const auto prey =
            window.of(occupied[false][enemy]) | window.of(occupied[piece.card().atk_flying][enemy]);
        if ((window.of(nearby) & prey).empty()) return found;  // as it most often is
        for (int i = 0; i < units[enemy].size(); ++i) {
            if (nearby.has(units[enemy][i].cell) && piece.can_hit(units[enemy][i])) found |= 2u << i;
        }
        return found;
    }

    // Free or not.
    Cells spawn_points(int of) const {
        static constexpr Cells home[] = {cells_of(HOME_SPAWNS[0]), cells_of(HOME_SPAWNS[1])};
        static constexpr Cells more[] = {cells_of(BARRACK_SPAWNS[0]), cells_of(BARRACK_SPAWNS[1]),
                                         cells_of(BARRACK_SPAWNS[2]), cells_of(BARRACK_SPAWNS[3])};
        return with_barracks(of, home[of], more);
    }

    // The cells at which that camp could aim its artifact, whatever its mana and cool-down.
    Cells artifact_cells(int of) const {
        constexpr int FAR = INFERNO_FLAME_MIRACLE_RANGE, NEAR = INFERNO_FLAME_BARRACK_RANGE;
        static constexpr Cells home[] = {within(MIRACLES[0], FAR), within(MIRACLES[1], FAR)};
        static constexpr Cells more[] = {within(BARRACKS[0], NEAR), within(BARRACKS[1], NEAR),
                                         within(BARRACKS[2], NEAR), within(BARRACKS[3], NEAR)};
        static constexpr Cells light = GRID - cells_of(MIRACLES);
        switch (sides[of].artifact) {
            case ArtifactType::HolyLight: return light;
            case ArtifactType::InfernoFlame: return with_barracks(of, home[of], more) & room(false);
            case ArtifactType::WindBlessing: return GRID;
            default: return {};
        }
    }

  private:
    template <int WORDS>
    Bits<WORDS> reach_in(Window<WORDS> window, const Piece& piece) const {
        const bool flying = piece.card().flying;
        const auto enemies = window.of(occupied[flying][1 - piece.camp]);
        const auto free = window.of(flying ? SKY : LAND) - window.of(occupied[flying][piece.camp]) - enemies;
        const auto stops = enemies.grown() | window.of(occupied[!flying][1 - piece.camp]);
        auto unseen = free, frontier = window.of(piece.cell);
        for (int steps = piece.card().max_move; steps; --steps) {
            frontier = frontier.grown() & unseen;
            unseen = unseen - frontier;
            frontier = frontier - stops;
        }
        return free - unseen;
    }

    Cells with_barracks(int of, Cells cells, const Cells (&more)[4]) const {
        for (int i = 0; i < 4; ++i) {
            if (barracks[i] == of) cells = cells | more[i];
        }
        return cells;
    }
};

}  // namespace judger::miracle::detail
