// Values that a bot is given from outside, as a JSON object in JUDGER_PARAMS.
#pragma once

#include <atomic>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <forward_list>
#include <limits>
#include <string>
#include <type_traits>

#include "json.hpp"

namespace judger {
namespace detail {

struct Param {
    std::string name, text;
    std::atomic<bool> was_read{false};  // a search may ask from several threads
};

// `cold` asks for small code and not fast code, which shortens the build of every bot.
[[gnu::cold]] inline std::forward_list<Param> parse_params(std::string_view rest) {
    std::forward_list<Param> params;
    auto last = params.before_begin();
    expect_json(take(rest, '{'));
    while (!take(rest, '}')) {
        expect_json(params.empty() || take(rest, ','));
        last = params.emplace_after(last);
        last->name = take_key(rest);
        last->text = take_as_text(rest);
    }
    return params;
}

inline std::forward_list<Param>& given_params() {
    static std::forward_list<Param> params = [] {
        const char* text = std::getenv("JUDGER_PARAMS");
        try {
            return parse_params(text && *text ? text : "{}");
        } catch (const std::runtime_error&) {
            std::fprintf(stderr, "JUDGER_PARAMS must be a JSON object, such as {\"depth\": 3}, but is %s.\n",
                         text);
            std::exit(1);
        }
    }();
    return params;
}

// Keeps the judger told which parameters were never asked for, as their names may be misspelt.
[[gnu::cold]] inline void report_unread_params() {
    static std::string reported = "nothing yet";
    std::string unread;
    for (const Param& given : given_params()) {
        if (!given.was_read) unread.append(unread.empty() ? "" : ",").append(quote(given.name));
    }
    if (given_params().empty() || unread == reported) return;
    reported = unread;
    std::fprintf(stderr, "@judger {\"unread_params\":[%s]}\n", unread.c_str());
}

[[noreturn]] inline void refuse_param(const Param& given, const char* kind) {
    std::fprintf(stderr, "The parameter %s must be %s, but is %s.\n", given.name.c_str(), kind,
                 given.text.c_str());
    std::exit(1);
}

template <class Value>
Value convert_param(const Param& given) {
    if constexpr (std::is_same_v<Value, std::string>) {
        return given.text;
    } else if constexpr (std::is_same_v<Value, bool>) {
        std::string word = given.text;
        for (char& letter : word) {
            letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
        }
        if (word != "true" && word != "1" && word != "false" && word != "0") {
            refuse_param(given, "true or false");
        }
        return word == "true" || word == "1";
    } else {
        using Limits = std::numeric_limits<Value>;
        char* end;
        const long double number = std::strtold(given.text.c_str(), &end);  // holds any 64-bit integer
        const bool fits =
            !given.text.empty() && !*end && Limits::lowest() <= number && number <= Limits::max();
        if (!fits || (Limits::is_integer && static_cast<Value>(number) != number)) {
            refuse_param(
                given, Limits::is_integer ? "a whole number that fits the type of its default" : "a number");
        }
        return static_cast<Value>(number);
    }
}

}  // namespace detail

// The value that this bot was given for `name`, with the type of `fallback`; or else `fallback`.
template <class Value>
Value param(std::string_view name, Value fallback) {
    static_assert(std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>,
                  "the default of a parameter is a number, a bool or text");
    for (detail::Param& given : detail::given_params()) {
        if (given.name != name) continue;
        if (!given.was_read.exchange(true)) {
            if constexpr (std::is_arithmetic_v<Value>) {  // where `judger tune` starts
                std::fprintf(stderr, "@judger {\"param\":%s,\"default\":%.15g,\"whole\":%s}\n",
                             detail::quote(given.name).c_str(), static_cast<double>(fallback),
                             std::is_integral_v<Value> ? "true" : "false");
            }
        }
        return detail::convert_param<Value>(given);
    }
    return fallback;
}

inline std::string param(std::string_view name, const char* fallback) {
    return param(name, std::string(fallback));
}

}  // namespace judger
