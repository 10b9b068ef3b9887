#pragma once

#include <optional>
#include <span>
#include <string>

#include "cli/command.hpp"

namespace rafter::cli {

// Fills the targets of `usage` from the words after the command's name. Throws UserError for a wrong call.
// Returns the command's help instead, if that was asked for.
std::optional<std::string> parse_arguments(const Usage& usage, std::span<const std::string> words);

}  // namespace rafter::cli
