#pragma once

#include <chrono>

namespace rafter {

// CLOCK_MONOTONIC, which is also the clock of the samples' time stamps.
inline double now_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Stopwatch {
 public:
  double seconds() const { return now_seconds() - start_seconds_; }

 private:
  double start_seconds_ = now_seconds();
};

}  // namespace rafter
