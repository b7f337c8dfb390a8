// Works out what no single state message tells, from all that a bot has seen.
#pragma once

#include <algorithm>
#include <vector>

#include "state.hpp"

namespace judger::miracle::detail {

// Exact, if it is shown at least the states that one seat receives, in order.
//
// A bot that catches up with a log also sees moves that are then thrown away. So a death is taken back when
// a later state shows the unit alive, or shows that its id has not been given out yet.
class Ledger {
  public:
    int kill_points[2] = {0, 0};
    int highest_id = 0;

    void record(int round, const Map& map, const std::array<Player, 2>& players) {
        for (const Unit& unit : units_) {
            if (find_unit(map.units, unit.id)) continue;
            kill_points[1 - unit.camp] += unit.level;
            dead_.push_back(unit);
        }
        units_ = map.units;
        const int seen = highest_id;
        // If the last round made the newest unit, this state has its id.
        if (round != round_ && !players[round % 2 == 0].new_summoned_id_list.empty()) highest_id = 0;
        round_ = round;
        for (const int camp : {0, 1}) kill_points[1 - camp] += levels_of_unseen(players[camp], seen);
        if (!units_.empty()) highest_id = std::max(highest_id, units_.back().id);
        const auto undone = std::partition(dead_.begin(), dead_.end(), [&](const Unit& unit) {
            return unit.id <= highest_id && !find_unit(units_, unit.id);
        });
        for (auto unit = undone; unit != dead_.end(); ++unit) kill_points[1 - unit->camp] -= unit->level;
        dead_.erase(undone, dead_.end());
    }

  private:
    std::vector<Unit> units_, dead_;
    int round_ = 0;

    // Units that came and died within the rival's round, which takes WindBlessing. The mana that nothing else
    // explains is their cost. So little is left that they are one unit of that cost, or two of level 1.
    int levels_of_unseen(const Player& player, int seen) {
        int count = 0, cost = player.max_mana - player.mana - player.artifact.cost;
        for (const int id : player.new_summoned_id_list) {
            if (const Unit* unit = find_unit(units_, id)) cost -= unit->cost;
            else if (id > seen) ++count;
            highest_id = std::max(highest_id, id);
        }
        for (const CreatureCapacity& capacity : player.creature_capacity) {
            if (count == 1 && card(capacity.type, 2).cost == cost) return 2;
        }
        return count;
    }
};

}  // namespace judger::miracle::detail
