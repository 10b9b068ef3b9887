#pragma once

#include <map>
#include <vector>

#include "profile/rows/row_map.hpp"

namespace rafter::profile {

// Finds the loops around a sample that need not run as often the second time.
class UnsteadyLoops {
 public:
  explicit UnsteadyLoops(FunctionIndex& functions) : functions_(functions) {}

  // The doubtful exits of the loops that the frame is in.
  std::vector<isa::UnsteadyExit> around(const Frame& frame);

 private:
  FunctionIndex& functions_;
  std::map<const Function*, std::vector<isa::UnsteadyExit>> exits_;
};

}  // namespace rafter::profile
