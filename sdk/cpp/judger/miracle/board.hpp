// The map. A position is (x, y, z) with x + y + z = 0, and camp 1's half is camp 0's, negated.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ostream>
#include <string>
#include <vector>

namespace judger::miracle {

struct Pos {
    int x = 0, y = 0, z = 0;

    constexpr Pos() = default;
    constexpr Pos(int x_, int y_) : x(x_), y(y_), z(-x_ - y_) {}
    constexpr Pos(int x_, int y_, int z_) : x(x_), y(y_), z(z_) {}

    constexpr Pos operator-() const { return {-x, -y, -z}; }
    constexpr Pos operator+(Pos other) const { return {x + other.x, y + other.y, z + other.z}; }
    constexpr bool operator==(Pos other) const { return x == other.x && y == other.y && z == other.z; }
    constexpr bool operator!=(Pos other) const { return !(*this == other); }
    constexpr bool operator<(Pos other) const { return x != other.x ? x < other.x : y < other.y; }
};

// As on the wire: [x,y,z].
inline std::string to_string(Pos pos) {
    return "[" + std::to_string(pos.x) + "," + std::to_string(pos.y) + "," + std::to_string(pos.z) + "]";
}

inline std::ostream& operator<<(std::ostream& out, Pos pos) { return out << to_string(pos); }

inline constexpr std::array<Pos, 6> DIRECTIONS{{{1, 0}, {1, -1}, {0, -1}, {-1, 0}, {-1, 1}, {0, 1}}};
inline constexpr std::array<Pos, 2> MIRACLES{{{-7, 7}, {7, -7}}};
inline constexpr std::array<Pos, 4> BARRACKS{{{-6, -6}, {6, 6}, {0, -5}, {0, 5}}};

inline int cube_distance(Pos a, Pos b) {
    return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.z - b.z)});
}

// Whether a unit may be there, in the air at least.
inline bool on_board(Pos pos) {
    const bool on_grid = std::abs(pos.x) <= 8 && std::abs(pos.y) <= 8 && std::abs(pos.z) <= 14;
    const bool in_miracle_corner = (pos.x <= -7 && pos.y >= 7) || (pos.x >= 7 && pos.y <= -7);
    return pos.x + pos.y + pos.z == 0 && on_grid && !in_miracle_corner;
}

inline bool is_abyss(Pos pos) {
    static constexpr Pos half[] = {{0, 0}, {1, -1}, {1, 0}, {0, 1}, {1, 2}, {2, 1}, {2, 2},
                                   {3, 2}, {4, 4},  {5, 4}, {4, 5}, {5, 5}, {6, 5}, {5, 8},
                                   {6, 7}, {7, 6},  {8, 5}, {6, 8}, {7, 7}, {8, 6}};
    const auto matches = [&](Pos cell) { return cell == pos || -cell == pos; };
    return std::any_of(std::begin(half), std::end(half), matches);
}

namespace detail {

inline std::vector<Pos> mirrored_if(bool mirror, std::vector<Pos> cells) {
    for (Pos& cell : cells) cell = mirror ? -cell : cell;
    return cells;
}

inline std::vector<Pos> home_spawns(int camp) {
    return mirrored_if(camp == 1, {{-8, 6}, {-7, 6}, {-6, 6}, {-6, 7}, {-6, 8}});
}

inline std::vector<Pos> barrack_spawns(int barrack) {
    if (barrack < 2) return mirrored_if(barrack == 1, {{-7, -5}, {-5, -7}, {-5, -6}});
    return mirrored_if(barrack == 3, {{0, -4}, {-1, -4}, {-1, -5}});
}

}  // namespace detail
}  // namespace judger::miracle
