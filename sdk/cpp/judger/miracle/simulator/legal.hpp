// The legal actions: all of them as a list, or one drawn at random.
#pragma once

#include "action.hpp"
#include "position.hpp"

namespace judger::miracle::detail {

// Like a vector, with room for the most that a position can offer.
class ActionList {
    static constexpr int PER_UNIT = 3 * MAX_STEPS * (MAX_STEPS + 1) + MAX_UNITS + 1;  // its moves and attacks
    static constexpr int SPAWN_POINTS =
        std::size(HOME_SPAWNS[0]) + BARRACKS.size() * std::size(BARRACK_SPAWNS[0]);

  public:
    // Each unit's, each card on each spawn point, the artifact on each cell, and the end of the round.
    static constexpr int CAPACITY = MAX_UNITS * PER_UNIT + 3 * DECK_SIZE * SPAWN_POINTS + GRID.size() + 1;

    explicit ActionList(const Position& game);

    // A copy takes only the part that is in use.
    ActionList(const ActionList& other) { *this = other; }
    ActionList& operator=(const ActionList& other) {
        size_ = other.size_;
        if (this != &other) std::copy(other.begin(), other.end(), items_);
        return *this;
    }

    std::size_t size() const { return size_; }
    bool empty() const { return !size_; }
    Action operator[](std::size_t index) const { return items_[index]; }
    Action back() const { return items_[size_ - 1]; }
    const Action* begin() const { return items_; }
    const Action* end() const { return items_ + size_; }
    Action* begin() { return items_; }
    Action* end() { return items_ + size_; }

  private:
    std::size_t size_ = 0;
    Action items_[CAPACITY];
};

inline bool can_summon(const Side& side, const Stock& stock, int level) {
    return stock.free && CARDS[static_cast<int>(stock.type)][level].cost <= side.mana;
}

inline bool can_use_artifact(const Side& side) {
    return side.artifact_state == ArtifactState::Ready && side.artifact_cost() <= side.mana;
}

inline Cells summon_cells(const Position& game, Creature type) {
    return game.spawn_points(game.camp()) & game.room(CARDS[static_cast<int>(type)][1].flying);
}

// `bit` is one of Position::targets().
inline Action attack_on(const Position& game, const Piece& attacker, int bit) {
    const int enemy = 1 - attacker.camp;
    return {Action::Attack, attacker.id, bit ? game.units[enemy][bit - 1].id : enemy};
}

// Writes `first` with each cell added to its own, and returns the end of them.
template <int WORDS>
Action* write_actions(Action* out, Action first, Bits<WORDS> cells) {
#pragma GCC unroll 8
    for (int i = 0; i < WORDS; ++i) {
        const Action start = first.plus(64 * i);
        for (std::uint64_t rest = cells.words[i]; rest; rest &= rest - 1) {
            *out++ = start.plus(__builtin_ctzll(rest));
        }
    }
    return out;
}

inline ActionList::ActionList(const Position& game) {
    if (game.over()) return;
    const int camp = game.camp();
    const Side& side = game.sides[camp];
    Action* out = items_;
    for (const Piece& unit : game.units[camp]) {
        if (!unit.ready) continue;
        for (unsigned rest = game.targets(unit); rest; rest &= rest - 1) {
            *out++ = attack_on(game, unit, __builtin_ctz(rest));
        }
        out = game.with_reach(unit, [&](auto window, auto cells) {
            return write_actions(out, {Action::Move, unit.id, window.first()}, cells);
        });
    }
    for (const Stock& stock : side.stocks) {
        if (!can_summon(side, stock, 1)) continue;
        const Cells cells = summon_cells(game, stock.type);
        for (int level = 1; level <= 3 && can_summon(side, stock, level); ++level) {
            out = write_actions(out, {Action::Summon, card_code(stock.type, level), 0}, cells);
        }
    }
    if (can_use_artifact(side)) {
        if (side.artifact == ArtifactType::SalamanderShield) {
            for (const Piece& unit : game.units[camp]) *out++ = {Action::UseOnUnit, camp, unit.id};
        } else {
            out = write_actions(out, {Action::UseOnCell, camp, 0}, game.artifact_cells(camp));
        }
    }
    *out++ = Action::end_round();
    size_ = static_cast<std::size_t>(out - items_);
}

// A small, quick generator (SplitMix64), which gives the same numbers on every machine.
class Random {
  public:
    using result_type = std::uint64_t;

    explicit Random(std::uint64_t seed = 0) : state_(seed) {}

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return ~result_type{0}; }

    result_type operator()() {
        result_type bits = state_ += 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        return bits ^ bits >> 31;
    }

  private:
    std::uint64_t state_;
};

// Draws a ready unit, a creature or the artifact, and then one of its actions, so it never lists them all.
template <class Generator>
Action random_action(const Position& game, Generator& generator) {
    const auto below = [&](int count) {
        return static_cast<int>(static_cast<unsigned>(generator()) % static_cast<unsigned>(count));
    };
    const auto any_of = [&](const auto& bits) { return bits.nth(below(bits.size())); };
    const int camp = game.camp();
    const Side& side = game.sides[camp];
    const Pieces& friends = game.units[camp];

    constexpr int FIRST_STOCK = MAX_UNITS, ARTIFACT = FIRST_STOCK + DECK_SIZE;
    std::uint64_t able = std::uint64_t{can_use_artifact(side)} << ARTIFACT;
    for (int i = 0; i < friends.size(); ++i) able |= std::uint64_t{friends[i].ready} << i;
    for (int i = 0; i < DECK_SIZE; ++i) {
        able |= std::uint64_t{can_summon(side, side.stocks[i], 1)} << (FIRST_STOCK + i);
    }

    for (Bits<1> actors{{able}}; !actors.empty() && below(32);) {
        const int actor = any_of(actors);
        actors.flip(actor);
        if (actor < FIRST_STOCK) {
            const Piece& unit = friends[actor];
            const Bits<1> targets{{game.targets(unit)}};
            const Cells cells = targets.empty() || !below(4) ? game.reach(unit) : Cells{};
            if (!cells.empty()) return {Action::Move, unit.id, any_of(cells)};
            if (!targets.empty()) return attack_on(game, unit, any_of(targets));
        } else if (actor < ARTIFACT) {
            const Stock& stock = side.stocks[actor - FIRST_STOCK];
            const int level = 1 + below(1 + can_summon(side, stock, 2) + can_summon(side, stock, 3));
            const Cells cells = summon_cells(game, stock.type);
            if (!cells.empty()) return {Action::Summon, card_code(stock.type, level), any_of(cells)};
        } else if (side.artifact != ArtifactType::SalamanderShield) {
            const Cells cells = game.artifact_cells(camp);
            if (!cells.empty()) return {Action::UseOnCell, camp, any_of(cells)};
        } else if (!friends.empty()) {
            return {Action::UseOnUnit, camp, friends[below(friends.size())].id};
        }
    }
    return Action::end_round();
}

}  // namespace judger::miracle::detail
