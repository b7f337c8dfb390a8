// What legal actions do, and how rounds and the game begin and end.
#pragma once

#include "action.hpp"
#include "position.hpp"

namespace judger::miracle::detail {

// A tie goes to camp 1.
inline void end_on_points(Position& game) {
    game.final_scores[0] = game.points(0);
    game.final_scores[1] = game.points(1) + (game.points(0) == game.points(1));
}

// Call this when a Priest's or HolyLight's bonus may have come or gone.
inline void refresh_attack(Pieces& units) {
    for (Piece& unit : units) unit.atk = units.attack_of(unit);
}

inline void put(Position& game, const Piece& piece) {
    Pieces& units = game.units[piece.camp];
    units.priests |= (piece.type() == Creature::Priest) << units.count;
    units.items[units.count++] = piece;
    game.occupied[piece.card().flying][piece.camp].flip(piece.cell);
}

// Brings a unit into play, from the camp's copies if it has any.
inline void deploy(Position& game, int camp, Creature type, int level, int cell) {
    Piece piece{};
    piece.id = static_cast<short>(game.next_id++);
    piece.camp = static_cast<short>(camp);
    piece.cell = static_cast<short>(cell);
    piece.card_code = static_cast<std::uint8_t>(card_code(type, level));
    piece.hp = piece.max_hp = static_cast<short>(piece.card().max_hp);
    piece.atk = game.units[camp].attack_of(piece);
    put(game, piece);
    if (type == Creature::Priest) refresh_attack(game.units[camp]);
    Side& side = game.sides[camp];
    if (type != Creature::Inferno) --side.stocks[side.stock_index(type)].free;
}

inline void count_down(Stock& stock) {
    short left = 0;
    for (int i = 0; i < stock.cooling; ++i) {
        const short wait = stock.waits[i] - 1;
        stock.waits[i] = 0;
        if (wait) stock.waits[left++] = wait;
    }
    stock.free += stock.cooling - left;
    stock.cooling = left;
}

inline void start_round(Position& game) {
    Side& side = game.sides[game.camp()];
    const bool mana_grows = game.round % 4 == 0 || game.round % 4 == 3;
    side.mana = side.max_mana = std::min(MAX_MANA, side.max_mana + mana_grows);
    side.first_summoned = side.summoned = 0;
    for (Stock& stock : side.stocks) count_down(stock);
    if (side.artifact_wait && !--side.artifact_wait) side.artifact_state = ArtifactState::Ready;
    if (game.round == EXTRA_COPY_ROUNDS[0] || game.round == EXTRA_COPY_ROUNDS[1]) {
        for (Side& each : game.sides) {
            for (Stock& stock : each.stocks) {
                stock.free += copies(stock.type, game.round) - copies(stock.type, game.round - 1);
            }
        }
    }
    for (Piece& unit : game.units[game.camp()]) {
        unit.ready = true;
        unit.holy_shield = unit.wears_salamander();
    }
    for (int i = 0; i < 4; ++i) {
        for (const int camp : {0, 1}) {
            if (game.occupied[false][camp].has(cell_index(BARRACKS[i]))) game.barracks[i] = camp;
        }
    }
}

inline void end_round(Position& game) {
    Pieces& friends = game.units[game.camp()];
    for (Piece& unit : friends) {
        if (unit.hp < unit.max_hp) {
            unit.hp = std::min<short>(unit.max_hp, unit.hp + friends.priests_near(unit));
        }
    }
    for (Pieces& units : game.units) {
        for (Piece& unit : units) {
            if (unit.light_rounds && !--unit.light_rounds) unit.atk -= HOLY_LIGHT_ATK_UP;
        }
    }
    if (game.round == LAST_ROUND) return end_on_points(game);
    ++game.round;
    start_round(game);
}

inline void start_cooling(Side& side) {
    side.artifact_state = ArtifactState::CoolingDown;
    side.artifact_wait = side.artifact_cool_down();
}

inline void hurt(Piece& unit, int damage) {
    if (!unit.holy_shield) unit.hp -= damage;
    unit.holy_shield = false;
}

inline void bury_dead(Position& game, int camp) {
    Pieces& units = game.units[camp];
    if (std::all_of(units.begin(), units.end(), [](const Piece& unit) { return unit.hp > 0; })) return;
    const Pieces before = units;
    units = {};
    game.occupied[false][camp] = game.occupied[true][camp] = {};
    Side& side = game.sides[camp];
    for (const Piece& unit : before) {
        if (unit.hp > 0) {
            put(game, unit);
            continue;
        }
        game.kill_points[1 - camp] += unit.level();
        if (unit.type() == Creature::Inferno) {
            start_cooling(side);
            continue;
        }
        if (side.artifact == ArtifactType::SalamanderShield && unit.wears_salamander()) start_cooling(side);
        Stock& stock = side.stocks[side.stock_index(unit.type())];
        stock.waits[stock.cooling++] = static_cast<short>(unit.card().cool_down);
    }
    if (before.priests) refresh_attack(units);
}

inline void summon(Position& game, Creature type, int level, int cell) {
    Side& side = game.sides[game.camp()];
    side.mana -= card(type, level).cost;
    if (!side.summoned++) side.first_summoned = static_cast<short>(game.next_id);
    deploy(game, game.camp(), type, level, cell);
}

inline void move(Position& game, Piece& mover, int cell) {
    Cells& layer = game.occupied[mover.card().flying][mover.camp];
    layer.flip(mover.cell);
    layer.flip(cell);
    mover.cell = static_cast<short>(cell);
    mover.ready = false;
    Pieces& friends = game.units[mover.camp];
    if (mover.type() == Creature::Priest) refresh_attack(friends);
    else mover.atk = friends.attack_of(mover);
}

inline void attack(Position& game, Piece& attacker, int target_id) {
    const int camp = attacker.camp, enemy = 1 - camp;
    attacker.ready = false;
    if (target_id == enemy) {
        game.miracles[enemy] = std::max(0, game.miracles[enemy] - attacker.atk);
        if (!game.miracles[enemy]) end_on_points(game);
        return;
    }
    Piece& target = game.units[enemy].with_id(target_id);
    hurt(target, attacker.atk);
    if (target.can_hit(attacker)) hurt(attacker, target.atk);
    if (const int splash = attacker.card().splash) {
        for (Piece& unit : game.units[enemy]) {
            const bool behind = cube_distance(unit.pos(), attacker.pos()) == 2;
            const bool beside = cube_distance(unit.pos(), target.pos()) == 1;
            if (behind && beside && !unit.card().flying) hurt(unit, splash);
        }
    }
    bury_dead(game, camp);
    bury_dead(game, enemy);
}

inline void pay_for_artifact(Side& side, Pos pos) {
    side.mana -= side.artifact_cost();
    side.artifact_state = ArtifactState::InUse;
    side.artifact_pos = pos;
}

inline void use_on_unit(Position& game, Piece& bearer) {
    pay_for_artifact(game.sides[bearer.camp], bearer.pos());
    bearer.hp += SALAMANDER_SHIELD_HP_UP;
    bearer.max_hp += SALAMANDER_SHIELD_HP_UP;
    bearer.holy_shield = true;
}

inline void use_on_cell(Position& game, int cell) {
    const int camp = game.camp();
    const Pos pos = cell_at(cell);
    Side& side = game.sides[camp];
    pay_for_artifact(side, pos);
    if (side.artifact == ArtifactType::InfernoFlame) {
        for (Piece& unit : game.units[1 - camp]) {
            if (cube_distance(unit.pos(), pos) <= INFERNO_FLAME_AFFECT_RANGE) {
                hurt(unit, INFERNO_FLAME_DAMAGE);
            }
        }
        bury_dead(game, 1 - camp);
        return summon(game, Creature::Inferno, 1, cell);
    }
    start_cooling(side);
    for (Piece& unit : game.units[camp]) {
        const int away = cube_distance(unit.pos(), pos);
        if (side.artifact == ArtifactType::WindBlessing) {
            if (away <= WIND_BLESSING_AFFECT_RANGE) unit.ready = true;
        } else if (away <= HOLY_LIGHT_AFFECT_RANGE) {
            unit.hp = unit.max_hp;
            unit.light_rounds = HOLY_LIGHT_EFFECT_ROUNDS;
            unit.atk = game.units[camp].attack_of(unit);
        }
    }
}

// The action has passed check_action().
inline void play_action(Position& game, Action action) {
    Pieces& friends = game.units[game.camp()];
    switch (action.kind()) {
        case Action::Summon: return summon(game, action.creature(), action.level(), action.cell());
        case Action::Move: return move(game, friends.with_id(action.actor()), action.cell());
        case Action::Attack: return attack(game, friends.with_id(action.actor()), action.target());
        case Action::UseOnCell: return use_on_cell(game, action.cell());
        case Action::UseOnUnit: return use_on_unit(game, friends.with_id(action.target()));
        case Action::EndRound: return end_round(game);
        case Action::Surrender: game.final_scores[1 - game.camp()] = game.points(1 - game.camp()) + 1;
    }
}

}  // namespace judger::miracle::detail
