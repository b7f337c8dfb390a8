#include <cstdio>
#include <vector>

int main() {
    std::vector<char> hoard(3ULL << 30, 'x');
    return std::fputc(hoard.back(), stderr);
}
