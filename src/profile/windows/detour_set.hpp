#pragma once

#include <deque>
#include <map>
#include <string>

#include "profile/x86/detour.hpp"

namespace rafter::profile {

// The copies and probes that have been made so far. Every process shares them.
class DetourSet {
 public:
  static constexpr size_t most_slots = 1 << 18;

  struct Copy {
    x86::FunctionCopy plan;  // its code has gone to the detour
    x86::Detour detour;
  };
  struct Probe {
    Counter counter;
    x86::Detour detour;
  };

  // Copies the function, or notes why it cannot. Does nothing the second time.
  void add(const Function& function);
  // Makes copies that trace, of the functions that have been copied. True once none is left to make.
  bool add_traced_copies(TraceSites& sites, double deadline_seconds);
  // It is not to be patched again.
  void retire(const Function& function, const std::string& reason);

  // Null once the counters are used up.
  const Probe* probe_in(const Function& function, int block);

  const std::deque<Copy>& copies() const { return copies_; }
  const std::deque<Copy>& traced_copies() const { return traced_copies_; }
  // Into `copies`; no_index if the function has none.
  int index_of(const Function* function) const;
  const std::map<const Function*, std::string>& refusals() const { return refusals_; }
  size_t slots() const { return layout_.slots(); }

 private:
  // Or the reason why it cannot be made.
  std::variant<Copy, std::string> make_copy(const Function& function, TraceSites* sites);

  CounterLayout layout_{1};
  size_t instructions_ = 0;
  std::deque<Copy> copies_;
  std::deque<Copy> traced_copies_;
  size_t offered_for_tracing_ = 0;
  size_t traced_instructions_ = 0;
  std::map<const Function*, int> indices_;
  std::map<std::pair<const Function*, int>, Probe> probes_;
  std::map<const Function*, std::string> refusals_;
};

}  // namespace rafter::profile
