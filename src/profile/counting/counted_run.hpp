#pragma once

#include <functional>

#include "profile/counting/counting.hpp"
#include "profile/process/watched_run.hpp"
#include "profile/traffic/burst_schedule.hpp"

namespace rafter::profile {

struct CountedRun {
  RunOutcome outcome;
  Counts counts;
};

// Starts the run, and counts the requested functions in all its processes. Exists only in a build that
// counts.
CountedRun run_counted(WatchedRun& run, const CountRequest& request, SamplerKind sampler, ModuleSet& modules,
                       TrafficLog& traffic, BurstPace pace, const std::function<void(double)>& on_tick);

}  // namespace rafter::profile
