// A position from the state message, and the message from a position.
#pragma once

#include <charconv>
#include <initializer_list>
#include <stdexcept>
#include <string>

#include "../ledger.hpp"
#include "setup.hpp"

namespace judger::miracle::detail {

// The fixed capacities are enough only for what the rules can bring about, so nothing else may come in.
inline void expect_possible(bool holds_true) {
    if (!holds_true) throw std::invalid_argument("no game of Miracle can reach that state");
}

inline short checked(int number, int least, int most) {
    expect_possible(least <= number && number <= most);
    return static_cast<short>(number);
}

inline constexpr int MAX_ID = 4000;  // leaves room below Action::NO_ID for a whole game

inline Deck deck_of(const Player& player) {
    expect_possible(player.creature_capacity.size() == DECK_SIZE);
    Deck deck{player.artifact.type};
    for (int i = 0; i < DECK_SIZE; ++i) deck.creatures[i] = player.creature_capacity[i].type;
    return deck;
}

inline void read_piece(Position& game, const Unit& unit) {
    Piece piece{};
    piece.id = checked(unit.id, game.next_id, MAX_ID);
    piece.camp = checked(unit.camp, 0, 1);
    const Side& side = game.sides[unit.camp];
    const bool is_inferno = unit.type == Creature::Inferno && side.artifact == ArtifactType::InfernoFlame;
    expect_possible(is_inferno || side.stock_index(unit.type) >= 0);
    piece.card_code =
        static_cast<std::uint8_t>(card_code(unit.type, checked(unit.level, 1, is_inferno ? 1 : 3)));
    expect_possible(game.units[unit.camp].size() < MAX_UNITS && game.room(piece.card().flying).has(unit.pos));
    piece.cell = static_cast<short>(cell_index(unit.pos));
    piece.atk = checked(unit.atk, 0, 999);
    piece.max_hp = checked(unit.max_hp, 1, 999);
    piece.hp = checked(unit.hp, 1, unit.max_hp);
    piece.ready = unit.can_move;
    piece.holy_shield = unit.holy_shield;
    put(game, piece);
    game.next_id = unit.id + 1;
}

inline void read_side(Position& game, int camp, const Player& player) {
    Side& side = game.sides[camp];
    const auto in_play = [&](Creature type) {
        const auto matches = [&](const Piece& unit) { return unit.type() == type; };
        return static_cast<int>(std::count_if(game.units[camp].begin(), game.units[camp].end(), matches));
    };
    side.max_mana = checked(player.max_mana, 0, MAX_MANA);
    side.mana = checked(player.mana, 0, MAX_MANA);
    side.artifact_state = static_cast<ArtifactState>(checked(static_cast<int>(player.artifact.state), 0, 2));
    const bool cools = side.artifact_state == ArtifactState::CoolingDown;
    side.artifact_wait =
        checked(player.artifact.cool_down_time, cools, cools ? side.artifact_cool_down() : 0);
    side.artifact_pos = player.artifact.last_used_pos;
    checked(in_play(Creature::Inferno), 0, side.artifact_state == ArtifactState::InUse);
    for (int i = 0; i < DECK_SIZE; ++i) {
        const CreatureCapacity& capacity = player.creature_capacity[i];
        Stock& stock = side.stocks[i];
        const int cooling = static_cast<int>(capacity.cool_down_list.size());
        stock.free = checked(capacity.available_count, 0,
                             copies(stock.type, game.round) - in_play(stock.type) - cooling);
        for (const int wait : capacity.cool_down_list) stock.waits[stock.cooling++] = checked(wait, 1, 999);
    }
    for (const int id : player.new_summoned_id_list) {
        if (!side.summoned++) side.first_summoned = checked(id, FIRST_UNIT_ID, MAX_ID);
        game.next_id = std::max(game.next_id, checked(id, FIRST_UNIT_ID, MAX_ID) + 1);
    }
}

// The cool-down tells when it was used, and attack that no Priest explains tells on whom.
inline void restore_holy_light(Position& game, int camp) {
    const Side& side = game.sides[camp];
    if (side.artifact != ArtifactType::HolyLight || !side.artifact_wait) return;
    const int rounds_ago = 2 * (side.artifact_cool_down() - side.artifact_wait) + (game.camp() != camp);
    for (Piece& unit : game.units[camp]) {
        if (unit.atk - game.units[camp].attack_of(unit) < HOLY_LIGHT_ATK_UP) continue;
        unit.light_rounds = static_cast<std::uint8_t>(std::max(0, HOLY_LIGHT_EFFECT_ROUNDS - rounds_ago));
    }
}

inline Position read_position(const StateMessage& state, const Ledger& ledger) {
    Position game = empty_board(deck_of(state.players[0]), deck_of(state.players[1]));
    game.round = checked(state.round, 0, LAST_ROUND);
    for (int i = 0; i < 4; ++i) game.barracks[i] = checked(state.map.barracks[i].camp, NEUTRAL, 1);
    for (const Unit& unit : state.map.units) read_piece(game, unit);
    for (const int camp : {0, 1}) {
        read_side(game, camp, state.players[camp]);
        restore_holy_light(game, camp);
        game.miracles[camp] = checked(state.map.miracles[camp].hp, 0, MIRACLE_HP);
        game.kill_points[camp] = ledger.kill_points[camp];
    }
    game.next_id = std::max(game.next_id, ledger.highest_id + 1);
    if (!game.miracles[0] || !game.miracles[1]) end_on_points(game);
    return game;
}

// Builds JSON, and puts in the commas.
class Writer {
  public:
    std::string text;

