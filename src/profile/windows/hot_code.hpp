#pragma once

#include <set>
#include <vector>

#include "profile/rows/function_index.hpp"
#include "profile/rows/sample_log.hpp"
#include "profile/windows/detour_set.hpp"

namespace rafter::profile {

// Copies the functions that the samples find, a few at a time, so that the program never waits long for
// Rafter.
class HotCode {
 public:
  HotCode(FunctionIndex& functions, DetourSet& detours) : functions_(functions), detours_(detours) {}

  // For the first sample with this stack, which must outlive this object.
  void add(const Stack& stack) { pending_.push_back(&stack); }
  void work_until(double deadline_seconds);

 private:
  FunctionIndex& functions_;
  DetourSet& detours_;
  std::vector<const Stack*> pending_;
};

}  // namespace rafter::profile
