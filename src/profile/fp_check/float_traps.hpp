#pragma once

#include "profile/fp_check/event_log.hpp"
#include "profile/process/tracer.hpp"
#include "profile/x86/float_operation.hpp"

namespace rafter::profile {

// Makes every thread trap on floating-point exceptions, logs each, and executes the instruction again without
// the trap, so that the program gets the result and the flags that it would have got.
class FloatTraps : public TraceObserver {
 public:
  FloatTraps(Tracer& tracer, FpEventLog& log) : tracer_(tracer), log_(log) {}

  // Sets the traps again that were lifted. Gives the seconds until it is next needed.
  double tick();
  // From the processes that outlive the program, which a trap would kill.
  void remove();

  // The kinds whose flags were found raised, in SSE or in the x87, though nothing had trapped.
  std::vector<FpEventKind> unplaced() const;
  bool saw_program_mask() const { return saw_program_mask_; }

  void on_exec(pid_t thread) override;
  void on_birth(pid_t thread) override { arm(thread); }
  void on_interrupt(pid_t thread) override { arm(thread); }
  void before_exit(pid_t thread) override;
  void on_exit(pid_t thread) override { threads_.erase(thread); }
  bool on_signal(pid_t thread, const siginfo_t& signal) override;

 private:
  struct Thread {
    x86::Exceptions lifted = 0;  // by Rafter, for a while
    bool has_underflowed = false;
    bool awaits_own_trap = false;
  };

  void arm(pid_t thread);
  void disarm_all();
  void let_each_run();
  x86::FloatControl inspect(pid_t thread);
  bool handle_trap(pid_t thread);
  x86::Exceptions log(const x86::FloatOperation& operation, x86::Exceptions raised,
                      const FpEventLog::Site& site, pid_t process);
  bool is_over_budget() const;

  Tracer& tracer_;
  FpEventLog& log_;
  Stopwatch stopwatch_;
  double trap_seconds_ = 0;
  double due_seconds_ = 0;
  std::map<pid_t, Thread> threads_;                 // those that have been armed
  std::map<CodeAddress, uint64_t> unlisted_traps_;  // such as underflows to zero
  x86::Exceptions untrapped_ = 0;                   // raised before any had trapped
  x86::Exceptions trapped_ = 0;
  bool saw_program_mask_ = false;
  bool is_removed_ = false;
};

}  // namespace rafter::profile
