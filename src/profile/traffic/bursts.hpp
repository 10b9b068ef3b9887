#pragma once

#include <functional>

#include "profile/traffic/burst_schedule.hpp"

namespace rafter::profile {

// Runs the bursts of one run, for whoever starts and stops the tracing in its processes.
class Bursts {
 public:
  using ListThreads = std::function<std::vector<TracedThread>()>;
  Bursts(TrafficLog& log, BurstPace pace, ListThreads list_threads)
      : log_(log), pace_(pace), schedule_(pace), list_threads_(std::move(list_threads)) {}

  bool is_running() const { return burst_.has_value(); }
  bool is_due() const { return !log_.caches.empty() && !burst_ && schedule_.is_due(); }
  bool is_urgent() const { return is_due() && schedule_.is_urgent(); }

  void begin();
  // Reads for a moment. Gives the seconds until it is next needed, or nothing if the burst is to end.
  std::optional<double> advance();
  // Before a thread's buffer goes.
  void read();
  void end();

  // For a sample in code that can be traced.
  void note_sample(CodeUnit loop);

 private:
  TrafficLog& log_;
  BurstPace pace_;
  BurstSchedule schedule_;
  ListThreads list_threads_;
  std::optional<Burst> burst_;
};

}  // namespace rafter::profile
