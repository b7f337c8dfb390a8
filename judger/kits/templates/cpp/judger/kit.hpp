// What a bot can do in every game. `judger::param` is in params.hpp.
#pragma once

#include <algorithm>
#include <random>

#include "clock.hpp"
#include "connection.hpp"
#include "params.hpp"
#include "value.hpp"

namespace judger {
namespace detail {

struct Turn {
    Clock clock;
    std::string last_name;
    bool is_new = false;

    // Starts a clock, unless the turn has a name and is the same as the last.
    void start(double seconds, double bank, const std::string& name = "") {
        is_new = name.empty() || name != last_name;
        if (is_new) clock.start(seconds, bank);
        if (!name.empty()) last_name = name;
    }
};

inline Turn turn;

inline void tell_judger(const judger::Json& annotation) {
    std::fprintf(stderr, "@judger %s\n", annotation.dump().c_str());
}

}  // namespace detail

// Returns the seconds that are left on your clock.
inline double time_left() { return detail::turn.clock.left(); }

// Returns the seconds in your bank, which pays for the time after your clock's own.
inline double bank_left() { return detail::turn.clock.bank_left(); }

// Says whether the newest message started a clock.
inline bool is_new_turn() { return detail::turn.is_new; }

// Returns this bot's seed, which repeats with the match's.
inline std::uint64_t seed() {
    const char* text = std::getenv("JUDGER_SEED");
    return text ? std::strtoull(text, nullptr, 10) : 0;
}

// Returns a generator of random numbers that starts from the seed.
inline std::mt19937_64& rng() {
    static std::mt19937_64 generator(seed());
    return generator;
}

// Returns a random item.
template <class T>
T choose(const std::vector<T>& items) {
    return items.at(items.empty() ? 0 : static_cast<std::size_t>(rng()() % items.size()));
}

// Returns the index of the first item that is empty.
template <class T>
std::int64_t first_empty(const std::vector<std::optional<T>>& items) {
    return std::find_if(items.begin(), items.end(), [](const auto& item) { return !item; }) - items.begin();
}

// Highlights a cell in the replay, such as {7} or {x, y}. `color` is a CSS colour.
inline void mark(const std::vector<std::int64_t>& cell, const std::string& label = "",
                 const std::string& color = "") {
    const Json place = cell.size() == 1 ? write(cell[0]) : write(cell);
    detail::tell_judger(Json::object({"mark", "label", "color"}, {place, write(label), write(color)}));
}

// Shows a line of text beside the board during this round.
inline void note(const std::string& text) { detail::tell_judger(Json::object({"note"}, {write(text)})); }

}  // namespace judger
