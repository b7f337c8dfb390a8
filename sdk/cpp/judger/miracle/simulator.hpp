// Miracle's rules, for bots that search (docs/cpp.md). Start reading at simulator/game.hpp.
//
// Only this header brings the names below into judger::miracle, so that a bot which does not include it
// can have an Action or a Simulator of its own.
#pragma once

#include "simulator/game.hpp"

namespace judger::miracle {

using detail::Action;
using detail::ActionList;
using detail::Deck;
using detail::Outcome;
using detail::Piece;
using detail::Pieces;
using detail::Random;
using detail::Side;
using detail::Simulator;
using detail::Stock;

using detail::cell_at;
using detail::cell_index;
using detail::CELL_INDICES;
using detail::Cells;
using detail::GRID;
using detail::LAND;
using detail::SKY;
using detail::within;

}  // namespace judger::miracle
