// The map.
#pragma once

#include "tables.hpp"

namespace judger::miracle {

// Whether a unit may be there, in the air at least.
inline bool on_board(Pos pos) { return detail::SKY.has(pos); }

inline bool is_abyss(Pos pos) { return on_board(pos) && !detail::LAND.has(pos); }

namespace detail {

// The cells of the grid that are at most `radius` from `centre`, which is one of them.
constexpr Cells within(Pos centre, int radius) {
    Cells cells;
    if (GRID.has(centre)) cells.flip(cell_index(centre));
    while (radius-- > 0) cells = cells.grown() & GRID;
    return cells;
}

// within() for each cell, and each radius from -1 to MAX_RANGE.
class Discs {
  public:
    [[gnu::noinline]] Discs() {
        for (int cell = 0; cell < CELL_INDICES; ++cell) {
            for (int radius = 0; radius <= MAX_RANGE; ++radius) {
                cells_[radius + 1][cell] = within(cell_at(cell), radius);
            }
        }
    }

    const Cells& at(int cell, int radius) const { return cells_[radius + 1][cell]; }

  private:
    Cells cells_[MAX_RANGE + 2][CELL_INDICES];
};

// Filled on first use, because filling it while compiling would slow the build of every bot.
inline const Discs& discs() {
    static const Discs all;
    return all;
}

}  // namespace detail
}  // namespace judger::miracle
