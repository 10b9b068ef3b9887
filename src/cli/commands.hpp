#pragma once

#include <memory>
#include <vector>

#include "cli/command.hpp"

namespace rafter::cli {

// In the order of `rafter --help`.
std::vector<std::unique_ptr<Command>> all_commands();

}  // namespace rafter::cli
