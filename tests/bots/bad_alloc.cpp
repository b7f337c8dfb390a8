#include <cstdio>
#include <vector>

int main() {
    std::vector<char> hoard(1ULL << 60, 'x');
    return std::fputc(hoard.back(), stderr);
}
