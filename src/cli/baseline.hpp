#pragma once

#include <string>

#include "cli/outputs.hpp"
#include "profile/profiler.hpp"

namespace rafter::cli {

// For `run --baseline FILE`, once the other options are set. Throws UserError.
void use_baseline(const std::string& path, const Outputs& outputs, profile::RunOptions& options);

// The outputs for a profile that is not finished, or for the finished one: only a run that succeeded may
// take the place of its baseline.
Outputs outputs_while_running(const profile::RunOptions& options, const Outputs& outputs);
Outputs outputs_for(const profile::RunResult& result, const profile::RunOptions& options,
                    const Outputs& outputs);

}  // namespace rafter::cli
