#pragma once

#include <memory>
#include <span>

#include "profile/windows/held_threads.hpp"
#include "profile/windows/ledger.hpp"
#include "profile/windows/placed_detours.hpp"

namespace rafter::profile {

// Switches one address space between its own code, the copies and the probes. After each step, and between
// the writes of one function and the next, the process could run on without Rafter.
class SwitchedProcess {
 public:
  SwitchedProcess(DetourSet& detours, Ledger& ledger, Tracer& tracer, ModuleSet& modules)
      : detours_(detours),
        ledger_(ledger),
        tracer_(tracer),
        modules_(modules),
        foothold_(tracer, ledger.unread().slots, DetourSet::most_slots) {}

  // The state of a child that has a copy of this memory.
  std::unique_ptr<SwitchedProcess> forked() const;
  Ledger& ledger() const { return ledger_; }

  // A new thread is stopped. One that was there before Rafter need not be.
  void add_thread(pid_t thread);
  void remove_thread(pid_t thread);

  // Stops the threads, if there is anything to take out.
  void hold();
  // Restores the original code, moves the threads back into it, and drains their counters.
  void take_out_detours();
  // A process without samples since its last window is left alone.
  void put_in_copies();
  void put_in_for_native_window(std::span<const x86::Detour* const> detours);
  void put_in_traced_copies();
  Foothold& foothold() { return foothold_; }
  // Leaves it as it was found. False if a thread is where that cannot be done yet; `by_force` then leaves
  // Rafter's memory in it.
  bool release(bool by_force);

  // True if the signal was Rafter's own.
  bool on_signal(pid_t thread, const siginfo_t& signal);

  // The place in the original code that a sampled one stands for.
  uint64_t original_of(uint64_t pc) const;
  Watch note_sample(uint64_t pc, std::span<const Frame> frames);
  // Whether the next counted window would count a function that the last one did not.
  bool is_behind() const {
    return !has_failed_ && (needs_modules_ || copies_offered_ < detours_.copies().size());
  }

 private:
  enum class State { native, counting, probing, tracing };

  bool prepare(const HeldThreads& held);
  std::optional<std::string> why_unsafe(pid_t thread) const;
  void fail(pid_t thread, const std::string& reason);
  bool put_in(const x86::Detour& detour, HeldThreads& held);
  bool put_in(const PlacedDetour& placed, HeldThreads& held);
  void take_out(const PlacedDetour& placed, HeldThreads& held);
  bool move_to_original(HeldThreads& held, bool is_last_time);
  bool handle_trap(pid_t thread);
  void handle_fault(pid_t thread);
  bool retire(const Function& function, const std::string& reason);

  DetourSet& detours_;
  Ledger& ledger_;
  Tracer& tracer_;
  ModuleSet& modules_;
  Foothold foothold_;
  HeldThreads::Members threads_;
  PlacedDetours placed_;
  std::set<uint64_t> patched_;  // the addresses of the detours that are in
  std::multimap<const Module*, uint64_t> biases_;
  std::set<const Module*> sampled_modules_;
  std::set<const Function*> counted_;  // in the last counted window
  std::set<const Function*> copied_;   // just now
  State state_ = State::native;
  size_t copies_offered_ = 0;
  bool is_prepared_ = false;
  bool has_failed_ = false;
  bool has_stray_patches_ = false;  // something may still lead into Rafter's code, which must then stay
  bool has_samples_ = false;
  bool needs_modules_ = true;
};

}  // namespace rafter::profile
