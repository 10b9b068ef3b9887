#pragma once

#include <optional>

#include "cli/outputs.hpp"
#include "profile/profiler.hpp"

namespace rafter::cli {

// Where a launcher started this Rafter as a rank: profiles that rank, takes part in the job's one report, and
// gives the exit status, with which the caller must exit. Otherwise it gives nothing.
// Throws UserError for `--exact` with a launcher as the program.
std::optional<int> run_as_rank(profile::RunOptions options, Outputs outputs);

}  // namespace rafter::cli
