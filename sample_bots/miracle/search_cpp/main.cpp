// Tries each action in the simulator, plays out the fights that follow, and keeps the action that ends best.
//
// It counts nodes, not seconds, so that a seed gives the same game on any machine.
#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>

#include "judger/miracle.hpp"
#include "judger/miracle/simulator.hpp"

using namespace judger::miracle;

const int NODES_PER_ROUND = param("nodes", 5000);

// The evaluation's weights. A point of a unit's hp is worth 1. Try others with `sample:search_cpp,step=0.2`.
const double ATTACK = param("attack", 0.3);
const double RANGE = param("range", 0.7);
const double MIRACLE_HP = param("miracle_hp", 2.5);
const double BARRACK = param("barrack", 5.0);
const double STEP = param("step", 0.1);
const double FIGHTS[] = {0.2, 0.55, 0.25};  // our attacks now, the enemy's answer, and our next ones

double worth(const Piece& unit) {
    return 3 + unit.hp + ATTACK * unit.card().atk + RANGE * unit.card().max_atk_range;
}

double loss(const Piece& unit, int damage) {
    if (unit.holy_shield) return 0.5;
    return damage < unit.hp ? damage : worth(unit);
}

// Each ready unit of the acting camp makes the attack that gains most, if any gains.
void fight(Simulator& game) {
    const int enemy = 1 - game.camp();
    const Pieces attackers = game.units(game.camp());  // a copy, as some may die
    for (const Piece& unit : attackers) {
        const unsigned targets = unit.ready ? game.targets(unit) : 0;
        if (!targets) continue;
        int best = enemy;  // the id of its miracle, which is bit 0 of the targets
        double best_gain = targets & 1 ? MIRACLE_HP * unit.atk : 0;
        for (const Piece& target : game.units(enemy)) {
            if (!unit.can_hit(target)) continue;
            const double gain = loss(target, unit.atk) - (target.can_hit(unit) ? loss(unit, target.atk) : 0);
            if (gain > best_gain) best_gain = gain, best = target.id;
        }
        if (best_gain > 0) game.apply(Action::attack(unit.id, best));
    }
}

class Search : public AiClient {
  public:
    Search() {
        artifact = ArtifactType::InfernoFlame;
        creatures = {Creature::Swordsman, Creature::Archer, Creature::Priest};
        Cells seen = within(MIRACLES[1 - my_camp], 0);
        for (int steps = 1; !(LAND - seen).empty(); ++steps) {
            const Cells next = (seen.grown() & LAND) - seen;
            for (const Pos pos : next) walk[cell_index(pos)] = steps;
            seen = seen | next;
        }
    }

    void play() override {
        game = simulator();
        nodes = 0;
        improve(Action::UseOnCell);
        Pieces movers = game.units(my_camp);
        const auto is_ahead = [&](const Piece& a, const Piece& b) { return walk[a.cell] < walk[b.cell]; };
        std::stable_sort(movers.begin(), movers.end(), is_ahead);
        for (const Piece& unit : movers) improve(Action::Move, unit.id);
        while (improve(Action::Attack)) continue;
        while (improve(Action::Summon)) continue;
        note("evaluation " + std::to_string(evaluate(game)) + " after " + std::to_string(nodes) + " nodes");
    }

  private:
    Simulator game;
    int nodes = 0;
    int walk[CELL_INDICES] = {};  // steps to the enemy miracle, round the abyss

    // Plays the best action of that kind, and of that unit if one is named, if it beats doing nothing.
    bool improve(Action::Kind kind, int unit_id = -1) {
        std::optional<Action> best;
        // The evaluation counts on good attacks already, so an attack only has to be as good.
        double best_value = evaluate(game) - (kind == Action::Attack ? 0.01 : 0);
        for (const Action action : game.legal_actions()) {
            if (action.kind() != kind || (unit_id >= 0 && action.actor() != unit_id)) continue;
            if (nodes >= NODES_PER_ROUND) break;
            ++nodes;
            Simulator next = game;
            next.apply(action);
            if (const double value = evaluate(next); value > best_value) best_value = value, best = action;
        }
        return best && game.apply(*best) && perform(*best);
    }

    double evaluate(Simulator position) const {
        double value = 0;
        for (const Piece& unit : position.units(my_camp)) {
            value -= STEP * std::abs(walk[unit.cell] - unit.card().max_atk_range);
        }
        for (const double weight : FIGHTS) {
            fight(position);
            value += weight * material(position);
            position.apply(Action::end_round());
        }
        return value;
    }

    double material(const Simulator& position) const {
        if (position.over()) return position.winner() == my_camp ? 1000 : -1000;
        double value = MIRACLE_HP * (position.miracle_hp(my_camp) - position.miracle_hp(1 - my_camp));
        for (const Piece& unit : position.units(my_camp)) value += worth(unit);
        for (const Piece& unit : position.units(1 - my_camp)) value -= worth(unit);
        for (int i = 0; i < 4; ++i) value += BARRACK * (position.barrack_owner(i) == my_camp);
        return value;
    }
};

int main() { Search().run(); }
