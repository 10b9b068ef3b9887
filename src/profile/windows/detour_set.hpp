#pragma once

#include <deque>
#include <map>
#include <string>

#include "profile/x86/detour.hpp"

namespace rafter::profile {

// The copies and probes that have been made so far. Every process shares them.
class DetourSet {
 public:
  static constexpr size_t most_slots = 1 << 17;

  struct Copy {
    x86::FunctionCopy plan;  // its code has gone to the detour
    x86::Detour detour;
    bool is_retired = false;
  };
  struct Probe {
    Counter counter;
    x86::Detour detour;
  };

  // Copies the function, or notes why it cannot. Does nothing the second time.
  void add(const Function& function);
  // It is not to be patched again.
  void retire(const Function& function, const std::string& reason);

  // Null once the counters are used up.
  const Probe* probe_in(const Function& function, int block);

  const std::deque<Copy>& copies() const { return copies_; }
  // Into `copies`; no_index if the function has none.
  int index_of(const Function* function) const;
  const std::map<const Function*, std::string>& refusals() const { return refusals_; }
  size_t slots() const { return layout_.slots(); }

 private:
  CounterLayout layout_{1};
  size_t instructions_ = 0;
  std::deque<Copy> copies_;
  std::map<const Function*, int> indices_;
  std::map<std::pair<const Function*, int>, Probe> probes_;
  std::map<const Function*, std::string> refusals_;
};

}  // namespace rafter::profile
