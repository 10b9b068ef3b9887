#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <vector>

#include "base/file_descriptor.hpp"

namespace rafter::profile {

// The signals that Rafter passes on to a program, job control aside, without those that it was started to
// ignore.
sigset_t forwarded_signals();

// While it exists, signals that would end or stop Rafter are kept for it to read, so that they can go to the
// program and there still is a report.
class SignalWatch {
 public:
  SignalWatch();
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch();

  // Returns when a signal arrives, a child changes state, or the time is up.
  void wait(double seconds) const;

  struct Arrival {
    int number = 0;
    bool is_from_terminal = false;  // which sends it to the program too
  };
  std::vector<Arrival> take();

  // The first signal that asked Rafter to end, among those taken.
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
