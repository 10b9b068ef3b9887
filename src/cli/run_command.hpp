#pragma once

#include <memory>

#include "cli/command.hpp"
#include "cli/outputs.hpp"
#include "profile/profiler.hpp"

namespace rafter::cli {

std::unique_ptr<Command> make_run_command();

// Profiles the program, places it on this machine's roofs and shows the result. Gives the exit status.
int run_and_show(profile::RunOptions options, const Outputs& outputs);

}  // namespace rafter::cli
