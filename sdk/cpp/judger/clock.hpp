// A bot's own view of the judger's clock.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#ifdef _WIN32
// Declared here, since the macros of windows.h would clash with a bot's names.
struct _FILETIME;
extern "C" __declspec(dllimport) int __stdcall GetProcessTimes(void*, _FILETIME*, _FILETIME*, _FILETIME*,
                                                               _FILETIME*);
#endif

namespace judger {

// Counts CPU time from the last `stop`, and wall time from `start` less the wait for a core.
class Clock {
  public:
    void start(double seconds, double bank = 0) {
        const char* text = std::getenv("JUDGER_TIME_SCALE");  // other judgers set none
        const double scale = text ? std::atof(text) : 1.0;
        limit_ = seconds * scale;
        bank_ = bank * scale;
        began_ = wall();
        waited_before_ = waited();
    }

    void stop() { cpu_paid_ = cpu(); }

    // The seconds that this clock began with.
    double limit() const { return limit_; }

    double left() const { return std::max(0.0, limit_ - used()); }

    double bank_left() const { return std::max(0.0, bank_ - std::max(0.0, used() - limit_)); }

  private:
    double used() const {
        // A search may ask at every node, so the file is read at most once in 5 ms.
        static thread_local double read_at = 0, wait = 0;
        const double now = wall();
        if (now - read_at > 0.005 || read_at < began_) {
            read_at = now;
            wait = waited();
        }
        return std::max(now - began_ - (wait - waited_before_), cpu() - cpu_paid_);
    }

    static double wall() {
        return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    }

    static double cpu() {
#ifdef _WIN32  // where std::clock gives wall time
        unsigned long long times[4] = {};  // of its start, its end, the kernel's work and its own
        const auto at = [&](int index) { return reinterpret_cast<_FILETIME*>(times + index); };
        GetProcessTimes(reinterpret_cast<void*>(-1LL), at(0), at(1), at(2), at(3));
        return static_cast<double>(times[2] + times[3]) / 1e7;
#else
        return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
#endif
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
    double bank_ = 0;
    double began_ = 0;
    double waited_before_ = 0;
    double cpu_paid_ = cpu();
};

}  // namespace judger
