#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>

#include "base/file_descriptor.hpp"

namespace rafter::profile {

// The signals that Rafter passes on to a program, without those that it was started to ignore.
sigset_t forwarded_signals();

// While it exists, signals that would end Rafter go to the program instead, so that there still is a report.
class SignalWatch {
 public:
  SignalWatch();
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch();

  // Returns when a signal arrives, a child changes state, or the time is up.
  void wait(double seconds) const;
  // Passes on those that the terminal has not already sent to the program itself.
  void forward_to(std::optional<pid_t> program);
  // The first signal that asked Rafter to end, among those that `forward_to` has seen.
  std::optional<int> interruption() const { return interruption_; }

  // For a child between fork and exec.
  void restore_original_state() const;

 private:
  sigset_t original_mask_{};
  struct sigaction original_child_action_{};
  FileDescriptor signals_;
  std::optional<int> interruption_;
};

}  // namespace rafter::profile
