// Times the C++ simulator for simulator.py. Each line of its output has a name and a figure.
#include <cstdio>
#include <ctime>
#include <vector>

#include "judger/miracle/simulator.hpp"

using namespace judger::miracle;

// Makes the compiler produce all of the value in memory, though little of it is read.
template <class Value>
void keep(const Value& value) {
    asm volatile("" : : "r"(&value) : "memory");
}

Deck random_deck(Random& random) {
    Creature all[] = {Creature::Archer, Creature::Swordsman,     Creature::BlackBat,
                      Creature::Priest, Creature::VolcanoDragon, Creature::FrostDragon};
    std::shuffle(std::begin(all), std::end(all), random);
    return {static_cast<ArtifactType>(random() % 4), {all[0], all[1], all[2]}};
}

// Returns the number of steps.
template <class Choose>
long self_play(int games, Choose choose) {
    long steps = 0;
    for (int seed = 0; seed < games; ++seed) {
        Random random(seed);
        const Deck first = random_deck(random), second = random_deck(random);
        for (Simulator game(first, second); !game.over(); ++steps) game.apply(choose(game, random));
    }
    return steps;
}

template <class Work>
void measure(const char* name, Work work) {
    const std::clock_t started = std::clock();
    const long steps = work();
    std::printf("%s %g\n", name, static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC / steps);
}

int main(int, char** argv) {
    const int games = std::atoi(argv[1]);
    long listed = 0, steps = 0;
    const auto any_legal = [&](const Simulator& game, Random& random) {
        const ActionList actions = game.legal_actions();
        keep(actions);
        listed += actions.size();
        return actions[random() % actions.size()];
    };
    measure("playout_step", [&] { return steps = self_play(games, any_legal); });
    std::printf("actions %g\n", static_cast<double>(listed) / steps);
    measure("quick_step", [&] {
        return self_play(games,
                         [](const Simulator& game, Random& random) { return game.random_action(random); });
    });

    std::vector<Simulator> positions;
    self_play(1, [&](const Simulator& game, Random& random) {
        positions.push_back(game);
        return any_legal(game, random);
    });
    const auto for_each_position = [&](auto work) {
        for (int repeat = 0; repeat < games; ++repeat) {
            for (const Simulator& position : positions) keep(work(position));
        }
        return games * static_cast<long>(positions.size());
    };
    measure("copy", [&] { return for_each_position([](const Simulator& game) { return game; }); });
    measure("hash", [&] { return for_each_position([](const Simulator& game) { return game.hash(); }); });
}
