#pragma once

#include <sys/types.h>

#include <optional>

#include "profile/isa.hpp"

namespace rafter::profile {

// Keeps one traced thread's system calls from noticing its stops. A call that a stop made fail starts again,
// and a transfer that it cut short is completed. Such a thread is then watched for a while: it stops as it
// leaves each call, so that it need not be woken again, which would start its timeout anew each time.
class CallKeeper {
 public:
  // The thread is to be resumed with PTRACE_SYSCALL.
  bool is_watched() const { return calls_to_watch_ > 0 || is_in_call_ || cut_.has_value(); }
  // It may be asleep, and will stop before it runs any more code.
  bool is_in_call() const { return is_in_call_; }
  // Its call cannot copy memory that Rafter is changing.
  bool may_be_left() const { return is_in_call_ && !may_fork_; }
  bool is_completing_transfer() const { return cut_.has_value(); }
  uint64_t stack_pointer_in_call() const { return stack_pointer_; }

  // At a stop on the way into or out of a call. True if it needs an ordinary stop next, for
  // `before_resuming`.
  bool on_call_stop(pid_t thread);
  // At an ordinary stop, for an interrupt or a signal. It leaves the thread's registers as the program's.
  void on_stop(pid_t thread);
  // From such a stop. `signal` is the one to be delivered, or 0.
  void before_resuming(pid_t thread, int signal, bool is_leaving);

  // Watching costs two stops a call, so it lasts only while the thread makes few between these.
  void renew_watch();
  void end_watch() { *this = {}; }

 private:
  int calls_to_watch_ = 0;
  bool is_in_call_ = false;
  bool may_fork_ = false;
  uint64_t stack_pointer_ = 0;
  std::optional<isa::SystemCall> cut_;  // the program's own call, while its next piece runs
};

}  // namespace rafter::profile
