// Whether an action is legal. The codes, and which fault is named first, are the referee's.
#pragma once

#include "action.hpp"
#include "position.hpp"

namespace judger::miracle::detail {

inline constexpr Outcome NO_SUCH_UNIT{"no such unit", "No unit on the board has that id."};

inline bool holds(const Cells& cells, int cell) { return cell < Action::OFF_GRID && cells.has(cell); }

inline Outcome check_room(const Position& game, int cell, bool flying) {
    if (!holds(SKY, cell)) return {"off the board", "No unit can be on that cell."};
    if (!flying && !LAND.has(cell)) return {"abyss", "That cell is abyss; only flyers can be there."};
    if (!game.room(flying).has(cell)) return {"occupied", "A unit of the same layer is on that cell."};
    return {};
}

inline Outcome check_ready(const Position& game, const Piece* unit) {
    if (!unit) return NO_SUCH_UNIT;
    if (unit->camp != game.camp()) return {"not yours", "That unit belongs to the other camp."};
    if (!unit->ready) return {"not ready", "That unit is new, or has moved or attacked in this round."};
    return {};
}

inline Outcome check_summon(const Position& game, Action action) {
    const Side& side = game.sides[game.camp()];
    const int stock = side.stock_index(action.creature());
    if (stock < 0) return {"not in deck", "That creature is not in your deck."};
    if (!action.level()) return {"no such level", "A level is 1, 2 or 3."};
    if (!side.stocks[stock].free) {
        return {"no free copy", "Each copy of that creature is in play or cooling."};
    }
    const Card& figures = card(action.creature(), action.level());
    if (side.mana < figures.cost) return {"not enough mana", "That creature costs more mana than you have."};
    if (!holds(game.spawn_points(game.camp()), action.cell())) {
        return {"not a spawn point", "That cell is not one of your spawn points."};
    }
    return check_room(game, action.cell(), figures.flying);
}

inline Outcome check_move(const Position& game, Action action) {
    const Piece* mover = game.find(action.actor());
    if (const Outcome ready = check_ready(game, mover); !ready) return ready;
    if (holds(game.reach(*mover), action.cell())) return {};
    if (action.cell() == mover->cell) {
        return {"occupied", "The unit is there already; a move must change cell."};
    }
    if (const Outcome room = check_room(game, action.cell(), mover->card().flying); !room) return room;
    if (cube_distance(mover->pos(), action.position()) > mover->card().max_move) {
        return {"too far", "That cell is more steps away than the unit can move."};
    }
    return {"no path", "Units or the abyss are in the way, or an enemy stops the unit before that cell."};
}

inline Outcome check_attack(const Position& game, Action action) {
    const Piece* attacker = game.find(action.actor());
    if (const Outcome ready = check_ready(game, attacker); !ready) return ready;
    if (attacker->atk <= 0) {
        return {"no attack", "That unit has 0 attack; it needs another Priest or HolyLight."};
    }
    const int enemy = 1 - attacker->camp;
    if (action.target() == attacker->camp) return {"own target", "That miracle is your own."};
    int cell = cell_index(MIRACLES[enemy]);
    if (action.target() != enemy) {
        const Piece* target = game.find(action.target());
        if (!target) return NO_SUCH_UNIT;
        if (target->camp != enemy) return {"own target", "That unit is your own."};
        if (target->card().flying && !attacker->card().atk_flying) {
            return {"no anti-air", "The target flies, and the attacker cannot hit flyers."};
        }
        cell = target->cell;
    }
    if (!attacker->has_in_range(cell)) {
        return {"out of range", "The target is too near or too far for that unit."};
    }
    return {};
}

inline Outcome check_use(const Position& game, Action action) {
    const Side& side = game.sides[game.camp()];
    if (action.actor() != game.camp()) return {"not yours", "The id of your artifact is your camp."};
    if (side.artifact_state != ArtifactState::Ready) {
        return {"artifact not ready", "Your artifact is in use or cooling."};
    }
    if (side.mana < side.artifact_cost()) {
        return {"not enough mana", "Your artifact costs more mana than you have."};
    }
    if (side.artifact == ArtifactType::SalamanderShield) {
        if (action.kind() != Action::UseOnUnit) return {"bad target", "SalamanderShield needs a unit's id."};
        const Piece* bearer = game.find(action.target());
        if (!bearer) return NO_SUCH_UNIT;
        if (bearer->camp != game.camp()) return {"not yours", "SalamanderShield goes on a friend."};
        return {};
    }
    if (action.kind() != Action::UseOnCell) {
        return {"bad target", "Your artifact needs a position, not an id."};
    }
    if (!holds(GRID, action.cell())) return {"off the board", "That cell is off the map."};
    if (game.artifact_cells(game.camp()).has(action.cell())) return {};
    if (side.artifact == ArtifactType::HolyLight) {
        return {"bad target", "Aim HolyLight beside a miracle, not at it."};
    }
    if (const Outcome room = check_room(game, action.cell(), false); !room) return room;
    return {"out of range", "That cell is too far from your miracle and your barracks for InfernoFlame."};
}

inline Outcome check_action(const Position& game, Action action) {
    if (game.over()) return {"game over", "The game is over."};
    if (action.cell() >= Action::NO_CELL) {
        return {"malformed", "That position is no cell: x + y + z must be 0."};
    }
    switch (action.kind()) {
        case Action::Summon: return check_summon(game, action);
        case Action::Move: return check_move(game, action);
        case Action::Attack: return check_attack(game, action);
        case Action::UseOnCell:
        case Action::UseOnUnit: return check_use(game, action);
        default: return {};
    }
}

}  // namespace judger::miracle::detail
