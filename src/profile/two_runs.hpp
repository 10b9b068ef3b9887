#pragma once

#include "profile/profiler.hpp"

namespace rafter::profile {

// Runs the program untouched for the times, then again with its hot code counted from the start.
RunResult profile_two_runs(const RunOptions& options, Progress& progress,
                           const std::function<void(Profile)>& on_timed);

}  // namespace rafter::profile
