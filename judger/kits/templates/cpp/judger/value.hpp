// Any JSON value, and its conversion to and from the standard types.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "json.hpp"

namespace judger {

// A number keeps its text, so that none loses a digit.
struct Json {
    enum class Kind { Null, Literal, String, Array, Object };

    Kind kind = Kind::Null;
    std::string text{};               // of a string, a number, true or false
    std::vector<Json> items{};        // of an array, or the values of an object
    std::vector<std::string> keys{};  // of an object

    static Json literal(std::string text) { return {Kind::Literal, std::move(text)}; }
    static Json string(std::string text) { return {Kind::String, std::move(text)}; }
    static Json array(std::vector<Json> items) { return {Kind::Array, "", std::move(items)}; }
    static Json object(std::vector<std::string> keys, std::vector<Json> values) {
        return {Kind::Object, "", std::move(values), std::move(keys)};
    }

    static Json parse(const std::string& text) {
        const std::string ended = text + ",";
        std::string_view rest = ended;
        return take_value(rest);
    }

    // Reads words as an array. Text in double quotes is one word.
    static Json parse_words(std::string_view rest) {
        Json words = array({});
        while (rest.find_first_not_of(" \t\r\n") != rest.npos) {
            const bool is_quoted = detail::take(rest, '"');
            words.items.push_back(string(is_quoted ? detail::take_string(rest) : take_until(rest, " ")));
        }
        return words;
    }

    bool is_null() const { return kind == Kind::Null; }

    // What is not there is null.
    const Json& at(std::size_t index) const {
        static const Json null;
        return kind == Kind::Array && index < items.size() ? items[index] : null;
    }

    const Json& at(std::string_view key) const {
        static const Json null;
        for (std::size_t index = 0; index < keys.size(); ++index) {
            if (keys[index] == key) return items[index];
        }
        return null;
    }

    // The items from `start` on, in arrays of `width` unless that is 0.
    Json rest(std::size_t start, std::size_t width) const {
        Json found = array({});
        for (std::size_t index = start; index < items.size(); ++index) {
            if (width && (index - start) % width == 0) found.items.push_back(array({}));
            (width ? found.items.back() : found).items.push_back(items[index]);
        }
        return found;
    }

    std::string dump() const {
        if (kind == Kind::Null) return "null";
        if (kind == Kind::Literal) return text;
        if (kind == Kind::String) return detail::quote(text);
        std::string out(1, kind == Kind::Array ? '[' : '{');
        for (std::size_t index = 0; index < items.size(); ++index) {
            if (index) out += ',';
            if (kind == Kind::Object) out += detail::quote(keys[index]) + ':';
            out += items[index].dump();
        }
        return out + (kind == Kind::Array ? ']' : '}');
    }

    // Writes every single value as it is, with spaces between.
    std::string dump_words() const {
        std::string out = text;
        for (const Json& item : items) {
            const std::string words = item.dump_words();
            out += (out.empty() || words.empty() ? "" : " ") + words;
        }
        return out;
    }

    [[noreturn]] void refuse(const std::string& wanted) const {
        throw std::runtime_error("Expected " + wanted + " from the game, but read " + dump());
    }

  private:
    static std::string take_until(std::string_view& rest, const char* ends) {
        const std::string word(rest.substr(0, rest.find_first_of(ends)));
        rest.remove_prefix(word.size());
        return word;
    }

    static Json take_value(std::string_view& rest) {
        using detail::expect_json, detail::take, detail::take_key, detail::take_string;
        if (take(rest, '"')) return string(take_string(rest));
        const bool is_object = take(rest, '{');
        if (!is_object && !take(rest, '[')) {
            std::string word = take_until(rest, ",]} \t\r\n");
            expect_json(!word.empty());
            return word == "null" ? Json{} : literal(std::move(word));
        }
        Json value{is_object ? Kind::Object : Kind::Array};
        while (!take(rest, is_object ? '}' : ']')) {
            expect_json(value.items.empty() || take(rest, ','));
            if (is_object) value.keys.push_back(take_key(rest));
            value.items.push_back(take_value(rest));
        }
        return value;
    }
};

// A game adds an overload of `from_json` and of `to_json` for each of its types.

inline void from_json(const Json& json, Json& value) { value = json; }
inline void from_json(const Json& json, std::string& value) { value = json.text; }
inline void from_json(const Json& json, bool& value) { value = json.text == "true"; }

inline void from_json(const Json& json, std::int64_t& value) {
    const char* end = json.text.data() + json.text.size();
    const auto found = std::from_chars(json.text.data(), end, value);
    if (found.ec != std::errc() || found.ptr != end) json.refuse("a whole number");
}

inline void from_json(const Json& json, double& value) {
    char* end;
    value = std::strtod(json.text.c_str(), &end);
    if (json.text.empty() || *end) json.refuse("a number");
}

template <class T>
T read(const Json& json) {
    T value{};
    from_json(json, value);
    return value;
}

template <class T>
void from_json(const Json& json, std::optional<T>& value) {
    if (!json.is_null()) value = read<T>(json);
}

template <class T>
void from_json(const Json& json, std::vector<T>& values) {
    if (json.kind != Json::Kind::Array) json.refuse("a list");
    for (const Json& item : json.items) values.push_back(read<T>(item));
}

template <class Key, class T>
void from_json(const Json& json, std::map<Key, T>& values) {
    for (std::size_t index = 0; index < json.keys.size(); ++index) {
        values[read<Key>(Json::string(json.keys[index]))] = read<T>(json.items[index]);
    }
}

inline void to_json(Json& json, const Json& value) { json = value; }
inline void to_json(Json& json, const std::string& value) { json = Json::string(value); }
inline void to_json(Json& json, bool value) { json = Json::literal(value ? "true" : "false"); }
inline void to_json(Json& json, std::int64_t value) { json = Json::literal(std::to_string(value)); }

inline void to_json(Json& json, double value) {
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.17g", value);
    json = Json::literal(digits);
}

template <class T>
Json write(const T& value) {
    Json json;
    to_json(json, value);
    return json;
}

template <class T>
void to_json(Json& json, const std::optional<T>& value) {
    if (value) json = write(*value);
}

template <class T>
void to_json(Json& json, const std::vector<T>& values) {
    json = Json::array({});
    for (const auto& value : values) json.items.push_back(write<T>(value));
}

template <class Key, class T>
void to_json(Json& json, const std::map<Key, T>& values) {
    json = Json::object({}, {});
    for (const auto& [key, value] : values) {
        json.keys.push_back(write(key).text);
        json.items.push_back(write(value));
    }
}

template <class... T>
void to_json(Json& json, const std::variant<T...>& value) {
    json = std::visit([](const auto& member) { return write(member); }, value);
}

}  // namespace judger
