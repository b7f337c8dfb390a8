// Prints what the SDK makes of the cards, the map and each state, for the tests to compare.
#include <cstdio>
#include <iostream>

#include "judger/miracle.hpp"

using namespace judger::miracle;

// A bot that does without the simulator may use its names.
struct Action {} action;
struct Simulator {} own_simulator;
struct Piece {} piece;
int Random, Cells, Deck, Outcome, Side, LAND, MAX_UNITS;

struct Noisy {
    Noisy() { std::cout << "before main" << std::endl; }
} noisy;

static void print_tables() {
    for (int code = 0; code < 7; ++code) {
        const auto creature = static_cast<Creature>(code);
        for (int level = 1; level <= (creature == Creature::Inferno ? 1 : 3); ++level) {
            const Card& c = card(creature, level);
            std::printf("card %s %d %d %d %d %d %d %d %d %d\n", name(creature), c.cost, c.atk, c.max_hp,
                        c.min_atk_range, c.max_atk_range, c.max_move, c.cool_down, c.flying, c.atk_flying);
        }
    }
    for (int code = 0; code < 4; ++code) std::printf("artifact %s\n", name(static_cast<ArtifactType>(code)));
    for (int x = -10; x <= 10; ++x) {
        for (int y = -10; y <= 10; ++y) {
            if (on_board({x, y})) std::cout << "cell " << Pos(x, y) << ' ' << is_abyss({x, y}) << '\n';
        }
    }
}

struct Reader : AiClient {
    void play() override {
        for (const Unit& unit : map.units) {
            std::vector<Pos> cells = reachable(unit);
            std::sort(cells.begin(), cells.end());
            std::cout << "unit " << unit.id << ' ' << name(unit.type) << ' ' << unit.level << ' '
                      << unit.hp << ' ' << unit.max_hp << ' ' << unit.holy_shield << ' ' << unit.can_move;
            for (const Pos cell : cells) std::cout << ' ' << cell;
            for (const Miracle& target : map.miracles) {
                if (can_attack(unit, target)) std::cout << ' ' << target.id;
            }
            for (const Unit& target : map.units) {
                if (can_attack(unit, target)) std::cout << ' ' << target.id;
            }
            std::cout << '\n';
        }
        for (int camp = 0; camp < 2; ++camp) {
            const Player& side = players[camp];
            std::cout << "side " << side.mana << ' ' << name(side.artifact.type) << ' '
                      << side.artifact.cool_down_time << ' ' << side.creature_capacity[2].available_count;
            for (const Pos point : get_summon_pos_by_camp(camp)) std::cout << ' ' << point;
            std::cout << '\n';
        }
    }
};

struct Actor : AiClient {
    void play() override {
        if (round == 0) {
            std::cout << "outcomes " << summon(Creature::Archer, 3, {-6, 6});
            std::cout << summon(Creature::Archer, 1, {-6, 6}) << move(3, {-5, 5});
            mark({1, 2}, "a \"b\"\n", "red");
            note("é\\");
        } else if (round == 2) {
            std::cout << "outcomes " << attack(3, 1) << move(3, {-5, 5}) << (time_left() > 0);
            end_round();
            std::cout << move(3, {-6, 6}) << '\n';
        } else if (players[0].mana >= 6) {
            std::cout << "outcomes " << use(0, 3) << use(0, Pos(0, 0)) << '\n';
            surrender();
        }
    }
};

int main(int argc, char**) {
    std::ios::sync_with_stdio(argc > 1);
    action = Action(), own_simulator = Simulator(), piece = Piece();
    Random = Cells = Deck = Outcome = Side = LAND = MAX_UNITS = 0;
    if (argc == 1) Actor().run();
    print_tables();
    Reader().run();
}
