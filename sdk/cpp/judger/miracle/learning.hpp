// Miracle as numbers, for judger.learn's batches and for trained bots in C++ (docs/learning.md).
//
// It gives exactly the numbers of judger_logic/miracle/learning.py and indices.py, which explain them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "simulator.hpp"

namespace judger::miracle::learning {

inline constexpr int SLOTS = detail::MAX_UNITS;
inline constexpr int UNIT_SIZE = 16, SIDE_SIZE = 7 + detail::DECK_SIZE * (2 + detail::MAX_COPIES);
inline constexpr int OBSERVATION_SIZE = 7 + 2 * (SIDE_SIZE + SLOTS * UNIT_SIZE);

// Where each run of indices starts. Index 0 ends the round.
inline constexpr Cells SPAWNS = [] {
    Cells cells = detail::cells_of(detail::HOME_SPAWNS[0]);
    for (const auto& more : detail::BARRACK_SPAWNS) cells = cells | detail::cells_of(more);
    return cells;
}();
inline constexpr int SUMMONS = 1, SPAWN_COUNT = SPAWNS.size();
inline constexpr int CELL_USES = SUMMONS + detail::DECK_SIZE * 3 * SPAWN_COUNT;
inline constexpr int UNITS = CELL_USES + GRID.size();
// Each slot has a run of its own, which starts with the artifact's use on it.
inline constexpr int ATTACKS = 1, MOVES = ATTACKS + 1 + SLOTS;
inline constexpr Cells STEPS = within({0, 0}, detail::MAX_STEPS) - within({0, 0}, 0);
inline constexpr int PER_SLOT = MOVES + STEPS.size();
inline constexpr int ACTIONS = UNITS + SLOTS * PER_SLOT;

inline constexpr int CENTRE = cell_index({0, 0});

// Numbers a set of cells from 0, as each camp sees them.
struct Numbering {
    std::uint16_t number[2][CELL_INDICES] = {};  // by camp and cell
    std::uint16_t cell[2][CELL_INDICES] = {};    // by camp and number

    constexpr explicit Numbering(const Cells& cells) {
        std::uint16_t next = 0;
        for (std::uint16_t seen = 0; seen < CELL_INDICES; ++seen) {
            if (!cells.has(seen)) continue;
            cell[0][next] = seen;
            cell[1][next] = static_cast<std::uint16_t>(2 * CENTRE - seen);
            number[0][cell[0][next]] = number[1][cell[1][next]] = next;
            ++next;
        }
    }

