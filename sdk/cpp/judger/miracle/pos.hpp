// A position is (x, y, z) with x + y + z = 0, and camp 1's half of the map is camp 0's, negated.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <ostream>
#include <string>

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

inline int cube_distance(Pos a, Pos b) {
    return std::max(std::max(std::abs(a.x - b.x), std::abs(a.y - b.y)), std::abs(a.z - b.z));
}

}  // namespace judger::miracle
