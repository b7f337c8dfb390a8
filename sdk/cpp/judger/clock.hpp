// A bot's own estimate of the judger's clock.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ctime>

namespace judger {

// Counts wall time from `start`, and CPU time from the last `stop`, as our judger does.
class Clock {
  public:
    void start(double seconds) {
        const char* scale = std::getenv("JUDGER_TIME_SCALE");  // other judgers set none
        limit_ = seconds * (scale ? std::atof(scale) : 1.0);
        started_ = std::chrono::steady_clock::now();
    }

    void stop() { cpu_paid_ = std::clock(); }

    double left() const {
        const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - started_;
        const double cpu = static_cast<double>(std::clock() - cpu_paid_) / CLOCKS_PER_SEC;
        return std::max(0.0, limit_ - std::max(wall.count(), cpu));
    }

  private:
    double limit_ = 0;
    std::chrono::steady_clock::time_point started_;
    std::clock_t cpu_paid_ = std::clock();
};

}  // namespace judger
