#pragma once

#include <map>
#include <span>

#include "profile/rows/timed_code.hpp"
#include "profile/rows/wall_time.hpp"

namespace rafter::profile {

// What the samples say of a row beyond its time: the evidence that findings rest on.
class RowEvidence {
 public:
  // `charges` has one for each stack.
  RowEvidence(TimedCode& code, std::span<const Charge> charges);

  // `stacks` are those that are charged to the row. The loop has its times.
  void add_to(Loop& loop, RowId row, std::span<const size_t> stacks, const RowMoments& timeline) const;

 private:
  TimedCode& code_;
  std::span<const Charge> charges_;
  std::map<RowId, uint64_t> page_faults_;
};

}  // namespace rafter::profile
