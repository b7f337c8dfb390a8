// Takes the place of the C++ starter's main.cpp. Its ships mine, wander, and sail home when they are full.
#include <ctime>
#include <iostream>

#include "game.hpp"

game::Orders play(const game::State& state) {
    using game::Way;
    game::Orders orders{{}, true};
    const auto port = state.ports[state.seat];
    for (const auto& ship : state.ships) {
        if (ship.seat != state.seat) continue;
        if (ship.cargo >= 20) {
            const Way across = ship.x < port.x ? Way::East : Way::West;
            orders.moves.push_back({ship.id, ship.x != port.x ? across : ship.y < port.y ? Way::South : Way::North});
        } else if (state.ore[ship.y][ship.x] < '2' || (ship.x == port.x && ship.y == port.y)) {
            orders.moves.push_back({ship.id, static_cast<Way>(judger::rng()() % 4)});
        }
    }
    if (state.turn == 400) std::cerr << std::clock() * (1e9 / CLOCKS_PER_SEC);  // its CPU time in ns
    return orders;
}

int main() { game::run(play); }
