#pragma once

#include "schema/profile.hpp"

namespace rafter::compare {

// How much two rows' counts resemble each other. Shares are 1 for the same, and fall toward 0.
struct WorkLikeness {
  double mix = 0;           // of FLOPs, loads, stores and instructions, however many there are
  double amount = 0;        // the smaller over the larger
  bool same_flops = false;  // which vectorising, blocking and most other tuning preserve

  bool is_same() const { return mix > 0.98 && amount > 0.98; }
  bool is_alike() const { return same_flops || (mix > 0.85 && amount > 0.4); }
};

// All zero unless both rows were counted.
WorkLikeness work_likeness(const Loop& first, const Loop& second);

}  // namespace rafter::compare
