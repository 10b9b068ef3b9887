#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "profile/counting/counter_block.hpp"
#include "profile/counting/counting.hpp"
#include "profile/process/address_space.hpp"
#include "profile/process/tracer.hpp"
#include "profile/traffic/burst_replay.hpp"

namespace rafter::profile {

// The memory that Rafter adds to one address space: each thread's counters, and room for code.
// `caller` is a thread of it that is stopped where it can make system calls.
class Foothold {
 public:
  // The counters of threads add up in `totals`, which may grow to `most_slots`.
  Foothold(Tracer& tracer, std::vector<uint64_t>& totals, size_t most_slots)
      : tracer_(tracer), totals_(totals), most_slots_(most_slots) {}

  // Without this, everything below fails.
  void find_way_to_call(const std::set<LoadedModule>& loaded);
  // True once Rafter has held back a call, because the program has put a filter of its own on them.
  bool is_refused() const { return is_refused_; }
  // For a child that has a copy of the parent's memory.
  void inherit(const Foothold& parent);

  // The thread must be stopped.
  bool give_counters(pid_t thread, pid_t caller);
  void remove_thread(pid_t thread);
  // True if the program has put the register that leads to the counters to a use of its own.
  bool has_lost_counters(pid_t thread) const;
  // No thread may be running.
  void drain_counters();
  // Likewise. It fails where the program filters its system calls, since a traced thread makes one to wait.
  bool start_tracing();
  void stop_tracing();
  void list_traced_threads(std::vector<TracedThread>& threads) const;

  std::optional<AddressRange> map_code_near(pid_t caller, LoadedModule loaded, uint64_t bytes);
  void unmap_code(pid_t caller, AddressRange code);

  // Takes all of it out again. No thread may be running, nor ever return into the code.
  void withdraw(pid_t caller);

 private:
  static bool allows_calls(pid_t thread);
  int64_t system_call(pid_t caller, long number, const std::array<uint64_t, 6>& arguments);

  Tracer& tracer_;
  std::vector<uint64_t>& totals_;
  size_t most_slots_;
  std::optional<uint64_t> borrowed_call_;  // a system call instruction in the kernel's own library
  std::optional<uint64_t> own_call_;       // one that takes its place while that library may be patched
  std::map<pid_t, std::unique_ptr<CounterBlock>> counters_;
  std::vector<std::unique_ptr<CounterBlock>> spare_counters_;
  std::vector<uint64_t> attached_;
  std::set<AddressRange> code_;
  bool is_refused_ = false;
  bool is_tracing_ = false;
};

}  // namespace rafter::profile
