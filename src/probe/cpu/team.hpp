#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "probe/cpu/topology.hpp"

namespace rafter::probe {

// One thread pinned to each CPU. Those without work sleep, so that they take nothing from an SMT sibling or
// from the power budget. The caller's own affinity is left alone.
class Team {
 public:
  // Throws UserError if the threads cannot be started.
  explicit Team(std::span<const Cpu> cpus);
  ~Team();

  // False where the system refused to pin a thread.
  bool is_pinned() const { return is_pinned_; }

  // Calls `job(thread)` on each of the first `threads` threads at once, and waits. The job must not throw.
  void run(size_t threads, const std::function<void(size_t)>& job);

 private:
  class Signal;
  struct Worker;

  void work(size_t thread);

  const std::function<void(size_t)>* job_ = nullptr;
  size_t threads_ = 0;
  std::atomic<size_t> unfinished_ = 0;
  bool is_pinned_ = true;
  std::unique_ptr<Signal> finished_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace rafter::probe
