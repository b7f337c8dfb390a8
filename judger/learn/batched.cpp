// Steps many games of the class GAME, which a game's header defines. batched.py owns all the memory.
//
// Each table has its own luck and its own rows of the arrays, so threads share nothing and change no result.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <system_error>
#include <thread>
#include <type_traits>
#include <vector>

namespace {

using Rules = GAME;
using std::int64_t;
using std::uint64_t;

static_assert(std::is_trivially_destructible_v<Rules> && alignof(Rules) <= 8, "it must hold only plain values");
static_assert(Rules::ACTIONS <= 1 << 16, "an index must fit 16 bits");

constexpr int64_t GAMES_PER_THREAD = 128;  // fewer are not worth starting a thread for

// SplitMix64.
uint64_t draw(uint64_t& state) {
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

// Where one game after another is played.
struct Table {
    Rules game;
    uint64_t seed;
    uint64_t seed_luck, action_luck;  // apart, so that drawing an action does not change the games to come
    int legal_count;
    std::uint16_t legal[Rules::ACTIONS];

    void deal(const int* settings) {
        seed = draw(seed_luck) >> 33;
        new (&game) Rules(seed, settings);
    }
};

// The arrays of batched.py's Step, in its order.
struct Step {
    std::int16_t* observations;
    bool* masks;
    std::int8_t* seats;
    float* rewards;
    bool* done;
    int64_t* seeds;

    void show(Table& table, int64_t row) const {
        const int seat = table.game.seat_to_act();
        seats[row] = static_cast<std::int8_t>(seat);
        seeds[row] = static_cast<int64_t>(table.seed);
        table.game.observe(seat, observations + row * Rules::OBSERVATION_SIZE);
        const int count = table.legal_count = table.game.legal_indices(table.legal);
        bool* const mask = masks + row * Rules::ACTIONS;
        std::memset(mask, 0, Rules::ACTIONS);
#pragma GCC unroll 4
        for (int i = 0; i < count; ++i) mask[table.legal[i]] = true;
    }
};

template <class Work>
void for_each_row(int64_t rows, int64_t threads, Work work) {
    threads = std::clamp<int64_t>(rows / GAMES_PER_THREAD, 1, threads);
    const auto do_share = [=](int64_t share) {
        const int64_t end = rows * (share + 1) / threads;
        for (int64_t row = rows * share / threads; row < end; ++row) work(row);
    };
    std::vector<std::thread> others;
    for (int64_t share = 1; share < threads; ++share) {
        try {
            others.emplace_back(do_share, share);
        } catch (const std::system_error&) {  // the system has no more threads to give
            do_share(share);
        }
    }
    do_share(0);
    for (std::thread& other : others) other.join();
}

bool is_legal(const Table& table, int64_t action) {
    std::uint16_t found = 0;  // a loop with no early exit is vectorised
    for (int i = 0; i < table.legal_count; ++i) found |= table.legal[i] == static_cast<std::uint16_t>(action);
    return found && 0 <= action && action < Rules::ACTIONS;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void sizes(int64_t* out) {
    for (const int size : {int{sizeof(Table)}, Rules::SEATS, Rules::ACTIONS, Rules::OBSERVATION_SIZE})
        *out++ = size;
}

void reset(Table* tables, int64_t rows, int64_t threads, const int* settings, const Step* out,
           uint64_t seed) {
    for (int64_t row = 0; row < rows; ++row) {
        tables[row].seed_luck = draw(seed);
        tables[row].action_luck = draw(seed);
    }
    for_each_row(rows, threads, [=](int64_t row) {
        tables[row].deal(settings);
        out->show(tables[row], row);
    });
}

// Returns -1, or the first row whose action is illegal, and then changes nothing.
int64_t step(Table* tables, int64_t rows, int64_t threads, const int* settings, const Step* out,
             const int64_t* actions) {
    for (int64_t row = 0; row < rows; ++row) {
        if (!is_legal(tables[row], actions[row])) return row;
    }
    for_each_row(rows, threads, [=](int64_t row) {
        Table& table = tables[row];
        table.game.play(static_cast<int>(actions[row]));
        if (table.game.seat_to_act() < 0) {
            out->done[row] = true;
            for (int seat = 0; seat < Rules::SEATS; ++seat)
                out->rewards[row * Rules::SEATS + seat] = table.game.reward(seat);
            table.deal(settings);
        }
        out->show(table, row);
    });
    return -1;
}

void random_actions(Table* tables, int64_t rows, int64_t* actions) {
    for (int64_t row = 0; row < rows; ++row) {
        Table& table = tables[row];
        actions[row] = table.legal[(draw(table.action_luck) >> 32) * table.legal_count >> 32];
    }
}
}
#pragma GCC visibility pop
