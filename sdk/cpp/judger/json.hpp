// As much JSON as state messages and parameters need.
#pragma once

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace judger::detail {

[[noreturn, gnu::cold]] inline void refuse_json() {
    throw std::runtime_error("the judger's message is not a state of this game");
}

inline void expect_json(bool holds) {
    if (!holds) refuse_json();
}

// Skips spaces, and then `wanted` if it is next.
inline bool take(std::string_view& rest, char wanted) {
    const std::size_t start = rest.find_first_not_of(" \t\r\n");
    expect_json(start != std::string_view::npos);
    const bool found = rest[start] == wanted;
    rest.remove_prefix(start + found);
    return found;
}

inline char take_byte(std::string_view& rest) {
    expect_json(!rest.empty());
    const char byte = rest.front();
    rest.remove_prefix(1);
    return byte;
}

inline unsigned take_hex(std::string_view& rest) {
    char digits[5] = {}, *end;
    for (int i = 0; i < 4; ++i) digits[i] = take_byte(rest);
    const auto code = static_cast<unsigned>(std::strtoul(digits, &end, 16));
    expect_json(end == digits + 4);
    return code;
}

// What follows a backslash, as UTF-8.
[[gnu::cold]] inline std::string take_escape(std::string_view& rest) {
    const char letter = take_byte(rest);
    const std::size_t control = std::string_view("bfnrt").find(letter);
    if (letter != 'u') return {control < 5 ? "\b\f\n\r\t"[control] : letter};
    unsigned code = take_hex(rest);
    if (code >> 10 == 0xd800 >> 10 && rest.substr(0, 2) == "\\u") {  // the first of a surrogate pair
        rest.remove_prefix(2);
        code = 0x10000 + ((code & 0x3ff) << 10 | (take_hex(rest) & 0x3ff));
    }
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    std::string bytes{static_cast<char>("\x00\xc0\xe0\xf0"[more] | code >> 6 * more)};
    while (more--) bytes += static_cast<char>(0x80 | (code >> 6 * more & 0x3f));
    return bytes;
}

// The opening quote has been taken.
inline std::string take_string(std::string_view& rest) {
    std::string text;
    for (char byte; (byte = take_byte(rest)) != '"';) {
        if (byte == '\\') text += take_escape(rest);
        else text += byte;
    }
    return text;
}

inline std::string take_key(std::string_view& rest) {
    expect_json(take(rest, '"'));
    std::string key = take_string(rest);
    expect_json(take(rest, ':'));
    return key;
}

// A value inside an object: what a string says, or else the JSON as it is written.
inline std::string take_as_text(std::string_view& rest) {
    if (take(rest, '"')) return take_string(rest);
    const std::string_view start = rest;
    for (int depth = 0; depth || rest.find_first_of(",} \t\r\n") != 0;) {
        const char byte = take_byte(rest);
        if (byte == '"') take_string(rest);
        depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
    }
    return std::string(start.substr(0, start.size() - rest.size()));
}

// Whole numbers, in arrays and objects.
class Json {
  public:
    int number = 0;
    std::vector<Json> items;  // of an array, or the values of an object

    static Json parse(std::string_view text) { return take_value(text); }

    const Json& operator[](std::size_t index) const { return items.at(index); }

    const Json& field(std::string_view key) const {
        for (std::size_t index = 0; index < keys_.size(); ++index) {
            if (keys_[index] == key) return items[index];
        }
        throw std::runtime_error("the judger's message has no \"" + std::string(key) + "\"");
    }

    std::vector<int> numbers() const {
        std::vector<int> all;
        for (const Json& item : items) all.push_back(item.number);
        return all;
    }

  private:
    std::vector<std::string> keys_;

    static Json take_value(std::string_view& rest) {
        Json value;
        const bool is_object = take(rest, '{');
        if (is_object || take(rest, '[')) {
            while (!take(rest, is_object ? '}' : ']')) {
                expect_json(value.items.empty() || take(rest, ','));
                if (is_object) value.keys_.push_back(take_key(rest));
                value.items.push_back(take_value(rest));
            }
            return value;
        }
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value.number);
        expect_json(error == std::errc());
        rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
        return value;
    }
};

inline std::string quote(std::string_view text) {
    std::string quoted = "\"";
    for (const char byte : text) {
        if (byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < ' ') {
            char escape[8];
            std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(byte));
            quoted += escape;
        } else {
            quoted += byte;
        }
    }
    return quoted + '"';
}

}  // namespace judger::detail
