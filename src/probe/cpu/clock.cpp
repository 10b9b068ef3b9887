#include "probe/cpu/clock.hpp"

#include <algorithm>
#include <cstddef>

#include "base/timing.hpp"

namespace rafter::probe {

double read_clock_hertz() {
  constexpr int adds_per_iteration = 64;
  constexpr int iterations = 1000;
  // An interrupt or a busy SMT sibling can only slow the chain down, so the best attempt is the truest.
  constexpr int attempts = 4;
  double hertz = 0;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    size_t sum = 0;
    size_t addend = 1;
    const Stopwatch stopwatch;
    // From a register that the compiler cannot see into: some cores add small constants in no time at all.
    asm volatile("" : "+r"(addend));
    for (int iteration = 0; iteration < iterations; ++iteration) {
#pragma GCC unroll adds_per_iteration
      for (int add = 0; add < adds_per_iteration; ++add) {
        sum += addend;
        asm volatile("" : "+r"(sum));
      }
    }
    hertz = std::max(hertz, adds_per_iteration * iterations / stopwatch.seconds());
  }
  return hertz;
}

}  // namespace rafter::probe
