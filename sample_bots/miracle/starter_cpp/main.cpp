// A Miracle bot. It hits what is in range, takes barracks on its way, and marches on the enemy miracle.
//
// In a contest's workshop, press Play. In a terminal:
//     judger match . sample:rush
//     judger replay --open
//
// cout and printf go to the replay, and so do mark(cell) and note(text).
#include <algorithm>
#include <cstdlib>
#include <vector>

#include "judger/miracle.hpp"

using namespace judger::miracle;

class MyBot : public AiClient {
  public:
    void choose_cards() override {
        artifact = ArtifactType::SalamanderShield;
        creatures = {Creature::Swordsman, Creature::BlackBat, Creature::Archer};
        init();
    }

    void play() override {
        for (const Unit& unit : get_units_by_camp(my_camp)) {
            if (!strike(unit)) advance(unit);
        }
        for (const CreatureCapacity& copies : players[my_camp].creature_capacity) recruit(copies);
        shield_the_strongest();
    }

  private:
    const Miracle& enemy_miracle() const { return map.miracles[1 - my_camp]; }

    bool strike(const Unit& unit) {
        if (can_attack(unit, enemy_miracle())) return attack(unit.id, enemy_miracle().id);
        std::optional<Unit> weakest;
        for (const Unit& enemy : get_units_by_camp(1 - my_camp)) {
            if (can_attack(unit, enemy) && (!weakest || enemy.hp < weakest->hp)) weakest = enemy;
        }
        return weakest && attack(unit.id, weakest->id);
    }

    void advance(const Unit& unit) {
        Unit best = unit;
        for (const Pos cell : reachable(unit)) {
            Unit moved = unit;
            moved.pos = cell;
            if (rate(moved) > rate(best)) best = moved;
        }
        if (best.pos != unit.pos) move(unit.id, best.pos);
    }

    // Start here: how good is it for this unit to stand where it does?
    int rate(const Unit& unit) const {
        int rating = -std::abs(cube_distance(unit.pos, enemy_miracle().pos) - unit.atk_range[1]);
        for (const Unit& enemy : map.units) {
            if (can_attack(enemy, unit)) rating -= 1;  // it would strike first
        }
        for (const Barrack& barrack : map.barracks) {
            if (barrack.pos == unit.pos && barrack.camp != my_camp && !unit.flying) rating += 3;
        }
        return rating;
    }

    // `copies` and the mana follow each summon.
    void recruit(const CreatureCapacity& copies) {
        for (int level = 3; level >= 1; --level) {
            const Card& figures = card(copies.type, level);
            std::vector<Pos> free;
            for (const Pos point : get_summon_pos_by_camp(my_camp)) {
                if (!get_unit_by_pos(point, figures.flying)) free.push_back(point);
            }
            if (copies.available_count > 0 && figures.cost <= players[my_camp].mana && !free.empty()) {
                summon(copies.type, level, foremost(free));
            }
        }
    }

    void shield_the_strongest() {
        const Player& me = players[my_camp];
        const std::vector<Unit> units = get_units_by_camp(my_camp);
        if (me.artifact.state != ArtifactState::Ready || me.mana < me.artifact.cost || units.empty()) return;
        const auto weaker = [](const Unit& a, const Unit& b) { return a.atk < b.atk; };
        use(me.artifact.id, std::max_element(units.begin(), units.end(), weaker)->id);
    }

    Pos foremost(const std::vector<Pos>& cells) const {
        const Pos goal = enemy_miracle().pos;
        const auto nearer = [&](Pos a, Pos b) { return cube_distance(a, goal) < cube_distance(b, goal); };
        return *std::min_element(cells.begin(), cells.end(), nearer);
    }
};

int main() { MyBot().run(); }
