// Reads and sends a bot's messages, with lengths or as lines, whichever the judger asks for.
#pragma once

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#else
#include <unistd.h>
#endif

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>

#include "params.hpp"

namespace judger {
namespace detail {

// Returns the real stdout, which is kept for frames. Whatever the bot prints goes to stderr instead.
inline std::FILE* frames() {
    static std::FILE* const file = [] {
#ifdef _WIN32
        _setmode(0, _O_BINARY);
        _setmode(1, _O_BINARY);
        std::FILE* kept = _fdopen(_dup(1), "wb");
        _dup2(2, 1);
        std::setvbuf(stdout, nullptr, _IONBF, 0);  // Windows cannot buffer by lines
        std::setvbuf(stderr, nullptr, _IONBF, 0);
#else
        std::FILE* kept = fdopen(dup(STDOUT_FILENO), "wb");
        dup2(STDERR_FILENO, STDOUT_FILENO);
        std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // so that a crash loses no whole line
        std::signal(SIGPIPE, SIG_IGN);
#endif
        return kept;
    }();
    return file;
}

// Runs before the constructors of the bot's own globals, which may print too.
[[gnu::constructor(101), gnu::used]] inline void claim_stdout() { frames(); }

[[noreturn]] inline void explain(const char* problem) {
    std::fprintf(stderr, "%s\nPlay it with:  judger match FOLDER sample:random\n", problem);
    std::exit(1);
}

inline std::string read_bytes(std::size_t count) {
    std::string bytes(count, '\0');
    if (std::fread(bytes.data(), 1, count, stdin) < count) std::exit(0);
    return bytes;
}

inline std::string read_line() {
    std::string line;
    for (int next; (next = std::getchar()) != '\n'; line += static_cast<char>(next)) {
        if (next == EOF) std::exit(0);
    }
    return line;
}

inline bool in_lines() {
    static const char* const framing = std::getenv("JUDGER_FRAMING");
    static const bool lines = framing && std::string(framing) == "lines";
    return lines;
}

}  // namespace detail

// Waits for the next message. When the match is over, the bot ends here, quietly.
inline std::string read_text() {
    static const bool by_hand = isatty(0);
    if (by_hand) detail::explain("This is a bot: it talks to a judger, not to a terminal.");
    if (detail::in_lines()) return detail::read_line();
    const std::string header = detail::read_bytes(6);
    if (header.find_first_not_of("0123456789") != std::string::npos) {
        detail::explain("Expected six digits of length from a judger.");
    }
    return detail::read_bytes(std::stoul(header));
}

inline void send_text(const std::string& text) {
    // Prints go first, so that the log files them under the round that made them.
    std::cout.flush();
    std::fflush(stdout);
    detail::report_unread_params();
    std::string frame;
    if (detail::in_lines()) {
        frame = !text.empty() && text.back() == '\n' ? text : text + '\n';
    } else {
        for (int shift = 24; shift >= 0; shift -= 8) frame += static_cast<char>(text.size() >> shift & 0xff);
        frame += text;
    }
    if (std::fwrite(frame.data(), 1, frame.size(), detail::frames()) < frame.size()) std::exit(0);
    if (std::fflush(detail::frames()) != 0) std::exit(0);
}

}  // namespace judger
