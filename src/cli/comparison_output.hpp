#pragma once

#include <array>

#include "cli/outputs.hpp"
#include "compare/rules.hpp"
#include "schema/json_reader.hpp"

namespace rafter::cli {

// Of two profiles, machines, scaling studies or CUDA reports, the old one first. Returns the exit status.
int show_comparison(const std::array<json::Field, 2>& results, const std::array<std::string, 2>& names,
                    const std::vector<compare::Rule>& rules, const Outputs& outputs);

// From the results that it embeds. A gate that failed is shown, and is no failure now.
void show_saved_comparison(const json::Field& saved, const Outputs& outputs);

}  // namespace rafter::cli
