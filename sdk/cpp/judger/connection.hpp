// A bot's line to the judger: six digits of length in, four big-endian bytes out.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>

#include "params.hpp"

namespace judger {
namespace detail {

// The real stdout, kept for frames. Whatever the bot prints goes to stderr instead.
inline int frames_fd() {
    static const int fd = [] {
        const int kept = dup(STDOUT_FILENO);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // so that a crash loses no whole line
        std::signal(SIGPIPE, SIG_IGN);
        return kept;
    }();
    return fd;
}

// Runs before the constructors of the bot's own globals, which may print too.
[[gnu::constructor(101), gnu::used]] inline void claim_stdout() { frames_fd(); }

[[noreturn]] inline void explain(const char* problem) {
    std::fprintf(stderr, "%s\nPlay it with:  judger match FOLDER sample:random\n", problem);
    std::exit(1);
}

inline std::string read_bytes(std::size_t count) {
    std::string bytes(count, '\0');
    if (std::fread(bytes.data(), 1, count, stdin) < count) std::exit(0);
    return bytes;
}

}  // namespace detail

// Waits for the next message. When the match is over, the bot ends here, quietly.
inline std::string read_text() {
    static const bool by_hand = isatty(STDIN_FILENO);
    if (by_hand) detail::explain("This is a bot: it talks to a judger, not to a terminal.");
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
    for (int shift = 24; shift >= 0; shift -= 8) frame += static_cast<char>(text.size() >> shift & 0xff);
    frame += text;
    for (std::size_t sent = 0; sent < frame.size();) {
        const ssize_t written = write(detail::frames_fd(), frame.data() + sent, frame.size() - sent);
        if (written >= 0) sent += static_cast<std::size_t>(written);
        else if (errno != EINTR) std::exit(0);
    }
}

}  // namespace judger
