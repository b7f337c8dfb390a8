// A Miracle bot. It fights what is in range, takes a barrack on its way, and marches on the enemy miracle.
//
// Play it:   judger match . sample:rush
// Watch it:  judger replay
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
        const std::vector<Pos> cells = reachable(unit);
        for (const Barrack& barrack : map.barracks) {
            const bool in_reach = std::count(cells.begin(), cells.end(), barrack.pos) > 0;
            if (in_reach && barrack.camp != my_camp && !unit.flying && move(unit.id, barrack.pos)) return;
        }
        if (cells.empty()) return;
        // Ground units go by way of the barrack in the enemy's half, until it is ours.
        const Barrack& outpost = map.barracks[2 + my_camp];
        if (outpost.camp != my_camp && !unit.flying) move(unit.id, closest(cells, outpost.pos, 0));
        else move(unit.id, closest(cells, enemy_miracle().pos, unit.atk_range[1]));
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
                summon(copies.type, level, closest(free, enemy_miracle().pos, 0));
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

    // The cell nearest to being `reach` away from `goal`.
    static Pos closest(const std::vector<Pos>& cells, Pos goal, int reach) {
        const auto miss = [&](Pos cell) { return std::abs(cube_distance(cell, goal) - reach); };
        return *std::min_element(cells.begin(), cells.end(), [&](Pos a, Pos b) { return miss(a) < miss(b); });
    }
};

int main() { MyBot().run(); }
