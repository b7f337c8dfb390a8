// The simulator itself. This class is all that a bot needs to read.
#pragma once

#include <cstring>
#include <string_view>
#include <type_traits>

#include "checks.hpp"
#include "legal.hpp"
#include "message.hpp"

namespace judger::miracle::detail {

// A game that plays both camps in turn. Copy it with `=`, which copies plain bytes.
class Simulator {
  public:
    // A new game, at the start of round 0. A deck that the referee would refuse throws std::invalid_argument.
    Simulator() : Simulator(Deck{}, Deck{}) {}
    Simulator(const Deck& first, const Deck& second) : game_(empty_board(first, second)) {
        start_round(game_);
    }

    // The same, from the opening that `judger match --opening --seed SEED` plays.
    Simulator(const Deck& first, const Deck& second, std::uint64_t seed) : game_(empty_board(first, second)) {
        place_opening(game_, seed);
        start_round(game_);
    }

    // For AiClient::simulator().
    Simulator(const StateMessage& state, const Ledger& ledger) : game_(read_position(state, ledger)) {}

    // From one state message. With no history, points for earlier kills are left out.
    static Simulator from_state(std::string_view text) { return {StateMessage(text), Ledger()}; }

    // The state message that a bot would receive.
    std::string to_state() const { return write_position(game_); }

    // All but surrender, in the Python SDK's order, with end_round last. None once the game is over.
    ActionList legal_actions() const { return ActionList(game_); }

    // A legal action for a playout. `generator` is a Random, or one from <random>. The game must not be over.
    template <class Generator>
    Action random_action(Generator& generator) const {
        return detail::random_action(game_, generator);
    }

    // Plays it for camp(). If it is refused, nothing changes.
    Outcome apply(Action action) {
        const Outcome outcome = check(action);
        if (outcome) play_action(game_, action);
        return outcome;
    }

    // What apply() would answer.
    Outcome check(Action action) const { return check_action(game_, action); }

    bool over() const { return game_.over(); }
    int winner() const { return over() ? score(1) > score(0) : -1; }  // there are no draws

    // The points so far. Once the game is over, they include the tie-break or the effect of a surrender.
    int score(int of) const { return over() ? game_.final_scores[of] : game_.points(of); }

    int round() const { return game_.round; }
    int camp() const { return game_.camp(); }  // whose round it is
    const Side& side(int of) const { return game_.sides[of]; }
    const Pieces& units(int of) const { return game_.units[of]; }
    const Piece* unit(int id) const { return game_.find(id); }  // null if there is none
    int miracle_hp(int of) const { return game_.miracles[of]; }
    int barrack_owner(int barrack) const { return game_.barracks[barrack]; }  // -1 if neutral
    const Cells& occupied(int of, bool flying) const { return game_.occupied[flying][of]; }

    // What a unit of either camp could do when ready. Bit 0 of targets() is the enemy miracle,
    // and bit i + 1 is the enemy's units()[i].
    Cells reach(const Piece& piece) const { return game_.reach(piece); }
    unsigned targets(const Piece& piece) const { return game_.targets(piece); }

    // Where camp() can summon that card now.
    Cells summon_cells(Creature type, int level) const {
        const Side& own = side(camp());
        const int stock = own.stock_index(type);
        const bool able =
            !over() && stock >= 0 && 1 <= level && level <= 3 && can_summon(own, own.stocks[stock], level);
        return able ? detail::summon_cells(game_, type) : Cells{};
    }

    // Whether camp() can use its artifact now, and on which cells. SalamanderShield takes any friend.
    bool can_use_artifact() const { return !over() && detail::can_use_artifact(side(camp())); }
    Cells artifact_cells() const { return can_use_artifact() ? game_.artifact_cells(camp()) : Cells{}; }

    bool operator==(const Simulator& other) const { return !std::memcmp(&game_, &other.game_, sizeof game_); }
    bool operator!=(const Simulator& other) const { return !(*this == other); }

    // Equal positions have equal hashes, however they were reached.
    std::uint64_t hash() const {
        std::uint64_t sum = 0;
        const auto add = [&](const void* start, std::size_t size) {
            for (std::size_t done = 0; done < size; done += 8) {
                std::uint64_t word;
                std::memcpy(&word, static_cast<const char*>(start) + done, 8);
                sum = (sum ^ word) * 0x9e3779b97f4a7c15;
                sum ^= sum >> 32;
            }
        };
        for (const Pieces& each : game_.units) {
            add(each.items, sizeof(Piece) * static_cast<std::size_t>(each.size()));
        }
        constexpr std::size_t rest = offsetof(Position, sides);
        static_assert(sizeof(Piece) % 8 == 0 && rest % 8 == 0);
        add(reinterpret_cast<const char*>(&game_) + rest, sizeof game_ - rest);
        return Random(sum)();
    }

  private:
    Position game_;
};

static_assert(std::is_trivially_copyable_v<Simulator> && std::has_unique_object_representations_v<Simulator>);

}  // namespace judger::miracle::detail

template <>
struct std::hash<judger::miracle::detail::Simulator> {
    std::size_t operator()(const judger::miracle::detail::Simulator& game) const { return game.hash(); }
};
