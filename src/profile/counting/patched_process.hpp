#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "profile/counting/foothold.hpp"
#include "profile/counting/patched_module.hpp"
#include "profile/process/sampler.hpp"
#include "profile/rows/window_log.hpp"

namespace rafter::profile {

// Keeps the copies and counters in place in one address space, as its threads and libraries come and go.
// Every thread that is passed in is stopped.
class PatchedProcess {
 public:
  PatchedProcess(Copies& copies, Tracer& tracer, ModuleSet& modules)
      : copies_(copies),
        tracer_(tracer),
        modules_(modules),
        foothold_(tracer, copies.counter_totals(), copies.counter_totals().size()) {}

  // For a program at its first instruction. Patches the modules that are loaded, now and whenever the loader
  // changes them.
  void start(pid_t thread);
  // The state of a child that has a copy of this memory.
  std::unique_ptr<PatchedProcess> forked() const;

  void add_thread(pid_t thread);
  void remove_thread(pid_t thread);

  // True if the trap was Rafter's.
  bool handle_trap(pid_t thread);
  // Shows the program's handler the place in its own code, so that it can unwind or decide by it.
  void handle_fault(pid_t thread);
  // Gives the sample's loop, if that can be traced.
  std::optional<CodeUnit> add_sample(const Sample& sample, bool is_in_burst);

  // These two stop the threads. The second gives false if one could not be moved just now.
  bool start_tracing();
  bool move_threads_to_trace();
  Foothold& foothold() { return foothold_; }

 private:
  struct Thread {
    std::map<uint64_t, uint64_t> faulted_at;  // from the original's address to the copy's
  };

  void follow_loader(pid_t thread);
  void patch(pid_t thread, LoadedModule loaded, const x86::ModuleCopy& copy);
  void give_up(pid_t thread, PatchedModule& module, const PatchedModule::Member& member,
               const std::string& reason);
  void fail(const x86::ModuleCopy& copy, const std::string& reason);
  void hold_all_threads();
  template <class Move>
  void move_threads(Move move);

  Copies& copies_;
  Tracer& tracer_;
  ModuleSet& modules_;
  Foothold foothold_;
  std::optional<uint64_t> loader_hook_address_;
  std::optional<std::string> failure_;  // why nothing more can be counted here
  std::list<PatchedModule> patched_;
  std::map<pid_t, Thread> threads_;
};

}  // namespace rafter::profile
