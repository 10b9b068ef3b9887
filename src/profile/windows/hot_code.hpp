#pragma once

#include <map>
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

  // For a sample that was not watched, or has a new stack. The stack must outlive this object.
  void add(const Stack& stack, double seconds) { pending_.emplace_back(&stack, seconds); }
  void work_until(double deadline_seconds);

 private:
  void consider(const Stack& stack, double seconds);
  void add_callees(const Frame& in_loop);
  bool has_earned_copy(CodeAddress place, double seconds);

  FunctionIndex& functions_;
  DetourSet& detours_;
  std::vector<std::pair<const Stack*, double>> pending_;
  std::map<CodeAddress, double> seconds_by_function_;
  std::set<std::pair<const Function*, int>> loops_with_callees_added_;
};

}  // namespace rafter::profile
