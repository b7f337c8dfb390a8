// A bot's own view of the judger's clock.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace judger {

// Counts CPU time from the last `stop`, and wall time from `start` less the wait for a core.
class Clock {
  public:
    void start(double seconds) {
        const char* scale = std::getenv("JUDGER_TIME_SCALE");  // other judgers set none
        limit_ = seconds * (scale ? std::atof(scale) : 1.0);
        began_ = wall();
        waited_before_ = waited();
    }

    void stop() { cpu_paid_ = std::clock(); }

    // The seconds that this clock began with.
    double limit() const { return limit_; }

    double left() const {
        // A search may ask at every node, so the file is read at most once in 5 ms.
        static thread_local double read_at = 0, wait = 0;
        const double now = wall();
        if (now - read_at > 0.005 || read_at < began_) {
            read_at = now;
            wait = waited();
        }
        const double cpu = static_cast<double>(std::clock() - cpu_paid_) / CLOCKS_PER_SEC;
        return std::max(0.0, limit_ - std::max(now - began_ - (wait - waited_before_), cpu));
    }

  private:
    static double wall() {
        return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    }

    // Our judger keeps the total wait for a core in a file. Under other judgers it is taken to be zero.
    static double waited() {
        double seconds = 0;
        const char* path = std::getenv("JUDGER_WAITED");
        if (std::FILE* file = path ? std::fopen(path, "rb") : nullptr) {
            if (std::fread(&seconds, sizeof seconds, 1, file) != 1) seconds = 0;
            std::fclose(file);
        }
        return seconds;
    }

    double limit_ = 0;
    double began_ = 0;
    double waited_before_ = 0;
    std::clock_t cpu_paid_ = std::clock();
};

}  // namespace judger
