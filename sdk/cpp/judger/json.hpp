// As much JSON as a state message needs: whole numbers, arrays, and objects with plain keys.
#pragma once

#include <charconv>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace judger::detail {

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

    static void expect(bool holds) {
        if (!holds) throw std::runtime_error("the judger's message is not a state of this game");
    }

    static bool take(std::string_view& rest, char wanted) {
        const std::size_t start = rest.find_first_not_of(" \t\r\n");
        expect(start != std::string_view::npos);
        const bool found = rest[start] == wanted;
        rest.remove_prefix(start + found);
        return found;
    }

    static std::string take_key(std::string_view& rest) {
        expect(take(rest, '"'));
        const std::string key(rest.substr(0, rest.find('"')));
        rest.remove_prefix(key.size());
        expect(take(rest, '"') && take(rest, ':'));
        return key;
    }

    static Json take_value(std::string_view& rest) {
        Json value;
        const bool is_object = take(rest, '{');
        if (is_object || take(rest, '[')) {
            while (!take(rest, is_object ? '}' : ']')) {
                expect(value.items.empty() || take(rest, ','));
                if (is_object) value.keys_.push_back(take_key(rest));
                value.items.push_back(take_value(rest));
            }
            return value;
        }
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value.number);
        expect(error == std::errc());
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