    // Writes `first` plus the number of each cell, with the set moved by `shift` first.
    std::uint16_t* write(std::uint16_t* out, int first, int camp, const Cells& cells, int shift = 0) const {
#pragma GCC unroll 8
        for (int i = 0; i < 5; ++i) {
            for (std::uint64_t rest = cells.words[i]; rest; rest &= rest - 1) {
                const int at = 64 * i + shift + __builtin_ctzll(rest);
                *out++ = static_cast<std::uint16_t>(first + number[camp][at]);
            }
        }
        return out;
    }
};

inline constexpr Numbering SPAWN_NUMBERS(SPAWNS), GRID_NUMBERS(GRID), STEP_NUMBERS(STEPS);

// Writes OBSERVATION_SIZE numbers. The game must not be over.
inline void observe(const Simulator& game, int seat, std::int16_t* out) {
    const auto put = [&](auto... numbers) { ((*out++ = static_cast<std::int16_t>(numbers)), ...); };
    put(game.round(), seat, game.camp() == seat);
    for (int barrack = 0; barrack < 4; ++barrack) {
        const int owner = game.barrack_owner(barrack ^ seat);
        put((owner == seat) - (owner == 1 - seat));
    }
    for (const int camp : {seat, 1 - seat}) {
        const Side& side = game.side(camp);
        put(game.miracle_hp(camp), game.score(camp) % detail::POINTS_PER_MIRACLE_HP, side.mana, side.max_mana,
            side.artifact, side.artifact_state, side.artifact_wait);
        for (const Stock& stock : side.stocks) {
            put(stock.type, stock.free);
            out = std::copy_n(stock.waits, detail::MAX_COPIES, out);
        }
    }
    const int turn = seat ? -1 : 1;
    for (const int camp : {seat, 1 - seat}) {
        for (const Piece& unit : game.units(camp)) {
            const Card& card = unit.card();
            const Pos pos = unit.pos();
            put(1, unit.type(), unit.level(), turn * pos.x, turn * pos.y, unit.atk, unit.hp, unit.max_hp,
                card.min_atk_range, card.max_atk_range, card.max_move, card.flying, card.atk_flying,
                unit.ready, unit.holy_shield, unit.light_rounds);
        }
        out = std::fill_n(out, UNIT_SIZE * (SLOTS - game.units(camp).size()), std::int16_t{0});
    }
}

// Writes at most ACTIONS indices, in no set order, and returns how many.
inline int legal_indices(const Simulator& game, std::uint16_t* const start) {
    if (game.over()) return 0;
    std::uint16_t* out = start;
    const auto put = [&](int index) { *out++ = static_cast<std::uint16_t>(index); };
    const int camp = game.camp();
    const Side& side = game.side(camp);
    put(0);
    for (int stock = 0; stock < detail::DECK_SIZE; ++stock) {
        for (int level = 1; level <= 3; ++level) {
            const Cells cells = game.summon_cells(side.stocks[stock].type, level);
            if (cells.empty()) break;
            out = SPAWN_NUMBERS.write(out, SUMMONS + (3 * stock + level - 1) * SPAWN_COUNT, camp, cells);
        }
    }
    out = GRID_NUMBERS.write(out, CELL_USES, camp, game.artifact_cells());
    const bool shields = side.artifact == ArtifactType::SalamanderShield && game.can_use_artifact();
    int first = UNITS;
    for (const Piece& unit : game.units(camp)) {
        if (shields) put(first);
        if (unit.ready) {
            for (unsigned rest = game.targets(unit); rest; rest &= rest - 1)
                put(first + ATTACKS + __builtin_ctz(rest));
            out = STEP_NUMBERS.write(out, first + MOVES, camp, game.reach(unit), CENTRE - unit.cell);
        }
        first += PER_SLOT;
    }
    return static_cast<int>(out - start);
}

// The index must be one of legal_indices().
inline Action action_at(const Simulator& game, int index) {
    const int camp = game.camp();
    if (index < SUMMONS) return Action::end_round();
    if (index < CELL_USES) {
        const int choice = (index - SUMMONS) / SPAWN_COUNT, spawn = (index - SUMMONS) % SPAWN_COUNT;
        const Creature type = game.side(camp).stocks[choice / 3].type;
        return Action::summon(type, 1 + choice % 3, cell_at(SPAWN_NUMBERS.cell[camp][spawn]));
    }
    if (index < UNITS) return Action::use(camp, cell_at(GRID_NUMBERS.cell[camp][index - CELL_USES]));
    const Piece& unit = game.units(camp)[(index - UNITS) / PER_SLOT];
    const int choice = (index - UNITS) % PER_SLOT;
    if (choice < ATTACKS) return Action::use(camp, unit.id);
    if (choice == ATTACKS) return Action::attack(unit.id, 1 - camp);
    if (choice < MOVES) return Action::attack(unit.id, game.units(1 - camp)[choice - ATTACKS - 1].id);
    return Action::move(unit.id, cell_at(unit.cell + STEP_NUMBERS.cell[camp][choice - MOVES] - CENTRE));
}

// One game of a batch, as judger/learn/batched.cpp needs it. `settings` come from Python's cpp_settings().
class Environment {
  public:
    static constexpr int SEATS = 2, ACTIONS = learning::ACTIONS;
    static constexpr int OBSERVATION_SIZE = learning::OBSERVATION_SIZE;

    Environment(std::uint64_t seed, const int* settings) {
        const Deck first = deck(seed, 0, settings + 1);
        const Deck second = deck(seed, 1, settings + 2 + detail::DECK_SIZE);
        game_ = settings[0] ? Simulator(first, second, seed) : Simulator(first, second);
    }

    int seat_to_act() const { return game_.over() ? -1 : game_.camp(); }
    void observe(int seat, std::int16_t* out) const { learning::observe(game_, seat, out); }
    int legal_indices(std::uint16_t* out) const { return learning::legal_indices(game_, out); }
    void play(int index) { game_.apply(action_at(game_, index)); }
    float reward(int seat) const { return game_.winner() == seat ? 1 : -1; }

  private:
    Simulator game_;

    static Deck deck(std::uint64_t seed, int camp, const int* codes) {
        if (codes[0] >= 0)
            return {ArtifactType(codes[0]), {Creature(codes[1]), Creature(codes[2]), Creature(codes[3])}};
        const auto draws = detail::sha256(std::to_string(seed) + " deck " + std::to_string(camp));
        std::vector<Creature> left;
        for (int code = 0; code < static_cast<int>(std::size(detail::COPIES)); ++code) {
            if (detail::copies(Creature(code), 0)) left.push_back(Creature(code));
        }
        Deck drawn{ArtifactType(draws[0] % std::size(detail::ARTIFACT_NAMES))};
        for (std::size_t i = 0; i < drawn.creatures.size(); ++i) {
            const auto taken = left.begin() + static_cast<int>(draws[i + 1] % left.size());
            drawn.creatures[i] = *taken;
            left.erase(taken);
        }
        return drawn;
    }
};

}  // namespace judger::miracle::learning
