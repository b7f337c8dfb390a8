// A bot that uses the simulator and parameters, and prints what it learns. See test_cpp_client.py.
#include <iostream>

#include "judger/miracle.hpp"
#include "judger/miracle/simulator.hpp"

using namespace judger::miracle;

const double THREAT = param("threat", 0.6);

struct Planner : AiClient {
    Random random{1};

    void play() override {
        if (round == 0) {
            std::cout << time_limit() << ' ' << THREAT << ' ' << this->param("depth", 3) << '\n';
            summon(Creature::Archer, 3, {-6, 6});
            std::cout << refusal() << '\n';
            std::cout << perform(Action::summon(Creature::Archer, 1, {20, -3})).code() << '\n';
            std::cout << perform(Action::move(3, {1, 1, 1})).code() << '\n';
        }
        Simulator game = simulator();
        while (game.camp() == my_camp && !game.over()) {
            if (game != simulator()) std::cout << "the simulator differs in round " << round << '\n';
            const Action action = game.random_action(random);
            game.apply(action);
            if (!perform(action)) std::cout << action << " was " << refusal() << '\n';
        }
        if (round == 0) std::cout << perform(Action::attack(3, 1)).code() << '\n';
    }
};

int main(int argc, char**) {
    if (argc == 1) Planner().run();
    std::cerr << THREAT << ' ' << param("depth", 3) << ' ' << param("deep", false) << ' '
              << param("seed", 0LL) << ' ' << param("style", "calm");
}
