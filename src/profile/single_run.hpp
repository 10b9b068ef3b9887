#pragma once

#include "profile/profiler.hpp"

namespace rafter::profile {

// Profiles a program that runs one time, or is running already: with counts, or for the times only.
RunResult profile_single_run(const RunOptions& options, Progress& progress,
                             const std::function<void(Profile)>& on_timed);

}  // namespace rafter::profile
