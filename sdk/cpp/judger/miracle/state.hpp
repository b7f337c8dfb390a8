// The state message as structs. Names are those of the Python SDK.
#pragma once

#include <array>
#include <vector>

#include "../json.hpp"
#include "board.hpp"
#include "cards.hpp"

namespace judger::miracle {

struct Unit {
    int id, camp;
    Creature type;
    int cost, atk, max_hp, hp;     // atk has its bonuses
    std::array<int, 2> atk_range;  // nearest and farthest
    int max_move, cool_down;
    Pos pos;
    int level;
    bool flying, atk_flying, agility, holy_shield, can_atk, can_move;
};

struct Barrack {
    Pos pos;
    int camp;  // -1 if neutral
    std::vector<Pos> summon_pos_list;
};

struct Miracle {
    int id, camp, hp;  // attack it by its id, which is its camp
    Pos pos;
    std::vector<Pos> summon_pos_list;
};

struct Map {
    std::vector<Unit> units;  // in id order
    std::array<Barrack, 4> barracks;
    std::array<Miracle, 2> miracles;
};

struct Artifact {
    int id;
    ArtifactType type;
    int cost, max_cool_down, cool_down_time;
    ArtifactState state;
    TargetType target_type;
    Pos last_used_pos;
};

struct CreatureCapacity {
    Creature type;
    int available_count;
    std::vector<int> cool_down_list;
};

struct Player {
    Artifact artifact;
    int mana, max_mana;
    std::vector<CreatureCapacity> creature_capacity;
    std::vector<int> new_summoned_id_list;
};

namespace detail {

using judger::detail::Json;

inline Pos read_pos(const Json& fields) { return {fields[0].number, fields[1].number, fields[2].number}; }

inline Unit read_unit(const Json& fields) {
    const std::vector<int> n = fields.numbers();
    const auto flag = [&](std::size_t index) { return n.at(index) != 0; };
    return {n.at(0),
            n.at(1),
            static_cast<Creature>(n.at(2)),
            n.at(3),
            n.at(4),
            n.at(5),
            n.at(6),
            {fields[7][0].number, fields[7][1].number},
            n.at(8),
            n.at(9),
            read_pos(fields[10]),
            n.at(11),
            flag(12),
            flag(13),
            flag(14),
            flag(15),
            flag(16),
            flag(17)};
}

inline Map empty_map() {
    Map map;
    const auto list = [](const auto& cells) { return std::vector<Pos>(std::begin(cells), std::end(cells)); };
    for (int i = 0; i < 4; ++i) map.barracks[i] = {BARRACKS[i], NEUTRAL, list(BARRACK_SPAWNS[i])};
    for (int camp : {0, 1}) {
        map.miracles[camp] = {camp, camp, MIRACLE_HP, MIRACLES[camp], list(HOME_SPAWNS[camp])};
    }
    return map;
}

inline void update_map(Map& map, const Json& fields) {
    map.units.clear();
    for (const Json& unit : fields.field("units").items) map.units.push_back(read_unit(unit));
    for (int i = 0; i < 4; ++i) map.barracks[i].camp = fields.field("barracks")[i].number;
    for (int camp : {0, 1}) map.miracles[camp].hp = fields.field("miracles")[camp].number;
}

// In place, so that a loop over `creature_capacity` may summon.
inline void update_player(Player& player, const Json& fields) {
    const std::vector<int> n = fields[0][0].numbers();
    player.artifact = {n.at(0),
                       static_cast<ArtifactType>(n.at(1)),
                       n.at(2),
                       n.at(3),
                       n.at(4),
                       static_cast<ArtifactState>(n.at(5)),
                       static_cast<TargetType>(n.at(6)),
                       read_pos(fields[0][0][7])};
    player.mana = fields[1].number;
    player.max_mana = fields[2].number;
    player.creature_capacity.resize(fields[3].items.size());
    for (std::size_t i = 0; i < player.creature_capacity.size(); ++i) {
        const Json& copies = fields[3][i];
        player.creature_capacity[i] = {static_cast<Creature>(copies[0].number), copies[1].number,
                                       copies[2].numbers()};
    }
    player.new_summoned_id_list = fields[4].numbers();
}

struct StateMessage {
    int round;
    Map map = empty_map();
    std::array<Player, 2> players{};

    explicit StateMessage(std::string_view text) {
        const Json state = Json::parse(text);
        round = state.field("round").number;
        update_map(map, state.field("map"));
        for (int camp : {0, 1}) update_player(players[camp], state.field("players")[camp]);
    }
};

inline const Unit* find_unit(const std::vector<Unit>& units, int id) {
    for (const Unit& unit : units) {
        if (unit.id == id) return &unit;
    }
    return nullptr;
}

}  // namespace detail
}  // namespace judger::miracle
