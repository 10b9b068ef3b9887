#pragma once

#include <cstdint>
#include <span>

namespace rafter::profile {

// A 64-bit counter in each thread's block of them. Code outside loops is charged to the loop that called it,
// so its counters come in a row, one for each context: each calling loop that is told apart.
struct Counter {
  uint32_t slot = 0;
  bool per_context = false;

  uint64_t value(std::span<const uint64_t> slots, int context) const {
    if (per_context) return slots[slot + context];
    return context == 0 ? slots[slot] : 0;
  }
};

class CounterLayout {
 public:
  // Holds the thread's present context, times 8.
  static constexpr uint32_t context_slot = 0;

  explicit CounterLayout(int contexts) : contexts_(contexts) {}

  int contexts() const { return contexts_; }
  uint32_t slots() const { return slots_; }

  Counter add(bool per_context) {
    const Counter counter{slots_, per_context && contexts_ > 1};
    slots_ += per_context ? contexts_ : 1;
    return counter;
  }

 private:
  int contexts_;
  uint32_t slots_ = context_slot + 1;
};

}  // namespace rafter::profile
