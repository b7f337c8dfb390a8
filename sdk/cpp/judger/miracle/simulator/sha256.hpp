// SHA-256 (FIPS 180-4) of a short text. The referee draws its openings with it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace judger::miracle::detail {

// The text has at most 55 bytes, so that it fits one block with its padding.
inline std::array<std::uint32_t, 8> sha256(std::string_view text) {
    using Word = std::uint32_t;
    static constexpr std::array<Word, 8> START = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                                  0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    static constexpr Word ROUNDS[64] = {
        0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
        0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
        0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
        0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
        0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
        0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
        0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
        0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};
    const auto turn = [](Word word, int bits) { return word >> bits | word << (32 - bits); };

    Word w[64] = {};
    for (std::size_t i = 0; i <= text.size(); ++i) {
        const Word byte = i < text.size() ? static_cast<unsigned char>(text[i]) : 0x80;
        w[i / 4] |= byte << (24 - 8 * (i % 4));
    }
    w[15] = static_cast<Word>(8 * text.size());
    for (int i = 16; i < 64; ++i) {
        const Word x = w[i - 15], y = w[i - 2];
        w[i] = w[i - 16] + (turn(x, 7) ^ turn(x, 18) ^ x >> 3) + w[i - 7] +
               (turn(y, 17) ^ turn(y, 19) ^ y >> 10);
    }
    std::array<Word, 8> sum = START;
    for (int i = 0; i < 64; ++i) {
        const auto [a, b, c, d, e, f, g, h] = sum;
        const Word first =
            h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + ROUNDS[i] + w[i];
        const Word second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        sum = {first + second, a, b, c, d + first, e, f, g};
    }
    for (int i = 0; i < 8; ++i) sum[i] += START[i];
    return sum;
}

}  // namespace judger::miracle::detail
