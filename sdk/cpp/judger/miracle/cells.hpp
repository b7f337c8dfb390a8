// Sets of cells as bits, so that a search takes a whole step in a few operations.
//
// Each x is a row of bits with one spare at its end, which keeps a shift from wrapping into the next row.
#pragma once

#include <cstdint>
#include <cstring>

#include "pos.hpp"

namespace judger::miracle::detail {

inline constexpr int RADIUS = 8;  // of x and y
inline constexpr int ROW = 2 * RADIUS + 2;
inline constexpr int CELL_INDICES = (2 * RADIUS + 1) * ROW;

// A cell's index is the number of its bit. Only those with x and y within RADIUS have one.
constexpr bool has_index(Pos pos) {
    return -RADIUS <= pos.x && pos.x <= RADIUS && -RADIUS <= pos.y && pos.y <= RADIUS &&
           pos.z == -pos.x - pos.y;
}
constexpr int cell_index(Pos pos) { return (pos.x + RADIUS) * ROW + pos.y + RADIUS; }
constexpr Pos cell_at(int index) { return {index / ROW - RADIUS, index % ROW - RADIUS}; }

// The pragmas are there because g++ does not unroll loops at -O2.
template <int WORDS>
struct Bits {
    std::uint64_t words[WORDS] = {};

    constexpr bool has(int index) const { return words[index >> 6] >> (index & 63) & 1; }
    constexpr bool has(Pos pos) const { return has_index(pos) && has(cell_index(pos)); }
    constexpr void flip(int index) { words[index >> 6] ^= std::uint64_t{1} << (index & 63); }

    constexpr bool empty() const {
        std::uint64_t any = 0;
#pragma GCC unroll 8
        for (int i = 0; i < WORDS; ++i) any |= words[i];
        return !any;
    }

    constexpr int size() const {
        int count = 0;
#pragma GCC unroll 8
        for (int i = 0; i < WORDS; ++i) count += __builtin_popcountll(words[i]);
        return count;
    }

    // A loop over the set gives each cell's Pos, by x and then y.
    struct Iterator {
        Bits rest;

        constexpr Pos operator*() const { return cell_at(rest.nth(0)); }
        constexpr void operator++() { rest.flip(rest.nth(0)); }
        constexpr bool operator!=(const Iterator&) const { return !rest.empty(); }
    };
    constexpr Iterator begin() const { return {*this}; }
    constexpr Iterator end() const { return {}; }

    // The index of the cell that has `n` others before it. `n` is less than size().
    constexpr int nth(int n) const {
        int i = 0;
        while (n >= __builtin_popcountll(words[i])) n -= __builtin_popcountll(words[i++]);
        std::uint64_t rest = words[i];
        while (n--) rest &= rest - 1;
        return 64 * i + __builtin_ctzll(rest);
    }

    constexpr Bits operator|(Bits other) const {
#pragma GCC unroll 8
        for (int i = 0; i < WORDS; ++i) other.words[i] |= words[i];
        return other;
    }

    constexpr Bits operator&(Bits other) const {
#pragma GCC unroll 8
        for (int i = 0; i < WORDS; ++i) other.words[i] &= words[i];
        return other;
    }

    // The cells that are not in `other`.
    constexpr Bits operator-(Bits other) const {
#pragma GCC unroll 8
        for (int i = 0; i < WORDS; ++i) other.words[i] = words[i] & ~other.words[i];
        return other;
    }

    // The cells and their neighbours, perhaps off the grid. A hexagon is the sum of three of its edges.
    constexpr Bits grown() const {
        Bits all = *this;
        std::uint64_t* w = all.words;
#pragma GCC unroll 8
        for (int i = WORDS - 1; i >= 0; --i) w[i] |= w[i] << 1 | (i ? w[i - 1] >> 63 : 0);
#pragma GCC unroll 8
        for (int i = WORDS - 1; i >= 0; --i) w[i] |= w[i] << (ROW - 1) | (i ? w[i - 1] >> (65 - ROW) : 0);
#pragma GCC unroll 8
        for (int i = 0; i < WORDS; ++i) w[i] |= w[i] >> ROW | (i + 1 < WORDS ? w[i + 1] << (64 - ROW) : 0);
        return all;
    }
};

using Cells = Bits<5>;

// A run of the bits of a set. A search near one cell needs no more, and so takes fewer operations.
template <int WORDS>
class Window {
    static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a window starts at a byte, not at a word");

  public:
    // It holds every cell within this distance of its centre.
    static constexpr int REACH = (64 * WORDS - 8) / (2 * ROW);

    explicit Window(int centre) : byte_(std::clamp((centre - REACH * ROW) >> 3, 0, 8 * (5 - WORDS))) {}

    int first() const { return 8 * byte_; }  // the index of the cell in its bit 0

    Bits<WORDS> of(const Cells& cells) const {
        Bits<WORDS> part;
        std::memcpy(part.words, reinterpret_cast<const char*>(cells.words) + byte_, sizeof part);
        return part;
    }

    Bits<WORDS> of(int cell) const {
        Bits<WORDS> part;
        const int bit = cell - first();
#pragma GCC unroll 8
        for (int i = 0; i < WORDS; ++i) part.words[i] = std::uint64_t{bit >> 6 == i} << (bit & 63);
        return part;
    }

    Cells whole(Bits<WORDS> part) const {
        Cells cells;
        std::memcpy(reinterpret_cast<char*>(cells.words) + byte_, part.words, sizeof part);
        return cells;
    }

  private:
    int byte_;
};

template <class Positions>
constexpr Cells cells_of(const Positions& positions) {
    Cells cells;
    for (const Pos pos : positions) cells.flip(cell_index(pos));
    return cells;
}

}  // namespace judger::miracle::detail
