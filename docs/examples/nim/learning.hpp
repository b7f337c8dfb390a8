// Nim for judger.learn.batch. It gives the same numbers as learning.py.
#include <cstdint>

struct Nim {
    static constexpr int SEATS = 2, ACTIONS = 3, OBSERVATION_SIZE = 2;
    int pile, turn = 0;

    Nim(std::uint64_t seed, const int* /* what cpp_settings returned */) : pile(20 + seed % 10) {}

    int seat_to_act() const { return pile ? turn % 2 : -1; }

    void observe(int seat, std::int16_t* out) const {
        out[0] = pile;
        out[1] = seat_to_act() == seat;
    }

    // Returns how many it wrote.
    int legal_indices(std::uint16_t* out) const {
        int count = 0;
        for (; count < ACTIONS && count < pile; ++count) out[count] = count;
        return count;
    }

    void play(int index) {
        pile -= index + 1;
        ++turn;
    }

    float reward(int seat) const { return seat == turn % 2 ? -1 : 1; }
};
