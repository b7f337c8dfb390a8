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

}  // namespace detail
}  // namespace judger::miracle