    Writer& open(const char* start = "[") {
        separate();
        text += start;
        return *this;
    }

    Writer& close(char end = ']') {
        text += end;
        return *this;
    }

    Writer& numbers(std::initializer_list<int> values) {
        for (const int value : values) {
            char digits[12];
            separate();
            text.append(digits,
                        static_cast<std::size_t>(std::to_chars(digits, digits + 12, value).ptr - digits));
        }
        return *this;
    }

    Writer& list(std::initializer_list<int> values) { return open().numbers(values).close(); }
    Writer& list(Pos pos) { return list({pos.x, pos.y, pos.z}); }

  private:
    void separate() {
        if (!text.empty() && text.back() != '[' && text.back() != '{' && text.back() != ':') text += ',';
    }
};

inline void write_piece(Writer& out, const Piece& unit) {
    const Card& figures = unit.card();
    out.open().numbers({unit.id, unit.camp, static_cast<int>(unit.type()), figures.cost});
    out.numbers({unit.atk, unit.max_hp, unit.hp}).list({figures.min_atk_range, figures.max_atk_range});
    out.numbers({figures.max_move, figures.cool_down}).list(unit.pos()).numbers({unit.level()});
    out.numbers({figures.flying, figures.atk_flying, 0, unit.holy_shield, unit.ready, unit.ready}).close();
}

inline void write_side(Writer& out, int camp, const Side& side) {
    out.open("[[[").numbers({camp, static_cast<int>(side.artifact), side.artifact_cost()});
    out.numbers({side.artifact_cool_down(), side.artifact_wait, static_cast<int>(side.artifact_state)});
    out.numbers({side.artifact == ArtifactType::SalamanderShield}).list(side.artifact_pos).close().close();
    out.numbers({side.mana, side.max_mana}).open();
    for (const Stock& stock : side.stocks) {
        out.open().numbers({static_cast<int>(stock.type), stock.free}).open();
        for (int i = 0; i < stock.cooling; ++i) out.numbers({stock.waits[i]});
        out.close().close();
    }
    out.close().open();
    for (int i = 0; i < side.summoned; ++i) out.numbers({side.first_summoned + i});
    out.close().close();
}

inline std::string write_position(const Position& game) {
    Writer out;
    out.open(R"({"map":{"units":[)");
    const auto& [first, second] = game.units;
    for (const Piece *a = first.begin(), *b = second.begin(); a != first.end() || b != second.end();) {
        write_piece(out, b == second.end() || (a != first.end() && a->id < b->id) ? *a++ : *b++);
    }
    out.close()
        .open(R"("barracks":)")
        .list({game.barracks[0], game.barracks[1], game.barracks[2], game.barracks[3]});
    out.open(R"("miracles":)").list({game.miracles[0], game.miracles[1]}).close('}').open(R"("players":[)");
    for (const int camp : {0, 1}) write_side(out, camp, game.sides[camp]);
    out.close()
        .open(R"("round":)")
        .numbers({game.round})
        .open(R"("camp":)")
        .numbers({game.camp()})
        .close('}');
    return std::move(out.text);
}

}  // namespace judger::miracle::detail
